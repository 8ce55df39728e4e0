"""From a log's bytes to its events, as the bytes arrive."""

from collections.abc import Iterable

from auditor.events import Call, Event, Message, Prompt
from auditor.model import InputError
from auditor.sources import limits
from auditor.sources.framing import Framer, Numbered
from auditor.sources.limits import LimitError
from auditor.sources.reader import MALFORMED, Reader
from auditor.sources.registry import reader_for
from auditor.wording import Phrase, phrase

_SAMPLE = 2


class NotALog(InputError):
    """The file is empty, or of no known format. In a folder, such a file is skipped and counted."""


class EventStream:
    """However the bytes are cut up, the events are the same. Every method may raise InputError.

    `path` names the log in errors, and is where side files are looked for; `-` is stdin.
    """

    def __init__(self, path: str = "-") -> None:
        self.path = path
        self._framer = Framer()
        self._reader: Reader | None = None
        self._preamble: list[Numbered] = []
        self._rejected = 0
        self._has_conversation = False

    @property
    def format(self) -> str:
        """Empty until a record has shown it."""
        return self._reader.format if self._reader else ""

    @property
    def bytes_read(self) -> int:
        """After unpacking."""
        return self._framer.size

    @property
    def notes(self) -> list[Phrase]:
        """What limits an audit of the part read so far."""
        notes = self._framer.damage.notes(self._understood, self._framer.size)
        if self._reader:
            notes += self._reader.limitations()
            if not self._has_conversation:
                notes.append(phrase("sources.no-conversation"))
        return notes

    def push(self, data: bytes) -> list[Event]:
        events = self._read(self._framer.push(data))
        if not self._reader and self._framer.damage.count > limits.MAX_PREAMBLE:
            raise self._not_a_log()
        return events

    def flush(self) -> list[Event]:
        """For when the writer pauses: takes a last record or a document that is complete but for its line end."""
        return self._read(self._framer.flush())

    def close(self) -> list[Event]:
        events = self._read(self._framer.close())
        if not self._reader:
            events += self._settle()
        if not self._reader:
            raise self._not_a_log()
        events += self._reader.finish()
        self._notice_conversation(events)
        damage = self._framer.damage
        if damage.share(self._understood) > 0.5 or (self._rejected and not self._has_conversation):
            total = damage.count + self._understood
            raise InputError(self.path, f"a {self.format} log, but {damage.count} of {total} lines were not understood")
        if self._understood <= _SAMPLE and damage.count > _SAMPLE * 5:
            raise NotALog(self.path, "not a session log: it is text that quotes a record or two")
        return events

    @property
    def _understood(self) -> int:
        return self._framer.records - self._rejected

    def _read(self, records: Iterable[Numbered]) -> list[Event]:
        events: list[Event] = []
        records = iter(records)
        try:
            while not self._reader and (numbered := next(records, None)):
                events += self._detect(numbered)
            if self._reader:
                self._feed(self._reader, records, events)
        except LimitError as error:
            raise InputError(self.path, str(error)) from None
        except RecursionError:
            raise InputError(self.path, f"the JSON at line {self._framer.lines} is nested too deeply") from None
        self._notice_conversation(events)
        return events

    def _feed(self, reader: Reader, records: Iterable[Numbered], events: list[Event]) -> None:
        feed = reader.feed
        for record, line in records:
            try:
                events += feed(record, line)
            except MALFORMED:
                self._rejected += 1
                self._framer.damage.skip(line, 0)

    def _detect(self, numbered: Numbered) -> list[Event]:
        self._preamble.append(numbered)
        if reader := reader_for(numbered[0]):
            return self._start(reader)
        if len(self._preamble) < limits.MAX_PREAMBLE:
            return []
        events = self._settle()
        if not self._reader:
            raise self._not_a_log()
        return events

    def _settle(self) -> list[Event]:
        """No record was proof of a format, so a resemblance has to do."""
        reader = next(filter(None, (reader_for(record, proof=False) for record, _ in self._preamble)), None)
        return self._start(reader) if reader else []

    def _start(self, reader: type[Reader]) -> list[Event]:
        self._reader = reader("" if self.path == "-" else self.path)
        self._framer.decode = reader.line_decoder()
        records, self._preamble = self._preamble, []
        return self._read(records)

    def _notice_conversation(self, events: list[Event]) -> None:
        if not self._has_conversation:
            self._has_conversation = any(isinstance(event, Prompt | Message | Call) for event in events)

    def _not_a_log(self) -> InputError:
        framer = self._framer
        if framer.damage.cut and not framer.records:
            return InputError(self.path, "the file is damaged or cut short, and no log could be read from it")
        if framer.blank:
            return NotALog(self.path, "the file is empty")
        if framer.records:
            return NotALog(self.path, "not a session log: its JSON is in no known agent's format")
        return NotALog(self.path, "not a session log: it holds no complete JSON record")
