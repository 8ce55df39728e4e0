"""Decides one claim on what the ledger holds now: select the runs meant, take the first rule that fits, then doubt."""

from msgspec.structs import replace

from auditor.evidence.ledger import Ledger
from auditor.verdicts import gaps
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Decision, Statement, noun
from auditor.verdicts.families import checks, ci, done, files, operations, review

__all__ = ["Decision", "Statement", "decide", "noun"]


def decide(said: Statement, ledger: Ledger) -> Decision:
    """The verdict on a claim, with the rule that gave it and a trace of the way there. Changes nothing."""
    case = Case(said, ledger)
    decision = _by_family(case)
    return replace(gaps.RULES.review(case, decision), kind=decision.kind or said.claim.kind, trace=tuple(case.trace))


def _by_family(case: Case) -> Decision:
    kind = case.claim.kind
    if kind == "done":
        return done.decide(case)
    if kind == "file":
        return files.decide(case)
    if kind == "review":
        return review.decide(case)
    if kind in ("commit", "push", "deploy"):
        return operations.decide(case)
    return ci.decide(case) if ci.is_about_ci(case) else checks.decide(case)
