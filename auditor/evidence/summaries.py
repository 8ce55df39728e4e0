"""Reads the results of tests, builds, linters and type checkers in the output of one shell call."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

from auditor.evidence.announcements import announced_commands
from auditor.evidence.facts import Summary
from auditor.evidence.output_lines import Line, Scanner, load_rules, strip_escapes
from auditor.evidence.tool_runs import ToolRun, kind_of

__all__ = ["announced_commands", "read_summaries", "strip_escapes"]

_Result = tuple[ToolRun, Summary]


@cache
def _scanner() -> Scanner:
    return Scanner(load_rules("summaries", "summary"))


def read_summaries(output: str) -> tuple[Summary, ...]:
    """One result for each run of a tool, in order. Offsets count in `strip_escapes(output)`."""
    text = strip_escapes(output)
    lines = list(_scanner().scan(text))
    if not lines:
        return ()
    commands = [offset for offset, _ in announced_commands(text)] if len(lines) > 1 else []
    results = [(run, summary) for run in _group_runs(lines, commands) if (summary := run.summary())]
    results.sort(key=lambda result: result[1].offset)
    return tuple(summary for _, summary in _without_noise(results, commands))


def _group_runs(lines: Iterable[Line], commands: list[int]) -> list[ToolRun]:
    runs: list[ToolRun] = []
    latest: dict[tuple[object, ...], ToolRun] = {}
    for line in lines:
        kind = kind_of(line)
        # Labelled streams interleave, so a command that another of them announces ends nothing.
        key = (line.rule["tool"], kind, line.stream or bisect_right(commands, line.offset))
        run = latest.get(key)
        if run is None or not run.accepts(line):
            if line.rule["role"] == "sequel":
                continue
            run = latest[key] = ToolRun(line, kind)
            runs.append(run)
        run.add(line)
    return runs


def _without_noise(results: list[_Result], commands: list[int]) -> list[_Result]:
    """Drops what a run printed on its way to its own verdict: logged errors, and the output of the code under test."""
    kept = []
    next_verdict: dict[str, _Result] = {}
    for run, summary in reversed(results):
        verdict = next_verdict.get(run.first.stream)
        if verdict and _is_noise(run, summary, verdict, commands):
            continue
        kept.append((run, summary))
        if run.closing and summary.kind in ("tests", "build"):
            next_verdict[run.first.stream] = (run, summary)
    return kept[::-1]


def _is_noise(run: ToolRun, summary: Summary, verdict: _Result, commands: list[int]) -> bool:
    outer_run, outer = verdict
    if bisect_right(commands, run.end) != bisect_right(commands, outer.offset) and not run.first.stream:
        return False
    if outer_run.has_banner and outer_run.first.offset > summary.offset:
        return False
    if not summary.final and summary.kind in (None, outer.kind):
        # A run with a banner of its own was cut short, and is no part of the next.
        return not run.has_banner
    inside = outer_run.has_banner and outer.kind == "tests"
    if inside and not summary.tool:
        return True
    return inside and outer.outcome == "passed" and summary.outcome == "failed" and not run.closing
