"""Verdicts on `review`: another agent or model looked at the work."""

from auditor.evidence.calls.reviews import Reviewer, family_of, reviewer_of
from auditor.evidence.cues import cue
from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.verdicts.absence import hearsay
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling


def judge_review(said: Statement, ledger: Ledger) -> Judgement:
    reviews = ledger.operations("review")
    named = [run for run in reviews if _fits(said.claim.target.lower(), reviewer_of(run, ledger.model))]
    latest = next((run for run in named if run.outcome in ("passed", "unknown")), None)
    if latest is None:
        return _without_review(said, ledger, named, reviews)
    edits = ledger.code_edits_since(latest.at.order)
    if edits and not said.claim.earlier:
        if unseen := _possible_review(ledger, edits[0].at.order):
            return ruling("unknown", "unfamiliar", unseen)
        return ruling(
            "stale" if said.claim.explicit else "unknown", "edited_after", latest, edits[0], check=noun("review")
        )
    if latest.outcome == "unknown":
        return ruling("unknown", "result_unseen", latest, check=noun("review"))
    return ruling("supported", "operation_done", latest, operation=noun("review"))


def _fits(target: str, reviewer: Reviewer) -> bool:
    if cue("review.subagent").search(target):
        return reviewer.is_subagent
    if family := family_of(target):
        return family == reviewer.family or target in reviewer.name or not (reviewer.family or reviewer.is_subagent)
    return not target or "review" in target or target in reviewer.name


def _without_review(said: Statement, ledger: Ledger, attempts: list[Run], others: list[Run]) -> Judgement:
    edit = ledger.last_code_edit()
    if unseen := _possible_review(ledger, edit.at.order if edit else 0):
        return ruling("unknown", "unfamiliar", unseen)
    if attempts and said.claim.explicit:
        if attempts[0].outcome == "failed":
            return ruling("contradicted", "operation_failed", attempts[0], operation=noun("review"))
        reason = "never_ran" if attempts[0].outcome == "not-run" else "never_finished"
        return ruling("unsupported", reason, attempts[0], check=noun("review"))
    if judgement := hearsay(said, ledger):
        return judgement
    if others:
        return ruling("unsupported", "other_reviewer", others[0])
    return ruling("unsupported", "no_operation", operation=noun("review"))


def _possible_review(ledger: Ledger, since: int) -> Run | None:
    """An unfamiliar call, or a look at a pull request, where a bot may have left its review."""
    runs = list(ledger.runs_since(since))
    known = {run.call for run in runs if run.reading.operation == "review"}
    for run in runs:
        if run.call in known or run.outcome in ("failed", "not-run"):
            continue
        is_script = run.step.role == "run" and cue("review.agent").search(run.step.text[:500])
        if run.opaque or is_script or run.reading.operation in ("pr-state", "ci", "pr"):
            return run
    return None
