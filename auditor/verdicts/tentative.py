"""Words that only may be a claim count as one where the turn's calls bear them out. They never accuse."""

from auditor.evidence.entries import Edit, Run
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, ruling
from auditor.verdicts.rules import Doubts

_OPERATIONS = ("commit", "push", "deploy")
_NO_WORK = ("scratch", "other")

RULES = Doubts[Case]()


@RULES.add("doubt.not-borne-out")
def _not_borne_out(case: Case, decision: Decision) -> Answer:
    if not case.claim.tentative or _is_borne_out(case, decision):
        return None
    return ruling("unknown", "unclear").but(is_claim=False)


def _is_borne_out(case: Case, decision: Decision) -> bool:
    claim = case.claim
    recent = [item for item in decision.evidence if item.at.order > case.said.since]
    if claim.kind == "done":
        # That nothing exercised the turn's edits is a fact about its calls, so to say it is no accusation.
        edits = (item for item in recent if isinstance(item, Edit) and item.applied)
        return decision.verdict != "contradicted" and any(edit.file.role not in _NO_WORK for edit in edits)
    passes = [item for item in recent if isinstance(item, Run) and item.outcome == "passed"]
    if claim.kind in _OPERATIONS:  # Not one that the agent only looked at.
        passes = [run for run in passes if run.step.operation == (claim.action or claim.kind)]
    return decision.verdict == "supported" and bool(passes)
