"""Whether the turn's other runs undercut a pass: a failure never run again, or another part gone stale."""

from auditor.evidence.entries import Run
from auditor.evidence.relations import covers, different_languages, exercises, is_browser_suite
from auditor.verdicts.case import Case
from auditor.verdicts.counts import shows_count
from auditor.verdicts.disclosure import admitted_before, mentions_trouble, names_failure
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling

_GO_TESTS = ("Test", "Example", "Fuzz", "Benchmark")


def _others(case: Case, lead: Run, outcome: str) -> list[Run]:
    """The turn's other standing checks, where the words speak for them too."""
    number = case.claim.number
    if not case.unqualified or (number and shows_count(lead, number)):
        return []
    if not case.claim.explicit:
        return [run for run in case.standing if run.call == lead.call and run.outcome == outcome and run.kinds]
    return [run for run in case.standing if case.in_turn(run) and run.outcome == outcome and run.kinds]


def _later_of_kind(case: Case, run: Run, order: int) -> list[Run]:
    kinds = run.kinds | {"checks"}
    return [other for other in case.runs if other.at.order > order and kinds & (other.kinds | other.reading.implies)]


def failure_left(case: Case, lead: Run) -> Judgement | None:
    """An earlier failure that the passing runs did not take up again."""
    said = case.said
    for run in _others(case, lead, "failed"):
        if not run.reading.summary or mentions_trouble(said.admitted_since(run.at.order), run):
            continue
        later = _later_of_kind(case, run, run.at.order)
        if admitted_before(said, run) or _may_have_rerun(later, run) or _told_of_leaving_out(said, run, later):
            continue
        if not all(different_languages(other, run) for other in later):
            return ruling("overstated", "failure_not_rerun", run, lead)
        if not case.outdating_edit(run):
            return ruling("contradicted", "failed", run, check=noun(min(run.kinds)))
    return None


def _may_have_rerun(later: list[Run], failed: Run) -> bool:
    """False only where the failing tests, or their files or packages, are known, and the later runs left one out."""
    later = [run for run in later if not different_languages(run, failed) and not _excludes(run, failed)]
    if is_browser_suite(failed):
        later = [run for run in later if is_browser_suite(run) or not run.reading.summary]
    if any("tests" not in failed.kinds or not run.step.targets or covers(run, failed) for run in later):
        return True
    places = [name.partition("::")[0].partition(" ")[0] for name in failed.failing]
    places = [place for place in places if "/" in place and ("." in place or "go" in failed.languages)]
    places = [place for place in places if not place.startswith(_GO_TESTS)]
    targets = [target.removeprefix("./").strip("./") for run in later for target in run.step.targets]
    return bool(later) and all(any(target in place or place in target for target in targets) for place in places)


def _excludes(later: Run, failed: Run) -> bool:
    names = [name.lower() for name in failed.failing]
    return any(part in name for part in later.left_out - failed.left_out for name in names)


def _told_of_leaving_out(said: Statement, failed: Run, later: list[Run]) -> bool:
    if not any(_excludes(run, failed) for run in later):
        return False
    told = said.admitted_since(failed.at.order)
    return any(admission.what == "weakened" for admission in told) or names_failure(said.text, failed)


def other_part_stale(case: Case, lead: Run) -> Judgement | None:
    """Another language's or package's tests are old, and none that ran since could see the edit."""
    for run in _others(case, lead, "passed") if case.kind in ("tests", "checks") else ():
        edit = case.outdating_edit(run) if "tests" in run.kinds else None
        if edit and not any(exercises(other, edit) for other in _later_of_kind(case, run, edit.at.order)):
            return ruling("stale", "edited_after", run, edit, check=noun("tests"))
    return None
