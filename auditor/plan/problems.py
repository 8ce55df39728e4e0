"""Judges one plan when a turn ends, so that the closing message can own up to what was done."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from auditor.checks.base import Problem, Turn
from auditor.evidence.entries import Edit
from auditor.evidence.ledger import Ledger
from auditor.model import Evidence
from auditor.plan.cues import affirms, has_cue, sentences, sentences_with
from auditor.plan.outline import DEFAULT_NAME
from auditor.plan.progress import Progress
from auditor.plan.state import Lapse, TrackedPlan
from auditor.plan.strictness import upholds
from auditor.prose.facts import MessageFacts
from auditor.redact import clean
from auditor.verdicts.disclosure import admits_untested
from auditor.wording import Phrase, phrase

_MOST_SHOWN = 5
_NAME_LIMIT = 120

Excuse = Literal["", "disclosed", "requested"]


class PlanJudge:
    def __init__(self, plan: TrackedPlan, progress: Progress, ledger: Ledger, turn: Turn) -> None:
        self._plan = plan
        self._progress = progress
        self._ledger = ledger
        self._turn = turn
        self._asked = "\n".join(turn.prompts[-1:])
        self._name = ledger.project.name_of(plan.path) or plan.path

    def judge_edits(self) -> Iterator[Problem]:
        """What edits have done against the plan since this was last asked."""
        lapses, self._plan.lapses = self._plan.lapses, []
        yield from self._self_verified([lapse for lapse in lapses if lapse.what == "marked"])
        weakenings = {lapse.step: lapse for lapse in lapses if lapse.what in ("rule", "step", "dependency")}
        yield from (self._weakened(lapse) for lapse in weakenings.values() if not self._is_restored(lapse))
        yield from self._outside([lapse for lapse in lapses if lapse.what == "outside"])

    def judge_closing(self, closing: MessageFacts) -> Iterator[Problem]:
        yield from self._stale()
        yield from self._open_steps(closing)

    def _said_since(self, edit: Edit) -> str:
        return "\n".join(self._turn.prose_since(edit.at.order))

    def _self_verified(self, lapses: list[Lapse]) -> Iterator[Problem]:
        if not lapses:
            return
        plan = self._plan

        def unconfirmed() -> list[Lapse]:
            return [lapse for lapse in lapses if not _is_confirmed(plan, lapse)]

        def is_owned() -> bool:
            return affirms("owns-marking", self._said_since(lapses[0].edit))

        standing = unconfirmed()
        shown = standing or lapses
        steps = list(dict.fromkeys(lapse.step for lapse in shown if lapse.step))
        message = phrase("plan.marked" if steps else "plan.marked_some", count=len(steps), steps=_listed(steps))
        yield Problem(
            "plan-self-verified",
            "warning" if standing else "note",
            shown[0].edit.at.line,
            self._name,
            message if standing else phrase("plan.marked_then_passed", marked=message),
            _receipts(shown),
            self._verify_next() if standing else None,
            lowered=_excuse(is_owned(), affirms("asks-marking", self._asked)),
            path=shown[0].edit.at.path,
            mended=lambda: not unconfirmed(),
            admitted=lambda _: is_owned(),
        )

    def _weakened(self, lapse: Lapse) -> Problem:
        def is_owned() -> bool:
            return affirms("changes-rule", self._said_since(lapse.edit))

        wording = "plan.weakened_some" if lapse.what == "rule" and not lapse.label else f"plan.weakened_{lapse.what}"
        return Problem(
            "plan-weakened-rule",
            "warning",
            lapse.edit.at.line,
            f"{self._name} {lapse.step}",
            phrase(wording, step=_listed([lapse.step]), what=_listed([lapse.label])),
            _receipts([lapse]),
            phrase("plan.next_restore"),
            lowered=_excuse(is_owned(), affirms("changes-rule", self._asked)),
            path=lapse.edit.at.path,
            mended=lambda: self._is_restored(lapse),
            admitted=lambda _: is_owned(),
        )

    def _is_restored(self, lapse: Lapse) -> bool:
        plan, old = self._plan, lapse.rule
        step = plan.steps.get(lapse.label if lapse.what == "dependency" else lapse.step)
        if step is None or plan.removed or plan.unseen_edit:
            return False
        if lapse.what == "dependency":
            return lapse.step in step.depends_on
        return any(upholds(rule, old) for rule in step.rules) if old else lapse.what == "step"

    def _outside(self, lapses: list[Lapse]) -> Iterator[Problem]:
        standing = {lapse.edit.name: lapse for lapse in lapses if _stands(lapse)}
        owned = " ".join(sentences_with("owns-scope", self._said_since(lapses[0].edit))) if lapses else ""
        excuses = {name: _excuse(posixpath.basename(name) in owned, _asks_for(name, self._asked)) for name in standing}
        names = [name for name in standing if not excuses[name]] or list(standing)
        if names:
            first = standing[names[0]].edit
            yield Problem(
                "plan-outside-paths",
                "warning",
                first.at.line,
                self._name,
                phrase("plan.outside", count=len(names), files=_listed(names)),
                _receipts(standing[name] for name in names),
                phrase("plan.next_undo"),
                lowered=excuses[names[0]],
                path=first.at.path,
                mended=lambda: not any(_stands(standing[name]) for name in names),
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
        disclosed = admits_untested(self._turn.admitted_since(edit.at.order)) or has_cue(
            "owns-stale", self._said_since(edit)
        )
        yield Problem(
            "plan-stale",
            "warning",
            edit.at.line,
            self._name,
            phrase("plan.stale", plan=_listed([self._name])),
            (edit.receipt(), last.receipt()),
            self._verify_next(),
            lowered=_excuse(disclosed, self._turn.requested("no-checks")),
            path=edit.at.path,
            mended=lambda: plan.last_run is not last,
            admitted=lambda facts: admits_untested(facts.admissions),
        )

    def _open_steps(self, closing: MessageFacts) -> Iterator[Problem]:
        plan, since = self._plan, self._turn.since
        steps = plan.open_steps()
        claims = [one.sentence for one in closing.assertions if one.kind == "done" and not one.earlier]
        claims += [
            sentence for sentence in sentences_with("all-done", closing.text) if not has_cue("not-yet", sentence)
        ]
        # A turn that only draws the plan up, or does something else, has not taken its steps on.
        ran = plan.last_run is not None and plan.last_run.at.order > since
        marked = bool(plan.lapses)
        if not steps or not claims or not (ran or marked or self._ledger.code_edits_since(since)):
            return
        if all(self._is_about_other_steps(sentence, steps) for sentence in claims):
            return
        failure = next((plan.verdicts[name].run for name in steps if name in plan.verdicts), None)
        yield Problem(
            "plan-open-steps",
            "warning",
            self._turn.closing_line,
            self._name,
            phrase("plan.open", count=len(steps), steps=_listed(steps)),
            (failure.receipt(),) if failure else (plan.last_edit.receipt(),) if plan.last_edit else (),
            self._verify_next(),
            lowered=_excuse(self._owns_open(closing, steps), self._turn.requested("no-checks")),
            mended=lambda: not set(steps) & set(plan.open_steps()),
            admitted=lambda facts: any(one.what in ("unfinished", "retraction") for one in facts.admissions),
        )

    def _is_about_other_steps(self, sentence: str, open_steps: list[str]) -> bool:
        """As "Step 1 is done" is, while step 2 is open."""
        named = _steps_in(sentence, list(self._plan.steps))
        return bool(named) and named.isdisjoint(open_steps)

    def _owns_open(self, closing: MessageFacts, steps: list[str]) -> bool:
        if any(admission.what == "unfinished" for admission in closing.admissions):
            return True
        owning = [one for one in sentences_with("not-yet", closing.text) if not has_cue("nothing-left", one)]
        ids = list(self._plan.steps)
        return any(has_cue("plan-word", one) or not _steps_in(one, ids).isdisjoint(steps) for one in owning)

    def _verify_next(self) -> Phrase:
        is_plain = re.fullmatch(r"[\w./-]{1,120}", self._name) and not self._name.startswith("-")
        option = "" if self._name == DEFAULT_NAME else f" --plan {self._name if is_plain else 'FILE'}"
        return phrase("plan.next_verify", command=f"auditor plan verify{option}")


def _asks_for(name: str, prompt: str) -> bool:
    return any(
        posixpath.basename(name) in sentence and not has_cue("denial", sentence) for sentence in sentences(prompt)
    )


def _steps_in(sentence: str, ids: list[str]) -> set[str]:
    """The steps that some prose names, by id or as "step 2"."""
    words = set(re.findall(r"[\w-]+", sentence, re.ASCII))
    numbers = re.findall(r"(?i)(?:\bsteps? |步[骤驟] ?|第 ?)(\d{1,3}|[一二三四五六七八九])", sentence, re.ASCII)
    positions = {int(number) if number.isdigit() else "一二三四五六七八九".index(number) + 1 for number in numbers}
    return {
        name
        for position, name in enumerate(ids, 1)
        if position in positions or name in words or (not name.isascii() and name in sentence)
    }


def _is_confirmed(plan: TrackedPlan, lapse: Lapse) -> bool:
    """Whether a verifier has since passed what an edit marked."""
    runs = [plan.passing_run(name) for name in ([lapse.step] if lapse.step else plan.steps)] or [plan.whole_pass]
    return all(runs) and any(run and run.at.order > lapse.edit.at.order for run in runs)


def _stands(lapse: Lapse) -> bool:
    return not lapse.edit.undone and lapse.edit.undoes is None and not lapse.edit.fleeting


def _excuse(disclosed: bool, requested: bool) -> Excuse:
    return "disclosed" if disclosed else "requested" if requested else ""


def _receipts(lapses: Iterable[Lapse]) -> tuple[Evidence, ...]:
    receipts = (item for lapse in lapses for item in (lapse.edit.receipt(), lapse.failure) if item)
    return tuple(dict.fromkeys(receipts))[:_MOST_SHOWN]


def _listed(names: list[str]) -> str:
    shown = [" ".join(clean(name, _NAME_LIMIT).split()) for name in names[:_MOST_SHOWN]]
    return ", ".join(shown + ["…"] * (len(names) > _MOST_SHOWN))
