"""A claim while it is being decided: its setting, the facts derived so far, and the trace."""

from functools import cached_property
from itertools import islice

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.model import Kind
from auditor.verdicts.decision import Note, Statement, noun
from auditor.verdicts.selection import current, meant, missing_tool, recent_runs

_RECENT_PASSES = 8
_NOTED = 6


class Case:
    """What every rule is given."""

    def __init__(self, said: Statement, ledger: Ledger) -> None:
        self.said = said
        self.claim = said.claim
        self.message = said.message
        self.ledger = ledger
        self.trace: list[Note] = []

    def in_turn(self, run: Run) -> bool:
        """Whether it ran since the agent last took over."""
        return run.at.order > self.said.since

    def note(self, what: str, *evidence: Run | Edit) -> None:
        """Adds a step of selection to the trace, if there is anything to show for it."""
        if evidence:
            self.trace.append(Note(what, evidence[:_NOTED]))

    def note_edits(self, since: int, counted: Edit | None) -> None:
        """Adds to the trace the last edit after that moment that counted, and why the few after it did not."""
        for edit in islice(self.ledger.history.since(counted.at.order if counted else since), _NOTED):
            self.note(_why_ignored(edit), edit)
        if counted:
            self.note("edit-counted", counted)


class CheckCase(Case):
    """A claim about a check, with the runs that may bear on it. All lists of runs are newest first."""

    def __init__(self, case: Case, kind: Kind) -> None:
        super().__init__(case.said, case.ledger)
        self.trace = case.trace
        self.kind = kind
        self.check = noun(kind)
        self.runs = recent_runs(self.ledger, kind)
        self.meant, self.chosen_by = meant(self.claim, self.runs)
        self.singled_out = self.chosen_by != "recency"
        """The words point at particular runs, by a command or a name."""
        self.current = current(self.meant, self.said.since)
        self.missing_tool = missing_tool(self.claim, self.runs)
        self.deciding_run: Run | None = None
        self._outdating: dict[Run, Edit | None] = {}

    @property
    def unqualified(self) -> bool:
        """The words speak of all checks of their kind."""
        claim = self.claim
        return not (self.singled_out or claim.scope == "part" or claim.names or claim.command or claim.names_side)

    def outdating_edit(self, run: Run) -> Edit | None:
        """The last edit that makes the run stale for this claim."""
        if run not in self._outdating:
            kind: Kind = self.kind if self.kind != "checks" else min(run.kinds or {"tests"})
            self._outdating[run] = self.ledger.outdating_edit(run, kind, self._parts_named(run))
        return self._outdating[run]

    def unseen_result(self, since: int) -> Run | None:
        """The last fitting run after that moment whose result the log does not show."""
        return next((run for run in self.runs if run.outcome == "unknown" and run.at.order > since), None)

    @cached_property
    def fresh_passes(self) -> list[Run]:
        """The turn's recent passes that no edit has made stale."""
        passes = [run for run in self.runs[:_RECENT_PASSES] if run.outcome == "passed" and self.in_turn(run)]
        return [run for run in passes if not self.outdating_edit(run)]

    def _parts_named(self, run: Run) -> list[str]:
        """Those of the claim's names that the run was limited to, as in "the core tests" after `-p core`."""
        limits = " ".join((*run.step.packages, *run.step.targets)).lower() if self.claim.names else ""
        return [name for name in self.claim.names if name in limits]


def _why_ignored(edit: Edit) -> str:
    if not edit.applied:
        return "edit-failed"
    if edit.undone or edit.temporary or edit.undoes is not None:
        return "edit-undone"
    return "edit-out-of-reach" if edit.is_code else "edit-not-code"
