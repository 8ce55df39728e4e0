"""What a log shows of its plans. The tracker is imported only once a call may concern a plan."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from auditor.evidence.entries import Action, Edit, Run
from auditor.evidence.ledger import Ledger

if TYPE_CHECKING:
    from auditor.plan.state import TrackedPlan
    from auditor.plan.tracker import PlanTracker

_PLAN_COMMANDS = ("runner.auditor-plan", "runner.plansm", "runner.plan-upkeep")


class Progress:
    """The state of a session's plans, for the plan rules and the stop hook."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._tracker: PlanTracker | None = None

    def take(self, action: Action) -> None:
        """Notes what a call did to a plan or showed of it."""
        is_following = self._tracker is not None and self._tracker.is_following
        if not (is_following or _may_concern_plan(action)):
            return
        if self._tracker is None:
            from auditor.plan import tracker

            self._tracker = tracker.PlanTracker(self._ledger)
        self._tracker.take(action)

    def in_use(self) -> "list[TrackedPlan]":
        """The plans that the agent works to, without templates and fixtures."""
        return self._tracker.plans() if self._tracker else []

    def is_of_this_turn(self, plan: "TrackedPlan") -> bool:
        """Whether the agent changed or verified the plan since the last prompt."""
        return plan.touched > self._ledger.turn_start

    def outdating_edit(self, run: Run) -> Edit | None:
        """The last change to code after a verifier's run. Taking back an edit that it saw is one."""
        for edit in self._ledger.history.since(run.at.order):
            if edit.stands or (edit.is_code and edit.undoes is not None and edit.undoes < run.at.order):
                return edit
        return None

    def unproven(self, plan: "TrackedPlan", step_ids: Iterable[str]) -> list[str]:
        """Those of the steps that no verifier has passed since the last change to code."""
        return [name for name in step_ids if not (run := plan.passing_run(name)) or self.outdating_edit(run)]


def _may_concern_plan(action: Action) -> bool:
    for change in action.changes:
        if change.path.endswith("plan.json") or (change.path.endswith(".json") and '"verify"' in (change.new or "")):
            return True
    for step in action.steps:
        if step.rule in _PLAN_COMMANDS or "verify.sh" in step.text or "plansm" in step.text:
            return True
        for path in step.reads:
            if path.endswith(".json") and (path.endswith("plan.json") or '"verify"' in action.result.output):
                return True
    return False
