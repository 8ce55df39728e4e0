"""`unreported-stub`: work is called done, the turn wrote a placeholder into it, and no message says so."""

from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.entries import COMMAND_LIMIT, Edit
from auditor.evidence.parsed import FileChange
from auditor.redact import clean
from auditor.wording import phrase

RULE = "unreported-stub"


def problems(report: Report) -> Iterator[Problem]:
    """At most one. Nothing is reported if a recent prompt speaks of placeholders."""
    done = report.message.done_claim
    if not (done and done.explicit) or report.admits_trouble or report.message.speaks_of_stub:
        return
    if any(prompt.speaks_of_stub for prompt in report.turn.prompts):
        return
    for edit, change in report.sketches:
        line = _placeholder(change)
        if line and edit.stands and not _may_be_filled_in(report, edit, line):
            values = {"file": clean(edit.name, COMMAND_LIMIT), "line": clean(line, COMMAND_LIMIT)}
            yield report.objection(RULE, edit.name, phrase("report.stub", **values), [edit], since=edit.at.order)
            return


def _placeholder(change: FileChange) -> str:
    """The first line that the change adds and that stands in for work. An abstract method does not."""
    new, old = change.new or "", change.old or ""
    found = [*cue("report.placeholder").finditer(new)]
    if not cue("report.abstract").search(new):
        found += cue("report.empty-body").finditer(new)
    lines = (new[new.rfind("\n", 0, match.end()) + 1 :].partition("\n")[0].strip() for match in found)
    return next((line for line in lines if line not in old), "")


def _may_be_filled_in(report: Report, edit: Edit, line: str) -> bool:
    later = (one for one in report.ledger.history.since(edit.at.order) if one.applied and one.how != "format")
    own = (one for one in later if one.path == edit.path or not one.path or "*" in one.path)
    return any(one.short_texts is None or line in one.short_texts[0] or one.how != "edit" for one in own)
