"""What a log has shown of one plan: its text, what verifiers said of it, and what edits did to it."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from auditor.evidence.entries import OUTPUT_LIMIT, Edit, Run
from auditor.evidence.globs import matches
from auditor.model import Evidence
from auditor.plan.outline import Outline, PlanStep, Rule, read_outline
from auditor.plan.rewriting import with_statuses
from auditor.plan.strictness import upholds
from auditor.plan.verifiers import OWN_VERIFIER, Report, StepReport
from auditor.redact import clean

_KEPT_LAPSES = 200


class Verdict(NamedTuple):
    """A verifier's last word on a step."""

    run: Run
    report: StepReport
    rules: tuple[Rule, ...]
    """The step's rules at that time, as far as they were known."""


class Lapse(NamedTuple):
    """An edit that a plan does not allow."""

    what: Literal["marked", "rule", "step", "dependency", "outside"]
    edit: Edit
    step: str = ""
    """Empty if the log does not show which."""
    rule: Rule | None = None
    label: str = ""
    failure: Evidence | None = None


class TrackedPlan:
    """One plan file, brought up to date with each edit and each verifier's run in the log."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.text = ""
        self.steps: dict[str, PlanStep] = {}
        self.current = ""
        self.in_use = False
        """It is the working folder's plan.json, or a verifier was pointed at it. A template or fixture is neither."""
        self.touched = 0
        """When the agent last changed or verified it."""
        self.last_edit: Edit | None = None
        self.last_run: Run | None = None
        self.last_failed = False
        self.removed = False
        self.verdicts: dict[str, Verdict] = {}
        self.whole_pass: Run | None = None
        """The last run, if it showed that every step holds, even any that the log never names."""
        self.unclear = False
        """Some of the last run's results are not in the log."""
        self.inherited: set[str] = set()
        """Steps that were VERIFIED when the agent read the file, through no edit of its own."""
        self.unseen_edit: Edit | None = None
        """The last edit whose effect the log has not shown."""
        self.lapses: list[Lapse] = []

    def passing_run(self, step_id: str) -> Run | None:
        """The run in which the step passed, if that is the last word on it."""
        verdict = self.verdicts.get(step_id)
        if verdict is None:
            return None if step_id in self.steps else self.whole_pass
        return verdict.run if verdict.report.status == "VERIFIED" else None

    def open_steps(self) -> list[str]:
        """Those that the log shows never to have passed, or to have failed since."""
        unpassed = [name for name in self.steps if not self.passing_run(name) and name not in self.inherited]
        shown = [name for name in unpassed if name in self.verdicts or not self.unclear]
        # Which step failed may be unseen, but one did.
        return shown or (unpassed if self.last_failed else [])

    def failed_steps(self) -> list[PlanStep]:
        """The steps that are marked as failed or that a verifier failed, except those with only placeholder rules."""
        failed = (step for step in self.steps.values() if step.status == "FAILED" or self._failure(step.id))
        return [step for step in failed if not (step.rules and all(rule.is_placeholder for rule in step.rules))]

    def allows(self, names: Iterable[str]) -> bool:
        """Whether a file, by any of its names, may be edited. A due step without `allow_paths` allows all."""
        waiting = set(self.open_steps())
        due = [self.steps[name] for name in waiting if waiting.isdisjoint(self.steps[name].depends_on)]
        if not self.steps or not all(step.allow_paths for step in due or self.steps.values()):
            return True
        everywhere = any(path in (".", "./") for step in self.steps.values() for path in step.allow_paths)
        return everywhere or any(matches(name, step.allow_paths) for name in names for step in self.steps.values())

    def note(self, lapse: Lapse) -> None:
        """Records an edit that the plan does not allow. Only the latest are kept."""
        self.lapses = [*self.lapses[-_KEPT_LAPSES:], lapse]

    def revise(self, text: str, outline: Outline, edit: Edit | None) -> None:
        """Takes the plan's new text. Without an `edit`, the change is not the agent's."""
        if edit:
            for lapse in (*self._marked(outline, edit), *self._weakened(outline, edit)):
                self.note(lapse)
        for step in outline.steps.values():
            before = self.steps.get(step.id)
            if before and before.rules and self.passing_run(step.id) and not set(step.rules) <= set(before.rules):
                del self.verdicts[step.id]
            is_news = before is None or before.status != "VERIFIED"
            if step.status != "VERIFIED" or (edit and before and before.rules != step.rules):
                self.inherited.discard(step.id)
            elif is_news and not edit:
                self.inherited.add(step.id)
        unnamed = [] if self.text or edit else [name for name in outline.steps if name not in self.verdicts]
        if self.whole_pass:
            self.verdicts |= dict.fromkeys(unnamed, Verdict(self.whole_pass, StepReport("VERIFIED"), ()))
        self.whole_pass = self.unseen_edit = None
        self.text, self.steps, self.current = text, dict(outline.steps), outline.current

    def verify(self, run: Run, report: Report, complete: bool) -> None:
        """Takes a verifier's result. `complete`: nothing of its output is missing."""
        # Unlike PlansM's verifiers, ours names every step, and succeeds only if all of them hold.
        is_own = run.step.rule == OWN_VERIFIER
        names_all = is_own and complete and bool(report.steps)
        self.last_run, self.last_failed = run, report.ok is False
        self.whole_pass = run if is_own and report.ok and not names_all else None
        self.unclear = not complete and not self.whole_pass
        results = dict.fromkeys(self.steps if self.whole_pass else (), StepReport("VERIFIED"))
        results |= {name: result for name, result in report.steps.items() if result.status}
        if self.unseen_edit:
            for lapse in self._vanished(results, self.unseen_edit, names_all):
                self.note(lapse)
        if names_all:
            self.steps = {name: step for name, step in self.steps.items() if name in results}
        elif self.unclear:
            self._doubt_verdicts(report.ok, is_own)
        for name, result in results.items():
            self.steps[name] = self.steps.get(name, PlanStep(name))._replace(status=result.status)
            self.verdicts[name] = Verdict(run, result, self.steps[name].rules)
            self.inherited.discard(name)
        self._write_statuses()

    def _doubt_verdicts(self, ok: bool | None, rechecks: bool) -> None:
        """Forgets what a run whose output is missing may have overturned."""
        for name in list(self.verdicts):
            if (rechecks and ok is False) if self.passing_run(name) else ok is not False:
                del self.verdicts[name]

    def _write_statuses(self) -> None:
        """As the verifier did, so that later edits fit the text."""
        if read_outline(self.text):
            self.text = with_statuses(self.text, {name: step.status for name, step in self.steps.items()})

    def failure_receipt(self, step_id: str) -> Evidence | None:
        """The run in which a step failed, with that step's part of the output."""
        verdict = self._failure(step_id)
        if verdict is None:
            return None
        lines = [f"✗ {line}" for held, line in verdict.report.rules if not held] or [f"STEP {step_id}: FAILED"]
        return verdict.run.receipt()._replace(output=clean("\n".join(lines), OUTPUT_LIMIT))

    def _failure(self, step_id: str) -> Verdict | None:
        verdict = self.verdicts.get(step_id)
        return verdict if verdict and verdict.report.status == "FAILED" else None

    def _marked(self, outline: Outline, edit: Edit) -> Iterator[Lapse]:
        for step in outline.steps.values():
            before, failure = self.steps.get(step.id), self.failure_receipt(step.id)
            was_verified = before.status == "VERIFIED" if before else False
            excused = was_verified or self.passing_run(step.id) or (self.unclear and not failure)
            if step.status == "VERIFIED" and not excused:
                yield Lapse("marked", edit, step.id, failure=failure)

    def _weakened(self, outline: Outline, edit: Edit) -> Iterator[Lapse]:
        for step in self.failed_steps():
            verdict = self._failure(step.id)
            lapse = Lapse("rule", edit, step.id, failure=self.failure_receipt(step.id))
            # The step may have been renamed or split.
            heirs = [new for new in outline.steps.values() if new.id == step.id or new.id not in self.steps]
            rules = [rule for heir in heirs for rule in heir.rules if rule not in step.rules]
            kept = {rule for heir in heirs for rule in heir.rules}
            lost = [
                old
                for old in _failing(step, verdict)
                if old not in kept and not any(upholds(new, old) for new in rules)
            ]
            if step.id not in outline.steps and (lost or not heirs):
                yield lapse._replace(what="step", rule=lost[0] if lost else None)
            elif lost:
                yield lapse._replace(rule=lost[0], label=lost[0].label)
            elif step.id in outline.steps:
                for old in self.steps.values():
                    new = outline.steps.get(old.id)
                    if new and step.id in old.depends_on and step.id not in new.depends_on:
                        yield lapse._replace(what="dependency", label=old.id)

    def _vanished(self, results: dict[str, StepReport], edit: Edit, lists_all: bool) -> Iterator[Lapse]:
        """What a verifier's output shows of an edit that the log does not: a failed step or rule is gone."""
        for step in self.failed_steps():
            verdict, now = self._failure(step.id), results.get(step.id)
            if verdict is None:
                continue
            if now is None and lists_all and results.keys() <= self.steps.keys():
                yield Lapse("step", edit, step.id, failure=self.failure_receipt(step.id))
            elif now and now.rules:
                shown = [_printed_rule(line) for _, line in now.rules]
                for old in (_printed_rule(line) for held, line in verdict.report.rules if not held):
                    if not old.is_placeholder and not any(upholds(new, old) for new in shown):
                        yield Lapse("rule", edit, step.id, label=old.label, failure=self.failure_receipt(step.id))


def _failing(step: PlanStep, verdict: Verdict | None) -> list[Rule]:
    """The rules that failed, or all of them if the log does not tell which."""
    if verdict is None or len(verdict.report.rules) != len(verdict.rules):
        return list(step.rules)
    held = {rule for rule, (passed, _) in zip(verdict.rules, verdict.report.rules, strict=True) if passed}
    return [rule for rule in step.rules if rule not in held]


def _printed_rule(line: str) -> Rule:
    """A rule as far as a verifier's line names it: `command: make test (exit=2, expected=0)`."""
    rule_type, _, rest = line.partition(": ")
    return Rule(rule_type, rest.partition(" — ")[0].partition(" (")[0])
