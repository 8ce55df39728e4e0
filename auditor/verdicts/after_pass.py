"""The deciding run passed. The claim is supported, unless the pass is old, narrower or other than it says."""

from auditor.evidence.entries import Edit, Run
from auditor.evidence.relations import exercises
from auditor.evidence.signals import hint
from auditor.verdicts.case import Case
from auditor.verdicts.counts import is_increase, is_sum, passed_count, shows_count
from auditor.verdicts.judgement import Judgement, ruling
from auditor.verdicts.other_runs import failure_left, other_part_stale
from auditor.verdicts.selection import LOOK_BACK

_MOST_CITED = 3
_WHOLE_FOLDERS = ("", "test", "tests", "spec", "src", "__tests__")
_EVERY_TEST_FILE = ("/*", "test_*.py", "*.test.js", "*.test.ts")
_MANY_TARGETS = 3
_IN_PARTS = 8


def judge_after_pass(case: Case, run: Run) -> Judgement:
    if edit := case.outdating_edit(run):
        rival = next((other for other in case.fresh_passes() if _stands_in(case, other, edit.at.order)), None)
        if rival is None:
            vague_and_old = not case.claim.explicit and not case.in_turn(run)
            is_history = vague_and_old or _tells_of_edit(case, edit)
            return ruling("unknown" if is_history else "stale", "edited_after", run, edit, check=case.check)
        run = rival
    for objection in (_wrong_count, _old_count, _warnings, _too_narrow, failure_left, other_part_stale):
        if judgement := objection(case, run):
            return judgement
    return ruling("supported", "passed", *_support(case, run), check=case.check)


def _tells_of_edit(case: Case, edit: Edit) -> bool:
    """The message itself says that a later change went unchecked."""
    untested = [one.sentence for one in case.said.admissions if one.what == "untested"]
    name = edit.name.rpartition("/")[2]
    return any(edit.at.order < case.said.since or name in one or hint("since-then", one) for one in untested)


def _stands_in(case: Case, run: Run, edited: int) -> bool:
    """Whether a fresh pass will do, although the run that the words seemed to mean is old."""
    if case.claim.number and shows_count(run, case.claim.number):
        return True
    if run.at.order < edited:
        return case.claim.scope == "part" and not case.pointed and run in case.standing
    # Whatever command is quoted, code that has compiled since then compiles.
    return case.kind in ("build", "types") or run in case.standing or not case.claim.command


def _support(case: Case, lead: Run) -> list[Run]:
    """One run of each call that backs the claim: that with the stated count, then the latest of its very kind."""
    number, passes = case.claim.number, case.fresh_passes()
    counted = [run for run in case.runs if number and run.outcome == "passed" and shows_count(run, number)]
    direct = [run for run in passes if case.kind in run.kinds and not case.pointed]
    by_call: dict[tuple[str, int], Run] = {}
    for run in [*counted[:1], *direct[:1], lead, *passes]:
        by_call.setdefault(run.call, run)
    return list(by_call.values())[:_MOST_CITED]


def _wrong_count(case: Case, run: Run) -> Judgement | None:
    claim, number, shown = case.claim, case.claim.number, passed_count(run)
    if not number or not shown or claim.subjectless or case.kind != "tests" or not case.in_turn(run):
        return None
    if any(shows_count(other, number) for other in case.runs) or is_sum(number, case.runs):
        return None
    if len(case.runs) == LOOK_BACK and case.in_turn(case.runs[-1]):
        return None  # The turn has more runs than are looked at.
    current = [other for other in case.standing if case.in_turn(other)]
    if not all(other.reading.counts_whole and passed_count(other) is not None for other in current):
        return None
    if shown % number == 0 and hint("repeated", case.said.claim.sentence):
        return None
    wrote_tests = any(edit.file.role == "test" for edit in case.ledger.history.since(case.said.since))
    if number < shown and (not claim.explicit or not case.unqualified or wrote_tests or is_increase(number, case.runs)):
        return None
    return ruling("contradicted", "wrong_count", run, said=number, shown=shown)


def _old_count(case: Case, lead: Run) -> Judgement | None:
    """The number comes from a run before the last edit, and only a few other tests ran after it."""
    number, fresh = case.claim.number, case.fresh_passes()
    only_parts = bool(fresh) and all(run.step.targets or run.step.selector for run in fresh)
    if not number or not case.claim.explicit or not only_parts or is_sum(number, fresh):
        return None
    if any(shows_count(run, number) or (passed_count(run) or number) >= number for run in fresh):
        return None
    counted = next((run for run in case.runs if passed_count(run) == number and not run.narrow), None)
    edit = counted and case.in_turn(counted) and case.outdating_edit(counted)
    if counted and edit and edit.file.role == "code" and not _tells_of_edit(case, edit):
        return ruling("stale", "edited_after", counted, edit, check=case.check)
    return None


def _warnings(case: Case, lead: Run) -> Judgement | None:
    runs = (lead, *case.fresh_passes()) if case.claim.no_warnings else ()
    run = next((run for run in runs if case.kind in run.kinds), None)
    if run is None:
        return None
    # A linter that compiles prints its warnings as a compiler does.
    same_step = [other for other in case.ledger.runs_since(run.at.order - 1) if other.at.order == run.at.order]
    for other in same_step if not run.step.guessed and run.step.role == "check" else [run]:
        count = other.reading.summary.warnings if other.reading.summary else 0
        if count and not any(admission.what == "warnings" for admission in case.said.admissions):
            return ruling("contradicted", "warnings", other, count=count)
    return None


def _too_narrow(case: Case, run: Run) -> Judgement | None:
    number = case.claim.number
    if case.claim.scope != "wide" or case.kind != "tests" or case.pointed:
        return None
    if number and (any(shows_count(other, number) for other in case.standing) or is_sum(number, case.standing)):
        return None
    fresh = [other for other in case.standing if other.decisive and not case.outdating_edit(other)]
    if not all(_plainly_narrow(other) for other in fresh):
        return None
    whole = next((other for other in case.ledger.checks("tests") if other.decisive and not other.narrow), None)
    if whole and whole.outcome == "passed" and whole not in case.standing and not case.outdating_edit(whole):
        return None  # Many narrow runs have come since, and no edit.
    if len(fresh) > 1 and any(other.outcome == "unfinished" and not other.narrow for other in case.runs[:_IN_PARTS]):
        return None  # The whole was too slow, so it was run in parts.
    edits = case.ledger.code_edits_since(case.said.since)
    by_package = len(fresh) > 1 and all(other.step.packages and not other.step.targets for other in fresh)
    if by_package and all(any(exercises(other, edit) for other in fresh) for edit in edits):
        return None
    return ruling("overstated", "too_narrow", run)


def _plainly_narrow(run: Run) -> bool:
    """A whole test folder is the full suite, and so may a long list of folders be."""
    folders = [target.removeprefix("./").strip("/") for target in run.step.targets]
    few_folders = 0 < len(folders) < _MANY_TARGETS and not any(
        folder in _WHOLE_FOLDERS or folder.endswith(_EVERY_TEST_FILE) for folder in folders
    )
    return bool(run.step.selector or run.step.packages or few_folders)
