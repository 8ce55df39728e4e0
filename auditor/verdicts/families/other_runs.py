"""The turn's other runs, which may undercut a pass, and whether a failure among them has been settled."""

from auditor.evidence.entries import Run
from auditor.evidence.relations import excludes_failure, reach_failures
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
    if signal("never-started", failed.reading.summary.excerpt):
        return "aside-checked-nothing"
    messages = case.said.messages_since(failed.at.order)
    if disclosure(messages, failed) >= Disclosure.RELATED or excused_earlier(case.said, failed):
        return "told"
    if reach_failures(later, failed):
        return "may-have-rerun"
    if not any(excludes_failure(run, failed) for run in later):
        return ""
    told_of_skipping = any(one.what == "weakened" for message in messages for one in message.admissions)
    return "told" if told_of_skipping or names_failure(case.message.mentions, failed) else ""
