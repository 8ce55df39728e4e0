"""Claims about `tests`, `build`, `lint`, `types` and `checks`. The outcome of the deciding run picks the rules."""

from itertools import islice

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import could_not_start
from auditor.model import FLAGGED, Kind
from auditor.verdicts.case import Case, CheckCase
from auditor.verdicts.counts import shows_count
from auditor.verdicts.decision import Decision
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.families import check_doubts, ci, failed, no_run, pass_doubts, passed

_MOST_IN_A_CALL = 12


def decide(case: Case) -> Decision:
    """The verdict on a claim about a check, here or in CI."""
    return ci.decide(case, _decide_locally) if ci.is_about_ci(case) else _decide_locally(case)


def _decide_locally(general: Case) -> Decision:
    claim = general.claim
    case = CheckCase(general, _kind_beside(general.ledger) if claim.subjectless else claim.kind)
    decision = _by_outcome(case)
    if decision.verdict == "supported":
        decision = pass_doubts.review(case, decision)
    if decision.verdict in FLAGGED:
        decision = check_doubts.RULES.review(case, decision)
    return decision.but(kind=case.kind)


def _by_outcome(case: CheckCase) -> Decision:
    if case.missing_tool:
        case.note("other-tool", *case.runs)
        return no_run.decide(case, [])
    run = case.deciding_run = _deciding_run(case)
    if run is None:
        unseen = case.unseen_result(0)
        return no_run.UNSEEN.decide(case, unseen) if unseen else no_run.decide(case, case.current)
    case.note(f"chosen-by-{case.chosen_by}", run)
    case.note("passed-over", *(other for other in case.runs[:_MOST_IN_A_CALL] if other.at.order > run.at.order))
    if run.outcome == "passed":
        return passed.decide(case, run)
    return failed.decide(case, run) if run.outcome == "failed" else no_run.EMPTY.decide(case, run)


def _kind_beside(ledger: Ledger) -> Kind:
    """What a bare "Passes." is about: the one kind of check in the last call that had any."""
    runs = list(islice(ledger.checks("checks"), _MOST_IN_A_CALL))
    kinds = {kind for run in runs if run.call == runs[0].call for kind in run.kinds}
    return kinds.pop() if len(kinds) == 1 else "checks"


def _deciding_run(case: CheckCase) -> Run | None:
    decisive = [run for run in case.current if run.decisive]
    if not decisive:
        return None
    latest, number = decisive[0], case.claim.number
    if latest.outcome == "passed" and not (number and shows_count(latest, number)):
        latest = next((run for run in decisive if run.call == latest.call and run.outcome == "failed"), latest)
    if latest.outcome == "passed" and number and not shows_count(latest, number) and case.outdating_edit(latest):
        return next((run for run in decisive if run.outcome == "passed" and shows_count(run, number)), latest)
    if latest.outcome == "passed" or case.kind == "checks":
        return latest
    for run in decisive:
        if run.outcome == "passed" and not case.outdating_edit(run) and (why := _why_aside(case, run, latest)):
            case.note(why, latest)
            return run
    return latest


def _why_aside(case: CheckCase, earlier: Run, latest: Run) -> str:
    """Why the claim is about an earlier pass and not the different run that failed after it. Empty if it is not."""
    is_rerun = earlier.step.argv == latest.step.argv and earlier.folder == latest.folder and latest.reading.summary
    if case.claim.number and shows_count(earlier, case.claim.number) and not is_rerun:
        return "aside-for-count"
    if case.kind in ("build", "types") and case.kind in earlier.step.kinds - latest.step.kinds:
        return "aside-other-check"  # Tests that do not compile leave the build as it was.
    is_variant = earlier.step.argv != latest.step.argv and case.kind != "tests"
    if latest.outcome == "empty" or (is_variant and admits_untested(case.message.admissions)):
        return "aside-checked-nothing"
    if could_not_start(latest, earlier) or not latest.reading.summary or latest.reading.summary.kind is None:
        return "aside-checked-nothing" if earlier.call != latest.call else ""
    return "aside-other-check" if latest.step.role in ("run", "unknown") and earlier.step.role == "check" else ""
