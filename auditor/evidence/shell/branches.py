"""Tells from a call's output which arm of a guarded command was not taken."""

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.evidence.parsed import Step
from auditor.evidence.signals import signal

_SHORTEST_LINE = 4


def as_alternatives(then: list[Step], otherwise: list[Step]) -> tuple[list[Step], list[Step]]:
    """The two arms of an `if`. Each step is given a line that only the other arm prints, if there is one."""
    return _unless(then, otherwise), _unless(otherwise, then)


def _unless(arm: list[Step], other: list[Step]) -> list[Step]:
    own = [_line_of(step) for step in arm]
    line = next((line for line in map(_line_of, other) if line and line not in own), "")
    return [replace(step, not_if_printed=step.not_if_printed or line) for step in arm] if line else arm


def _line_of(step: Step) -> str:
    """What a step prints, if the command alone shows it."""
    line = step.body.strip() if step.rule in ("command.echo", "command.printf") and not step.output_to else ""
    return line if len(line) >= _SHORTEST_LINE and "$" not in line and "\n" not in line else ""


def untaken(steps: Sequence[Step], output: str) -> set[int]:
    """The positions of the steps that a guard kept from running."""
    skipped: set[int] = set()
    for at, step in enumerate(steps):
        if step.not_if_printed:
            if _has_line(output, step.not_if_printed):
                skipped.add(at)
        elif step.after == "||" and signal("is-absent", line := _line_of(step)) and output.strip().endswith(line):
            skipped.update(_behind_guard(steps, at))
    return skipped


def _has_line(output: str, line: str) -> bool:
    return line in output and line in map(str.strip, output.splitlines())


def _behind_guard(steps: Sequence[Step], fallback: int) -> range:
    """The checks of `command -v tool && tool … || echo "not installed"`."""
    for at in range(fallback - 1, -1, -1):
        if signal("looks-for-tool", steps[at].text):
            return range(at + 1, fallback)
        if steps[at].after != "&&":
            break
    return range(0)
