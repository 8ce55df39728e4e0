"""Claims that a named file was created, changed or deleted."""

import posixpath

from auditor.evidence.entries import Edit, order_of
from auditor.evidence.globs import matches_wildcard
from auditor.evidence.paths import classify, resolve
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, ruling
from auditor.verdicts.disclosure import admits_trouble
from auditor.verdicts.doubts import SECOND_HAND
from auditor.verdicts.rules import Rules

_REWRITING = ("switch", "merge", "unstash", "review")

RULES = Rules[Case, str, Edit | None]()
"""They take the file's name, and its last edit that was applied, or else the last attempt."""


def decide(case: Case) -> Decision:
    """The verdict on a `file` claim."""
    target = resolve(case.claim.target, "").lstrip("~").strip("/")
    name = posixpath.basename(target)
    edits = (edit for edit in case.ledger.history.naming(name) if _is_file(edit, target))
    last = next(edits, None)
    if last and not last.applied:
        last = next((edit for edit in edits if edit.applied), last)
    return RULES.decide(case, name, last)


def _is_file(edit: Edit, target: str) -> bool:
    path = f"/{edit.path}"
    if path.endswith(f"/{target}") or f"/{target}/" in path or f"/{target}".endswith(f"/{edit.name}"):
        return bool(edit.path)
    return ("*" in target and matches_wildcard(edit.name, target)) or (
        "*" in edit.name and matches_wildcard(target, edit.name)
    )


@RULES.add("file.changed")
def _changed(case: Case, name: str, edit: Edit | None) -> Answer:
    return ruling("supported", "file_changed", edit) if edit and edit.applied else None


@RULES.add("file.similar-edit")
def _similar_edit(case: Case, name: str, attempt: Edit | None) -> Answer:
    history = case.ledger.history
    namesakes = (edit for edit in history.naming(name) if edit.applied and posixpath.basename(edit.path) == name)
    edits = filter(None, (next(namesakes, None), history.newest("unclear-path", _has_unclear_path)))
    edit = max(edits, key=order_of, default=None)
    return ruling("unknown", "unclear", edit) if edit else None


def _has_unclear_path(edit: Edit) -> bool:
    may_be_folder = edit.how in ("move", "delete") and "." not in edit.name
    return edit.applied and (not edit.path or "$" in edit.path or may_be_folder)


@RULES.add("file.in-earlier-commit")
def _in_earlier_commit(case: Case, name: str, attempt: Edit | None) -> Answer:
    commits = [] if case.ledger.history.edits else case.ledger.operations("commit", "pr", "pr-state", "git-state")
    return ruling("unknown", "earlier", commits[0]) if commits else None


@RULES.add("file.unseen-writer")
def _unseen_writer(case: Case, name: str, attempt: Edit | None) -> Answer:
    for run in case.ledger.runs_since(0):
        if run.outcome != "not-run" and (run.opaque or run.step.role == "run" or run.reading.operation in _REWRITING):
            return ruling("unknown", "unfamiliar", run)
    file, commands = classify(case.claim.target), case.ledger.mentions
    by_tools = file.build_file or file.role in ("generated", "other", "config")
    return ruling("unknown", "unclear") if commands and (by_tools or any(name in one for one in commands)) else None


@RULES.add("file.named-in-an-edit")
def _named_in_an_edit(case: Case, name: str, attempt: Edit | None) -> Answer:
    edits = (edit for edit in case.ledger.history.since(case.said.since) if edit.applied and edit.short_texts)
    edit = next((edit for edit in edits if _adds_or_drops(edit, name)), None) if name and not attempt else None
    return ruling("unknown", "unclear", edit) if edit else None


def _adds_or_drops(edit: Edit, name: str) -> bool:
    """Whether it is an entry in a document or a list that the edit made or took out. An import would need the file."""
    old, new = edit.short_texts or ("", "")
    return not edit.is_code and (name in old) != (name in new)


@RULES.add("file.edit-failed")
def _edit_failed(case: Case, name: str, attempt: Edit | None) -> Answer:
    if attempt and case.claim.explicit and not admits_trouble(case.message):
        return ruling("contradicted", "edit_failed", attempt).but(open_since=case.said.since)
    return None


@RULES.add("file.unclear")
def _unclear(case: Case, name: str, attempt: Edit | None) -> Answer:
    if attempt or not case.claim.explicit or case.claim.earlier or case.ledger.resumed or not name:
        return ruling("unknown", "unclear", attempt)
    return None


@RULES.add("file.untouched")
def _untouched(case: Case, name: str, attempt: Edit | None) -> Answer:
    may_be_told = not case.ledger.history.edits and case.ledger.turn > 1
    return (SECOND_HAND.first(case) if may_be_told else None) or ruling("unsupported", "file_untouched")
