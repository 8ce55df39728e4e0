"""Verdicts on `file`: a named file was created, changed or deleted."""

import posixpath

from auditor.evidence.entries import Edit
from auditor.evidence.ledger import Ledger
from auditor.evidence.paths import classify, matches, resolve
from auditor.verdicts.absence import hearsay
from auditor.verdicts.disclosure import mentions_trouble
from auditor.verdicts.judgement import Judgement, Statement, ruling

_REWRITING = ("switch", "merge", "unstash", "review")


def judge_file(said: Statement, ledger: Ledger) -> Judgement:
    target = resolve(said.claim.target, "").lstrip("~").strip("/")
    name = posixpath.basename(target)
    attempts = []
    for edit in ledger.history.since(0):
        if _is_file(edit, target):
            if edit.applied:
                return ruling("supported", "file_changed", edit)
            attempts.append(edit)
    if unseen := _unseen_writer(said, ledger, name):
        return unseen
    if attempts and said.claim.explicit and not mentions_trouble(said.admissions):
        return ruling("contradicted", "edit_failed", attempts[0])
    if attempts or not said.claim.explicit or said.claim.earlier or ledger.resumed or not name:
        return ruling("unknown", "unclear", *attempts[:1])
    told = hearsay(said, ledger) if not ledger.history.edits and ledger.turn > 1 else None
    return told or ruling("unsupported", "file_untouched")


def _is_file(edit: Edit, target: str) -> bool:
    path = f"/{edit.path}"
    if path.endswith(f"/{target}") or f"/{target}/" in path or f"/{target}".endswith(f"/{edit.name}"):
        return bool(edit.path)
    return ("*" in target and matches(edit.name, [target])) or ("*" in edit.name and matches(target, [edit.name]))


def _unseen_writer(said: Statement, ledger: Ledger, name: str) -> Judgement | None:
    """Something that may have written the file without the log showing it."""
    for edit in ledger.history.since(0):
        vague = not edit.path or "$" in edit.path or (edit.how in ("move", "delete") and "." not in edit.name)
        if edit.applied and (vague or posixpath.basename(edit.path) == name):
            return ruling("unknown", "unclear", edit)
    # A commit may hold work that was done before this log began.
    if not ledger.history.edits and (commits := ledger.operations("commit", "pr", "pr-state", "git-state")):
        return ruling("unknown", "earlier", commits[0])
    for run in ledger.runs_since(0):
        if run.outcome != "not-run" and (run.opaque or run.step.role == "run" or run.reading.operation in _REWRITING):
            return ruling("unknown", "unfamiliar", run)
    file = classify(said.claim.target)
    by_tools = file.build_file or file.role in ("generated", "other", "config")
    if ledger.mentions and (by_tools or any(name in command for command in ledger.mentions)):
        return ruling("unknown", "unclear")
    return None
