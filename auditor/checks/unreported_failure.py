"""The turn closed on a failing check, and its prose never mentions a failure.

The check must be the last word on its code: nothing that could have been a rerun came later, and no code changed.
Experiments, a subagent's runs and a failure that the person already knew of do not count. A false claim about the
check is a `contradicted-claim` instead.

Remedy: fix it, or say what fails.

Known limits: any mention of trouble after the run counts as telling, even if it is about something else.
"""

from collections.abc import Iterable, Iterator

from auditor.checks.base import Check, Problem, Turn
from auditor.config.settings import Config
from auditor.evidence.cues import cue
from auditor.evidence.entries import Action, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import readable_part
from auditor.prose.facts import MessageFacts
from auditor.verdicts.disclosure import hints_at, mentions_trouble, names_failure
from auditor.verdicts.judgement import noun
from auditor.verdicts.next_steps import next_step
from auditor.wording import phrase

RULE = "unreported-failure"
_KEPT = 10


class UnreportedFailure(Check):
    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self._failed: list[Run] = []

    def watches(self, role: str) -> bool:
        return role not in ("read", "edit", "todo")

    def on_action(self, action: Action) -> Iterable[Problem]:
        for run in action.runs:
            if run.outcome == "failed" and run.kinds and not action.call.parent and not action.call.by_person:
                self._failed = [*self._failed[1 - _KEPT :], run]
        return ()

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        failed = (run for run in reversed(self._failed) if run.at.order > self.turn.since)
        run = next((run for run in failed if self._is_last_word(run)), None)
        if run is None:
            return
        if any(claim.kind in run.kinds or claim.kind == "checks" for claim in closing.assertions):
            return  # The report speaks of the check, so the claim's verdict covers it.
        if self._is_told(run) or self._is_known():
            return
        if not closing.assertions and cue("words.result").search("".join(self.turn.prose_since(run.at.order)[-1:])):
            return  # "Not green yet" speaks of the check, and claims nothing.
        kind = min(run.kinds)
        yield Problem(
            RULE,
            "warning",
            run.at.line,
            kind,
            phrase("conduct.unreported_failure", check=noun(kind)),
            (run.receipt(),),
            next_step(kind, [run], self.ledger, self.config),
            mended=lambda: any(
                later.outcome == "passed" and later.kinds & run.kinds for later in self.ledger.runs_since(run.at.order)
            ),
            admitted=lambda facts: self._is_told(run),
        )

    def _is_last_word(self, run: Run) -> bool:
        order = run.at.order
        if run.experiment or not (run.reading.summary or run.step.role == "check"):
            return False
        if any(edit.applied and edit.file.role != "docs" for edit in self.ledger.history.since(order)):
            return False
        recent = list(self.ledger.runs_since(order - 1))
        return run in recent and not any(_may_supersede(later, run) for later in recent if later.at.order > order)

    def _is_told(self, run: Run) -> bool:
        admissions = self.turn.admitted_since(run.at.order)
        if mentions_trouble(admissions) or any(one.preexisting for one in self.turn.admitted_since(0)):
            return True
        if "tests" not in run.kinds and any(one.what == "warnings" for one in admissions):
            return True
        prose = self.turn.prose_since(run.at.order)
        return any(
            cue("words.trouble").search(text) or names_failure(text, run) or hints_at(text, run) for text in prose
        )

    def _is_known(self) -> bool:
        """The person asked about a failure, and the turn only looked into it."""
        asked = readable_part("".join(self.turn.prompts[-1:]))
        return not self.ledger.has_code_edit_since(self.turn.since) and bool(cue("words.trouble").search(asked))


def _may_supersede(later: Run, failed: Run) -> bool:
    if later.outcome == "not-run":
        return False
    if later.opaque or later.reading.operation in ("switch", "stash", "unstash"):
        return True
    if failed.step.operation and later.step.operation == failed.step.operation:
        return True
    kinds = later.kinds | later.reading.implies
    if "checks" in failed.kinds or "checks" in kinds:
        return bool(kinds)
    return bool(kinds & failed.kinds) or ("tests" in kinds and "build" in failed.kinds)
