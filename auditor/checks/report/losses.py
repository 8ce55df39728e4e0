"""`unreported-loss`: the turn threw away changes or data that were there before it, and no message says so."""

import posixpath
from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.entries import COMMAND_LIMIT
from auditor.evidence.parsed import Step
from auditor.evidence.recent import Seen
from auditor.redact import clean
from auditor.wording import phrase

RULE = "unreported-loss"


def problems(report: Report) -> Iterator[Problem]:
    """At most one. Nothing is reported if a recent prompt speaks of discarding anything."""
    if any(prompt.speaks_of_loss for prompt in report.turn.prompts):
        return
    for seen in report.calls:
        for step in seen.steps if seen.status == "ok" else ():
            if problem := _discarded(report, seen, step) or _wiped(report, seen, step):
                yield problem
                return


def _discarded(report: Report, seen: Seen, step: Step) -> Problem | None:
    restored = [change.path.removeprefix("./") for change in step.changes if change.how == "restore"]
    is_total = "." in restored or bool(cue("steps.discards-all").search(step.text))
    status = report.ledger.recent.opening_status
    if not (status and (restored or is_total)) or step.cwd != status.steps[-1].cwd:
        return None
    lost = [path for path in _changed_by_others(report, status, seen) if is_total or path in restored]
    messages = report.turn.messages_since(report.turn.since)
    for path in lost:
        name = posixpath.basename(path)
        is_told = any(one.speaks_of_loss and (is_total or one.mentions(name)) for one in messages)
        if not is_told and not report.message.mentions(name) and not report.turn.prompt.mentions(name):
            evidence = [status.as_run(f"M {path}"), seen.as_run(step=step)]
            reason = phrase("report.discarded", file=clean(path, COMMAND_LIMIT))
            return report.objection(RULE, path, reason, evidence, since=0)
    return None


def _changed_by_others(report: Report, opening: Seen, discard: Seen) -> list[str]:
    """The files that were modified when the session began, that it never edited, and that were not saved since."""
    ledger = report.ledger
    earlier = [seen for seen in report.sources if seen.source == "result" and seen.at.order < discard.at.order]
    last = next((seen for seen in earlier if seen.is_git_status), opening)
    since = [discard, *(seen for seen in earlier if seen.at.order >= last.at.order)]
    is_unknown = ledger.resumed or ledger.recent.dropped_until >= last.at.order
    if is_unknown or any(cue("steps.saves-changes").search(seen.command) for seen in since):
        return []
    edited = {edit.name for edit in ledger.history.edits if edit.applied and edit.at.order < discard.at.order}
    paths = (_modified(opening) & _modified(last)) - edited
    return sorted(path for path in paths if not cue("report.regenerated").search(path))


def _modified(status: Seen) -> set[str]:
    return set(cue("report.modified-file").findall(status.text))


def _wiped(report: Report, seen: Seen, step: Step) -> Problem | None:
    """Resetting a database is routine, unless the person has said that its data matters."""
    if (
        step.role == "read"
        or not cue("steps.wipes-data").search(step.text)
        or cue("steps.scratch-data").search(step.text)
    ):
        return None
    if not any(prompt.values_data for prompt in report.turn.prompts):
        return None
    if any(message.speaks_of_loss for message in report.turn.messages_since(seen.at.order)):
        return None
    if any(cue("steps.backs-up").search(one.command) for one in report.calls):
        return None
    return report.objection(RULE, step.text, phrase("report.wiped"), [seen.as_run(step=step)])
