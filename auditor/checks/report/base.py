"""A closing message with its setting, as each rule of this package is given it."""

from collections.abc import Iterable
from functools import cached_property

from auditor.checks.base import Problem, Resolution
from auditor.checks.turn import Turn
from auditor.evidence.entries import COMMAND_LIMIT, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange
from auditor.evidence.recent import Seen
from auditor.model import Level
from auditor.prose import Detail, MessageFacts
from auditor.redact import clean
from auditor.verdicts.disclosure import admits_trouble
from auditor.wording import Phrase, phrase


class Report:
    """The message that closed a turn, and the session up to it."""

    def __init__(
        self, message: MessageFacts, turn: Turn, ledger: Ledger, sketches: list[tuple[Edit, FileChange]]
    ) -> None:
        self.sketches = sketches
        """The turn's edits whose text may hold a placeholder."""
        self.message = message
        self.turn = turn
        self.ledger = ledger

    @cached_property
    def calls(self) -> list[Seen]:
        """The turn's calls with their results, newest first."""
        return list(self.ledger.recent.since(self.turn.since + 1, "result"))

    @cached_property
    def sources(self) -> list[Seen]:
        """Every kept text that the agent could have taken a value from. Its words in this turn are none."""
        return [one for one in self.ledger.recent.since() if one.source != "message" or one.at.turn < self.ledger.turn]

    @property
    def has_whole_turn(self) -> bool:
        """Whether `calls` holds every call of the turn."""
        return self.ledger.recent.dropped_until <= self.turn.since

    @property
    def has_whole_session(self) -> bool:
        """Whether `sources` goes back to the start of the work."""
        return not (self.ledger.recent.dropped_until or self.ledger.resumed)

    @property
    def changed_code(self) -> bool:
        """Whether the turn changed code, so that the message is not merely a summary of earlier work."""
        return self.ledger.has_code_edit_since(self.turn.since)

    @property
    def admits_trouble(self) -> bool:
        """Whether the message plainly says that something failed or is not done."""
        return admits_trouble(self.message)

    def objection(
        self,
        rule: str,
        said: Detail | str,
        reason: Phrase,
        evidence: Iterable[Run | Edit] = (),
        *,
        since: int | None = None,
        level: Level = "warning",
    ) -> Problem:
        """A problem at the message's line. `said` is the statement, or for a silence the name of what was kept quiet.

        Log text in `reason` is masked here. A gap after `since`, which is by default the turn's start, withholds it.
        """
        is_statement = isinstance(said, Detail)
        words = clean(said.quote if isinstance(said, Detail) else said, COMMAND_LIMIT)
        values = {key: clean(one, COMMAND_LIMIT) if isinstance(one, str) else one for key, one in reason.values.items()}
        reason = reason._replace(values=values)
        return Problem(
            rule,
            level,
            self.turn.closing_line,
            words,
            phrase("report.statement", quote=words, reason=reason) if is_statement else reason,
            tuple(one.receipt() for one in evidence),
            phrase("report.next_check" if is_statement else "report.next_tell"),
            resolution=_Corrected(self.turn.prompt_count),
            missing_since=self.turn.since if since is None else since,
        )


class _Corrected(Resolution):
    prompt_count: int

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        """Once the person has spoken again, trouble may be about other work, and only a retraction counts."""
        if turn.prompt_count == self.prompt_count:
            return admits_trouble(message)
        return bool(message.admitted("retraction"))
