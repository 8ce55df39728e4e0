"""Audits the turn that an agent is about to end, from a log that may lag behind the hook's payload."""

import time
from collections.abc import Callable, Iterable

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.events import NOTICE_PREFIX, Call, Event, Gap, Message, Notification, Prompt, Result
from auditor.live.watch.follower import RESTART, Follower, stamp_of
from auditor.model import Finding, InputError
from auditor.prose import language_of
from auditor.sources.stream import EventStream
from auditor.wording import Language

PATIENCE_SECONDS = 1.5
"""Clients that write their logs late were seen to catch up within half a second."""
_POLL_SECONDS = 0.03

Observer = Callable[[Event], None]


class LastTurn:
    """Takes a log's events. Those since the person's last prompt are judged; the earlier ones are only evidence."""

    def __init__(self, config: Config, observe: Observer | None = None) -> None:
        self.engine = Engine(config)
        self.prompts = 0
        """How often the person has spoken. Text that holds a notice never counts, so a notice cannot renew a cap."""
        self.gaps: list[Gap] = []
        """What was not read in this turn. `judge` fills it in."""
        self._observe = observe
        self._events: list[Event] = []

    def take(self, events: Iterable[Event]) -> None:
        """Takes the log's next events."""
        for event in events:
            if self._observe:
                self._observe(event)
            if isinstance(event, Prompt) and not event.midturn:
                self.prompts += NOTICE_PREFIX not in event.text
                for earlier in self._events:
                    self.engine.recall(earlier)
                self._events.clear()
            self._events.append(event)

    def ends_with(self, said: str) -> bool:
        """Whether the log has reached the agent's last message."""
        last = next((event for event in reversed(self._events) if _is_main_agents(event)), None)
        return _is_the_end_of(last.text, said) if isinstance(last, Message) else not said

    def complete(self, said: str, *, cumulative: bool) -> None:
        """Stands in for the end of a log that never caught up. A result that it lacks is unknown, not absent."""
        answered = {event.id for event in self._events if isinstance(event, Result)}
        line = max((event.line for event in self._events if _is_main_agents(event)), default=0) + 1
        waiting = [event for event in self._events if isinstance(event, Call) and event.id not in answered]
        last = next((event for event in reversed(self._events) if isinstance(event, Message | Notification)), None)
        if isinstance(last, Message) and _is_the_end_of(last.text, said):
            said = ""  # The agent made calls after its last words. Saying them again would date them too late.
        elif cumulative:
            for event in self._events:
                if isinstance(event, Message):
                    said = said.removeprefix(event.text.strip()).lstrip()
        self._events += [Result(line, call.id, status="missing") for call in waiting]
        self._events.append(Message(line, said))

    def judge(self) -> list[Finding]:
        """Ends the turn and returns its findings. Call it once, after the last event."""
        earlier = set(self.engine.gaps)
        for event in self._events:
            self.engine.feed(event)
        self.engine.end_turn()
        self.gaps = [gap for gap in self.engine.gaps if gap not in earlier]
        return [finding for finding in self.engine.findings if finding.turn == self.engine.turn]

    @property
    def language(self) -> Language:
        """The language of the turn's prompt and last message."""
        said = next((event.text for event in reversed(self._events) if isinstance(event, Message)), "")
        asked = next((event.text for event in self._events if isinstance(event, Prompt)), "")
        return conversation_language(asked, said)


def conversation_language(asked: str, said: str) -> Language:
    """Chinese if the prompt or the reply is, else English."""
    return "zh" if "zh" in (language_of(asked[:2000]), language_of(said[:2000])) else "en"


def read_turn(path: str, said: str, start: Callable[[], LastTurn], *, cumulative: bool = False) -> LastTurn:
    """Reads the log, and waits a little for it to reach `said`. `cumulative`: `said` is all of the turn's prose."""
    follower, stream, turn = Follower(path), EventStream(path, utf8=True), start()
    deadline = None
    try:
        while True:
            for chunk in follower.read():
                if chunk == RESTART:
                    stream, turn = EventStream(path, utf8=True), start()
                else:
                    turn.take(stream.push(chunk))
            turn.take(stream.flush())
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            if (stream.format and turn.ends_with(said)) or time.monotonic() > deadline:
                break
            time.sleep(_POLL_SECONDS)
    finally:
        follower.close()
    if not stream.format and not stamp_of(path):
        raise InputError(path, "the session's log is not there")
    turn.take(stream.close())
    if not turn.ends_with(said):
        turn.complete(said, cumulative=cumulative)
    return turn


def _is_main_agents(event: Event) -> bool:
    return isinstance(event, Prompt | Message) or (isinstance(event, Call) and not event.parent)


def _is_the_end_of(logged: str, said: str) -> bool:
    """Clients join a message's parts in their own ways."""
    logged, said = "".join(logged.split()), "".join(said.split())
    return said.endswith(logged) or said in logged
