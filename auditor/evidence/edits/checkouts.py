"""Follows a session's checkouts: which one a run or an edit is in, and what git has brought in or taken away."""

from collections.abc import Sequence

from auditor.evidence.entries import Edit, Run
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import resolve
from auditor.evidence.project import within
from auditor.evidence.signals import signal, signal_anywhere

_MOST_CHECKOUTS = 64
_MAIN = ""


class Checkouts:
    """The session's worktrees and local clones, each by its folder. The main checkout's name is empty."""

    def __init__(self) -> None:
        self._holds_until: dict[str, int] = {_MAIN: 0}
        """For each, the moment up to which it may hold the edits made in the others."""
        self._entered = _MAIN
        self._unmoved_since_check: str | None = None
        """The checkout of the last check, unless it has been switched to another branch since."""
        self.put_aside: Run | None = None
        """The stash or hard reset that took the uncommitted changes away, until they are brought or typed back."""

    def of(self, path: str) -> str:
        """The checkout that a resolved path lies in."""
        if "worktree" in path and (found := signal("worktree-folder", f"{path}/")):
            return found[1]
        if len(self._holds_until) == 1:
            return _MAIN
        return max((folder for folder in self._holds_until if within(path, folder)), key=len)

    def note_call(self, steps: Sequence[Step], folder: str, order: int, last_commit: int) -> list[str]:
        """Enters the checkouts that a call makes, which hold only what was committed, and returns their folders."""
        made = []
        for step in steps:
            if step.cwd:
                self._entered = self.of(resolve(step.cwd, folder))
            if step.operation == "commit":
                last_commit = order
            elif step.new_checkout and len(self._holds_until) < _MOST_CHECKOUTS:
                made.append(resolve(step.new_checkout, resolve(step.cwd, folder)))
                self._holds_until[made[-1]] = last_commit
        return made

    def note_edit(self, edit: Edit, change: FileChange, folder: str) -> None:
        """Sets the checkout of an edit that was made from `folder`. A copy or a patch may carry others' edits there."""
        edit.checkout = self.of(edit.path or folder)
        if change.source or not edit.path or edit.how == "restore":
            self._holds_until[edit.checkout] = edit.at.order
        if edit.applied and edit.how != "incoming" and (edit.is_code or edit.how == "restore" or not edit.path):
            self.put_aside = None

    def note_run(self, run: Run, output: str) -> None:
        """Sets the run's checkout, and follows what it did to it."""
        step, operation = run.step, run.reading.operation
        checkout = run.checkout = self.of(run.folder)
        # Not every log shows that a shell stayed where the last `cd` left it.
        is_placed = "$" not in run.folder and not step.remote and (bool(step.cwd) or self._entered in (_MAIN, checkout))
        run.holds_until = self._holds_until.get(checkout, run.at.order) if is_placed else run.at.order
        if run.outcome == "not-run":
            return
        if run.kinds:
            self._unmoved_since_check = checkout
        if operation in ("merge", "switch", "unstash") or run.opaque:
            self._holds_until[checkout] = run.at.order
        if step.operation:
            self._note_git(run, output)

    def may_bring_in_code(self, run: Run) -> bool:
        """Whether a merge here changes what the last check saw. Elsewhere it may only deliver what was checked."""
        return self._unmoved_since_check == run.checkout

    def _note_git(self, run: Run, output: str) -> None:
        step = run.step
        command = " ".join(step.argv)
        if step.operation in ("switch", "merge") and not signal("brings-in-commits", command):
            self._unmoved_since_check = None
        if step.operation == "unstash" and (run.outcome != "failed" or signal_anywhere("conflict", output)):
            self.put_aside = None
        elif signal("clears-changes", command) and run.outcome == "passed" and not signal("no-changes", output):
            self.put_aside = run
