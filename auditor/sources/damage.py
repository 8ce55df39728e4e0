"""Keeps count of what could not be read, and words it."""

from auditor.sources import limits
from auditor.sources.limits import LimitError
from auditor.wording import Phrase, phrase

_LISTED = 8
_FEW = 2
"""So few bad lines never condemn a log, however short it is."""


class Damage:
    def __init__(self) -> None:
        self.count = 0
        self.last_line = 0
        self.unfinished_line = 0
        self.cut = False
        """A document or a compressed file stops early."""
        self._listed: list[int] = []
        self._lost_lines = 0
        self._lost_bytes = 0

    def skip(self, line: int, size: int, *, noise: bool = False) -> None:
        """`noise` is text that never was a record, such as a shell's warning."""
        self.count += 1
        self.last_line = line
        self._lost_lines += not noise
        self._lost_bytes += size
        if len(self._listed) < _LISTED:
            self._listed.append(line)
        if self.count > limits.MAX_SKIPPED:
            raise LimitError(f"more than {limits.MAX_SKIPPED:,} lines could not be read")

    def share(self, records: int) -> float:
        """How much of the log is lost, given how many records were understood."""
        return self._lost_lines / (self._lost_lines + records) if self._lost_lines > _FEW else 0

    def notes(self, records: int, size: int) -> list[Phrase]:
        notes = []
        if self.count > _FEW and (self.share(records) > 0.1 or self._lost_bytes > size / 2):
            notes.append(phrase("sources.much-skipped", count=self.count, total=self.count + records))
        listed = sorted(line for line in self._listed if line != self.unfinished_line)
        if listed:
            count = self.count - bool(self.unfinished_line)
            lines = ", ".join(map(str, listed)) + (", …" if count > len(listed) else "")
            notes.append(phrase("sources.skipped", count=count, lines=lines))
        if self.unfinished_line:
            notes.append(phrase("sources.half-written", line=self.unfinished_line))
        if self.cut:
            notes.append(phrase("sources.cut"))
        return notes
