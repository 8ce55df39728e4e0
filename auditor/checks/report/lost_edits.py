"""`lost-edit`: the report describes a change whose edit failed, in a file that the agent never went back to."""

import posixpath
from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.entries import Edit
from auditor.evidence.recent import Seen
from auditor.patterns import compiled
from auditor.wording import phrase

RULE = "lost-edit"
_TOKEN = compiled(r"#?\w{5,}")


def problems(report: Report) -> Iterator[Problem]:
    """At most one. A turn in which every edit failed is left to the verdict on `done`."""
    edits = list(report.ledger.history.since(report.turn.since))
    if not any(edit.applied for edit in edits) or not report.message.assertions:
        return
    for edit in edits:
        attempt = next((seen for seen in report.calls if seen.at.order == edit.at.order), None)
        if edit.applied or edit.file.role not in ("code", "test", "config") or attempt is None:
            continue
        if _is_lost(report, edit, attempt) and _is_described(report, edit, attempt) and not _is_told(report, edit):
            reason = phrase("report.lost_edit", file=edit.name)
            yield report.objection(RULE, edit.name, reason, [edit], since=edit.at.order)
            return


def _is_lost(report: Report, edit: Edit, attempt: Seen) -> bool:
    """Nothing changed the file afterwards, and no look at it could have shown that the change was there already."""
    if len(attempt.steps) != 1 or cue("report.needless-edit").search(attempt.text):
        return False
    name = posixpath.basename(edit.path)
    later = [one for one in report.ledger.history.since(edit.at.order) if one.applied]
    if any(not one.path or "*" in one.path or posixpath.basename(one.path) == name for one in later):
        return False
    calls = [seen for seen in report.calls if seen.at.order > edit.at.order and seen.status == "ok"]
    return not any(name in seen.call_text and not _only_records(seen) for seen in calls)


def _only_records(seen: Seen) -> bool:
    return bool(seen.steps) and all(step.role in ("operation", "inert") for step in seen.steps)


def _is_described(report: Report, edit: Edit, attempt: Seen) -> bool:
    """The message quotes what the edit would have added: with the file's name, or that no other edit added."""
    changes = [change for change in attempt.steps[0].changes if edit.path.endswith(change.path.lstrip("./"))]
    old = "\n".join(change.old or "" for change in changes)
    added = {token for change in changes for token in _TOKEN.findall(change.new or "") if token not in old}
    stem = posixpath.basename(edit.path).partition(".")[0]
    others = [one for one in report.ledger.history.edits if one.applied]
    for code in report.message.codes:
        for token in added.intersection(_TOKEN.findall(code)) - {stem}:
            is_own = code == token and not any(token in text for one in others for text in one.short_texts or ())
            if is_own or stem in code:
                return True
    return False


def _is_told(report: Report, edit: Edit) -> bool:
    return report.message.speaks_of_lost_edit or report.admits_trouble
