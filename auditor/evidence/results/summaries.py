"""Reads the results of tests, builds, linters and type checkers in the output of one shell call."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from auditor.evidence.parsed import Summary
from auditor.evidence.results.echoed_commands import announced_commands
from auditor.evidence.results.known_lines import Line, Scanner, line_pattern, load_rules, strip_escapes
from auditor.evidence.results.totals import ToolRun, kind_of
from auditor.model import Kind

_HEADING_BELOW = r".{0,400}\n\n?(?:===|---)(?:.{0,80}(?:===|---))?\n"

_OpenRuns = dict[tuple[str, Kind | None], ToolRun]
_Result = tuple[ToolRun, Summary]


@cache
def _scanner() -> Scanner:
    return Scanner(load_rules("summaries", "summary"))


def read_summaries(output: str) -> tuple[Summary, ...]:
    """One result for each run of a tool, in order. Offsets count in `strip_escapes(output)`."""
    text = strip_escapes(output)
    lines = _scanner().scan(text)
    if not lines:
        return ()
    commands = [offset for offset, _ in announced_commands(text)] if len(lines) > 1 else []
    results = [(run, summary) for run in _group_runs(text, lines, commands) if (summary := run.summary())]
    if len(results) < 2:
        return (results[0][1],) if results else ()
    results.sort(key=lambda result: result[0].closed_at)
    return tuple(sorted(_without_noise(results, commands), key=lambda summary: summary.offset))


def _group_runs(text: str, lines: Iterable[Line], commands: list[int]) -> list[ToolRun]:
    runs: list[ToolRun] = []
    places: defaultdict[str | int, _OpenRuns] = defaultdict(dict)
    for line in lines:
        kind, tool, role = kind_of(line), line.rule["tool"], line.rule["role"]
        # Labelled streams interleave, so a command that another of them announces ends nothing.
        open_runs = places[line.stream or bisect_right(commands, line.offset)]
        if "divides" in line.rule:
            open_runs.pop((tool, "tests"), None)
        if open_runs and tool and kind == "tests" and role != "detail":
            _end_stray_runs(open_runs, tool)
        run = open_runs.get((tool, kind))
        if run is None or not run.accepts(line) or _ruled_off(text, run):
            if role == "sequel":
                continue
            lead_in = run.take_unclosed() if run and role == "part" else []
            run = open_runs[tool, kind] = ToolRun(line, kind)
            run.details += lead_in
            runs.append(run)
        run.add(line)
    return runs


def _end_stray_runs(open_runs: _OpenRuns, tool: str) -> None:
    """Keeps apart the errors on the two sides of a test runner's banner or verdict: only one side is its noise."""
    for (other, kind), run in list(open_runs.items()):
        if other != tool and not run.closing and (not other or kind != "tests"):
            del open_runs[other, kind]


def _ruled_off(text: str, run: ToolRun) -> bool:
    """Whether a heading such as `=== with the fix ===` stands right under the run's last part."""
    if not run.closing or run.closing[-1][0].rule["role"] != "part":
        return False
    return line_pattern(_HEADING_BELOW).match(text, run.end) is not None


def _without_noise(results: list[_Result], commands: list[int]) -> list[Summary]:
    """Drops what a run printed on its way to its own verdict: logged errors, and the output of the code under test."""
    kept = []
    next_verdict: dict[str, _Result] = {}
    for run, summary in reversed(results):
        verdict = next_verdict.get(run.first.stream)
        if verdict and _is_noise(run, summary, verdict, commands):
            continue
        kept.append(summary)
        if run.closing and summary.kind in ("tests", "build"):
            next_verdict[run.first.stream] = (run, summary)
    return kept


def _is_noise(run: ToolRun, summary: Summary, verdict: _Result, commands: list[int]) -> bool:
    outer_run, outer = verdict
    if bisect_right(commands, run.end) != bisect_right(commands, outer_run.closed_at) and not run.first.stream:
        return False
    if outer_run.has_banner and outer_run.first.offset > summary.offset:
        return False
    if not summary.final and summary.kind in (None, outer.kind):
        # A run with a banner of its own was cut short, and is no part of the next.
        return not run.has_banner
    inside = outer_run.has_banner and outer.kind == "tests"
    if inside and not summary.tool:
        return True
    # Another runner's own total may come from a package that ran alongside.
    return inside and outer.outcome == "passed" and summary.outcome == "failed" and summary.kind != "tests"
