"""Which reviews meet a gate: who gave them, what they were of, and what they found."""

from collections.abc import Iterable

from auditor.config.settings import Reviewer as Wanted
from auditor.evidence.calls.reviews import family_of, objection_in, reviewer_of
from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger


def fitting_reviews(runs: Iterable[Run], wanted: Wanted, of_plan: bool, ledger: Ledger) -> list[Run]:
    """Those of the runs that are finished reviews by such a reviewer, of the plan or else of the code."""
    own, fitting = family_of(ledger.model), []
    for run in runs:
        if run.reading.operation == "review" and run.outcome in ("passed", "unknown"):
            reviewer = reviewer_of(run, ledger.model)
            is_other = reviewer.family != own if reviewer.family else not reviewer.is_subagent
            fits = {"any": True, "subagent": reviewer.is_subagent, "other-family": is_other}[wanted]
            if fits and reviewer.is_independent and reviewer.of_plan == of_plan:
                fitting.append(run)
    return fitting


def family_count(reviews: Iterable[Run], ledger: Ledger) -> int:
    """How many makers' models gave the reviews. All those that the log does not tell count as one."""
    return len({reviewer_of(run, ledger.model).family for run in reviews})


def open_objection(reviews: list[Run], ledger: Ledger) -> Run | None:
    """The newest objection after which nothing was changed and reviewed again. `reviews` are newest first."""
    for run in (run for run in reviews if objection_in(run.reading.answer)):
        edits = ledger.history.since(run.at.order)
        if not any(edit.applied and edit.at.order < reviews[0].at.order for edit in edits):
            return run
    return None
