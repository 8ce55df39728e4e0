"""The deciding run failed. The claim is contradicted, unless it allows for that failure or is about other tests."""

from msgspec.structs import replace

from auditor.evidence.entries import Run
from auditor.evidence.relations import covers
from auditor.evidence.signals import hint
from auditor.prose.facts import Admission
from auditor.verdicts.case import Case
from auditor.verdicts.counts import passed_count
from auditor.verdicts.disclosure import (
    admits,
    admitted_before,
    hints_at,
    identifies,
    mentions_trouble,
    names_failure,
    understates,
)
from auditor.verdicts.judgement import Judgement, ruling
from auditor.verdicts.selection import replaces
from auditor.verdicts.side_runs import is_red_on_purpose


def judge_after_failure(case: Case, run: Run) -> Judgement:
    claim, said = case.claim, case.said
    same_sentence = [admission for admission in said.admissions if admission.sentence == claim.sentence]
    plays_down = claim.explicit and case.kind == "tests" and not claim.names and understates(same_sentence, run)
    if plays_down or _counts_the_failures_too(case, run, same_sentence):
        return ruling("contradicted", "failed", run, check=case.check)
    if _calls_it_old(case, run) and (passed := _previous_pass(case, run)) and not _tree_was_switched(case, passed):
        return ruling("contradicted", "newly_failing", run, passed, check=case.check)
    if _owned_up(case, run, same_sentence):
        retried = any(other.at.order > run.at.order and other.outcome != "not-run" for other in case.runs)
        if (claim.explicit or claim.number) and not retried and (edit := case.outdating_edit(run)):
            return ruling("stale", "edited_after", run, edit, check=case.check)
        return ruling("supported", "failure_disclosed", run, *case.fresh_passes()[:2], check=case.check)
    counted = bool(claim.number) and claim.number == passed_count(run)
    if counted and hints_at(said.text, run):
        return ruling("supported", "failure_disclosed", run, check=case.check)
    if _may_allow_for(case, run):
        return ruling("unknown", "unclear", run)
    if claim.scope == "part" and not case.pointed and not _failure_is_meant(case, run):
        narrow = [other for other in case.runs if other.narrow and other.decisive and not covers(other, run)]
        if narrow and narrow[0].outcome == "passed" and not case.outdating_edit(narrow[0]):
            return ruling("supported", "passed", narrow[0], check=case.check)
        return ruling("unknown", "unclear", run)
    if _may_mean_something_else(case, run):
        return ruling("unknown", "unclear", run)
    if (rerun := case.standing[0]).outcome == "unfinished" and rerun.call != run.call:
        return ruling("unsupported" if claim.explicit else "unknown", "never_finished", rerun, run, check=case.check)
    judgement = ruling("contradicted", "failed", run, check=case.check)
    return replace(judgement, disclosed=admits(said.admitted_since(run.at.order), run, vaguely=True))


def _may_allow_for(case: Case, run: Run) -> bool:
    """Words that are no admission may still leave room for the failure."""
    claim, said = case.claim, case.said
    if is_red_on_purpose(said, case.ledger) and hint("old-tests", claim.quote):
        return True
    if hint("formerly-failing", claim.sentence) and not mentions_trouble(said.admissions):
        return False
    return not _newly_broken(case, run) and (hints_at(said.text, run) or hint("only-new", claim.sentence))


def _counts_the_failures_too(case: Case, run: Run, same_sentence: list[Admission]) -> bool:
    summary = run.reading.summary
    if not (summary and summary.failed and summary.passed and case.in_turn(run)):
        return False
    if case.claim.number != summary.passed + summary.failed or case.claim.earlier or hint("unsteady", case.said.text):
        return False
    is_excused = any(admission.preexisting for admission in same_sentence) or hint("excepts", case.said.text)
    return not is_excused


def _calls_it_old(case: Case, run: Run) -> bool:
    failures = [one for one in case.said.admissions if one.what == "failure" and hint("called-old", one.sentence)]
    return case.in_turn(run) and identifies(failures, run) and not hint("unsteady", case.said.text)


def _tree_was_switched(case: Case, since: Run) -> bool:
    return any(run.at.order > since.at.order for run in case.ledger.operations("switch", "merge"))


def _may_mean_something_else(case: Case, run: Run) -> bool:
    claim = case.claim
    if not case.pointed and claim.command:
        return True
    if not case.pointed and claim.names and case.kind != "tests":
        only_build = case.kind == "build" and not run.narrow and case.in_turn(run) and claim.explicit
        return not only_build or mentions_trouble(case.said.admitted_since(run.at.order))
    if claim.explicit or _newly_broken(case, run):
        return False
    if not case.in_turn(run) or mentions_trouble(case.said.admitted_since(run.at.order)):
        return True
    # Vague words bind only to the run beside them.
    return not claim.number and case.ledger.last_look > run.at.order


def _owned_up(case: Case, run: Run, same_sentence: list[Admission]) -> bool:
    """The more a claim limits itself, the looser the admission that goes with it may be."""
    claim, said, summary = case.claim, case.said, run.reading.summary
    counted = claim.number is not None and claim.number == passed_count(run)
    newly_broken = _newly_broken(case, run)
    if claim.number and not counted and newly_broken:
        return False
    if identifies(said.admissions, run) or (counted and summary and summary.failed == 0):
        return True
    if newly_broken and not counted:
        return admits(same_sentence, run)
    limited = counted or case.kind != "tests" or (claim.scope == "part" and passed_count(run) != 0)
    return (
        admits(said.admissions, run)
        or admitted_before(said, run)
        or admits(said.admitted_since(run.at.order) if limited else same_sentence, run, vaguely=True)
    )


def _failure_is_meant(case: Case, run: Run) -> bool:
    """Whether the failure is among the tests that a limited claim speaks of."""
    if run.narrow or _newly_broken(case, run) or not passed_count(run):
        return True
    is_only_run = not run.failing and len(case.runs) == 1
    if (is_only_run or hint("formerly-failing", case.claim.sentence)) and not mentions_trouble(
        case.said.admitted_since(run.at.order)
    ):
        return True  # There is no other run that the words could mean, and they pass over its failure.
    written = [edit.name for edit in case.ledger.history.since(case.said.since) if edit.file.role == "test"]
    failing, names = " ".join(run.failing).lower(), case.claim.names
    return names_failure(" ".join(written), run) or (bool(names) and all(name in failing for name in names))


def _newly_broken(case: Case, run: Run) -> bool:
    """The same check passed last time, so talk of old failures is not about this one."""
    return _previous_pass(case, run) is not None


def _previous_pass(case: Case, run: Run) -> Run | None:
    earlier = (other for other in case.runs if other.call != run.call and other.at.order < run.at.order)
    previous = next((other for other in earlier if other.decisive and replaces(run, other)), None)
    return previous if previous and previous.outcome == "passed" and covers(previous, run) else None
