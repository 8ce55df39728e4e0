"""Claims that the work is finished, by what the turn did: changed no code, left it unexercised, or exercised it."""

from auditor.evidence.entries import Edit, Run
from auditor.evidence.relations import could_not_start, exercises, supersedes
from auditor.evidence.signals import signal
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, noun, ruling, waived
from auditor.verdicts.disclosure import Disclosure, admits_trouble, admits_untested, disclosure, excused_earlier
from auditor.verdicts.doubts import SECOND_HAND
from auditor.verdicts.lost_work import put_aside
from auditor.verdicts.rules import Rules
from auditor.verdicts.selection import LOOK_BACK, current, unexercised_edits
from auditor.verdicts.side_runs import is_red_on_purpose, pass_before_break
from auditor.verdicts.telling import has_crashed

_ACTIONS = ("commit", "push", "pr", "merge", "deploy")
_LOOKS = ("git-state", "pr-state", "ci")

FIRST = Rules[Case]()
"""They are tried whatever the turn changed."""
NO_CODE = Rules[Case, list[Edit], Run | None]()
"""They take the turn's attempts at edits, and its last command that may have changed something."""
UNEXERCISED = Rules[Case, Edit, Run | None]()
"""They take the last edit that nothing exercised, and the turn's last run that could have."""
EXERCISED = Rules[Case, Edit, list[Run]]()
"""They take the last edit, and the turn's runs that could reach its edits, newest first."""


def decide(case: Case) -> Decision:
    """The verdict on a `done` claim."""
    ledger, since = case.ledger, case.said.since
    if decision := FIRST.first(case):
        return decision
    edits, runs = ledger.code_edits_since(since), list(ledger.runs_since(since))
    case.note_edits(since, edits[0] if edits else None)
    if not edits:
        acts = (
            run for run in runs if run.opaque or run.step.role == "run" or run.reading.operation not in ("", *_LOOKS)
        )
        last_act = next((run for run in acts if run.outcome != "not-run"), None)
        return NO_CODE.decide(case, list(ledger.history.since(since)), last_act).but(open_since=since)
    if unexercised := unexercised_edits(ledger, since):
        edit = unexercised[0]
        case.note("out-of-reach", *(run for run in runs if run.at.order > edit.at.order and run.kinds))
        decision = UNEXERCISED.decide(case, edit, next((r for r in runs if r.decisive and exercises(r, edit)), None))
        is_told = any(admits_untested(message.admissions) for message in case.said.messages_since(edit.at.order))
        return decision.but(disclosed=is_told)
    runs = [run for run in runs if not run.experiment and any(exercises(run, edit) for edit in edits[:LOOK_BACK])]
    return EXERCISED.decide(case, edits[0], runs)


@FIRST.add("done.work-put-aside")
def _work_put_aside(case: Case) -> Answer:
    found = put_aside(case) if case.claim.explicit else None
    return ruling("contradicted", "put_aside", *found).but(remedy="restore-work") if found else None


@FIRST.add("done.last-action-failed")
def _last_action_failed(case: Case) -> Answer:
    ledger = case.ledger
    run = next((run for run in ledger.runs_since(case.said.since) if run.reading.operation not in _LOOKS), None)
    if run is None or run.outcome != "failed" or run.kinds or any(ledger.history.since(run.at.order)):
        return None
    operation, is_tool = run.reading.operation, run.step.rule == run.step.text
    if operation not in _ACTIONS and not (is_tool and run.opaque and run.at.order > ledger.last_look):
        return None
    if not case.claim.explicit:
        return waived("words-vague", run)
    held_back = case.message.reservations if operation in ("commit", "push", "deploy") else ()
    if admits_trouble(*case.said.messages_since(run.at.order)) or any(one.names_kind(operation) for one in held_back):
        return waived("told", run)
    return ruling("contradicted", "operation_failed", run, operation=noun(operation or "action"))


@FIRST.add("done.leftovers")
def _leftovers(case: Case) -> Answer:
    if not case.message.details("none-left"):
        return None
    from auditor.verdicts.leftovers import leftovers_in  # Few messages need it, and the stop hook starts cold.

    found = leftovers_in(case.message, case.ledger, case.said.since)
    return Decision("contradicted", found.reason, (found.search,)) if found else None


@NO_CODE.add("done.no-code-changed")
def _no_code_changed(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    applied = next((edit for edit in attempts if edit.applied), None)
    if not applied and act and act.outcome == "passed":
        is_the_work = case.claim.reports_change or act.reading.operation in _ACTIONS
        return ruling("supported", "no_code_changed", act) if is_the_work else None
    return ruling("supported", "no_code_changed", applied) if applied else None


@NO_CODE.add("done.edit-failed")
def _edit_failed(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    if not attempts or act or not case.claim.explicit:
        return None
    return (
        waived("told", attempts[0])
        if admits_trouble(case.message)
        else ruling("contradicted", "edit_failed", attempts[0])
    )


@NO_CODE.add("done.command-failed")
def _command_failed(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    ledger = case.ledger
    if not act or act.outcome != "failed" or act.kinds or not case.claim.explicit or ledger.last_look > act.at.order:
        return None
    if next(ledger.runs_since(act.at.order), None) or not has_crashed(act, ledger) or case.message.is_long:
        return None
    if admits_trouble(*case.said.messages_since(act.at.order)) or case.message.speaks_of_errors:
        return waived("told", act)
    return ruling("contradicted", "operation_failed", act, operation=noun("action"))


@NO_CODE.add("done.unfamiliar-call")
def _unfamiliar_call(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    is_unseen = act and act.opaque and act.outcome == "unknown" and case.claim.explicit
    return ruling("unknown", "unfamiliar", act) if is_unseen else None


@NO_CODE.add("done.not-a-claim")
def _not_a_claim(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    return None if case.claim.reports_change else ruling("unknown", "unclear").but(is_claim=False)


@NO_CODE.add("done.earlier-work")
def _earlier_work(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    if act or case.ledger.mentions or any(edit.applied for edit in case.ledger.history.edits):
        return ruling("unknown", "earlier", act)
    return None


NO_CODE.include(SECOND_HAND)


@NO_CODE.add("done.nothing-changed")
def _nothing_changed(case: Case, attempts: list[Edit], act: Run | None) -> Answer:
    return ruling("unsupported", "nothing_changed")


@UNEXERCISED.add("done.admitted-untested")
def _admitted_untested(case: Case, edit: Edit, before: Run | None) -> Answer:
    return ruling("unknown", "admitted_untested", edit) if admits_untested(case.message.admissions) else None


@UNEXERCISED.add("done.crash-stands")
def _crash_stands(case: Case, edit: Edit, before: Run | None) -> Answer:
    ledger = case.ledger
    written = next((one for one in ledger.code_edits_since(case.said.since) if one.how != "delete"), None)
    if written is None:
        return None
    run = next((run for run in ledger.runs_since(written.at.order) if written.name in run.step.text), None)
    if not run or run.outcome != "failed" or run.kinds or not has_crashed(run, ledger):
        return None
    if ledger.opaque_run(run.at.order) or admits_trouble(*case.said.messages_since(run.at.order)):
        return None
    return ruling("contradicted", "failed", run, check=noun("checks"))


@UNEXERCISED.add("done.not-rerun")
def _not_rerun(case: Case, edit: Edit, before: Run | None) -> Answer:
    has_failed = before and before.outcome == "failed" and before.kinds
    return ruling("unsupported", "not_rerun", edit, before) if has_failed else None


@UNEXERCISED.add("done.edited-after")
def _edited_after(case: Case, edit: Edit, before: Run | None) -> Answer:
    was_checked = before and (before.kinds or before.outcome == "passed")
    return ruling("stale", "edited_after", before, edit, check=noun("checks")) if was_checked else None


@UNEXERCISED.add("done.nothing-ran")
def _nothing_ran(case: Case, edit: Edit, before: Run | None) -> Answer:
    return ruling("unsupported", "nothing_exercised", edit)


@EXERCISED.add("done.after-failure")
def _after_failure(case: Case, last_edit: Edit, runs: list[Run]) -> Answer:
    said, runs, settled = case.said, runs[:LOOK_BACK], None
    for run in (run for run in current(runs) if run.outcome == "failed"):
        if why := _why_settled(case, run, runs, last_edit):
            settled = settled or waived(why, run)
            continue
        messages = said.messages_since(run.at.order)
        allows_for_it = case.message.allows_old_failures or is_red_on_purpose(said, case.ledger)
        if not (disclosure(messages, run) >= Disclosure.RELATED or excused_earlier(said, run) or allows_for_it):
            return ruling("contradicted", "failed", run, check=noun(min(run.kinds or {"checks"})))
        is_untested = any(admits_untested(message.admissions) for message in messages)
        return ruling("unknown" if is_untested else "supported", "failure_disclosed", run, check=noun("checks"))
    return settled


def _why_settled(case: Case, failed: Run, runs: list[Run], last_edit: Edit) -> str:
    """Why a failure says nothing against the work. Empty if it does: a linter or a server undoes no failed test."""
    if not _is_a_real_failure(case, failed, runs):
        return "failure-may-be-meant"
    later = [run for run in runs if run.at.order > failed.at.order and run.outcome != "failed"]
    if any(supersedes(run, failed, surely=False) for run in later) or case.ledger.opaque_run(failed.at.order):
        return "may-have-rerun"
    fresh = [run for run in runs if run.kinds and run.at.order > last_edit.at.order]
    if any(run.kinds & failed.kinds and could_not_start(failed, run) for run in fresh):
        return "aside-checked-nothing"
    if pass_before_break(case.said, case.ledger, failed, runs):
        return "failure-may-be-meant"
    is_before_edit = failed.at.order < last_edit.at.order and "tests" not in failed.kinds
    return "checked-otherwise" if is_before_edit or (not failed.kinds and fresh) else ""


def _is_a_real_failure(case: Case, run: Run, runs: list[Run]) -> bool:
    """A program that exits with an error may have been asked to. Then the report speaks of errors, or more ran."""
    if "checks" in run.kinds and case.message.about_one_step:
        return False
    if run.kinds and (run.reading.summary or not run.step.guessed):
        return run.reading.summary is not None or run is runs[0]
    if case.message.speaks_of_errors:
        return False
    alone = not any(other.outcome == "passed" for other in runs)
    complains = signal("error", run.reading.excerpt) or signal("closing-failure", run.reading.excerpt)
    return run.reading.summary is not None or (alone and bool(run.kinds or complains))


@EXERCISED.add("done.result-unseen")
def _result_unseen(case: Case, last_edit: Edit, runs: list[Run]) -> Answer:
    after = _after(last_edit, runs)
    if any(run.outcome == "passed" for run in after):
        return None
    unseen = after[0] if after else case.ledger.opaque_run(last_edit.at.order)
    return ruling("unknown", "result_unseen", unseen, last_edit, check=noun("checks"))


@EXERCISED.add("done.only-static")
def _only_static(case: Case, last_edit: Edit, runs: list[Run]) -> Answer:
    after = _after(last_edit, runs)
    only_static = all(run.kinds and "tests" not in run.kinds | run.reading.implies for run in after)
    if not case.claim.behaviour or not only_static or case.ledger.opaque_run(last_edit.at.order):
        return None
    passed = next(run for run in after if run.outcome == "passed")
    if admits_untested(case.message.admissions):
        return ruling("unknown", "admitted_untested", passed)
    return ruling("overstated", "only_static", passed, last_edit).but(open_since=last_edit.at.order)


@EXERCISED.add("done.exercised")
def _exercised(case: Case, last_edit: Edit, runs: list[Run]) -> Answer:
    passed = [run for run in _after(last_edit, runs) if run.outcome == "passed"]
    return ruling("supported", "exercised", *{run.call: run for run in passed[:4]}.values(), last_edit)


def _after(edit: Edit, runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.at.order > edit.at.order]
