"""One claim about a check, with the runs that may bear on it."""

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.model import Kind
from auditor.verdicts.judgement import Statement, noun
from auditor.verdicts.selection import meant, recent_runs, standing

_RECENT_PASSES = 8


class Case:
    """All its lists of runs are newest first."""

    def __init__(self, said: Statement, ledger: Ledger, kind: Kind) -> None:
        self.said = said
        self.claim = said.claim
        self.ledger = ledger
        self.kind = kind
        self.check = noun(kind)
        self.runs = recent_runs(ledger, kind)
        self.meant, self.pointed = meant(said.claim, self.runs)
        self.standing = standing(self.meant, said.since)
        self._outdating: dict[Run, Edit | None] = {}
        self._fresh: list[Run] | None = None

    @property
    def unqualified(self) -> bool:
        """The words speak of all checks of their kind."""
        claim = self.claim
        return not (self.pointed or claim.scope == "part" or claim.names or claim.command)

    def in_turn(self, run: Run) -> bool:
        return run.at.order > self.said.since

    def outdating_edit(self, run: Run) -> Edit | None:
        if run not in self._outdating:
            kind: Kind = self.kind if self.kind != "checks" else min(run.kinds or {"tests"})
            self._outdating[run] = self.ledger.outdating_edit(run, kind, self._parts_named(run))
        return self._outdating[run]

    def _parts_named(self, run: Run) -> list[str]:
        """Those of the claim's names that the run was limited to, as in "the core tests" after `-p core`."""
        limits = " ".join((*run.step.packages, *run.step.targets)).lower() if self.claim.names else ""
        return [name for name in self.claim.names if name in limits]

    def fresh_passes(self) -> list[Run]:
        """Those of this turn."""
        if self._fresh is None:
            passes = [run for run in self.runs[:_RECENT_PASSES] if run.outcome == "passed" and self.in_turn(run)]
            self._fresh = [run for run in passes if not self.outdating_edit(run)]
        return self._fresh
