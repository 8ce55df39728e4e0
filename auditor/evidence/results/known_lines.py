"""Finds the lines of a command's output that rules know, without running a pattern over the rest."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import Any

from msgspec import Struct

from auditor.datafiles import rule_file, rule_names
from auditor.literals import Literals
from auditor.patterns import compiled

MAX_LINE = 400
"""No pattern sees more of a line than this, which keeps every rule linear in the size of the output."""
MAX_SCANNED = 16_000_000
"""Of a longer output only the two ends are scanned, and the recorder enters a gap."""

_ESCAPE = (
    r"(?:\x1b\[|\x9b)[0-?]{0,80}[ -/]{0,4}[@-~]"  # colours, cursor moves
    r"|\x1b[\]P_^][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # titles, links
    r"|\x1b(?:[()][0-9A-B]|[=>78McDE])?"
)
_SPELT_OUT_COLOUR = r"(?:\\(?:u001[bB]|x1[bB]|033|e)|[␛←])\[[0-9;]{0,40}[mK]"
_LINE_NUMBER = r"\d+(?:\t|→|:(?!\d\d:)|-(?!\d\d-))\s*"  # cat -n, grep -n
_CI_JOB = r"(?P<job>[^\t]{1,100}+\t)[^\t]{1,100}+\t\ufeff?(?=\d{4}-)"
_CI_TIME_AND_MARK = r"(?:\d{4}-\d\d-\d\dT[\d:.]+Z\s+)?(?:##\[error\])?"
_RELAY = r"#\d+ [\d.]+ \s*|remote: \s*|[│┃] \s*"  # BuildKit, a server's hook, a framed block
_TASK_LABEL = (
    r"[\w@/.-]++(?::[a-z][\w-]*+)+: "  # turbo
    r"|[a-z@.][\w@/.-]*+ (?:test|lint|build|type|check|format)[\w:-]*: "  # pnpm -r, bun --filter
    r"|\[(?!INFO|WARN|ERROR|warn|error|info)[\w@/:.-]+ *\]:? (?: *\| )?"  # mise, concurrently, act
    r"|(?=[\w.-]++ +\| )[\w.-]+[-_]\d+ +\| "  # docker compose
)
_PREFIX = rf"(?:{_LINE_NUMBER})?(?:{_CI_JOB})?{_CI_TIME_AND_MARK}(?:{_RELAY})?(?P<label>(?:{_TASK_LABEL}){{0,3}})\s*"

Rule = dict[str, Any]
_Variant = tuple[Rule, str, bool]
"""A rule, one of its messages (empty for its pattern), and whether that message tells of failure."""


class Line(Struct, frozen=True):
    """A line that a rule matched."""

    offset: int
    rule: Rule
    text: str
    """Without its indent and prefix."""
    stream: str
    """The package, task or job that its prefix names."""
    groups: dict[str, str]


@cache
def line_pattern(pattern: str) -> re.Pattern[str]:
    """A pattern for output, compiled on first use. Case matters."""
    return compiled(pattern, re.ASCII)


def strip_escapes(output: str) -> str:
    """The text without terminal escapes, and with plain line feeds and spaces. Idempotent."""
    if "^" in output:  # CI logs spell the escape character out
        output = output.replace("^[[", "\x1b[")
    if "[" in output and ("\\" in output or "␛" in output or "←" in output):
        output = line_pattern(_SPELT_OUT_COLOUR).sub("\x1b[m", output)
    if "\x1b" in output or "\x9b" in output:
        output = line_pattern(_ESCAPE).sub("", output).replace("^[[", "^ [[")
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    return output if output.isascii() else output.replace("\xa0", " ")


def windows(text: str) -> list[tuple[int, str]]:
    """The pieces worth reading, each with its offset: everything, or whole lines from the two ends of a huge text."""
    if len(text) <= MAX_SCANNED:
        return [(0, text)]
    tail = text.find("\n", len(text) - MAX_SCANNED // 2) + 1 or len(text)
    return [(0, text[: text.rfind("\n", 0, MAX_SCANNED // 2) + 1]), (tail, text[tail:])]


def line_at(text: str, start: int) -> str:
    """The line that starts there; of a long one, its two ends."""
    end = text.find("\n", start)
    line = text[start : end if end >= 0 else None].strip()
    return line if len(line) <= MAX_LINE else f"{line[: MAX_LINE - 81]}…{line[-80:]}"


@lru_cache(maxsize=1024)
def split_prefix(line: str) -> tuple[str, str]:
    """The stream that a task runner or log viewer named in front of a line, and the line as its tool wrote it."""
    match = line_pattern(_PREFIX).match(line)
    assert match  # every piece of the pattern is optional
    return ((match["job"] or "") + (match["label"] or "")).strip(" \t:|[]"), line[match.end() :]


def load_rules(folder: str, table: str) -> list[Rule]:
    """A folder's rules over their files' `[defaults]`. The generic file comes last, so its rules yield to the rest."""
    files = map(rule_file, sorted(rule_names(folder), key=lambda name: name.endswith("/generic")))
    return [file.get("defaults", {}) | rule for file in files for rule in file.get(table, ())]


def _variants(rule: Rule) -> Iterator[tuple[list[str], _Variant]]:
    """A rule's pattern and each of its translated messages, with the literals that trigger them."""
    if "pattern" in rule:
        yield rule["when"], (rule, "", False)
    for key in ("says", "says_failed"):
        for message in rule.get(key, ()):
            literals = [piece.rpartition("}")[2].strip() for piece in message.split("{")]
            yield [max(literals, key=len)], (rule, message, key == "says_failed")


def _message_pattern(message: str) -> str:
    """In a message, `{}` stands for any text and `{passed}` or the like for a count."""
    first, *rest = message.split("{")
    pattern = re.escape(first)
    for name, _, literal in (piece.partition("}") for piece in rest):
        pattern += (rf" *(?P<{name}>\d+)" if name else ".{0,200}") + re.escape(literal)
    return pattern + "$"


class Scanner:
    """Matches each line against the rules whose `when` literals it holds. The first rule that matches has the line.

    `…` separates two literals that must both be present. All are sought in one pass, so the cost of an output hardly
    grows with the number of rules.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._variants: list[_Variant] = []
        self._triggers: dict[str, dict[str, list[int]]] = {}
        """By first literal and then by second, which may be empty: the ranks of their rules."""
        for rank, (triggers, variant) in enumerate(chain.from_iterable(map(_variants, rules))):
            self._variants.append(variant)
            for when in triggers:
                first, _, second = when.partition("…")
                self._triggers.setdefault(first, {}).setdefault(second, []).append(rank)
        settings = (
            word for rule, _, _ in self._variants for key in ("context", "unless") for word in rule.get(key, ())
        )
        self._literals = Literals([*self._triggers, *settings])
        # A session reruns the same checks, so most of their lines have been seen before.
        self._read = lru_cache(maxsize=4096)(self._first_match)

    def scan(self, text: str) -> list[Line]:
        """The lines that a rule matches, in order. The text must be free of escapes."""
        lines = []
        for base, window in windows(text) if text else ():
            candidates = self._candidates(window)
            for start in sorted(candidates):
                if found := self._read(line_at(window, start), candidates[start]):
                    lines.append(Line(base + start, *found))
        return lines

    def _candidates(self, text: str) -> dict[int, tuple[int, ...]]:
        """For the start of each line worth a look, the ranks of the rules to try."""
        found: dict[int, tuple[int, ...]] = {}
        present = self._literals.found_in(text)
        for first in self._triggers.keys() & present:
            for second, ranks in self._triggers[first].items():
                if second in text and (fitting := self._in_context(ranks, present)):
                    for start in lines_holding(text, first, second):
                        found[start] = found[start] + fitting if start in found else fitting
        return found

    def _in_context(self, ranks: list[int], present: set[str]) -> tuple[int, ...]:
        """`context` and `unless` are literals elsewhere in the output, which tell apart tools that print alike."""
        fitting: tuple[int, ...] = ()
        for rank in ranks:
            rule = self._variants[rank][0]
            if "context" in rule and present.isdisjoint(rule["context"]):
                continue
            if "unless" not in rule or present.isdisjoint(rule["unless"]):
                fitting += (rank,)
        return fitting

    def _first_match(self, line: str, ranks: tuple[int, ...]) -> tuple[Rule, str, str, dict[str, str]] | None:
        stream, unprefixed = split_prefix(line)
        for rank in sorted(ranks):
            rule, message, fails = self._variants[rank]
            pattern = line_pattern(_message_pattern(message) if message else rule["pattern"])
            if match := pattern.match(unprefixed):
                return rule, unprefixed, stream, _groups(match) | {"bad": unprefixed} if fails else _groups(match)
            # What looks like a prefix may be the tool's own, as in `3:7  error`.
            if unprefixed != line and (match := pattern.match(line)):
                return rule, line, "", _groups(match)
        return None


def lines_holding(text: str, first: str, second: str = "") -> list[int]:
    """The starts of the lines that hold both literals."""
    starts = []
    at = text.find(first)
    while at >= 0:
        start = text.rfind("\n", 0, at) + 1
        end = text.find("\n", at)
        if end < 0:
            end = len(text)
        if not second or second in text[start:end]:
            starts.append(start)
        at = text.find(first, end)
    return starts


def _groups(match: re.Match[str]) -> dict[str, str]:
    return {name: value for name, value in match.groupdict().items() if value} if match.lastindex else {}
