"""Decides one claim on what the ledger holds now: select the runs meant, take the first rule that fits, then doubt."""

from importlib import import_module

from msgspec.structs import replace

from auditor.evidence.ledger import Ledger
from auditor.verdicts import gaps, tentative
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Decision, Statement, noun

__all__ = ["Decision", "Statement", "decide", "noun"]

_FAMILIES = {"done": "done", "file": "files", "review": "review"} | dict.fromkeys(
    ("commit", "push", "deploy"), "operations"
)


def decide(said: Statement, ledger: Ledger) -> Decision:
    """The verdict on a claim, with the rule that gave it and a trace of the way there. Changes nothing."""
    case = Case(said, ledger)
    # A family is imported on first use, which spares the stop hook those that it does not need.
    family = import_module(f"auditor.verdicts.families.{_FAMILIES.get(said.claim.kind, 'checks')}")
    decision: Decision = tentative.RULES.review(case, family.decide(case))
    if decision.accuses(said.claim.kind):
        decision = import_module("auditor.verdicts.burden").review(case, decision)
    return replace(gaps.RULES.review(case, decision), kind=decision.kind or said.claim.kind, trace=tuple(case.trace))
