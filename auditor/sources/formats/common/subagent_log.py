"""One subagent's own log, read a record at a time while it may still grow."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from auditor.events import Call, Event, Gap, Result
from auditor.sources.framing import CHUNK, Framer, Numbered, decode_line
from auditor.sources.limits import LimitError
from auditor.sources.reader import MALFORMED

_PAST_ANY_END = 1 << 40


class SubagentLog(ABC):
    """Gives a subagent's calls and results, and a gap for each part that cannot be read. Its words are left out.

    Each client has a subclass, which knows its records. No file is kept open.
    """

    def __init__(self, path: str, decode: Callable[[bytes], Any] = decode_line) -> None:
        self.path = path
        self.parent = ""
        """The id of the main agent's call that this work is for."""
        self.at_work = False
        """It has a task that it has not reported on."""
        self.reported_at: str | None = None
        """When it reported, until all the work behind that report has been taken."""
        self._decode = decode
        self._ahead: deque[Numbered] = deque()
        self._time = ""
        self._line = 0
        self._has_worked = False
        self._restart()

    @abstractmethod
    def time_of(self, record: Any) -> str:
        """The record's time in ISO 8601, or an empty string."""

    @abstractmethod
    def starts_task(self, record: Any) -> bool:
        """Whether the record gives the subagent something new to do."""

    @abstractmethod
    def read(self, record: Any, line: int) -> Iterable[Event]:
        """The record's events. Raises one of `MALFORMED` for a record of the wrong shape."""

    def next_time(self) -> str | None:
        """When the next record counts as written; None if there is none yet.

        Whatever the clocks say, the work behind a report counts as done before it.
        """
        if not self._ahead:
            self._read_ahead()
        if not self._ahead:
            self.reported_at = None
            return None
        upcoming, reported_at = self._ahead[0][0], self.reported_at
        try:
            if not isinstance(upcoming, Gap):
                self._time = self.time_of(upcoming) or self._time
                if reported_at and reported_at < self._time and self._has_worked and self.starts_task(upcoming):
                    reported_at = self.reported_at = None
        except MALFORMED:
            pass  # `take` will give a gap for it
        return min(self._time, reported_at) if reported_at else self._time

    def take(self) -> list[Event]:
        """The events of the record that `next_time` spoke of."""
        record, line = self._ahead.popleft()
        if isinstance(record, Gap):
            return [record._replace(call_id=self.parent, path=self.path)]
        events: list[Event] = []
        try:
            for event in self.read(record, line):
                if isinstance(event, Call):
                    self._has_worked = True
                    events.append(event if event.path else event._replace(parent=self.parent, path=self.path))
                elif isinstance(event, Result):
                    events.append(event)
                elif isinstance(event, Gap):
                    events.append(event._replace(path=event.path or self.path))
        except MALFORMED:
            events.append(Gap(line, "lost-record", self.parent, self.path))
        return events

    def _restart(self) -> None:
        self._framer = Framer()
        self._framer.decode = self._decode
        self._offset = 0
        self._read_before = self._line
        self._closed = False

    def _read_ahead(self) -> None:
        """Reads up to the next record. Only after a report is an unfinished last line taken for damage."""
        try:
            with open(self.path, "rb") as file:
                file.seek(self._offset)
                while not self._ahead and (chunk := file.read(CHUNK)):
                    if self._closed:  # it was given more to do
                        self._restart()
                        file.seek(0)
                        continue
                    self._offset += len(chunk)
                    self._queue(self._framer.push(chunk))
            if not self._ahead and not self._closed and self.reported_at is not None:
                self._closed = True
                self._queue(self._framer.close())
                if not self._framer.records or self._framer.damage.half_written_line:
                    self._queue_cut()
        except (OSError, LimitError, RecursionError):
            if not self._closed:
                self._queue_cut()
            self._closed, self._offset = True, _PAST_ANY_END

    def _queue(self, records: Iterable[Numbered]) -> None:
        for numbered in records:
            if numbered[1] > self._read_before:
                self._ahead.append(numbered)
                self._line = numbered[1]

    def _queue_cut(self) -> None:
        self._ahead.append((Gap(self._line + 1, "cut-file"), self._line + 1))
