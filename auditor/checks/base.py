"""What every finding rule looks like, and what it reports."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.checks.turn import Excuse, Turn
from auditor.config.settings import Config
from auditor.evidence.entries import Action
from auditor.evidence.ledger import Ledger
from auditor.model import Claim, Evidence, Level
from auditor.prose import MessageFacts
from auditor.wording import Phrase


class Resolution(Struct):
    """What would resolve a problem later. A rule subclasses it with the runs and edits that it must remember.

    It is data, so that it can be saved with the engine. This base stands for a problem that nothing resolves.
    """

    def is_fixed(self, ledger: Ledger) -> bool:
        """Whether the problem has gone. Asked after each later run and edit."""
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
    lowered: Excuse = ""
    path: str = ""
    resolution: Resolution | None = None
    missing_since: int | None = None
    """It rests on something being absent from the log since this moment. A gap since then withholds it."""


def may_be_unread(ledger: Ledger, order: int) -> bool:
    """Whether a call or a message since that moment may be in a gap. An unread output hides neither."""
    for at, gap in reversed(ledger.gaps):
        if at <= order or gap.cause != "unread-output":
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
