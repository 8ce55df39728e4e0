"""Finds the rule for a program. A rule file is parsed only once a command names a program that it mentions."""

import os
from functools import cache, lru_cache
from typing import Any

from auditor import datafiles
from auditor.evidence.parsed import Step
from auditor.evidence.shell.invocation import Arguments, Options

_FOLDERS = ("commands", "runners")
_LAUNCHER_SUFFIXES = (".exe", ".cmd", ".bat", ".phar")


class Rule:
    """One `[[command]]` entry. docs/extending.md explains the keys."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.entry = entry
        self.handler: str = entry.get("handler", "")
        self.verbs = [verb.split() for verb in entry.get("verbs", [""])]
        self._lists: dict[str, list[str]] = {}
        self.flags = self.listed("flags")
        self.mentions = self.listed("mentions")
        self.leading_flags = frozenset(self.listed("leading_flags"))
        self.template = step_from(entry)

    def allows(self, argv: tuple[str, ...], arguments: Arguments) -> bool:
        """Whether the command has the flags and words that the rule asks for."""
        if self.flags and not arguments.has(self.flags):
            return False
        return not self.mentions or any(text in word for word in argv[1:] for text in self.mentions)

    def listed(self, key: str) -> list[str]:
        """The words of one of the rule's fields; none if it lacks the field."""
        if key not in self._lists:
            self._lists[key] = self.entry.get(key, "").split()
        return self._lists[key]


def step_from(entry: dict[str, Any]) -> Step:
    """What a rule says of every command that it fits."""
    kinds, implies, languages = (frozenset(entry.get(key, "").split()) for key in ("kinds", "implies", "languages"))
    role = entry.get("role") or ("check" if kinds else "operation" if "operation" in entry else "unknown")
    serves, operation = entry.get("serves", False), entry.get("operation", "")
    return Step("", (), role, entry["id"], kinds, implies, languages=languages, serves=serves, operation=operation)  # type: ignore[arg-type]


class Program:
    """The rules for one program, by the first word of their verbs, the most specific first."""

    def __init__(self, rules: list[Rule], options: Options) -> None:
        self.options = options
        self.is_known = bool(rules)
        self.is_developer_tool = any(
            rule.template.rule.startswith("runner.") or rule.handler in ("tasks", "interpreter") for rule in rules
        )
        self._by_verb: dict[str, list[tuple[list[str], Rule]]] = {}
        self._by_leading_flag = [(verb, rule) for rule in rules if rule.leading_flags for verb in rule.verbs]
        choices = [(verb, rule) for rule in rules if not rule.leading_flags for verb in rule.verbs]
        for verb, rule in sorted(
            choices, key=lambda choice: (-len(choice[0]), not choice[1].mentions, not choice[1].flags)
        ):
            self._by_verb.setdefault(verb[0] if verb else "", []).append((verb, rule))

    def match(self, argv: tuple[str, ...], arguments: Arguments) -> tuple[Rule, int] | None:
        """The rule that fits, and how many operands its verb takes."""
        operands = arguments.operands
        for verb, rule in self._by_leading_flag:
            if operands[: len(verb)] == verb and not rule.leading_flags.isdisjoint(arguments.leading):
                return rule, len(verb)
        for first in (operands[0], "") if operands else ("",):
            for verb, rule in self._by_verb.get(first, ()):
                if operands[: len(verb)] == verb and rule.allows(argv, arguments):
                    return rule, len(verb)
        return None


class Call:
    """A command together with the rule that fits it: what a handler works from."""

    __slots__ = ("arguments", "argv", "operands", "options", "rule", "source", "stdin", "step", "verb_length")

    def __init__(
        self, argv: tuple[str, ...], arguments: Arguments, options: Options, rule: Rule, verb_length: int
    ) -> None:
        self.argv = argv
        self.arguments = arguments
        self.options = options
        self.rule = rule
        self.verb_length = verb_length
        self.operands = arguments.operands[verb_length:]
        self.step = rule.template
        self.stdin: str | None = None
        self.source: str | None = None
        """The text of the first file that it reads, if this same call wrote that file."""

    def has(self, key: str) -> bool:
        """Whether the command has one of the flags that its rule lists under `key`."""
        return key in self.rule.entry and self.arguments.has(self.rule.listed(key))

    def values(self, key: str) -> list[str]:
        """The values given for the flags that this field of the rule lists."""
        return self.arguments.values(self.rule.listed(key))


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """`pytest` for `.venv/bin/pytest`, `python` for `Python3.12.exe`, `godot` for `Godot_v4.3-stable`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()[:100]
    if name.endswith(_LAUNCHER_SUFFIXES) or (name.endswith((".js", ".mjs")) and "node_modules" in word):
        name = name.rpartition(".")[0]
    name = name.partition("@")[0] or name
    base = name.partition("_v")[0].rstrip("0123456789.").removesuffix("-")
    return base if base != name and base and not program(name).is_known and program(base).is_known else name


@cache
def _quoted_words() -> list[tuple[str, set[bytes]]]:
    """Each rule file with the text between its quotes, which includes every program that it knows."""
    files = []
    for name in (name for folder in _FOLDERS for name in datafiles.rule_names(folder)):
        with open(os.path.join(datafiles.RULES_ROOT, f"{name}.toml"), "rb") as file:
            files.append((name, set(file.read().split(b'"'))))
    return files


@cache
def _index(file: str) -> dict[str, list[dict[str, Any]]]:
    """A file's rules and tables of options, by program."""
    content = datafiles.rule_file(file)
    index: dict[str, list[dict[str, Any]]] = {}
    for entry in (*content.get("command", ()), *content.get("options", {}).values()):
        for name in entry["programs"]:
            index.setdefault(name, []).append(entry)
    return index


@lru_cache(maxsize=1024)
def program(name: str) -> Program:
    """The rules and options for a program's name. An unknown program has none."""
    word = name.encode(errors="replace")
    entries = [entry for file, words in _quoted_words() if word in words for entry in _index(file).get(name, ())]
    return Program([Rule(entry) for entry in entries if "id" in entry], Options(entries))
