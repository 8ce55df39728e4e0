"""What goes into a verdict and what comes out. All of it is plain data."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.events import Gap
from auditor.evidence.entries import Edit, Run
from auditor.model import FLAGGED, Kind, Verdict
from auditor.prose import Assertion, MessageFacts, PromptFacts
from auditor.wording import Phrase, phrase

Remedy = Literal[
    "", "correct-count", "run-tool", "run-whole-suite", "look-at-ci", "run-in-checkout", "bypass-cache", "restore-work"
]
"""What settles a flagged claim, where running the cited check again would not."""


class Statement(Struct, frozen=True):
    """A claim in its setting."""

    claim: Assertion
    message: MessageFacts
    """The message that makes the claim."""
    earlier: tuple[tuple[int, MessageFacts], ...] = ()
    """The turn's earlier messages, each with the ledger's clock."""
    since: int = 0
    """The ledger's clock when the agent last took over from the person."""
    prompt: PromptFacts = field(default_factory=PromptFacts)
    """The person's last."""

    def messages_since(self, order: int) -> list[MessageFacts]:
        """The turn's messages from that moment on, this one included."""
        return [*(message for clock, message in self.earlier if clock >= order), self.message]


class Note(Struct, frozen=True):
    """One step of a trace. Its sentence is `note.<what>` in wording/decisions.toml."""

    what: str
    evidence: tuple[Run | Edit, ...] = ()
    rule: str = ""
    """The rule whose objection was waived or whose verdict was overruled. Empty for a step of selection."""


class Decision(Struct, frozen=True):
    """A verdict, and how it came about."""

    verdict: Verdict
    reason: Phrase
    evidence: tuple[Run | Edit, ...] = ()
    rule: str = ""
    trace: tuple[Note, ...] = ()
    kind: Kind | None = None
    """What the claim is about, which for one that names no check is known only from the runs. Set by `decide`."""
    disclosed: bool = False
    """The agent owned up to the problem elsewhere in the turn."""
    misstated: bool = False
    """The words tell of the failure, but falsely, so telling of it is no excuse."""
    remedy: Remedy = ""
    open_since: int | None = None
    """An unread event after this moment could change the verdict. By default, the moment of the evidence."""
    gap: Gap | None = None
    """The gap that made it `unknown`."""
    is_claim: bool = True
    """False if, given what happened, the words claim nothing."""

    @property
    def latest(self) -> int:
        """The ledger's clock at the newest evidence, or 0 if there is none."""
        return max((item.at.order for item in self.evidence), default=0)

    def accuses(self, kind: Kind) -> bool:
        """Whether it flags a claim of that kind for more than work that nothing exercised."""
        return self.verdict in FLAGGED and not (kind == "done" and self.verdict in ("unsupported", "stale"))

    def but(self, **changes: object) -> "Decision":
        """A copy with some fields changed."""
        return replace(self, **changes)


Answer = Decision | Note | None
"""What a rule answers: a verdict, an objection that it waives, or None where it does not apply."""


def ruling(verdict: Verdict, reason: str, *evidence: Run | Edit | None, **values: object) -> Decision:
    """A verdict whose `reason` is a table of wording/verdicts.toml. The deciding evidence comes first."""
    cited = tuple(dict.fromkeys(item for item in evidence if item is not None))
    return Decision(verdict, phrase(f"verdicts.{reason}", **values), cited)


def waived(why: str, *evidence: Run | Edit) -> Note:
    """An objection that a rule found and lets pass. The next rule is tried, and the trace keeps the reason."""
    return Note(why, evidence)


def noun(kind: str) -> Phrase:
    """The name of a kind of check or operation, for use in a sentence."""
    return phrase(f"verdicts.noun_{kind}")
