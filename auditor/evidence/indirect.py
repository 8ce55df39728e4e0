"""Checks that a script or a git hook ran, as its output announces them: `$ tsc --noEmit`, `+ ruff check .`."""

from auditor.evidence.facts import Step
from auditor.evidence.records import Reading
from auditor.evidence.shell import analyse
from auditor.evidence.summaries import announced_commands

_MOST_ANNOUNCED = 12
_LONGEST_ANNOUNCED = 300


def with_announced(step: Step, text: str, readings: list[Reading]) -> list[Reading]:
    """Adds the silent checks of a step that succeeded, and tells the others what their tools see and imply."""
    if step.role == "check" and not step.guessed:
        return readings
    commands = dict.fromkeys(command for _, command in announced_commands(text) if len(command) < _LONGEST_ANNOUNCED)
    inner = [one for command in list(commands)[:_MOST_ANNOUNCED] for one in analyse(command) if one.role == "check"]
    if not inner:
        return readings
    readings = [_informed(reading, inner) for reading in readings]
    if any(reading.outcome != "passed" for reading in readings):
        return readings
    if not step.filters and not any("tests" in one.kinds | one.implies for one in inner):
        # The whole output is here, and it says what ran.
        readings = [one._replace(implies=one.implies - {"tests"}) for one in readings]
    for one in inner:
        if not any(one.kinds & reading.kinds for reading in readings) and "checks" not in one.kinds:
            readings.insert(0, Reading("passed", one.kinds, one.implies, excerpt=one.text, languages=one.languages))
    return readings


def _informed(reading: Reading, inner: list[Step]) -> Reading:
    tools = [one for one in inner if one.kinds & reading.kinds and not one.guessed]
    implied = [one.implies for one in tools] if reading.outcome == "passed" else []
    known = tools and all(one.languages for one in tools)
    return reading._replace(
        implies=reading.implies.union(*implied),
        languages=frozenset().union(*(one.languages for one in tools)) if known else frozenset(),
    )
