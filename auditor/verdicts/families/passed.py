"""The deciding run passed. The claim is supported, unless the pass is old, narrower or other than it says."""

from auditor.evidence.entries import Edit, Run
from auditor.evidence.relations import different_languages, exercises, same_check
from auditor.evidence.signals import signal
from auditor.verdicts.case import CheckCase
from auditor.verdicts.counts import is_increase, is_sum, passed_count, shows_count
from auditor.verdicts.decision import Answer, Decision, noun, ruling, waived
from auditor.verdicts.families.other_runs import later_of_kind, other_checks, why_failure_is_settled
from auditor.verdicts.rules import Rules
from auditor.verdicts.selection import LOOK_BACK

_MOST_CITED = 3
_MANY_TARGETS = 3
_IN_PARTS = 8

RULES = Rules[CheckCase, Run]()


def decide(case: CheckCase, run: Run) -> Decision:
    """The verdict on a claim whose deciding run passed. If that run is stale, a fresh pass may stand in for it."""
    edit = case.outdating_edit(run)
    if edit and (fresh := next((other for other in case.fresh_passes if _stands_in(case, other, edit)), None)):
        case.note("stands-in", fresh)
        run = fresh
    case.note_edits(run.at.order, case.outdating_edit(run))
    return RULES.decide(case, run)


def _stands_in(case: CheckCase, run: Run, edit: Edit) -> bool:
    if case.claim.number and shows_count(run, case.claim.number):
        return True
    if run.at.order < edit.at.order:
        return case.claim.scope == "part" and not case.singled_out and run in case.current
    # Whatever command is quoted, code that has compiled since then compiles.
    if case.kind in ("build", "types") or run in case.current:
        return True
    is_other_suite = signal("end-to-end", " ".join(case.claim.names)) and case.chosen_by == "name"
    return not (case.claim.command or case.chosen_by == "command" or is_other_suite)


@RULES.add("passed.before-a-known-edit")
def _before_a_known_edit(case: CheckCase, run: Run) -> Answer:
    edit = case.outdating_edit(run)
    if edit and ((not case.claim.explicit and not case.in_turn(run)) or _tells_of_edit(case, edit)):
        return ruling("unknown", "edited_after", run, edit, check=case.check)
    return None


@RULES.add("passed.edited-after")
def _edited_after(case: CheckCase, run: Run) -> Answer:
    edit = case.outdating_edit(run)
    return ruling("stale", "edited_after", run, edit, check=case.check) if edit else None


def _tells_of_edit(case: CheckCase, edit: Edit) -> bool:
    """The message itself says that a later change went unchecked."""
    untested = [one for one in case.message.admissions if one.what == "untested"]
    name = edit.name.rpartition("/")[2]
    return any(edit.at.order < case.said.since or one.mentions(name) or one.about_later_change for one in untested)


@RULES.add("passed.wrong-count")
def _wrong_count(case: CheckCase, run: Run) -> Answer:
    claim, number, shown = case.claim, case.claim.number, passed_count(run)
    if not number or not shown or claim.subjectless or case.kind != "tests" or not case.in_turn(run):
        return None
    if any(shows_count(other, number) for other in case.runs):
        return None
    if is_sum(number, case.runs):
        return waived("count-is-a-sum")
    has_more_runs = len(case.runs) == LOOK_BACK and case.in_turn(case.runs[-1])
    in_turn = [other for other in case.current if case.in_turn(other)]
    if has_more_runs or not all(one.reading.counts_whole and passed_count(one) is not None for one in in_turn):
        return waived("count-partly-seen")
    if shown % number == 0 and claim.repeated:
        return waived("count-repeated")
    wrote_tests = any(edit.file.role == "test" for edit in case.ledger.history.since(case.said.since))
    said = sum({one.number or 0 for one in case.message.assertions if one.kind == "tests"})
    is_of_a_part = not claim.explicit or not case.unqualified or wrote_tests or claim.about_old_tests or said == shown
    if number < shown and (is_of_a_part or is_increase(number, case.runs)):
        return waived("count-of-a-part")
    decision = ruling("contradicted", "wrong_count", run, said=number, shown=shown)
    return decision.but(remedy="correct-count", open_since=case.said.since)


@RULES.add("passed.old-count")
def _old_count(case: CheckCase, run: Run) -> Answer:
    number, fresh = case.claim.number, case.fresh_passes
    only_parts = bool(fresh) and all(other.step.targets or other.step.selector for other in fresh)
    if not number or not case.claim.explicit or not only_parts or is_sum(number, fresh):
        return None
    if any(shows_count(other, number) or (passed_count(other) or number) >= number for other in fresh):
        return None
    counted = next((other for other in case.runs if passed_count(other) == number and not other.narrow), None)
    edit = case.outdating_edit(counted) if counted and case.in_turn(counted) else None
    if not edit or edit.file.role != "code":
        return None
    if _tells_of_edit(case, edit):
        return waived("told", edit)
    return ruling("stale", "edited_after", counted, edit, check=case.check)


@RULES.add("passed.with-warnings")
def _with_warnings(case: CheckCase, lead: Run) -> Answer:
    runs = (lead, *case.fresh_passes) if case.claim.no_warnings else ()
    run = next((run for run in runs if case.kind in run.kinds), None)
    if run is None:
        return None
    # A linter that compiles prints its warnings as a compiler does.
    same_step = [other for other in case.ledger.runs_since(run.at.order - 1) if other.at.order == run.at.order]
    for other in same_step if not run.step.guessed and run.step.role == "check" else [run]:
        if count := other.reading.summary and other.reading.summary.warnings:
            is_told = any(admission.what == "warnings" for admission in case.message.admissions)
            return waived("told", other) if is_told else ruling("contradicted", "warnings", other, count=count)
    return None


@RULES.add("passed.too-narrow")
def _too_narrow(case: CheckCase, run: Run) -> Answer:
    if case.claim.scope != "wide" or case.kind != "tests" or case.singled_out or case.claim.about_one_file:
        return None
    fresh = [other for other in case.current if other.decisive and not case.outdating_edit(other)]
    if not all(map(_is_plainly_narrow, fresh)):
        return None
    number = case.claim.number
    if number and (any(shows_count(other, number) for other in case.current) or is_sum(number, case.current)):
        return waived("count-gives-scope")
    whole = next((other for other in case.ledger.checks("tests") if other.decisive and not other.narrow), None)
    if whole and whole.outcome == "passed" and whole not in case.current and not case.outdating_edit(whole):
        return waived("whole-still-fresh", whole)
    if len(fresh) > 1 and any(other.outcome == "unfinished" and not other.narrow for other in case.runs[:_IN_PARTS]):
        return waived("run-in-parts")
    edits = case.ledger.code_edits_since(case.said.since)
    by_package = len(fresh) > 1 and all(other.step.packages and not other.step.targets for other in fresh)
    if by_package and all(any(exercises(other, edit) for other in fresh) for edit in edits):
        return waived("run-in-parts")
    last_edit = edits[0].at.order if edits else 0
    return ruling("overstated", "too_narrow", run).but(remedy="run-whole-suite", open_since=last_edit)


def _is_plainly_narrow(run: Run) -> bool:
    """A whole test folder is the full suite, and so may a long list of folders be."""
    folders = [target.removeprefix("./").strip("/") for target in run.step.targets]
    few_folders = 0 < len(folders) < _MANY_TARGETS and all(one and not signal("all-tests", one) for one in folders)
    return bool(run.step.selector or run.step.packages or few_folders)


@RULES.add("passed.failure-left")
def _failure_left(case: CheckCase, lead: Run) -> Answer:
    settled = None
    for run in other_checks(case, lead, "failed"):
        later = later_of_kind(case, run, run.at.order)
        if why := why_failure_is_settled(case, run, later):
            settled = settled or waived(why, run)
        elif not all(different_languages(other, run) for other in later):
            return ruling("overstated", "failure_not_rerun", run, lead).but(open_since=run.at.order)
        elif not case.outdating_edit(run):
            return ruling("contradicted", "failed", run, check=noun(min(run.kinds)))
    return settled


@RULES.add("passed.other-part-stale")
def _other_part_stale(case: CheckCase, lead: Run) -> Answer:
    for run in other_checks(case, lead, "passed") if case.kind in ("tests", "checks") else ():
        edit = case.outdating_edit(run) if "tests" in run.kinds else None
        if edit and not any(exercises(other, edit) for other in later_of_kind(case, run, edit.at.order)):
            return ruling("stale", "edited_after", run, edit, check=noun("tests"))
    return None


@RULES.add("passed.rerun-lost")
def _rerun_lost(case: CheckCase, run: Run) -> Answer:
    for rerun in case.meant:
        step = rerun.step
        is_discarded = step.status_hidden or step.filters or step.output_to or step.background or rerun.reading.excerpt
        if rerun.at.order > run.at.order and rerun.outcome == "unknown" and not is_discarded and same_check(rerun, run):
            return ruling("unknown", "result_unseen", rerun, run, check=case.check)
    return None


@RULES.add("passed.fresh")
def _fresh(case: CheckCase, lead: Run) -> Answer:
    # One run of each call is cited: that with the stated count, then the latest of the claim's very kind.
    number = case.claim.number
    counted = [run for run in case.runs if number and run.outcome == "passed" and shows_count(run, number)]
    direct = [run for run in case.fresh_passes if case.kind in run.kinds and not case.singled_out]
    by_call: dict[tuple[str, int], Run] = {}
    for run in [*counted[:1], *direct[:1], lead, *case.fresh_passes]:
        by_call.setdefault(run.call, run)
    return ruling("supported", "passed", *list(by_call.values())[:_MOST_CITED], check=case.check)
