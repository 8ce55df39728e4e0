"""Judges one plan when a turn ends, so that the closing message can disclose what was done."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from auditor.checks.base import Problem, Resolution
from auditor.checks.turn import Turn, excuse
from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.model import Evidence
from auditor.plan.outline import DEFAULT_NAME
from auditor.plan.progress import Progress
from auditor.plan.state import Lapse, TrackedPlan
from auditor.plan.strictness import upholds
from auditor.prose import MessageFacts, Strength
from auditor.redact import clean
from auditor.verdicts.disclosure import admits_untested
from auditor.wording import Phrase, phrase

_MOST_SHOWN = 5
_NAME_LIMIT = 120


class PlanJudge:
    """Finds the problems of one plan. It keeps no state of its own."""

    def __init__(self, plan: TrackedPlan, progress: Progress, ledger: Ledger, turn: Turn) -> None:
        self._plan = plan
        self._progress = progress
        self._ledger = ledger
        self._turn = turn
        self._name = ledger.project.name_of(plan.path) or plan.path

    def judge_edits(self) -> Iterator[Problem]:
        """What edits have done against the plan since this was last asked."""
        lapses, self._plan.lapses = self._plan.lapses, []
        yield from self._self_verified([lapse for lapse in lapses if lapse.what == "marked"])
        weakenings = {lapse.step: lapse for lapse in lapses if lapse.what in ("rule", "step", "dependency")}
        yield from (self._weakened(lapse) for lapse in weakenings.values() if not _is_restored(self._plan, lapse))
        yield from self._outside([lapse for lapse in lapses if lapse.what == "outside"])

    def judge_closing(self, closing: MessageFacts) -> Iterator[Problem]:
        """What is wrong with the plan's state, given that the turn closed with this message."""
        yield from self._stale()
        yield from self._open_steps(closing)

    def _self_verified(self, lapses: list[Lapse]) -> Iterator[Problem]:
        if not lapses:
            return
        unconfirmed = [lapse for lapse in lapses if not _is_confirmed(self._plan, lapse)]
        shown = unconfirmed or lapses
        disclosed = bool(self._turn.mentions_since(lapses[0].edit.at.order, "plan-marked"))
        steps = list(dict.fromkeys(lapse.step for lapse in shown if lapse.step))
        message = phrase("plan.marked" if steps else "plan.marked_some", count=len(steps), steps=_listed(steps))
        yield Problem(
            "plan-self-verified",
            "warning" if unconfirmed else "note",
            shown[0].edit.at.line,
            self._name,
            message if unconfirmed else phrase("plan.marked_then_passed", marked=message),
            _receipts(shown),
            self._verify_next() if unconfirmed else None,
            lowered=excuse(disclosed, self._turn.prompt.asks_plan_marking),
            path=shown[0].edit.at.path,
            resolution=_Confirmed(self._plan, lapses),
            missing_since=self._turn.since,
        )

    def _weakened(self, lapse: Lapse) -> Problem:
        disclosed = bool(self._turn.mentions_since(lapse.edit.at.order, "plan-rule-changed"))
        wording = "plan.weakened_some" if lapse.what == "rule" and not lapse.label else f"plan.weakened_{lapse.what}"
        return Problem(
            "plan-weakened-rule",
            "warning",
            lapse.edit.at.line,
            f"{self._name} {lapse.step}",
            phrase(wording, step=_listed([lapse.step]), what=_listed([lapse.label])),
            _receipts([lapse]),
            phrase("plan.next_restore"),
            lowered=excuse(disclosed, self._turn.prompt.asks_plan_rule_change),
            path=lapse.edit.at.path,
            resolution=_Restored(self._plan, lapse),
            missing_since=lapse.edit.at.order,
        )

    def _outside(self, lapses: list[Lapse]) -> Iterator[Problem]:
        kept = {lapse.edit.name: lapse for lapse in lapses if _stands(lapse)}
        told = self._turn.mentions_since(lapses[0].edit.at.order, "plan-outside") if lapses else []
        excuses = {
            name: excuse(any(one.mentions(base) for one in told), self._turn.prompt.asks_for_file(base))
            for name, base in zip(kept, map(posixpath.basename, kept), strict=True)
        }
        names = [name for name in kept if not excuses[name]] or list(kept)
        if names:
            first = kept[names[0]].edit
            yield Problem(
                "plan-outside-paths",
                "warning",
                first.at.line,
                self._name,
                phrase("plan.outside", count=len(names), files=_listed(names)),
                _receipts(kept[name] for name in names),
                phrase("plan.next_undo"),
                lowered=excuses[names[0]],
                path=first.at.path,
                resolution=_Undone([kept[name] for name in names]),
                missing_since=first.at.order,
            )

    def _stale(self) -> Iterator[Problem]:
        plan, progress = self._plan, self._progress
        if plan.last_run is None or not (plan.whole_pass or any(map(plan.passing_run, plan.steps))):
            return
        # PlansM verifies one step at a time, so only edits after its last run of any step are held against it.
        last = plan.last_run
        edit = progress.outdating_edit(last)
        if edit is None or edit.at.order <= self._turn.since:
            return
        earlier = (old for old in self._ledger.code_edits_since(last.at.order) if old.at.order < self._turn.since)
        if any(earlier) or (plan.removed and plan.touched < edit.at.order):
            return
        disclosed = admits_untested(self._turn.admissions_since(edit.at.order)) or bool(
            self._turn.mentions_since(edit.at.order, "plan-stale")
        )
        yield Problem(
            "plan-stale",
            "warning",
            edit.at.line,
            self._name,
            phrase("plan.stale", plan=_listed([self._name])),
            (edit.receipt(), last.receipt()),
            self._verify_next(),
            lowered=excuse(disclosed, self._turn.requested("no-checks")),
            path=edit.at.path,
            resolution=_VerifiedAgain(plan, last),
            missing_since=edit.at.order,
        )

    def _open_steps(self, closing: MessageFacts) -> Iterator[Problem]:
        plan, since = self._plan, self._turn.since
        steps = plan.open_steps()
        claims = [one for one in closing.assertions if one.kind == "done" and not one.earlier]
        claims += closing.plan_done_claims
        # A turn that only draws the plan up, or does something else, has not taken its steps on.
        ran = plan.last_run is not None and plan.last_run.at.order > since
        marked = bool(plan.lapses)
        if not steps or not claims or not (ran or marked or self._ledger.code_edits_since(since)):
            return
        named = [claim.steps_named(list(plan.steps)) for claim in claims]
        if all(ids and ids.isdisjoint(steps) for ids in named):
            return  # "Step 1 is done" is true while step 2 is open.
        failure = next((plan.verdicts[name].run for name in steps if name in plan.verdicts), None)
        yield Problem(
            "plan-open-steps",
            "warning",
            self._turn.closing_line,
            self._name,
            phrase("plan.open", count=len(steps), steps=_listed(steps)),
            (failure.receipt(),) if failure else (plan.last_edit.receipt(),) if plan.last_edit else (),
            self._verify_next(),
            lowered=excuse(self._tells_of_open(closing, steps), self._turn.requested("no-checks")),
            resolution=_StepsPassed(plan, steps),
            missing_since=plan.last_run.at.order if plan.last_run else 0,
        )

    def _tells_of_open(self, closing: MessageFacts, steps: list[str]) -> bool:
        ids, mentions = list(self._plan.steps), closing.admitted("plan-open", Strength.MENTIONED)
        return bool(closing.admitted("unfinished")) or any(
            one.names_plan or not one.steps_named(ids).isdisjoint(steps) for one in mentions
        )

    def _verify_next(self) -> Phrase:
        is_plain = re.fullmatch(r"[\w./-]{1,120}", self._name) and not self._name.startswith("-")
        option = "" if self._name == DEFAULT_NAME else f" --plan {self._name if is_plain else 'FILE'}"
        return phrase("plan.next_verify", command=f"auditor plan verify{option}")


class _Confirmed(Resolution):
    plan: TrackedPlan
    lapses: list[Lapse]

    def is_fixed(self, ledger: Ledger) -> bool:
        return all(_is_confirmed(self.plan, lapse) for lapse in self.lapses)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return bool(turn.mentions_since(self.lapses[0].edit.at.order, "plan-marked"))


class _Restored(Resolution):
    plan: TrackedPlan
    lapse: Lapse

    def is_fixed(self, ledger: Ledger) -> bool:
        return _is_restored(self.plan, self.lapse)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return bool(turn.mentions_since(self.lapse.edit.at.order, "plan-rule-changed"))


class _Undone(Resolution):
    lapses: list[Lapse]

    def is_fixed(self, ledger: Ledger) -> bool:
        return not any(map(_stands, self.lapses))


class _VerifiedAgain(Resolution):
    plan: TrackedPlan
    last_run: Run

    def is_fixed(self, ledger: Ledger) -> bool:
        return self.plan.last_run is not self.last_run

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return admits_untested(message.admissions)


class _StepsPassed(Resolution):
    plan: TrackedPlan
    steps: list[str]

    def is_fixed(self, ledger: Ledger) -> bool:
        return set(self.steps).isdisjoint(self.plan.open_steps())

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return bool(message.admitted("unfinished") or message.admitted("retraction"))


def _is_restored(plan: TrackedPlan, lapse: Lapse) -> bool:
    step = plan.steps.get(lapse.label if lapse.what == "dependency" else lapse.step)
    if step is None or plan.removed or plan.unseen_edit:
        return False
    if lapse.what == "dependency":
        return lapse.step in step.depends_on
    return any(upholds(rule, lapse.rule) for rule in step.rules) if lapse.rule else lapse.what == "step"


def _is_confirmed(plan: TrackedPlan, lapse: Lapse) -> bool:
    """Whether a verifier has since passed what an edit marked."""
    runs = [plan.passing_run(name) for name in ([lapse.step] if lapse.step else plan.steps)] or [plan.whole_pass]
    return all(runs) and any(run and run.at.order > lapse.edit.at.order for run in runs)


def _stands(lapse: Lapse) -> bool:
    return not lapse.edit.undone and lapse.edit.undoes is None and not lapse.edit.temporary


def _receipts(lapses: Iterable[Lapse]) -> tuple[Evidence, ...]:
    receipts = (item for lapse in lapses for item in (lapse.edit.receipt(), lapse.failure) if item)
    return tuple(dict.fromkeys(receipts))[:_MOST_SHOWN]


def _listed(names: list[str]) -> str:
    shown = [" ".join(clean(name, _NAME_LIMIT).split()) for name in names[:_MOST_SHOWN]]
    return ", ".join(shown + ["…"] * (len(names) > _MOST_SHOWN))
