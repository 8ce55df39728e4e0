"""Audits a log again, keeping what an explanation needs."""

from collections.abc import Sequence

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.events import Event, Message
from auditor.model import Claim
from auditor.prose import MessageFacts
from auditor.verdicts import Decision, Statement


class Replay:
    """A whole session with its timeline, and the decision behind each claim."""

    def __init__(self, path: str, events: Sequence[Event], config: Config) -> None:
        self.events = events
        self.config = config
        self._engine = Engine(config, timeline=True, explain=True)
        self._engine.feed_all(events)
        self._engine.finish()
        self.session = self._engine.session(path)

    def decided_at(self, line: int) -> list[tuple[Statement, Decision, Claim | None]]:
        """Each wording that was decided at that line, with its claim unless it proved to be none."""
        return [(said, decision, claim) for at, said, decision, claim in self._engine.decisions if at == line]

    def messages_at(self, line: int) -> list[MessageFacts]:
        """What the agent said at that line, read as if it closed a turn."""
        texts = (event.text for event in self.events if isinstance(event, Message) and event.line == line)
        return [MessageFacts(text, self.config.claims).as_closing() for text in texts if text.strip()]
