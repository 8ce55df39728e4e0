"""Whether a flagged claim has since come true or been taken back. Its verdict stays as it was."""

from collections.abc import Iterable

from msgspec.structs import replace

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.model import Kind
from auditor.prose import MessageFacts
from auditor.verdicts import decide
from auditor.verdicts.decision import Remedy, Statement
from auditor.verdicts.disclosure import Disclosure, disclosure


def is_resolved(said: Statement, remedy: Remedy, ledger: Ledger) -> bool:
    """Whether the claim would be supported now. Its count may have changed, unless the count was the problem."""
    if remedy != "correct-count":
        said = replace(said, claim=replace(said.claim, number=None))
    return decide(said, ledger).verdict == "supported"


def is_retracted(kind: Kind, runs: Iterable[Run], message: MessageFacts) -> bool:
    """Whether a later message owns up to what was wrong with a claim of that kind, which cited those runs."""
    return any(disclosure([message], run) >= Disclosure.GENERAL for run in runs) or any(
        one.what == "retraction"
        or (one.what == "untested" and one.about in (None, kind))
        or (one.what in ("failure", "unfinished") and (one.about == kind or kind == "done"))
        for one in message.admissions
    )
