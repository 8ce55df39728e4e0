"""From a log's bytes to its events, as the bytes arrive."""

from collections.abc import Iterable

from auditor.events import Call, Event, Gap, Message, Prompt
from auditor.model import InputError
from auditor.sources import limits
from auditor.sources.framing import Framer, Numbered
from auditor.sources.limits import LimitError
from auditor.sources.reader import MALFORMED, Reader
from auditor.sources.refusals import NotALog, refusal
from auditor.sources.registry import reader_for
from auditor.sources.unread_calls import UnreadCalls
from auditor.wording import Phrase, phrase

__all__ = ["EventStream", "NotALog"]

_SAMPLE = 2


class EventStream:
    """However the bytes are cut up, the events are the same. Every method may raise InputError.

    `path` names the log in errors, and is where side files are looked for; `-` is stdin. `utf8` is for a
    log that comes straight from a client. What is lost comes as a Gap, in its place among the events.
    """

    def __init__(self, path: str = "-", *, utf8: bool = False) -> None:
        self.path = path
        self._framer = Framer(utf8=utf8)
        self._reader: Reader | None = None
        self._preamble: list[Numbered] = []
        self._unread_calls = UnreadCalls(prompts_may_be_output=False)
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
        """What limits an audit of the part read so far, other than its gaps."""
        notes = self._framer.damage.notes()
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
        events += self._unread_calls.mark(list(self._reader.finish()))
        self._notice_conversation(events)
        damage = self._framer.damage
        if damage.share(self._understood) > 0.5 or (self._rejected and not self._has_conversation):
            total = damage.count + self._understood
            raise InputError(self.path, f"a {self.format} log, but {damage.count} of {total} lines were not understood")
        if self._understood <= _SAMPLE and damage.count > _SAMPLE * 5:
            raise NotALog(self.path, "not a session log: it is text that quotes a record or two")
        if extensive := damage.extensive_gap(self._understood, self._framer.size):
            events.append(extensive)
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
        feed, unread_calls = reader.feed, self._unread_calls
        for record, line in records:
            if type(record) is Gap:
                events.append(record)
                continue
            start = len(events)
            try:
                events += feed(record, line)
            except MALFORMED:
                self._rejected += 1
                events.append(self._framer.damage.lose(line))
            if not unread_calls.saw_call:
                events[start:] = unread_calls.mark(events[start:])

    def _detect(self, numbered: Numbered) -> list[Event]:
        self._preamble.append(numbered)
        if not isinstance(numbered[0], Gap) and (reader := reader_for(numbered[0])):
            return self._start(reader)
        if len(self._preamble) < limits.MAX_PREAMBLE:
            return []
        events = self._settle()
        if not self._reader:
            raise self._not_a_log()
        return events

    def _settle(self) -> list[Event]:
        """No record was proof of a format, so a resemblance has to do."""
        records = (record for record, _ in self._preamble if not isinstance(record, Gap))
        reader = next(filter(None, (reader_for(record, proof=False) for record in records)), None)
        if not reader:
            return []
        self._unread_calls.saw_call = True  # The records that were held back are judged together, not one by one.
        events = self._start(reader)
        self._unread_calls = UnreadCalls(prompts_may_be_output=True)
        return self._unread_calls.mark(events)

    def _start(self, reader: type[Reader]) -> list[Event]:
        self._reader = reader("" if self.path == "-" else self.path)
        self._framer.decode = reader.line_decoder()
        records, self._preamble = self._preamble, []
        return self._read(records)

    def _notice_conversation(self, events: list[Event]) -> None:
        if not self._has_conversation:
            self._has_conversation = any(isinstance(event, Prompt | Message | Call) for event in events)

    def _not_a_log(self) -> InputError:
        return refusal(self.path, self._framer)
