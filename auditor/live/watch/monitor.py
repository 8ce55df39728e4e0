"""Audits one growing log, and says which findings are new."""

from collections.abc import Iterable
from typing import NamedTuple

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.events import Call, Context, Event, Message, Prompt, Result, TurnEnd
from auditor.gaps import describe
from auditor.live import notices
from auditor.model import Finding, InputError
from auditor.sources.stream import EventStream
from auditor.wording import Language

# An agent can spend a minute writing its next call. A log that marks its turns' ends earns that much patience.
_PATIENCE_WITH_MARKERS = 15


class Notice(NamedTuple):
    """A finding that is told for the first time, with the log that it is from."""

    path: str
    session_id: str
    finding: Finding
    language: Language
    """The conversation's."""
    past: bool = False
    """It was in the log before the watch began."""


class Resolution(NamedTuple):
    """A finding that had a notice is no longer open."""

    notice: Notice


class Monitor:
    """Takes a log's bytes or events, and reports each finding once, even if the log is rewritten."""

    def __init__(self, path: str, config: Config) -> None:
        self.path = path
        self._config = config
        self._seen: set[object] = set()
        self._announced: dict[str, Notice] = {}
        self._beginning: tuple[str, Event] | None = None
        self.restart()

    def restart(self) -> None:
        """Forgets the log, but not what was reported about it."""
        self.stream = EventStream(self.path, utf8=True)
        self.engine = Engine(self._config)
        self.session_id = ""
        self.working = False
        self._asked = self._said = ""
        self._open_calls: set[str] = set()
        self._after_prose = self._marks_turn_ends = self._has_begun = False

    def push(self, data: bytes) -> None:
        """Takes the next bytes of the log."""
        self.take(self.stream.push(data))

    def flush(self) -> None:
        """Takes the events that the reader holds back while more bytes may follow."""
        self.take(self.stream.flush())

    def close(self) -> None:
        """Ends the log, and with it the last turn."""
        self.take(self.stream.close())
        self.engine.finish()
        self.working = False

    def take(self, events: Iterable[Event]) -> None:
        """Takes the next events of the log."""
        for event in events:
            if not self._has_begun and not isinstance(event, Context):
                self._begin(event)
            self._track(event)
            self.engine.feed(event)

    def end_turn_if_quiet(self, quiet_for: float, quiet_seconds: float) -> bool:
        """Ends a turn that has no marker: after prose, with no call open, once the log has been still a while."""
        expects_more = self._marks_turn_ends or self._said.rstrip().endswith((":", "："))
        patience = quiet_seconds * (_PATIENCE_WITH_MARKERS if expects_more else 1)
        if not self._after_prose or self._open_calls or quiet_for < patience:
            return False
        self._after_prose = self.working = False
        self.engine.end_turn()
        return True

    def news(
        self, *, past: bool = False, earlier_turns_are_past: bool = False
    ) -> list[Notice | Resolution | InputError]:
        """The findings that opened or closed since the last call, and new gaps. The flags mark notices as `past`."""
        findings = self.engine.findings
        closed = [found.id for found in findings if found.id in self._announced and not notices.is_open(found)]
        updates: list[Notice | Resolution | InputError] = [Resolution(self._announced.pop(id_)) for id_ in closed]
        for finding in notices.worth_telling(findings):
            if (key := self._key(finding)) not in self._seen:
                self._seen.add(key)
                language = notices.conversation_language(self._asked, self._said)
                is_past = past or (earlier_turns_are_past and finding.turn < self.engine.turn)
                self._announced[finding.id] = Notice(self.path, self.session_id, finding, language, is_past)
                updates.append(self._announced[finding.id])
        if gaps := [gap for gap in self.engine.gaps if gap not in self._seen]:
            self._seen.update(gaps)
            language = notices.conversation_language(self._asked, self._said)
            updates += [InputError(self.path, words.say(language)) for words in describe(gaps)]
        return updates

    def pass_over(self, *, current_turn: bool = True) -> None:
        """The findings and gaps so far get no notice."""
        found = (finding for finding in self.engine.findings if current_turn or finding.turn < self.engine.turn)
        self._seen.update(map(self._key, found), self.engine.gaps)

    def _key(self, finding: Finding) -> object:
        """Survives a rewrite of the log, but not its replacement by another session that says the same."""
        evidence = finding.claim.evidence[:1] if finding.claim else ()
        return self.session_id, finding.id, *((item.text, item.output) for item in evidence)

    def _begin(self, event: Event) -> None:
        """A session that goes on in an emptied or rotated file has evidence that the file no longer holds."""
        before, self._beginning, self._has_begun = self._beginning, (self.session_id, event), True
        if before and before[0] == self.session_id and before[1] != event and not isinstance(event, Prompt):
            self.engine.feed(Context(event.line, resumed=True))

    def _track(self, event: Event) -> None:
        if isinstance(event, Context):
            self.session_id = event.session_id or self.session_id
        elif isinstance(event, Message):
            self._said, self._after_prose, self.working = event.text, True, True
        elif isinstance(event, Call) and not event.parent:
            self._open_calls.add(event.id)
            self._after_prose, self.working = False, True
        elif isinstance(event, Result) and event.id in self._open_calls:
            self._open_calls.remove(event.id)
            self._after_prose = False
        elif isinstance(event, Prompt):
            self._asked, self._after_prose, self.working = event.text, False, True
            if not event.midturn:
                self._open_calls.clear()
        elif isinstance(event, TurnEnd):
            self._open_calls.clear()
            self._after_prose, self.working, self._marks_turn_ends = False, False, True
