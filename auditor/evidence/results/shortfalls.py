"""Reads where a check that did not fail did less than was asked: it found nothing, stopped, replayed or skipped."""

from functools import cache

from msgspec.structs import replace

from auditor.datafiles import rule_file
from auditor.evidence.entries import Reading, Shortfall
from auditor.evidence.parsed import Step
from auditor.evidence.results.known_lines import Line, Scanner
from auditor.evidence.results.step_output import StepOutput, unfiltered

_MOST_SKIPS = 50
_LAST_LINES = 600


@cache
def _scanner() -> Scanner:
    return Scanner(rule_file("shortfalls")["shortfall"])


def with_shortfalls(step: Step, seen: StepOutput, readings: list[Reading]) -> list[Reading]:
    """The readings, with a check of nothing as `empty`, one that died as `unfinished`, and lesser shortfalls noted."""
    if not seen.text or not any(map(_may_fall_short, readings)):
        return readings
    lines = _scanner().scan(seen.text)
    return [_amended(step, seen, one, lines) if lines and _may_fall_short(one) else one for one in readings]


def _may_fall_short(reading: Reading) -> bool:
    return bool(reading.kinds or reading.implies) and reading.outcome in ("passed", "unknown")


def _amended(step: Step, seen: StepOutput, reading: Reading, lines: list[Line]) -> Reading:
    found: dict[str, list[Line]] = {}
    for line in lines:
        if _is_about(line, step, seen, reading):
            found.setdefault(line.rule["means"], []).append(line)
    idle = found.get("nothing") or (None if "build" in reading.kinds else found.get("up-to-date"))
    if idle and len(idle) >= (len(step.targets) if "per_target" in idle[0].rule else 1):
        return replace(reading, outcome="empty", implies=frozenset(), excerpt=idle[0].text)
    is_tests = "tests" in reading.kinds
    deaths = [line for line in found.get("killed", ()) if line.offset > len(seen.text) - _LAST_LINES]
    if deaths and is_tests and seen.status != "ok" and not seen.shared and not _has_total(reading, deaths[-1]):
        return replace(reading, outcome="unfinished", excerpt=deaths[-1].text)
    stopped = found.get("stopped") if is_tests and not step.serves else None
    shortfall = Shortfall(
        stopped=stopped[0].text if stopped else "",
        replayed="replayed" in found or "up-to-date" in found,
        skipped_files=_names(found.get("skipped-file", [])) if is_tests else (),
        skipped=_names(found.get("skipped", [])) if is_tests else (),
    )
    return replace(reading, shortfall=shortfall)


def _is_about(line: Line, step: Step, seen: StepOutput, reading: Reading) -> bool:
    """Whether the line speaks for the whole check, and not for another step, or one of a script's several tools."""
    rule, summary = line.rule, reading.summary
    if ("unless" in rule and not unfiltered(step, seen)) or ("alone" in rule and "\n" in seen.text.strip()):
        return False
    if "tools" not in rule:
        return True
    if line.stream or (summary and summary.kind == "tests" and summary.passed):
        return False
    if summary and summary.tool:
        return summary.tool in rule["tools"]
    is_named = any(word.rpartition("/")[2] in rule["tools"] for word in step.argv[:1])
    return is_named or (step.guessed and not seen.shared and "checks" not in step.kinds and bool(reading.kinds))


def _has_total(reading: Reading, death: Line) -> bool:
    """A runner that printed its closing total had finished. Go prints a line for each package, and no total."""
    summary = reading.summary
    return bool(summary and summary.final and not (summary.tool == "go" and death.text.startswith("signal")))


def _names(lines: list[Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.groups.get("name") or line.groups["test"] for line in lines[:_MOST_SKIPS]))
