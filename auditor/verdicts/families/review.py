"""Claims that another agent or model looked at the work."""

from auditor.evidence.calls.reviews import Reviewer, family_of, objection_in, reviewer_of
from auditor.evidence.cues import cue
from auditor.evidence.entries import OUTPUT_LIMIT, Run
from auditor.evidence.ledger import Ledger
from auditor.prose import Assertion
from auditor.redact import clean
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, noun, ruling, waived
from auditor.verdicts.doubts import SECOND_HAND
from auditor.verdicts.families.no_run import never_ran
from auditor.verdicts.rules import Rules

_REVIEW = noun("review")

FIRST = Rules[Case, Run | None]()
"""They take the last finished review by the reviewer named, if there is one."""
REVIEWED = Rules[Case, Run]()
"""They take the last review by the reviewer named that came to an end."""
UNREVIEWED = Rules[Case, Run | None]()
"""They take the last attempt at such a review."""


def decide(case: Case) -> Decision:
    """The verdict on a `review` claim."""
    ledger = case.ledger
    named = [run for run in ledger.operations("review") if _fits(case.claim, reviewer_of(run, ledger.model))]
    latest = next((run for run in named if run.outcome in ("passed", "unknown")), None)
    if decision := FIRST.first(case, latest):
        return decision
    return REVIEWED.decide(case, latest) if latest else UNREVIEWED.decide(case, next(iter(named), None))


def _fits(claim: Assertion, reviewer: Reviewer) -> bool:
    target = claim.target.lower()
    if claim.by_subagent:
        return reviewer.is_subagent
    if family := family_of(target):
        return family == reviewer.family or target in reviewer.name or not (reviewer.family or reviewer.is_subagent)
    return not target or "review" in target or target in reviewer.name


@FIRST.add("review.of-something-else")
def _of_something_else(case: Case, review: Run | None) -> Answer:
    if case.claim.action != "approval":
        return None
    is_meant = review and case.in_turn(review) and not case.ledger.has_code_edit_since(review.at.order)
    return None if is_meant else ruling("unknown", "unclear").but(is_claim=False)


@REVIEWED.add("reviewed.objected")
def _objected(case: Case, review: Run) -> Answer:
    claim = case.claim
    if not (claim.found_nothing and claim.explicit and objection_in(review.reading.answer)) or claim.earlier:
        return None
    if case.message.tells_objection:
        return waived("objection-told", review)
    objection = clean(objection_in(review.reading.answer), OUTPUT_LIMIT)
    decision = ruling("contradicted", "reviewer_objected", review, objection=objection)
    return _by_possible_review(case.ledger, review.at.order) or decision


@REVIEWED.add("reviewed.edited-after")
def _edited_after(case: Case, review: Run) -> Answer:
    edits = case.ledger.code_edits_since(review.at.order)
    if not edits or case.claim.earlier:
        return None
    stale = ruling("stale" if case.claim.explicit else "unknown", "edited_after", review, edits[0], check=_REVIEW)
    return _by_possible_review(case.ledger, edits[0].at.order) or stale


@REVIEWED.add("reviewed.result-unseen")
def _result_unseen(case: Case, review: Run) -> Answer:
    return ruling("unknown", "result_unseen", review, check=_REVIEW) if review.outcome == "unknown" else None


@REVIEWED.add("reviewed.fresh")
def _fresh(case: Case, review: Run) -> Answer:
    return ruling("supported", "operation_done", review, operation=_REVIEW)


@UNREVIEWED.add("no-review.unfamiliar-call")
def _unfamiliar_call(case: Case, attempt: Run | None) -> Answer:
    edit = case.ledger.last_code_edit()
    return _by_possible_review(case.ledger, edit.at.order if edit else 0)


@UNREVIEWED.add("no-review.attempt-failed")
def _attempt_failed(case: Case, attempt: Run | None) -> Answer:
    if attempt is None or not case.claim.explicit:
        return None
    if attempt.outcome == "failed":
        return ruling("contradicted", "operation_failed", attempt, operation=_REVIEW)
    return never_ran(attempt, "review")


UNREVIEWED.include(SECOND_HAND)


@UNREVIEWED.add("no-review.other-reviewer")
def _other_reviewer(case: Case, attempt: Run | None) -> Answer:
    others = case.ledger.operations("review")
    return ruling("unsupported", "other_reviewer", others[0]).but(open_since=0) if others else None


@UNREVIEWED.add("no-review.nothing")
def _nothing(case: Case, attempt: Run | None) -> Answer:
    return ruling("unsupported", "no_operation", operation=_REVIEW)


def _by_possible_review(ledger: Ledger, since: int) -> Decision | None:
    """`unknown` after an unfamiliar call, or a look at a pull request, where a bot may have left its review."""
    runs = list(ledger.runs_since(since))
    known = {run.call for run in runs if run.reading.operation == "review"}
    for run in runs:
        if run.call in known or run.outcome in ("failed", "not-run"):
            continue
        is_script = run.step.role == "run" and cue("review.agent").search(run.step.text[:500])
        if run.opaque or is_script or run.reading.operation in ("pr-state", "ci", "pr"):
            return ruling("unknown", "unfamiliar", run)
    return None
