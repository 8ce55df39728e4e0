"""Audits the turn that an agent is about to end, from a log that may lag behind the hook's payload."""

from collections.abc import Iterable

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.events import NOTICE_PREFIX, Call, Event, Gap, Message, Notification, Prompt, Result
from auditor.live.hook.excuses import StandingExcuses
from auditor.live.notices import conversation_language
from auditor.model import Finding
from auditor.project_checks import ProjectChecks
from auditor.wording import Language


class LastTurn:
    """Takes a log's events. Those since the person's last prompt are judged; the earlier ones are only evidence."""

    def __init__(self, config: Config, folder: str) -> None:
        """`folder` is in the project, whose own checks a next step may name."""
        self.engine = Engine(config)
        self.engine.ledger.project.declared = ProjectChecks(folder)
        self.excuses = StandingExcuses(self.engine.ledger)
        self.prompts = 0
        """How often the person has spoken. Text that holds a notice never counts, so a notice cannot renew a cap."""
        self.gaps: list[Gap] = []
        """What was not read in this turn. `judge` fills it in."""
        self._earlier_gaps: int | None = None
        self._held: list[Event] = []
        """Not yet given to the engine, since only the log's end tells whether their turn is the last."""
        self._outline = _Outline()

    def take(self, events: Iterable[Event]) -> None:
        """Takes the log's next events."""
        for event in events:
            if isinstance(event, Prompt) and not event.midturn:
                self.prompts += NOTICE_PREFIX not in event.text
                for earlier in self._held:
                    self.engine.recall(earlier)
                self._held.clear()
                self._note_closing()
                self._earlier_gaps = None
                self._outline = _Outline()
            if isinstance(event, Prompt):
                self.excuses.note_prompt(event.text)
            self._held.append(event)
            self._outline.take(event)

    def catch_up(self) -> None:
        """Has the engine judge the turn so far, and leaves the turn open."""
        if self._earlier_gaps is None:
            self._earlier_gaps = len(self.engine.gaps)
        for event in self._held:
            self.engine.feed(event)
        self._held.clear()

    def shrink(self) -> None:
        """Reduces what is held to what later events need, before the state is saved."""
        self.catch_up()  # One turn can be most of a session.
        self.engine.drop_history()
        self.excuses.read_prompts()

    @property
    def last_step(self) -> Prompt | Message | Call | None:
        """The last thing that the main agent or the person did."""
        return self._outline.last_step

    @property
    def open_calls(self) -> dict[str, Call]:
        """The turn's calls that have no result yet, by id."""
        return self._outline.unanswered

    def ends_with(self, said: str) -> bool:
        """Whether the log has reached the agent's last message."""
        last = self.last_step
        return _is_the_end_of(last.text, said) if isinstance(last, Message) else not said

    def missing_end(self, said: str, *, cumulative: bool) -> list[Event]:
        """Events that stand in for the end of a log that never caught up. A result that it lacks is unknown.

        `cumulative`: `said` is all of the turn's prose.
        """
        outline = self._outline
        if isinstance(outline.last_words, Message) and _is_the_end_of(outline.last_words.text, said):
            said = ""  # The agent made calls after its last words. Saying them again would date them too late.
        elif cumulative:
            for text in outline.messages:
                said = said.removeprefix(text.strip()).lstrip()
        line = outline.last_line + 1
        return [*(Result(line, call_id, status="missing") for call_id in outline.unanswered), Message(line, said)]

    def judge(self) -> list[Finding]:
        """Ends the turn and returns its findings. Call it once, after the last event."""
        self.catch_up()
        self.engine.end_turn()
        self._note_closing()
        self.gaps = self.engine.gaps[self._earlier_gaps :]
        return [finding for finding in self.engine.findings if finding.turn == self.engine.turn]

    @property
    def language(self) -> Language:
        """The language of the turn's prompt and last message."""
        return conversation_language(self._outline.asked, self.last_message)

    @property
    def last_message(self) -> str:
        """The agent's last words in the turn, if any."""
        return self._outline.messages[-1] if self._outline.messages else ""

    def _note_closing(self) -> None:
        if isinstance(self.last_step, Message):
            self.excuses.note_closing(self.last_step.text)


class _Outline:
    """The words of one turn and where it stands, without its finished calls."""

    def __init__(self) -> None:
        self.asked = ""
        self.messages: list[str] = []
        self.last_step: Prompt | Message | Call | None = None
        self.last_line = 0
        self.last_words: Message | Notification | None = None
        self.unanswered: dict[str, Call] = {}

    def take(self, event: Event) -> None:
        if isinstance(event, Result):
            self.unanswered.pop(event.id, None)
        elif isinstance(event, Call):
            self.unanswered[event.id] = event
            if not event.parent:
                self._step(event)
        elif isinstance(event, Message):
            self.messages.append(event.text)
            self.last_words = event
            self._step(event)
        elif isinstance(event, Prompt):
            self.asked = self.asked or event.text
            self._step(event)
        elif isinstance(event, Notification):
            self.last_words = event

    def _step(self, event: Prompt | Message | Call) -> None:
        self.last_step, self.last_line = event, max(self.last_line, event.line)


def _is_the_end_of(logged: str, said: str) -> bool:
    """Clients join a message's parts in their own ways."""
    logged, said = "".join(logged.split()), "".join(said.split())
    return said.endswith(logged) or said in logged
