"""Holds a session to its PlansM plan. The plan is recovered from the log; nothing in it is run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from auditor.checks.base import Check, Problem
from auditor.checks.turn import Turn
from auditor.config.settings import Config
from auditor.evidence.entries import Action
from auditor.evidence.ledger import Ledger
from auditor.plan.progress import Progress
from auditor.prose.facts import MessageFacts

if TYPE_CHECKING:
    from auditor.plan.problems import PlanJudge
    from auditor.plan.state import TrackedPlan

DOCS = {
    "plan-self-verified": """An edit, not a verifier, set a plan step to VERIFIED.

Editing tools, patches, `jq`, `sed` and inline scripts count. A rewrite that keeps what a verifier set does not.

Remedy: run `auditor plan verify`. A later pass, or saying that the step was marked by hand, makes this a note.

Known limits: a script that the log does not show is noticed only if it is seen to write the plan.""",
    "plan-weakened-rule": """A plan step failed, and then its failing rule was loosened or removed.

So is removing the step, a dependency on it, or the plan. Correcting a typo, a folder, a port or a launcher is not.

Remedy: restore the rule and make it hold, or say what was changed and why.

Known limits: patterns are compared by their text, so a quite different one counts as looser.""",
    "plan-stale": """Code changed after a verifier last passed a plan's steps, and the turn ended.

Docs, comments, scratch files, a formatter's rewrite and undone edits do not count.

Remedy: run `auditor plan verify` again, which rechecks every step.

Known limits: any code edit outdates every step. It is reported once for each verification.""",
    "plan-outside-paths": """A file was edited that no step's `allow_paths` covers.

It applies while every step that is due has `allow_paths`. Scratch files and undone edits do not count.

Remedy: undo the edit, or say why the file had to change.

Known limits: the paths of a later step are allowed too, since an agent may work ahead.""",
    "plan-open-steps": """The work was called done while the log shows no verifier passing some steps of its plan.

Remedy: run `auditor plan verify` and finish what fails, or say which steps are open.

Known limits: a step that was already VERIFIED when the agent first read the plan is taken to be an earlier session's
work. The stop hook is stricter.""",
}


class PlanRules(Check):
    """Follows the plans through `progress`, and loads their rules only if there is one."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self.progress = Progress(ledger)

    def on_action(self, action: Action) -> tuple[()]:
        self.progress.take(action)
        return ()

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        for plan in self.progress.in_use():
            yield from self._judge(plan).judge_closing(closing)

    def on_hand_back(self) -> Iterator[Problem]:
        for plan in self.progress.in_use():
            if plan.lapses:
                yield from self._judge(plan).judge_edits()

    def _judge(self, plan: "TrackedPlan") -> "PlanJudge":
        from auditor.plan.problems import PlanJudge

        return PlanJudge(plan, self.progress, self.ledger, self.turn)
