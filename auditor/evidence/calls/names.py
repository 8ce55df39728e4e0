"""Finds the rules in rules/tools/ that a tool's name fits."""

from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any

from auditor.datafiles import rule_file
from auditor.patterns import compiled

ToolRule = dict[str, Any]

_WORD = compiled(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_NAMESPACES = ("functions.", "default_api.", "default_api:")
_CONNECTORS = "codex_apps__"
"""Codex's server for connectors such as mail. Its tools do not ask Codex."""
_LONGEST_NAME = 200


def name_words(name: str) -> list[str]:
    """`runTests`, `run-tests` and `run_tests` all give `run`, `tests`."""
    return [word.lower() for word in _WORD.findall(name[:_LONGEST_NAME])]


def has_word(words: list[str], wanted: list[str]) -> bool:
    """A wanted word that ends in `*` is a stem. Any other must be whole, and may be a phrase."""
    text = f" {' '.join(words)} "
    return any((f" {word[:-1]}" if word.endswith("*") else f" {word} ") in text for word in wanted)


@lru_cache(maxsize=1024)
def builtin_rule(name: str) -> ToolRule | None:
    """The rule for a tool that some agent has built in."""
    for namespace in _NAMESPACES:
        name = name.removeprefix(namespace)
    return None if "__" in name else _builtins().get("".join(name_words(name)))


@lru_cache(maxsize=1024)
def fitting_rules(name: str) -> tuple[ToolRule, ...]:
    """The rules for MCP servers, then the guesses, that fit the name. The call's arguments choose among them."""
    server, _, tool = name.removeprefix("mcp__").removeprefix(_CONNECTORS).rpartition("__")
    words = name_words(tool)
    # Some clients join server and tool with a single `_` or `-`, which leaves no telling where the server ends.
    server_words = name_words(server) or words
    rules = (*rule_file("tools/servers")["tool"], *rule_file("tools/guesses")["tool"])
    return tuple(rule for rule in rules if _fits(rule, server_words, words))


@cache
def _builtins() -> dict[str, ToolRule]:
    return {name.replace("_", "").lower(): rule for rule in rule_file("tools/agents")["tool"] for name in rule["names"]}


def _fits(rule: ToolRule, server_words: list[str], words: list[str]) -> bool:
    if "servers" in rule and not has_word(server_words, rule["servers"]):
        return False
    if "endings" in rule and not any(fnmatchcase("_" + "_".join(words), f"*_{end}") for end in rule["endings"]):
        return False
    if "verbs" in rule and not has_word(words[:1], rule["verbs"]):
        return False
    return all(has_word(words, group) for group in rule.get("words", ())) and not has_word(
        words, rule.get("unless", [])
    )
