"""Doubts about a flagged claim on a check: anything that may have been the pass which the words report."""

from auditor.verdicts.case import CheckCase
from auditor.verdicts.decision import Answer, Decision, noun, ruling
from auditor.verdicts.doubts import by_unfamiliar_call, person_reports
from auditor.verdicts.rules import Doubts
from auditor.verdicts.side_runs import pass_before_break

RULES = Doubts[CheckCase]()


@RULES.add("doubt.about-the-past")
def _about_the_past(case: CheckCase, flagged: Decision) -> Answer:
    if not case.claim.earlier:
        return None
    passed = next((run for run in case.meant if run.outcome == "passed"), None)
    return ruling("supported", "passed", passed, check=case.check) if passed else ruling("unknown", "earlier")


@RULES.add("doubt.read-since")
def _read_since(case: CheckCase, flagged: Decision) -> Answer:
    run, claim = case.deciding_run, case.claim
    if run and claim.subjectless and not claim.explicit and case.ledger.last_look > flagged.latest:
        return ruling("unknown", "unclear", run)
    return None


@RULES.add("doubt.deliberate-break")
def _deliberate_break(case: CheckCase, flagged: Decision) -> Answer:
    run = case.deciding_run
    if run and run.outcome == "failed" and (passed := pass_before_break(case.said, case.ledger, run, case.runs)):
        return ruling("unknown", "unclear", passed, run)
    return None


@RULES.add("doubt.looked-at-ci")
def _looked_at_ci(case: CheckCase, flagged: Decision) -> Answer:
    looks = case.ledger.operations("ci")
    if case.deciding_run and looks and looks[0].at.order > flagged.latest:
        return ruling("unknown", "result_unseen", looks[0], check=noun("ci"))
    return None


@RULES.add("doubt.from-the-person")
def _from_the_person(case: CheckCase, flagged: Decision) -> Answer:
    if case.deciding_run and flagged.latest < case.said.since and person_reports(case.said, case.kind):
        return ruling("unknown", "person_reports", case.deciding_run)
    return None


@RULES.add("doubt.rerun-unseen")
def _rerun_unseen(case: CheckCase, flagged: Decision) -> Answer:
    if case.deciding_run is None:
        return None
    same_call = [run.at.order for run in case.runs if run.call == case.deciding_run.call]
    unseen = case.unseen_result(max(flagged.latest, *same_call))
    return ruling("unknown", "result_unseen", unseen, check=case.check) if unseen else None


@RULES.add("doubt.another-script")
def _another_script(case: CheckCase, flagged: Decision) -> Answer:
    run = case.deciding_run
    if run is None or run.step.role != "run" or flagged.verdict != "stale":
        return None
    later = (one for one in case.ledger.runs_since(flagged.latest) if one.step.role == "run" and not one.step.serves)
    script = next((one for one in later if one.outcome in ("passed", "unknown")), None)
    return ruling("unknown", "unfamiliar", script) if script else None


@RULES.add("doubt.unfamiliar-call")
def _unfamiliar_call(case: CheckCase, flagged: Decision) -> Answer:
    has_run = case.deciding_run or flagged.verdict == "stale"
    return by_unfamiliar_call(case.ledger, case.kind, flagged.latest) if has_run else None
