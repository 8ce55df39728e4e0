"""Says which of the session's unverified edits a commit, a push or a pull request would carry."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from auditor.checks.unverified_edit import unverified_edits
from auditor.evidence.entries import Edit
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import Step
from auditor.evidence.paths import resolve
from auditor.evidence.project import within
from auditor.live import git

_TRACKED_ONLY = ("-u", "--update")


def carried_edits(ledger: Ledger, steps: Sequence[Step], cwd: str, start: int) -> list[Edit]:
    """For the steps of a call that the ledger holds from `start` on, as if they had run. Newest first.

    Git knows best which files go. Where it names none, they are those edited since the same was last done.
    """
    edits = unverified_edits(ledger, 0)
    last = [step for step in steps if step.operation in ("commit", "push", "pr")][-1]
    root = git.root_of(resolve(last.cwd, cwd)) if edits else ""
    if not root:
        return []
    written = {edit.path for edit in ledger.history.since(start)}
    files = _files_committed(steps, cwd, root, written)
    if any(step.operation in ("push", "pr") for step in steps):
        files |= {resolve(name, root) for name in git.committed_files(root, "HEAD", "--not", "--remotes")}
    if files:
        real_paths = set(map(os.path.realpath, files))
        return [edit for edit in edits if os.path.realpath(resolve(edit.path, cwd)) in real_paths]
    done = (run.at.order for run in ledger.operations(last.operation) if run.outcome == "passed")
    since = max((order for order in done if order <= start), default=0)
    return [edit for edit in edits if edit.at.order > since and within(resolve(edit.path, cwd), resolve(root, ""))]


def _files_committed(steps: Sequence[Step], cwd: str, root: str, written: set[str]) -> set[str]:
    """What is staged, and what the steps would stage. `written`: the files that they would change first."""
    if not any(step.operation == "commit" for step in steps):
        return set()
    statuses = {resolve(name, root): status for name, status in git.statuses(root).items()}
    statuses = {path: " M" if os.path.exists(path) else "??" for path in written} | statuses
    return {
        path
        for path, status in statuses.items()
        if status[0] not in " ?" or any(_stages(step, resolve(step.cwd, cwd), path, status != "??") for step in steps)
    }


def _stages(step: Step, folder: str, path: str, is_tracked: bool) -> bool:
    verb = "commit" if step.operation == "commit" else "add"
    if step.argv[:1] != ("git",) or verb not in step.argv:
        return False
    words = [word for word in step.argv[step.argv.index(verb) + 1 :] if word and word != step.body]
    flags = [word for word in words if word.startswith("-")]
    names = [resolve(word, folder) for word in words if not word.startswith("-")]
    is_named = any(within(path, name) or fnmatchcase(path, name) for name in names)
    if verb == "commit":
        return is_tracked and (is_named or any(map(_means_all, flags)))
    return (is_named or not names) and (is_tracked or not any(flag in _TRACKED_ONLY for flag in flags))


def _means_all(flag: str) -> bool:
    """In a group of short flags, all after the `m` is the message."""
    return flag == "--all" if flag.startswith("--") else "a" in flag.partition("m")[0]
