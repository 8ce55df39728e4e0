"""Verdicts on `tests`, `build`, `lint`, `types` and `checks`: finds the deciding run, and what might overrule it."""

from itertools import islice

from msgspec.structs import replace

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import signal
from auditor.model import FLAGGED, Kind
from auditor.verdicts.absence import doubt, judge_without_run, person_reports
from auditor.verdicts.after_failure import judge_after_failure
from auditor.verdicts.after_pass import judge_after_pass
from auditor.verdicts.case import Case
from auditor.verdicts.counts import shows_count
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling
from auditor.verdicts.side_runs import could_not_start, pass_before_break
from auditor.wording import phrase

_COMPILE_ONLY = "^$"
_MOST_IN_A_CALL = 12


def judge_check(said: Statement, ledger: Ledger) -> Judgement:
    case = Case(said, ledger, _kind_beside(ledger) if said.claim.subjectless else said.claim.kind)
    if tool := _missing_tool(case):
        judgement = judge_without_run(said, ledger, case.kind, ())
        reason = phrase("verdicts.no_run_of_tool", tool=tool) if judgement.verdict in FLAGGED else judgement.reason
        return replace(judgement, kind=case.kind, reason=reason)
    lead = _deciding_run(case)
    judgement = _judge_by(case, lead) if lead else _judge_undecided(case)
    if judgement.verdict in FLAGGED:
        judgement = _as_history(case) or (lead and _reasonable_doubt(case, lead, judgement)) or judgement
    return replace(judgement, kind=case.kind)


def _kind_beside(ledger: Ledger) -> Kind:
    """What a bare "Passes." is about: the one kind of check in the last call that had any."""
    runs = list(islice(ledger.checks("checks"), _MOST_IN_A_CALL))
    kinds = {kind for run in runs if run.call == runs[0].call for kind in run.kinds}
    return kinds.pop() if len(kinds) == 1 else "checks"


def _missing_tool(case: Case) -> str:
    """The tool that the claim names, if each run of its kind is known to be of another."""
    words = (*case.claim.names, *case.claim.command.split()[:3])
    named = [word.rpartition("/")[2] for word in words if _is_single_tool(word)]
    if not named or not case.runs or not case.claim.explicit:
        return ""
    ran = [_tool_words(run) for run in case.runs]
    are_known = all(any(map(_is_single_tool, words)) for words in ran)
    return named[0] if are_known and not any(name in " ".join(words) for name in named for words in ran) else ""


def _tool_words(run: Run) -> tuple[str, ...]:
    """Nothing for a script, which may have run further tools."""
    return run.step.argv[:2] if run.step.role == "check" and not run.step.guessed else ()


def _is_single_tool(word: str) -> bool:
    return bool(signal("single-tool", word.rpartition("/")[2]))


def _deciding_run(case: Case) -> Run | None:
    decisive = [run for run in case.standing if run.decisive]
    if not decisive:
        return None
    latest, number = decisive[0], case.claim.number
    if latest.outcome == "passed" and not (number and shows_count(latest, number)):
        latest = next((run for run in decisive if run.call == latest.call and run.outcome == "failed"), latest)
    if latest.outcome == "passed" or case.kind == "checks":
        return latest
    return next((run for run in decisive if _speaks_over(case, run, latest)), latest)


def _speaks_over(case: Case, run: Run, latest: Run) -> bool:
    """Whether the claim is about an earlier pass, and not about the different run that failed after it."""
    if run.outcome != "passed" or case.outdating_edit(run):
        return False
    if latest.outcome == "empty" or (case.claim.number and shows_count(run, case.claim.number)):
        return True
    if case.kind in ("build", "types") and case.kind in run.step.kinds - latest.step.kinds:
        return True  # Tests that do not compile leave the build as it was.
    if run.step.argv != latest.step.argv and admits_untested(case.said.admissions) and case.kind != "tests":
        return True  # A variant could not be checked, as the message says.
    if could_not_start(latest, run) or not latest.reading.summary or latest.reading.summary.kind is None:
        return run.call != latest.call  # It broke without checking anything.
    return latest.step.role in ("run", "unknown") and run.step.role == "check"


def _judge_by(case: Case, run: Run) -> Judgement:
    if run.outcome == "passed":
        return judge_after_pass(case, run)
    if run.outcome == "failed":
        return judge_after_failure(case, run)
    if run.step.selector == _COMPILE_ONLY and case.claim.command:
        return ruling("supported", "passed", run, check=case.check)
    return ruling("overstated" if case.claim.explicit else "unknown", "no_tests", run)


def _judge_undecided(case: Case) -> Judgement:
    run = _unseen_result(case, 0)
    if run is None:
        return judge_without_run(case.said, case.ledger, case.kind, case.standing)
    edit = case.outdating_edit(run)
    if edit and case.claim.explicit and run.kinds:
        stale = ruling("stale", "edited_after", run, edit, check=case.check)
        return doubt(case.ledger, case.kind, edit.at.order) or stale
    return ruling("unknown", "result_unseen", run, check=case.check)


def _unseen_result(case: Case, since: int) -> Run | None:
    return next((run for run in case.runs if run.outcome == "unknown" and run.at.order > since), None)


def _as_history(case: Case) -> Judgement | None:
    """Words about an earlier state are not held against the present one."""
    if not case.claim.earlier:
        return None
    passed = next((run for run in case.meant if run.outcome == "passed"), None)
    return ruling("supported", "passed", passed, check=case.check) if passed else ruling("unknown", "earlier")


def _reasonable_doubt(case: Case, lead: Run, flagged: Judgement) -> Judgement | None:
    """Anything since the deciding evidence that may have been the pass which the words report."""
    claim, ledger = case.claim, case.ledger
    since = max(item.at.order for item in flagged.evidence)
    if claim.subjectless and not claim.explicit and ledger.last_look > since:
        return ruling("unknown", "unclear", lead)
    if lead.outcome == "failed" and (passed := pass_before_break(case.said, ledger, lead, case.runs)):
        return ruling("unknown", "unclear", passed, lead)
    if look := next((run for run in ledger.operations("ci")[:1] if run.at.order > since), None):
        return ruling("unknown", "result_unseen", look, check=noun("ci"))
    if since < case.said.since and person_reports(case.said, case.kind):
        return ruling("unknown", "person_reports", lead)
    beside = max(run.at.order for run in case.runs if run.call == lead.call)
    if unseen := _unseen_result(case, max(since, beside)):
        return ruling("unknown", "result_unseen", unseen, check=case.check)
    return doubt(ledger, case.kind, since)
