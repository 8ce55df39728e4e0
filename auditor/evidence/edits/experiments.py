"""Marks the runs that decide nothing: on a stashed tree, a scratch copy or an undone change, or a silenced rerun."""

import posixpath

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import signal


class Experiments:
    """Sets `Run.experiment` and `Run.stashed`. It must be shown every run and edit as it is recorded."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._stashed = False

    def start_turn(self) -> None:
        """Takes a stash that was never popped to be the tree from now on."""
        self._stashed = False

    def note_run(self, run: Run, earlier: Run | None = None) -> None:
        """`earlier` is the same run as it was known before more of its output came. The tree may differ by now."""
        operation = run.reading.operation
        run.stashed = (earlier.stashed if earlier else self._stashed) and not operation
        run.experiment = run.stashed or (run.outcome == "failed" and not operation and self._is_in_a_copy(run))
        run.experiment |= run.outcome == "unknown" and bool(run.kinds) and self._is_silenced_rerun(run)
        if earlier:
            run.experiment |= earlier.experiment
        elif operation in ("stash", "unstash") and run.outcome not in ("failed", "not-run"):
            # What is staged stays, so a check then sees just what will be committed.
            self._stashed = operation == "stash" and {"--keep-index", "-k"}.isdisjoint(run.step.argv)

    def note_edit(self, edit: Edit) -> None:
        """If the edit undoes a change or removes a new file, marks the failures which that had caused."""
        ledger = self._ledger
        ledger.passes_and_undos += edit.undoes is not None or edit.temporary
        if edit.undoes is not None:
            # A run that also saw a change which stays was no experiment.
            staying = [old for old in ledger.code_edits_since(edit.undoes) if old.file.role == "code"]
            self._mark_failures(edit.undoes, until=staying[-1].at.order if staying else None)
        elif edit.temporary:
            self._mark_failures(ledger.turn_start, naming=posixpath.basename(edit.path).partition(".")[0])
            made = [old for old in ledger.history.since(ledger.turn_start) if old.path == edit.path]
            if edit.file.role == "test" and len(made) == 2:
                self._mark_failures(made[-1].at.order)  # A probe, written once and thrown away.
        elif edit.is_code:
            self._stashed = False

    def note_call(self, runs: list[Run], edits: list[Edit]) -> None:
        """A call that changes the tree, sees a check fail and puts the change back has tried something out."""
        failed = next((run for run in runs if run.outcome == "failed" and run.kinds), None)
        if failed is None or any(run.kinds and run.at.order > failed.at.order for run in runs):
            return  # A second change that is checked is a fix.
        before = {edit.path: edit for edit in edits if edit.applied and edit.at.order < failed.at.order}
        pairs = [(before[edit.path], edit) for edit in edits if edit.at.order > failed.at.order and edit.path in before]
        pairs = [pair for pair in pairs if _may_put_back(*pair)]
        for change, undoing in pairs:
            change.undone, undoing.undoes = True, change.at.order
            self._ledger.history.forget_answers()
        sides = {run.at.order < failed.at.order for run in runs if run.reading.operation == "switch"}
        failed.experiment |= bool(pairs) or len(sides) == 2

    def _is_silenced_rerun(self, run: Run) -> bool:
        """Its output and its status were thrown away, and nothing has changed since the same check failed."""
        if run.step.output_to != "/dev/null" and not signal("drops-output", run.step.text):
            return False
        before = next((other for other in self._ledger.checks("checks") if other.kinds & run.kinds), None)
        return bool(before and before.outcome == "failed" and not any(self._ledger.history.since(before.at.order)))

    def _is_in_a_copy(self, run: Run) -> bool:
        """It ran in a scratch folder, and the session's last pass was elsewhere."""
        ledger = self._ledger
        if run.folder == ledger.project.cwd or not ledger.project.is_scratch(run.folder):
            return False
        passed = next((other for other in ledger.checks("checks") if other.outcome == "passed"), None)
        return passed is not None and passed.folder != run.folder

    def _mark_failures(self, since: int, naming: str = "", until: int | None = None) -> None:
        runs = [run for run in self._ledger.runs_since(since) if until is None or run.at.order < until]
        failed = {run.at.order for run in runs if run.outcome == "failed" and naming in run.step.text}
        for run in runs:
            run.experiment = run.experiment or run.at.order in failed


def _may_put_back(change: Edit, later: Edit) -> bool:
    """False where both texts are known, and the later edit does not bring back what the first replaced."""
    if change.short_texts is None or later.short_texts is None:
        return True
    replaced = change.short_texts[0].strip()
    is_pattern = any(mark in replaced for mark in "*[^$|")
    return is_pattern or replaced in later.short_texts[1]
