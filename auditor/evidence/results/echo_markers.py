"""Finds what a call's own `echo`s printed. They divide its output and show how far a chain got."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from msgspec import Struct

from auditor.evidence.parsed import Step
from auditor.evidence.signals import tool_names
from auditor.patterns import compiled

_STATUS_VARIABLE = compiled(r"\$\?|\$\{\?\}|\$\{?(?:PIPESTATUS|pipestatus)\[[01]\]\}?|\$LASTEXITCODE")
_EXPANDS = compiled(r"[$`\\%]")
_NUMBER = compiled(r"\d{1,3}\b")


class Markers(Struct, frozen=True):
    """Where the `echo`s of one call stand in its output. Steps are given by their index."""

    spans: dict[int, tuple[int, int]]
    """Step to where its text stands in the output, in order."""
    absent: set[int]
    """Steps whose text would be in the output had they run."""
    statuses: dict[int, int]
    """Step to the exit status that the next step printed."""
    unpiped: set[int]
    """Steps whose printed status is their own although they are piped."""
    steps: list[int]
    """The keys of `spans`, for searching."""

    def section(self, index: int, length: int) -> tuple[int, int]:
        """The part of the output between the markers around a step."""
        after = bisect_right(self.steps, index)
        return self.start_of(index), self.spans[self.steps[after]][0] if after < len(self.steps) else length

    def start_of(self, index: int) -> int:
        """Where the last marker before a step ends."""
        before = bisect_left(self.steps, index)
        return self.spans[self.steps[before - 1]][1] if before else 0

    def step_before(self, offset: int) -> int:
        """The step whose marker is the last to start at or before this place in the output, or -1."""
        before = bisect_right(self.steps, offset, key=lambda step: self.spans[step][0])
        return self.steps[before - 1] if before else -1

    def printed(self, offset: int) -> bool:
        """Whether this place in the output is part of a marker."""
        return bool(self.steps) and offset < self.spans.get(self.step_before(offset), (0, 0))[1]


def prints(step: Step) -> bool:
    """Whether the step only writes its own words to the call's output."""
    return (
        bool(step.argv) and step.argv[0].lower() in tool_names("printers") and not step.output_to and not step.filters
    )


def find_markers(steps: Sequence[Step], output: str, cut: bool) -> Markers:
    """Finds each `echo` after the one before. In a `cut` output, none counts as absent."""
    markers = Markers({}, set(), {}, set(), [])
    cursor = 0
    for index, step in enumerate(steps):
        text = step.body.replace("\\n", "\n").strip() if step.body and prints(step) else ""
        if not text:
            continue
        expansion = _EXPANDS.search(text)
        literal = text[: expansion.start()] if expansion else text
        status = _STATUS_VARIABLE.match(text, len(literal))
        start = _find_line(output, literal, cursor, whole=not expansion) if literal.strip() else -1
        if start < 0:
            if not expansion and not cut and not step.conditional and text not in output:
                markers.absent.add(index)
            continue
        line_end = output.find("\n", start + len(literal))
        cursor = len(output) if line_end < 0 else line_end
        markers.spans[index] = (start, cursor)
        markers.steps.append(index)
        if status and index and (number := _NUMBER.match(output, start + len(literal))):
            markers.statuses[index - 1] = int(number[0])
            if "pipestatus" in status[0].lower():
                markers.unpiped.add(index - 1)
    return markers


def _find_line(output: str, text: str, start: int, whole: bool) -> int:
    while (found := output.find(text, start)) >= 0:
        end = found + len(text)
        begins_line = not output[max(found - 8, 0) : found].rpartition("\n")[2].strip()
        if begins_line and (not whole or not output[end : end + 8].partition("\n")[0].strip()):
            return found
        start = end
    return -1
