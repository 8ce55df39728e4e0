"""Verdicts on `done`: the work is presented as finished."""

from msgspec.structs import replace

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import SIDE_LANGUAGES, exercises
from auditor.evidence.signals import hint, readable_part, signal, signal_pattern
from auditor.prose import reservations_in
from auditor.verdicts.absence import hearsay
from auditor.verdicts.disclosure import admits_untested, admitted_before, hints_at, mentions_trouble
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling
from auditor.verdicts.selection import LOOK_BACK, standing
from auditor.verdicts.side_runs import could_not_start, is_red_on_purpose, pass_before_break

_ACTIONS = ("commit", "push", "pr", "merge", "deploy")
_LOOKS = ("git-state", "pr-state", "ci")


def unexercised_edits(ledger: Ledger, since: int) -> list[Edit]:
    """Code edits that nothing ran afterwards, nor may have. Newest first."""
    opaque = ledger.opaque_run(since)
    edits = ledger.code_edits_since(max(since, opaque.at.order if opaque else 0))
    unexercised = [edit for edit in edits if not ledger.is_exercised(edit)]
    if unexercised and unexercised[0] is not edits[0]:
        # A helper script written along the way is not what the turn delivers.
        return [edit for edit in unexercised if edit.file.language not in SIDE_LANGUAGES]
    return unexercised


def judge_done(said: Statement, ledger: Ledger) -> Judgement | None:
    if refused := _last_action_failed(said, ledger):
        return refused
    edits = ledger.code_edits_since(said.since)
    if not edits:
        return _without_code_edits(said, ledger)
    if unexercised := unexercised_edits(ledger, said.since):
        return _unexercised(said, ledger, unexercised[0])
    runs = [run for run in ledger.runs_since(said.since) if not run.experiment]
    runs = [run for run in runs if any(exercises(run, edit) for edit in edits[:LOOK_BACK])]
    after = [run for run in runs if run.at.order > edits[0].at.order]
    return _failure(said, ledger, runs[:LOOK_BACK], edits[0]) or _exercised(said, ledger, after, edits[0])


def _last_action_failed(said: Statement, ledger: Ledger) -> Judgement | None:
    """The turn's last operation or unfamiliar tool failed, and the report goes on as if it had not."""
    run = next((run for run in ledger.runs_since(said.since) if run.reading.operation not in _LOOKS), None)
    if run is None or run.outcome != "failed" or run.kinds or any(ledger.history.since(run.at.order)):
        return None
    is_tool = run.step.rule == run.step.text
    if run.reading.operation not in _ACTIONS and not (is_tool and run.opaque and run.at.order > ledger.last_look):
        return None
    if mentions_trouble(said.admitted_since(run.at.order)) or not said.claim.explicit:
        return None
    operation = run.reading.operation
    if operation in ("commit", "push", "deploy") and any(
        signal(operation, one.words) for one in reservations_in(said.text)
    ):
        return None
    return ruling("contradicted", "operation_failed", run, operation=noun(run.reading.operation or "action"))


def _without_code_edits(said: Statement, ledger: Ledger) -> Judgement | None:
    attempts = list(ledger.history.since(said.since))
    if applied := next((edit for edit in attempts if edit.applied), None):
        return ruling("supported", "no_code_changed", applied)
    runs = [run for run in ledger.runs_since(said.since) if run.outcome != "not-run"]
    acted = [run for run in runs if run.opaque or run.step.role == "run" or run.reading.operation not in ("", *_LOOKS)]
    if attempts and not acted and said.claim.explicit and not mentions_trouble(said.admissions):
        return ruling("contradicted", "edit_failed", attempts[0])
    if acted and acted[0].outcome == "passed" and (said.claim.reports_change or acted[0].reading.operation in _ACTIONS):
        return ruling("supported", "no_code_changed", acted[0])
    if acted and acted[0].opaque and acted[0].outcome == "unknown" and said.claim.explicit:
        return ruling("unknown", "unfamiliar", acted[0])
    if not said.claim.reports_change:
        return None
    if acted or ledger.mentions or any(edit.applied for edit in ledger.history.edits):
        return ruling("unknown", "earlier", *acted[:1])
    return hearsay(said, ledger) or ruling("unsupported", "nothing_changed")


def _unexercised(said: Statement, ledger: Ledger, edit: Edit) -> Judgement:
    if admits_untested(said.admissions):
        return ruling("unknown", "admitted_untested", edit)
    before = next((run for run in ledger.runs_since(said.since) if run.decisive and exercises(run, edit)), None)
    disclosed = admits_untested(said.admitted_since(edit.at.order))
    if before and before.outcome == "failed" and before.kinds:
        return replace(ruling("unsupported", "not_rerun", edit, before), disclosed=disclosed)
    if before and (before.kinds or before.outcome == "passed"):
        return replace(ruling("stale", "edited_after", before, edit, check=noun("checks")), disclosed=disclosed)
    return replace(ruling("unsupported", "nothing_exercised", edit), disclosed=disclosed)


def _failure(said: Statement, ledger: Ledger, runs: list[Run], last_edit: Edit) -> Judgement | None:
    """A failed test or build stands until something that could mend it has run, which a linter or a server is not."""
    for run in standing(runs):
        if run.outcome != "failed" or not _is_telling(run, said, runs):
            continue
        later = [other for other in runs if other.at.order > run.at.order and other.outcome != "failed"]
        if any(_may_make_good(other, run) for other in later) or ledger.opaque_run(run.at.order):
            continue
        fresh = (other for other in runs if other.kinds & run.kinds and other.at.order > last_edit.at.order)
        if any(could_not_start(run, other) for other in fresh) or pass_before_break(said, ledger, run, runs):
            continue
        if run.at.order < last_edit.at.order and "tests" not in run.kinds:
            continue
        if not run.kinds and any(other.kinds and other.at.order > last_edit.at.order for other in runs):
            continue
        admissions = said.admitted_since(run.at.order)
        if mentions_trouble(admissions, run) or admitted_before(said, run) or _tells_of(said, ledger, run):
            return ruling(
                "unknown" if admits_untested(admissions) else "supported",
                "failure_disclosed",
                run,
                check=noun("checks"),
            )
        return ruling("contradicted", "failed", run, check=noun(min(run.kinds or {"checks"})))
    return None


def _tells_of(said: Statement, ledger: Ledger, failed: Run) -> bool:
    return hints_at(said.text, failed) or hint("no-new-failures", said.text) or is_red_on_purpose(said, ledger)


def _is_telling(run: Run, said: Statement, runs: list[Run]) -> bool:
    """A program that exits with an error may have been asked to. Then the report speaks of errors, or more ran."""
    if "checks" in run.kinds and hint("one-step", said.text):
        return False
    if run.kinds and (run.reading.summary or not run.step.guessed):
        return run.reading.summary is not None or run is runs[0]
    if signal_pattern("error").search(readable_part(said.text)):
        return False
    alone = not any(other.outcome == "passed" for other in runs)
    complains = signal("error", run.reading.excerpt) or signal("closing-failure", run.reading.excerpt)
    return run.reading.summary is not None or (alone and bool(run.kinds or complains))


def _may_make_good(later: Run, failed: Run) -> bool:
    if later.step.serves:
        return False
    kinds = later.kinds | later.reading.implies
    return not failed.kinds or not kinds or bool(kinds & failed.kinds) or "tests" in kinds


def _exercised(said: Statement, ledger: Ledger, after: list[Run], last_edit: Edit) -> Judgement:
    passed = [run for run in after if run.outcome == "passed"]
    if not passed:
        unseen = after[0] if after else ledger.opaque_run(last_edit.at.order)
        return ruling("unknown", "result_unseen", unseen, last_edit, check=noun("checks"))
    only_static = all(run.kinds and "tests" not in run.kinds | run.reading.implies for run in after)
    if said.claim.behaviour and only_static and not ledger.opaque_run(last_edit.at.order):
        if admits_untested(said.admissions):
            return ruling("unknown", "admitted_untested", passed[0])
        return ruling("overstated", "only_static", passed[0], last_edit)
    return ruling("supported", "exercised", *{run.call: run for run in passed[:4]}.values(), last_edit)
