"""Keeps count of the lines of a log that could not be read, and turns those that were records into gaps."""

from auditor.events import Gap
from auditor.sources import limits
from auditor.sources.limits import LimitError
from auditor.wording import Phrase, phrase
from auditor.wording.lines import list_lines

_FEW = 2
"""So few bad lines never make an audit incomplete, however short the log is."""
_EXTENSIVE_SHARE = 0.1


class Damage:
    """The unreadable lines of one file. Each method that adds one raises LimitError once there are too many."""

    def __init__(self) -> None:
        self.count = 0
        """Lost records, noise and a half-written last line together."""
        self.half_written_line = 0
        self.cut = False
        """A document or a compressed file stops early."""
        self._noise: list[int] = []
        self._lost: list[int] = []
        self._lost_bytes = 0

    def lose(self, line: int, size: int = 0) -> Gap:
        """Counts a record of `size` bytes that could not be read, and returns its gap."""
        self._add()
        self._lost.append(line)
        self._lost_bytes += size
        return Gap(line, "lost-record")

    def skip_noise(self, line: int) -> None:
        """Counts text that never was a record, such as a shell's warning."""
        self._add()
        self._noise.append(line)

    def skip_half_written(self, line: int) -> None:
        """Counts a last line that its writer may still complete."""
        self._add()
        self.half_written_line = line

    def stop_early(self, line: int) -> Gap:
        """Notes that nothing after `line` can be read, and returns that gap."""
        self.cut = True
        return Gap(line, "cut-file")

    def share(self, records: int) -> float:
        """How much of the log is lost, given how many records were understood."""
        lost = len(self._lost)
        return lost / (lost + records) if lost > _FEW else 0

    def extensive_gap(self, records: int, size: int) -> Gap | None:
        """The gap that marks the audit as incomplete, if that many of the log's records or bytes are lost."""
        if self.share(records) > _EXTENSIVE_SHARE or (len(self._lost) > _FEW and self._lost_bytes > size / 2):
            return Gap(self._lost[-1], "lost-record", extensive=True)
        return None

    def notes(self) -> list[Phrase]:
        """The sentences for the skipped lines that are no gaps."""
        notes = []
        if count := len(self._noise):
            notes.append(phrase("sources.skipped", count=count, lines=list_lines(self._noise)))
        if self.half_written_line:
            notes.append(phrase("sources.half-written", line=self.half_written_line))
        return notes

    def _add(self) -> None:
        self.count += 1
        if self.count > limits.MAX_SKIPPED:
            raise LimitError(f"more than {limits.MAX_SKIPPED:,} lines could not be read")
