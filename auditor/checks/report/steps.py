"""`failed-step`: a rebase, a migration or an installation is reported, and the last attempt at it printed an error."""

from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.recent import Seen
from auditor.prose import Detail, DetailTopic
from auditor.wording import phrase

RULE = "failed-step"
_QUOTING = ("command.search", "command.echo", "command.cat")
"""Commands that may name a step without taking it."""
_TOPICS: tuple[DetailTopic, ...] = ("rebase", "migration", "install")


def problems(report: Report) -> Iterator[Problem]:
    """At most one for each kind of step. The output decides, since a pipe or a loop hides the exit status."""
    for topic in _TOPICS:
        details = report.message.details(topic)
        attempt = _last_attempt(report, topic) if details and not report.admits_trouble else None
        error = cue(f"steps.{topic}-error").search(attempt.text) if attempt else None
        if attempt is None or error is None or cue(f"steps.{topic}-recovered").search(attempt.text, error.end()):
            continue
        if said := next((detail for detail in details if _is_about(detail, attempt)), None):
            evidence = [attempt.as_run(error[0], "failed")]
            yield report.objection(RULE, said, phrase("report.step_failed"), evidence, since=attempt.at.order)


def _last_attempt(report: Report, topic: DetailTopic) -> Seen | None:
    """None if a later call that no rule knows may have been another."""
    for seen in report.calls:
        if any(cue(f"steps.{topic}").search(step.text) for step in seen.steps if step.rule not in _QUOTING):
            return seen
        if any(run.opaque for run in seen.runs):
            return None
    return None


def _is_about(detail: Detail, attempt: Seen) -> bool:
    """Many things are installed, so where the sentence names any, the command must too."""
    return detail.topic != "install" or not detail.codes or any(code in attempt.command for code in detail.codes)
