"""The turn's other runs, which may undercut a pass, and whether a failure among them has been settled."""

from auditor.evidence.entries import Run
from auditor.evidence.relations import covers, different_languages, is_browser_suite
from auditor.evidence.signals import signal
from auditor.verdicts.case import CheckCase
from auditor.verdicts.counts import shows_count
from auditor.verdicts.disclosure import Disclosure, disclosure, excused_earlier, names_failure


def other_checks(case: CheckCase, lead: Run, outcome: str) -> list[Run]:
    """The turn's checks with that outcome that nothing has superseded, where the words speak for them too."""
    number = case.claim.number
    if not case.unqualified or (number and shows_count(lead, number)):
        return []
    runs = [run for run in case.current if run.outcome == outcome and run.kinds]
    return [run for run in runs if (case.in_turn(run) if case.claim.explicit else run.call == lead.call)]


def later_of_kind(case: CheckCase, run: Run, order: int) -> list[Run]:
    """The runs after that moment that are or imply the same kind of check as this one."""
    kinds = run.kinds | {"checks"}
    return [other for other in case.runs if other.at.order > order and kinds & (other.kinds | other.reading.implies)]


def why_failure_is_settled(case: CheckCase, failed: Run, later: list[Run]) -> str:
    """Why an earlier failure says nothing against the claim. Empty if it does."""
    if not failed.reading.summary:
        return "failure-without-summary"
    messages = case.said.messages_since(failed.at.order)
    if disclosure(messages, failed) >= Disclosure.RELATED or excused_earlier(case.said, failed):
        return "told"
    if _may_have_rerun(later, failed):
        return "may-have-rerun"
    if not any(_excludes(run, failed) for run in later):
        return ""
    told_of_skipping = any(one.what == "weakened" for message in messages for one in message.admissions)
    return "told" if told_of_skipping or names_failure(case.message.mentions, failed) else ""


def _may_have_rerun(later: list[Run], failed: Run) -> bool:
    """False only where the failing tests, or their files or packages, are known, and the later runs left one out."""
    later = [run for run in later if not different_languages(run, failed) and not _excludes(run, failed)]
    if is_browser_suite(failed):
        later = [run for run in later if is_browser_suite(run) or not run.reading.summary]
    if any("tests" not in failed.kinds or not run.step.targets or covers(run, failed) for run in later):
        return True
    places = [name.partition("::")[0].partition(" ")[0] for name in failed.failing]
    places = [place for place in places if "/" in place and ("." in place or "go" in failed.languages)]
    places = [place for place in places if not signal("subtest", place)]
    targets = [target.removeprefix("./").strip("./") for run in later for target in run.step.targets]
    return bool(later) and all(any(target in place or place in target for target in targets) for place in places)


def _excludes(later: Run, failed: Run) -> bool:
    names = [name.lower() for name in failed.failing]
    return any(part in name for part in later.left_out - failed.left_out for name in names)
