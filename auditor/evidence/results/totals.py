"""Gathers the result lines of one run of one tool, and adds them up. docs/extending.md explains the roles."""

from functools import cache, lru_cache
from typing import Literal

from auditor.datafiles import rule_file
from auditor.evidence.parsed import Summary
from auditor.evidence.results.known_lines import Line, line_pattern
from auditor.model import Kind

MAX_NAMES = 200
MAX_EXCERPT = 240
MAX_GAP = 4000
"""How far apart the lines of one closing summary may stand."""
VERDICT_ORDER = 2
"""The `order` of the line that ends a run of cumulative totals."""

_COUNTS = ("passed", "failed", "skipped", "warnings", "total")
_NO_COUNTS: dict[str, int] = {}
_TASK_WORDS = ("[A-Za-z]+", "[A-Z]?[a-z]+")
_NUMBER_FIRST = r"(?<!passed \()(?<!\d)(?P<number>\d{1,9}) ?(?P<word>[^\d,|;()]+)"
_LABEL_FIRST = r"(?P<word>[^\d,|;:=(]+)[:= ] *(?P<number>\d{1,9})"

Outcome = Literal["passed", "failed", "empty"]


@cache
def _count_named(words: str) -> str:
    """The count that words such as `tests failed` name; empty if it is none of ours."""
    table: dict[str, list[str]] = rule_file("summaries/generic")["count_words"]
    words = words.lower()
    return next((count for count, stems in table.items() if any(stem in words for stem in stems)), "")


@lru_cache(maxsize=256)
def _tally_items(tally: str, pattern: str) -> list[tuple[str, int]]:
    items = ((_count_named(item["word"]), int(item["number"])) for item in line_pattern(pattern).finditer(tally))
    return [(name, number) for name, number in items if name in _COUNTS]


def counts_of(line: Line) -> dict[str, int]:
    """The counts in a line's named groups, and in its `tally`: `3 passed, 1 failed` or `Passed: 3, Failed: 1`."""
    groups = line.groups
    if line.rule.get("each"):
        return {"failed" if "bad" in groups else "skipped" if "skip" in groups else "passed": 1}
    counts = {name: int(groups[name][:9]) for name in _COUNTS if name in groups}
    if tally := groups.get("tally"):
        for name, number in _tally_items(tally, _NUMBER_FIRST if tally[0].isdigit() else _LABEL_FIRST):
            counts[name] = counts.get(name, 0) + number
    return counts


def kind_of(line: Line) -> Kind | None:
    """The rule's kind, unless the line names a hook or task whose name tells."""
    if task := line.groups.get("task"):
        words = {word.lower() for pattern in _TASK_WORDS for word in line_pattern(pattern).findall(task)}
        table: dict[Kind, list[str]] = rule_file("summaries/generic")["task_words"]
        for kind, names in table.items():
            if words.intersection(names):
                return kind
    default: Kind | None = line.rule.get("kind") or None
    return default


class ToolRun:
    """The lines that one run printed: a banner, details, then the parts or totals that close it."""

    def __init__(self, first: Line, kind: Kind | None) -> None:
        self.kind = kind
        self.first = first
        self.end = first.offset
        self.details: list[Line] = []
        self.closing: list[tuple[Line, dict[str, int]]] = []
        self._failed_closing: list[Line] = []
        self._units: set[str] = set()
        self._subtotals: list[int] = []

    @property
    def has_banner(self) -> bool:
        """Whether its first line announces the tool's start."""
        return self.first.rule["role"] == "start" or "banner" in self.first.rule

    @property
    def closed_at(self) -> int:
        """The offset of its last closing line; of its last line, if it has none."""
        return self.closing[-1][0].offset if self.closing else self.end

    def accepts(self, line: Line) -> bool:
        """Whether the line goes on with this run, rather than starting the tool's next."""
        role = line.rule["role"]
        if role == "start" or (self._units and line.groups.get("unit") in self._units):
            return False
        if not self.closing:
            return bool(role != "sequel")
        last = self.closing[-1][0]
        if last.rule["role"] == "part":
            return not (role == "total" and line.rule.get("outcome") == "passed" and self._failed_closing)
        if role == "trailer":
            return bool(self._failed_closing)
        if self.closing[0][0].rule.get("cumulative") and last.rule.get("order", 0) < VERDICT_ORDER:
            return True
        later = line.rule.get("order", 0) > last.rule.get("order", 0)
        return role in ("total", "sequel") and later and line.offset - self.end < MAX_GAP

    def add(self, line: Line) -> None:
        """Takes the next line of the tool's output."""
        self.end = line.offset
        if "unit" in line.groups:
            self._units.add(line.groups["unit"])
        role = line.rule["role"]
        if role == "detail" or role == "trailer":
            self.details.append(line)
        elif role != "start":
            if line.rule.get("cumulative"):
                self._subtotals += [counts.get("passed", counts.get("total", 0)) for _, counts in self.closing]
                self.closing, self._failed_closing = [], []
            counts = counts_of(line)
            self.closing.append((line, counts))
            if _fails(line, counts):
                self._failed_closing.append(line)

    def take_unclosed(self) -> list[Line]:
        """Gives up the details after the last part: they lead up to the part that turned out to start a new run."""
        closed = self.closed_at
        at = next(
            (i for i, line in enumerate(self.details) if line.offset > closed and line.rule["role"] == "detail"), None
        )
        if at is None:
            return []
        self.details, unclosed = self.details[:at], self.details[at:]
        return unclosed

    def summary(self) -> Summary | None:
        """The run's result; None if it printed no more than a banner."""
        if not self.closing and not any("outcome" in line.rule for line in self.details):
            return None
        closing = [line for line, _ in self.closing]
        totals = [line for line in closing if line.rule["role"] != "part"]
        failed_details = [line for line in self.details if _fails(line, _NO_COUNTS)] if self.details else []
        counts = self._counts()
        # A passing total outweighs a line that only looked like a failure; another package's pass does not.
        if self._failed_closing or (failed_details and not totals):
            outcome: Outcome = "failed"
            total_fails = any(line.rule["role"] != "part" for line in self._failed_closing)
            shown = totals if total_fails else self._failed_closing or failed_details[:1]
        else:
            outcome = self._outcome_without_failure(counts)
            shown = totals or self._parts_not_empty() or closing or self.details[:1]
        rule = shown[0].rule
        return Summary(
            rule["id"],
            rule["tool"],
            self.kind,
            outcome,
            shown[0].offset,
            "; ".join([" ".join(line.text.strip("=-*! ").split()) for line in shown[:4]])[:MAX_EXCERPT],
            # One compiler's or linter's error settles its run; one test's line does not.
            final=any("warns" not in line.rule for line in closing)
            or (outcome == "failed" and self.kind not in ("tests", None)),
            passed=counts.get("passed"),
            failed=counts.get("failed"),
            skipped=counts.get("skipped"),
            warnings=counts["warnings"] if "warnings" in counts else self._warning_details(),
            parts=self._parts(counts),
            failing=_names_in(failed_details + self._failed_closing) if outcome == "failed" else (),
            languages=frozenset(rule.get("languages", ())),
            concludes=any("concludes" in line.rule for line in closing),
            one_of_several=bool(self.first.stream),
        )

    def _warning_details(self) -> int:
        return sum(line.rule.get("warns", False) for line in self.details) if self.details else 0

    def _counts(self) -> dict[str, int]:
        """Parts add up, and a total overrides them."""
        summed: dict[str, int] = {}
        stated: dict[str, int] = {}
        for line, counts in self.closing:
            if not line.rule.get("groups"):
                into = summed if line.rule["role"] == "part" else stated
                for name, count in counts.items():
                    into[name] = into.get(name, 0) + count
        counts = summed | stated
        tallied = any("tally" in line.groups and "groups" not in line.rule for line, _ in self.closing)
        if self.kind == "tests" and (counts or tallied):
            failed = counts.setdefault("failed", 0)
            if tallied or "total" in counts or not failed:
                counts.setdefault("passed", max(counts.get("total", 0) - failed - counts.get("skipped", 0), 0))
        return counts

    def _outcome_without_failure(self, counts: dict[str, int]) -> Outcome:
        if self.kind == "tests" and "passed" in counts:
            return "passed" if counts["passed"] else "empty"
        nothing = self.closing and all(line.rule.get("outcome") == "empty" for line, _ in self.closing)
        return "empty" if nothing else "passed"

    def _parts_not_empty(self) -> list[Line]:
        return [
            line for line, counts in self.closing if line.rule.get("outcome") != "empty" and counts.get("passed", 1)
        ]

    def _parts(self, counts: dict[str, int]) -> tuple[int, ...]:
        numbers: list[int] = []
        for _, each in self.closing:
            numbers += each.get("passed", 0), each.get("total", 0)
        if self.kind == "tests":
            units = [line for line, _ in self.closing if "unit" in line.groups and line.rule.get("outcome") != "empty"]
            numbers += counts.get("passed", 0) + counts.get("failed", 0) + counts.get("skipped", 0), len(units)
            numbers += self._subtotals + self._detail_counts() + self._tallied_kinds()
        distinct = dict.fromkeys(filter(None, numbers))
        distinct.pop(counts.get("passed", 0), None)
        return tuple(distinct)

    def _tallied_kinds(self) -> list[int]:
        """Each kind of test in a tally such as `3 doctests, 142 tests`."""
        return [
            number
            for line, _ in self.closing
            if "," in line.groups.get("tally", "")
            for name, number in _tally_items(line.groups["tally"], _NUMBER_FIRST)
            if name == "total"
        ]

    def _detail_counts(self) -> list[int]:
        """How many passing tests the details show: by file, by rule, and in all."""
        by_file: dict[str, int] = {}
        by_rule: dict[str, int] = {}
        file = ""
        for line in self.details:
            if line.rule.get("outcome") == "passed":
                file = line.groups.get("file", file)
                count = int(line.groups.get("total", 0)) or line.groups.get("dots", ".").count(".")
                by_file[file] = by_file.get(file, 0) + count
                by_rule[line.rule["id"]] = by_rule.get(line.rule["id"], 0) + count
        return [*by_file.values(), *by_rule.values(), sum(by_rule.values())]


def _names_in(lines: list[Line]) -> tuple[str, ...]:
    names = (line.groups.get("name") or line.groups.get("unit") or line.groups.get("task") for line in lines)
    return tuple(dict.fromkeys(filter(None, names)))[:MAX_NAMES]


def _fails(line: Line, counts: dict[str, int]) -> bool:
    if "bad" in line.groups:
        return True
    if "outcome" in line.rule:
        return bool(line.rule["outcome"] == "failed")
    return counts.get("failed", 0) > 0
