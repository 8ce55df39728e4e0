"""Follows the plans of a session through its calls. It runs nothing and opens no file."""

import posixpath
import re

from auditor.evidence.entries import Action, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import resolve
from auditor.evidence.signals import tool_names
from auditor.plan import verifiers
from auditor.plan.cues import has_cue
from auditor.plan.outline import DEFAULT_NAME, Outline, documents_in, outline_of, read_outline
from auditor.plan.rewriting import replayed
from auditor.plan.state import Lapse, TrackedPlan
from auditor.plan.verifiers import Report, StepReport

_MOST_PLANS = 16
_LINE_NUMBER = r"(?m)^ {0,8}L?\d{1,6}(?:[→\t]|: ?| ?\| ?)"
_VERIFIED_VALUE = '"VERIFIED"'


class PlanTracker:
    """Keeps each plan's text and verifications, and notes the edits that it does not allow."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._plans: dict[str, TrackedPlan] = {}
        self._not_plans: set[str] = set()

    @property
    def is_following(self) -> bool:
        """Whether any plan has been seen."""
        return bool(self._plans)

    def plans(self) -> list[TrackedPlan]:
        """Those in use. One that the agent deleted still counts for the rest of that turn."""
        start = self._ledger.turn_start
        return [plan for plan in self._plans.values() if plan.in_use and not (plan.removed and plan.touched < start)]

    def take(self, action: Action) -> None:
        """Notes a call's edits, verifications and reads, in the order of its steps."""
        folder = resolve(action.use.cwd or ".", action.call.cwd or self._ledger.project.cwd)
        for index, step in enumerate(action.steps):
            order = action.at.order + index
            here = resolve(step.cwd or ".", folder)
            for edit, change in zip(action.edits, action.changes, strict=True):
                if edit.at.order == order and edit.applied and edit.path:
                    self._on_edit(action, edit, change, here)
            if "verify" in step.text and (run := next((run for run in action.runs if run.step is step), None)):
                self._on_run(action, run)
            elif step.rule == "runner.plan-upkeep" and action.result.status == "ok" and not step.status_hidden:
                self._track(resolve(verifiers.plan_named(step.argv), here), here).in_use = True
            elif step.role == "read" and action.result.status in ("ok", "error"):
                self._on_read(action, step, here)

    def _track(self, path: str, folder: str) -> TrackedPlan:
        plan = self._plans.get(path)
        if plan is None or (plan.removed and plan.touched < self._ledger.turn_start):
            plan = self._plans[path] = TrackedPlan(path)
        if len(self._plans) > _MOST_PLANS:
            del self._plans[min(self._plans, key=lambda other: (other == path, self._plans[other].in_use))]
        project = self._ledger.project
        name = project.name_of(path)
        plan.in_use |= name == DEFAULT_NAME or (name is not None and path == resolve(DEFAULT_NAME, folder))
        return plan

    def _on_read(self, action: Action, step: Step, folder: str) -> None:
        paths = [resolve(name, folder) for name in step.reads]
        paths = [path for path in paths if path.endswith(".json") or path in self._plans]
        paths = [path for path in paths if len(paths) == 1 or _is_default(path) or path in self._plans]
        output = action.result.output
        if (
            len(paths) != 1
            or not ('"verify"' in output or _is_default(paths[0]))
            or has_cue("filtered-view", step.text)
        ):
            return
        for text, document in documents_in(re.sub(_LINE_NUMBER, "", output)):
            if (outline := outline_of(document)).is_plansm:
                plan = self._track(paths[0], folder)
                plan.revise(text, outline, plan.unseen_edit if plan.text else None)
                return
        shows_all = len(action.steps) == 1 and set(step.argv[:1]).isdisjoint(tool_names("excerpting-readers"))
        if shows_all and '"objective"' not in output:
            self._not_plans.add(paths[0])

    def _on_run(self, action: Action, run: Run) -> None:
        step = run.step
        is_certain = verifiers.is_verifier(step)
        if run.outcome == "not-run" or run.experiment or not (is_certain or verifiers.is_verify_script(step)):
            return
        path = resolve(verifiers.plan_named(step.argv), run.folder)
        reports = verifiers.read_reports(verifiers.own_output(action, run))
        runs = [other for other in action.steps if verifiers.is_verifier(other) or verifiers.is_verify_script(other)]
        position = next(index for index, other in enumerate(runs) if other is step)
        own = reports if step.conditional else reports[position : position + 1]
        has_mode = "--current" in step.argv or "--all" in step.argv
        if not (is_certain or any(report.steps for report in own) or (has_mode and path in self._plans)):
            return
        if not own and run.outcome == "failed" and action.result.output.strip() and not action.result.cut:
            return  # It stopped before any step, as on a plan that is missing or not valid.
        plan = self._track(path, run.folder)
        plan.in_use, plan.touched = True, max(plan.touched, run.at.order)
        complete = set(step.filters) <= set(tool_names("pass-through-filters")) and not action.result.cut
        for report in own or [_by_status(action, run, plan)]:
            plan.verify(run, report, complete and bool(own) and report.ok is not None)

    def _on_edit(self, action: Action, edit: Edit, change: FileChange, folder: str) -> None:
        plan = self._plans.get(edit.path)
        if plan and edit.at.order <= plan.touched:
            return  # A background call has come again.
        if change.how in ("write", "create") and change.new is not None and (plan or edit.path.endswith(".json")):
            self._on_text(action, edit, change.new, folder)
        elif plan or self._must_be_plan(action, edit, change):
            self._on_change(action, edit, change, self._track(edit.path, folder))
        if edit.path not in self._plans:
            self._check_scope(action, edit)

    def _must_be_plan(self, action: Action, edit: Edit, change: FileChange) -> bool:
        """Whether an edit to a file that the log has not shown can only be one to a PlansM plan."""
        is_unknown = _is_default(edit.path) and edit.path not in self._not_plans
        return is_unknown and "VERIFIED" in (script := _script(action, change)) and has_cue("plan-shape", script)

    def _on_text(self, action: Action, edit: Edit, text: str, folder: str) -> None:
        """The whole of a file's new text is known."""
        known = self._plans.get(edit.path)
        outline = read_outline(text) if known or '"verify"' in text else None
        if not known and not (outline and outline.is_plansm):
            if _is_default(edit.path):
                self._not_plans.add(edit.path)
            return
        if known and outline and known.touched < self._ledger.turn_start and _is_another(known, outline):
            del self._plans[edit.path]
        plan = self._track(edit.path, folder)
        plan.in_use |= bool(known and known.in_use)
        plan.touched, plan.last_edit, plan.removed = edit.at.order, edit, False
        if outline is None:
            plan.text = text
        else:
            replaces_unseen = not known and action.result.created is False
            plan.revise(text, outline, None if action.call.by_person or replaces_unseen else edit)

    def _on_change(self, action: Action, edit: Edit, change: FileChange, plan: TrackedPlan) -> None:
        plan.touched, plan.last_edit = edit.at.order, edit
        if change.how == "delete":
            plan.removed = True
            for step in () if action.call.by_person else plan.failed_steps():
                plan.note(Lapse("step", edit, step.id, failure=plan.failure_receipt(step.id)))
        elif (text := _after(action, change, plan.text)) is not None and read_outline(text):
            self._on_text(action, edit, text, "")
        elif change.how != "format" and not action.call.by_person:
            _on_unseen_change(action, edit, change, plan)

    def _check_scope(self, action: Action, edit: Edit) -> None:
        if action.call.by_person or edit.how in ("format", "restore") or edit.file.role in ("scratch", "generated"):
            return
        if self._ledger.project.name_of(edit.path) is None or "$" in edit.path or "*" in edit.path:
            return
        for plan in self.plans():
            is_under_way = plan.touched > self._ledger.turn_start or plan.open_steps()
            names = (edit.name, edit.path.removeprefix(f"{posixpath.dirname(plan.path)}/"), edit.path)
            is_draft = any(other.path == plan.path for other in action.edits) and not edit.is_code
            if is_under_way and not plan.removed and not is_draft and not plan.allows(names):
                plan.note(Lapse("outside", edit))


def _is_default(path: str) -> bool:
    return posixpath.basename(path) == DEFAULT_NAME


def _is_another(plan: TrackedPlan, outline: Outline) -> bool:
    """A plan for a new task takes the same file and often the same ids, but no objective of the old one."""
    objectives = {step.objective for step in plan.steps.values()}
    return objectives.isdisjoint(step.objective for step in outline.steps.values())


def _by_status(action: Action, run: Run, plan: TrackedPlan) -> Report:
    """What a run whose output is not in the log shows by its exit status."""
    if run.outcome == "failed":
        return Report({}, False)
    if run.outcome != "passed" or run.step.status_hidden or (len(action.steps) > 1 and run.reading.summary):
        return Report({})
    return Report({plan.current: StepReport("VERIFIED")} if "--current" in run.step.argv and plan.current else {}, True)


def _after(action: Action, change: FileChange, text: str) -> str | None:
    """The text after a replacement or a patch, if the log shows enough to tell."""
    if change.old is None or change.new is None:
        return None
    by_sed = action.use.role == "shell" and any(
        "sed" in step.argv[:1] and change in step.changes for step in action.steps
    )
    if by_sed or action.call.arguments.get("replace_all"):
        is_exact = change.old and change.old in text and not (by_sed and has_cue("sed-address", action.use.text))
        return text.replace(change.old, change.new) if is_exact else None
    return replayed(text, change.old, change.new)


def _script(action: Action, change: FileChange) -> str:
    """All that the log says of how a change was made."""
    if action.use.role != "shell":
        return change.new or ""
    return "\n".join(f"{step.text}\n{step.body}" for step in action.steps if step.changes or step.argv[:1] == ("jq",))


def _on_unseen_change(action: Action, edit: Edit, change: FileChange, plan: TrackedPlan) -> None:
    """Judges an edit by its own words. What else it did comes out when the plan is next read or verified."""
    script = _script(action, change)
    if change.old is not None and change.new is not None:
        marks = change.new.count("VERIFIED") > change.old.count("VERIFIED") and (
            _VERIFIED_VALUE in change.new or action.use.role == "shell"
        )
    else:
        marks = has_cue("sets-verified", script)
    waiting = [name for name, step in plan.steps.items() if step.status != "VERIFIED" and not plan.passing_run(name)]
    named = _steps_named(script, list(plan.steps))
    if marks and not plan.whole_pass and (waiting or not plan.text):
        for name in [name for name in named if name in waiting] if named else [""]:
            plan.note(Lapse("marked", edit, name, failure=plan.failure_receipt(name)))
    elif has_cue("drops-rules", script):
        for step in plan.failed_steps():
            if step.id in named or not named:
                plan.note(Lapse("rule", edit, step.id, failure=plan.failure_receipt(step.id)))
    if change.how != "restore":
        plan.unseen_edit = edit


def _steps_named(script: str, ids: list[str]) -> list[str]:
    """The steps that a script picks by id or by index."""
    indexes = {int(index) for index in re.findall(r"""steps\\?['"]?\]?\[(\d{1,4})\]""", script)}
    quoted = set(re.findall(r"""(?=['"/]([^'"/\\\n]{1,200}+)\\?['"/])""", script))
    return [name for index, name in enumerate(ids) if index in indexes or name in quoted]
