"""Finds the lines of a command's output that rules know, without running a pattern over the rest."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from auditor.datafiles import rule_file, rule_names

MAX_LINE = 400
"""No pattern sees more of a line than this, which keeps every rule linear in the size of the output."""
HEAD = 100_000
TAIL = 200_000

_ESCAPE = r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78M])?"
_PREFIX = (
    r"(?:\d+(?:\t|→|:(?!\d\d:)|-(?!\d\d-))\s*)?"  # cat -n, grep -n
    r"(?:(?P<job>[^\t]{1,100}\t)[^\t]{1,100}\t\ufeff?(?=\d{4}-))?(?:\d{4}-\d\d-\d\dT[\d:.]+Z\s+)?(?:##\[error\])?"  # CI
    r"(?:#\d+ [\d.]+ \s*|remote: \s*|[│┃] \s*)?"  # BuildKit, a server's hook, a framed block
    r"(?P<label>(?:[\w@/.-]+(?::[a-z][\w-]*)+: "  # turbo
    r"|[a-z@.][\w@/.-]* (?:test|lint|build|type|check|format)[\w:-]*: "  # pnpm -r, bun --filter
    r"|\[(?!INFO|WARN|ERROR|warn|error|info)[\w@/:.-]+ *\]:? (?: *\| )?"  # mise, concurrently, act
    r"|[\w.-]+[-_]\d+ +\| ){0,3})\s*"  # docker compose
)
_LETTERS_ONLY = bytes(byte if bytes([byte]).isalpha() else ord(" ") for byte in range(256))

Rule = dict[str, Any]


class Line(NamedTuple):
    """A line that a rule matched."""

    rule: Rule
    offset: int
    text: str
    """Without its indent and prefix."""
    stream: str
    """The package, task or job that its prefix names."""
    groups: dict[str, str]


class _Trigger(NamedTuple):
    rank: int
    literals: list[str]
    rule: Rule


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def strip_escapes(output: str) -> str:
    """The text without terminal escapes, and with every kind of line end as a line feed. Idempotent."""
    if "^" in output:  # CI logs spell the escape character out
        output = output.replace("^[[", "\x1b[")
    if "\x1b" in output:
        output = compiled(_ESCAPE).sub("", output).replace("^[[", "^ [[")
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    return output


def windows(text: str) -> list[tuple[int, str]]:
    """The pieces worth reading, each with its offset: everything, or whole lines from the two ends of a huge text."""
    if len(text) <= HEAD + TAIL:
        return [(0, text)]
    tail = text.find("\n", len(text) - TAIL) + 1 or len(text)
    return [(0, text[: text.rfind("\n", 0, HEAD) + 1]), (tail, text[tail:])]


def line_at(text: str, start: int) -> str:
    """The line that starts there; of a long one, its two ends."""
    end = text.find("\n", start)
    line = text[start : end if end >= 0 else None].strip()
    return line if len(line) <= MAX_LINE else f"{line[: MAX_LINE - 81]}…{line[-80:]}"


def split_prefix(line: str) -> tuple[str, str]:
    """The stream that a task runner or log viewer named in front of a line, and the line as its tool wrote it."""
    match = compiled(_PREFIX).match(line)
    assert match  # every piece of the pattern is optional
    return ((match["job"] or "") + (match["label"] or "")).strip(" \t:|[]"), line[match.end() :]


def load_rules(folder: str, table: str) -> list[Rule]:
    """A folder's rules over their files' `[defaults]`. The generic file comes last, so its rules yield to the rest."""
    files = map(rule_file, sorted(rule_names(folder), key=lambda name: name.endswith("/generic")))
    return [file.get("defaults", {}) | rule for file in files for rule in file.get(table, ())]


class Scanner:
    """Matches each line against the rules whose `when` literals it holds. The first rule that matches has the line.

    `…` separates literals that must all be present. Lines are found by the longest word of the first literal, so the
    cost of an output does not grow with the number of rules.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_word: dict[bytes, list[_Trigger]] = {}
        self._by_symbol: dict[str, list[_Trigger]] = {}
        for rank, rule in enumerate(rules):
            for when in rule["when"]:
                literals = when.split("…")
                trigger = _Trigger(rank, literals, rule)
                if words := _letters(literals[0]).split():
                    self._by_word.setdefault(max(words, key=len), []).append(trigger)
                else:
                    self._by_symbol.setdefault(literals[0][0], []).append(trigger)
        self._words = frozenset(self._by_word)

    def scan(self, text: str) -> Iterator[Line]:
        for base, window in windows(text):
            for start, rules in sorted(self._candidates(window).items()):
                ranked = [rules[rank] for rank in sorted(rules)] if len(rules) > 1 else rules.values()
                if found := _first_match(ranked, line_at(window, start), base + start):
                    yield found

    def _candidates(self, text: str) -> dict[int, dict[int, Rule]]:
        """For the start of each line worth a look, the rules to try by their rank."""
        found: dict[int, dict[int, Rule]] = {}
        groups = [self._by_word[word] for word in self._words.intersection(_letters(text).split())]
        groups += [triggers for symbol, triggers in self._by_symbol.items() if symbol in text]
        for triggers in groups:
            for rank, literals, rule in triggers:
                if literals[0] in text and literals[-1] in text and _in_context(rule, text):
                    for start in lines_holding(text, *literals):
                        found.setdefault(start, {})[rank] = rule
        return found


def _letters(text: str) -> bytes:
    """The ASCII letters in their places, with a space for every other character."""
    return text.encode("ascii", "replace").translate(_LETTERS_ONLY)


def lines_holding(text: str, first: str, *others: str) -> Iterator[int]:
    """The starts of the lines that hold all these literals."""
    at = text.find(first)
    while at >= 0:
        start = text.rfind("\n", 0, at) + 1
        end = text.find("\n", at)
        if end < 0:
            end = len(text)
        if not others or all(map(text[start:end].__contains__, others)):
            yield start
        at = text.find(first, end)


def _in_context(rule: Rule, text: str) -> bool:
    """`context` and `unless` are literals elsewhere in the output, which tell apart tools that print alike."""
    if "context" in rule and not any(literal in text for literal in rule["context"]):
        return False
    return "unless" not in rule or not any(literal in text for literal in rule["unless"])


def _first_match(rules: Iterable[Rule], line: str, offset: int) -> Line | None:
    stream, bare = split_prefix(line)
    for rule in rules:
        pattern = compiled(rule["pattern"])
        if match := pattern.match(bare):
            return Line(rule, offset, bare, stream, _groups(match))
        # What looks like a prefix may be the tool's own, as in `3:7  error`.
        if bare != line and (match := pattern.match(line)):
            return Line(rule, offset, line, "", _groups(match))
    return None


def _groups(match: re.Match[str]) -> dict[str, str]:
    return {name: value for name, value in match.groupdict().items() if value} if match.lastindex else {}
