"""What every finding rule looks like, and what it reports."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from auditor.checks.turn import Excuse, Turn
from auditor.config.settings import Config
from auditor.events import GapCause
from auditor.evidence.entries import Action, Run
from auditor.evidence.ledger import Ledger
from auditor.model import Claim, Evidence, Level
from auditor.prose import MessageFacts
from auditor.wording import Phrase

_HOLD_MESSAGES: tuple[GapCause, ...] = ("lost-record", "cut-file")
_HOLD_CALLS: tuple[GapCause, ...] = tuple(cause for cause in get_args(GapCause) if cause != "unread-output")


class Resolution(Struct):
    """What would resolve a problem later. A rule subclasses it with the runs and edits that it must remember.

    It is data, so that it can be saved with the engine. This base stands for a problem that nothing resolves.
    """

    def is_fixed(self, ledger: Ledger) -> bool:
        """Whether the problem has gone. Asked after each later run and edit."""
        return False

    def is_covered_by(self, run: Run) -> bool:
        """Whether a check that ran many turns later bears on the problem. Only then is `is_fixed` still asked."""
        return False

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        """Whether a later message, which `turn` already holds, tells of the problem."""
        return False


class Problem(Struct, frozen=True):
    """A finding, before it has an id and the project's level."""

    rule: str
    level: Level
    line: int
    key: str
    """Tells it from the turn's other problems of this rule. It goes into the id, so its form must never change."""
    message: Phrase
    evidence: tuple[Evidence, ...] = ()
    next_step: Phrase | None = None
    claim: Claim | None = None
    lowered: Excuse | Literal["presentation"] = ""
    path: str = ""
    resolution: Resolution | None = None
    missing_since: int | None = None
    """It rests on there being no fitting call since this moment. A gap that could hold one withholds it."""
    untold_since: int | None = None
    """It rests on the agent's silence since this moment. A gap that could hold a message withholds it."""

    def may_be_refuted(self, ledger: Ledger) -> bool:
        """Whether what it misses could be in a part of the log that was not read."""
        if self.missing_since is not None and may_be_unread(ledger, self.missing_since):
            return True
        return self.untold_since is not None and may_be_unread(ledger, self.untold_since, _HOLD_MESSAGES)


def may_be_unread(ledger: Ledger, order: int, causes: tuple[GapCause, ...] = _HOLD_CALLS) -> bool:
    """Whether there is a gap since that moment that could hold a call, or else one with these causes."""
    for at, gap in reversed(ledger.gaps):
        if at <= order or gap.cause in causes:
            return at > order
    return False


class Check:
    """A rule that watches a session. It also sees the actions of past turns that are not being judged.

    Its attributes are saved with the engine, so they hold bounded data and no functions.
    """

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        self.ledger = ledger
        self.turn = turn
        self.config = config

    def watches(self, role: str) -> bool:
        """Whether `on_action` is to see the calls of tools with this role."""
        return role != "todo"

    def on_action(self, action: Action) -> Iterable[Problem]:
        """A call has its result. One that ran in the background comes again when there is more."""
        return ()

    def on_close(self, closing: MessageFacts) -> Iterable[Problem]:
        """The turn ended with this message."""
        return ()

    def on_hand_back(self) -> Iterable[Problem]:
        """The turn ended in any way: also by an interruption, or without a message."""
        return ()

    def may_have_agreed(self, trouble_at: int) -> bool:
        """Whether the last prompt is a bare yes that followed some trouble, presumably to an offered way out."""
        return trouble_at < self.ledger.turn_start and self.turn.prompt.is_assent
