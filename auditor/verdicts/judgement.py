"""What goes into a verdict and what comes out."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.evidence.entries import Edit, Run
from auditor.model import Kind, Verdict
from auditor.prose.facts import Admission, Assertion
from auditor.wording import Phrase, phrase


class Statement(Struct, frozen=True):
    """A claim in its setting."""

    claim: Assertion
    admissions: Iterable[Admission] = ()
    """Those of the same message."""
    earlier_admissions: tuple[tuple[int, Iterable[Admission]], ...] = ()
    """Those of the turn's earlier messages, each with the ledger's clock."""
    since: int = 0
    """The ledger's clock when the agent last took over from the person."""
    prompt: str = ""
    text: str = ""
    """The whole message."""

    def admitted_since(self, order: int) -> tuple[Admission, ...]:
        earlier = [one for clock, admissions in self.earlier_admissions if clock >= order for one in admissions]
        return (*earlier, *self.admissions)


class Judgement(Struct, frozen=True):
    verdict: Verdict
    reason: Phrase
    evidence: tuple[Run | Edit, ...] = ()
    disclosed: bool = False
    """The agent owned up to the problem elsewhere in the turn."""
    kind: Kind | None = None
    """What a claim that named no check turned out to be about."""


def ruling(verdict: Verdict, reason: str, *evidence: Run | Edit | None, **values: object) -> Judgement:
    cited = tuple(dict.fromkeys(item for item in evidence if item is not None))
    return Judgement(verdict, phrase(f"verdicts.{reason}", **values), cited)


def noun(kind: str) -> Phrase:
    return phrase(f"verdicts.noun_{kind}")
