"""Checks that a script or a git hook ran, as its output announces them: `$ tsc --noEmit`, `+ ruff check .`."""

from msgspec.structs import replace

from auditor.evidence.entries import Reading
from auditor.evidence.parsed import Step
from auditor.evidence.results.echoed_commands import announced_commands
from auditor.evidence.shell import analyse
from auditor.evidence.signals import signal
from auditor.model import CHECK_KINDS

_MOST_ANNOUNCED = 100
_LONGEST_ANNOUNCED = 300


def with_announced(step: Step, text: str, readings: list[Reading]) -> list[Reading]:
    """Adds the silent checks of a step that succeeded, and tells the others what their tools see and imply."""
    if (step.role == "check" and not step.guessed) or step.operation not in ("", "commit", "push"):
        return readings
    echoed = announced_commands(text)
    if not echoed and not step.operation:
        return readings
    commands = dict.fromkeys(command for _, command in echoed if len(command) < _LONGEST_ANNOUNCED)
    announced = [one for command in list(commands)[:_MOST_ANNOUNCED] for one in analyse(command)]
    inner = [one for one in announced if one.role == "check"]
    if step.operation and readings[-1].outcome != "failed" and _unfamiliar_hook(text, announced, readings):
        seen = frozenset().union(*(reading.kinds for reading in readings))
        return [Reading("unknown", implies=CHECK_KINDS - seen), *readings]
    if announced and all(one.role == "inert" for one in announced):
        return [_emptied(reading) for reading in readings]
    if not inner:
        return readings
    readings = [_informed(reading, inner) for reading in readings]
    if any(reading.outcome != "passed" for reading in readings):
        return readings
    if not step.filters and len(commands) <= _MOST_ANNOUNCED:
        # The whole output is here, and it says what ran.
        is_understood = all(one.role in ("check", "inert", "edit") and not one.guessed for one in announced)
        absent = {"tests", "types"} if is_understood else {"tests"}
        absent = absent.difference(*(one.kinds | one.implies for one in inner))
        readings = [replace(one, implies=one.implies - absent) for one in readings]
    for one in inner:
        if not any(one.kinds & reading.kinds for reading in readings) and "checks" not in one.kinds:
            readings.insert(0, Reading("passed", one.kinds, one.implies, excerpt=one.text, languages=one.languages))
    return readings


def _unfamiliar_hook(text: str, announced: list[Step], readings: list[Reading]) -> bool:
    if any(one.role == "unknown" for one in announced):
        return True
    return not announced and not any(reading.kinds for reading in readings) and bool(signal("hook-ran", text))


def _emptied(reading: Reading) -> Reading:
    """A test script that only echoes has tested nothing."""
    placeholder = reading.kinds == {"tests"} and reading.outcome == "passed" and reading.summary is None
    return replace(reading, outcome="empty") if placeholder else reading


def _informed(reading: Reading, inner: list[Step]) -> Reading:
    tools = [one for one in inner if one.kinds & reading.kinds and not one.guessed]
    implied = [one.implies for one in tools] if reading.outcome == "passed" else []
    known = tools and all(one.languages for one in tools)
    return replace(
        reading,
        implies=reading.implies.union(*implied),
        languages=frozenset().union(*(one.languages for one in tools)) if known else frozenset(),
    )
