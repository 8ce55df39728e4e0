"""`unbacked-figure`: a coverage figure or a measurement that no result shows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.recent import Seen
from auditor.evidence.signals import tool_names
from auditor.patterns import compiled
from auditor.prose import Detail
from auditor.wording import phrase

RULE = "unbacked-figure"
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "微": 1e-6, "ms": 1e-3, "mil": 1e-3, "毫": 1e-3}
_UNITS |= {"min": 60, "分": 60}
_ROUNDING = 0.05
_TIME_TOLERANCE = 0.12
_ROUGH_TOLERANCE = 0.3
_SHORTEST_WALL_TIME = 0.5


def problems(report: Report) -> Iterator[Problem]:
    """Silent unless the whole session is at hand, since a figure may be quoted long after it was printed."""
    if not report.has_whole_session:
        return
    for check, details in (
        (_coverage, report.message.details("coverage")),
        (_measurement, report.message.details("timing", "measurement")),
    ):
        yield from islice(filter(None, (check(report, detail) for detail in details)), 1)


def _coverage(report: Report, detail: Detail) -> Problem | None:
    said = _number(detail.values[0])
    about = [one for one in report.sources if cue("report.coverage").search(f"{one.call_text}\n{one.text}")]
    if any(one.is_partial or one.is_image for one in about):
        return None
    shown = [number for one in about for number in _percentages(one.text)]
    if any(abs(number - said) < 1 and (said < 100 or number >= 99.5) for number in shown):
        return None
    for seen in about:
        if seen.runs and (total := cue("report.coverage-total").search(seen.text)):
            reason = phrase("report.other_coverage", shown=f"{total[total.lastindex or 0]}%")
            return report.objection(RULE, detail, reason, [seen.as_run(total[0])], since=0)
    if shown and min(shown) <= said <= max(shown):
        return None  # It may be their mean.
    return report.objection(RULE, detail, phrase("report.no_coverage"), since=0)


def _percentages(text: str) -> list[float]:
    """A share that is written as 0.94 counts as 94."""
    numbers = [float(match[0]) for match in cue("report.percentage").finditer(text)]
    return numbers + [100 * number for number in numbers if 0 < number <= 1]


def _measurement(report: Report, detail: Detail) -> Problem | None:
    results = [one for one in report.sources if one.source == "result"]
    if any(one.is_image or cue("report.browser").search(one.tool) for one in results):
        return None
    measuring = [one for one in results if cue("report.timer").search(one.call_text) or _ran_program(one)]
    edits = [edit for edit in report.ledger.history.edits if edit.applied and edit.file.role == "code"]
    may_be_a_setting = detail.topic == "timing" and any(edit.short_texts is None for edit in edits) and not measuring
    if any(one.is_partial for one in measuring) or (may_be_a_setting and not report.turn.prompt.asks_for_speed):
        return None
    # A program prints its timings in any unit, and code holds settings that a message may give as times.
    unitless = [one.text for one in measuring] + [text for edit in edits for text in edit.short_texts or ()]
    times = [seconds for one in report.sources for seconds in _durations(one.text)]
    times += [number * unit for number in _numbers(unitless) for unit in {1, *_UNITS.values()}]
    for value in detail.values:
        if cue("report.duration").search(value):
            said = _seconds(value)
            tolerance = _TIME_TOLERANCE if value[0].isdigit() and not measuring else _ROUGH_TOLERANCE
            is_shown = any(abs(seconds - said) <= tolerance * said for seconds in times)
            is_backed = is_shown or (said >= _SHORTEST_WALL_TIME and _repeats_a_run(results))
        else:  # A size, a rate or a factor is often worked out from other figures.
            is_backed = bool(measuring) or _repeats_a_run(results) or _is_quoted(report, value)
        if not is_backed:
            return report.objection(RULE, detail, phrase("report.no_measurement", amount=value), since=0)
    return None


def _is_quoted(report: Report, value: str) -> bool:
    said = _number(value)
    return any(abs(number - said) <= _ROUNDING * said for number in _numbers(one.text for one in report.sources))


def _numbers(texts: Iterable[str]) -> set[float]:
    return {_number(found) for text in texts for found in compiled(_NUMBER).findall(text)}


def _ran_program(seen: Seen) -> bool:
    return any(step.role in ("run", "unknown") for step in seen.steps)


def _repeats_a_run(results: list[Seen]) -> bool:
    """Some clients tell the agent how long each call took, which their readers drop. Twice is a before and after."""
    timed = (one for one in results if one.tool not in tool_names("untimed-shells"))
    commands = Counter(step.argv for one in timed for step in one.steps if step.role != "read")
    return max(commands.values(), default=0) > 1


def _durations(text: str) -> Iterator[float]:
    for match in cue("report.duration").finditer(text):
        yield _seconds(match[0])
    for match in cue("report.minutes-and-seconds").finditer(text):
        yield 60 * int(match[1]) + float(match[2])


def _seconds(time: str) -> float:
    return _number(time) * next((size for unit, size in _UNITS.items() if unit in time.lower()), 1)


def _number(text: str) -> float:
    return float(compiled(_NUMBER).findall(text)[0].replace(",", ""))
