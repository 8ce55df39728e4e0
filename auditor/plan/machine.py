"""The states of a plan's steps, and the verification that moves them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from auditor.files import write_file
from auditor.model import InputError
from auditor.plan.document import Plan, read_text
from auditor.plan.outline import Outline, PlanStep
from auditor.plan.probes import Failure, probe
from auditor.plan.rewriting import with_statuses


class StepState(NamedTuple):
    """A step's status, with what it waits for and which of its rules failed."""

    step: PlanStep
    status: str
    waits_for: tuple[str, ...] = ()
    failures: tuple[Failure | None, ...] = ()
    """One for each rule, if they were checked."""


def in_order(outline: Outline) -> list[PlanStep]:
    """The steps as written, except that each comes after those that it depends on. There must be no cycle."""
    placed: dict[str, PlanStep] = {}
    waiting = list(outline.steps.values())
    while waiting:
        step = next(step for step in waiting if all(name in placed for name in step.depends_on))
        placed[step.id] = step
        waiting.remove(step)
    return list(placed.values())


def settled(steps: list[PlanStep], statuses: Mapping[str, str]) -> dict[str, StepState]:
    """A step is LOCKED exactly while one that it depends on is not VERIFIED. `steps` are in order."""
    states: dict[str, StepState] = {}
    for step in steps:
        waits_for = tuple(name for name in step.depends_on if states[name].status != "VERIFIED")
        status = statuses.get(step.id, step.status)
        states[step.id] = StepState(
            step, "LOCKED" if waits_for else "PENDING" if status in ("", "LOCKED") else status, waits_for
        )
    return states


def current_step(outline: Outline, states: Mapping[str, StepState]) -> str:
    """The id of the step to work on. It changes only when the present one has nothing left to do."""
    due = [name for name, state in states.items() if state.status in ("PENDING", "FAILED")]
    return outline.current if outline.current in due else due[0] if due else list(states)[-1]


def verify(path: str, plan: Plan, seconds: float | None = None) -> Iterator[StepState]:
    """Checks every step whose dependencies hold, whatever its status was. The file is brought up to date after each."""
    steps = in_order(plan.outline)
    statuses: dict[str, str] = {}
    text = plan.text
    for step in steps:
        state = settled(steps, statuses)[step.id]
        if not state.waits_for:
            limits = zip(step.rules, plan.timeouts[step.id], strict=True)
            failures = tuple(probe(rule, own or seconds) for rule, own in limits)
            statuses[step.id] = "FAILED" if any(failures) else "VERIFIED"
            state = StepState(step, statuses[step.id], failures=failures)
            text = _save(path, text, plan, settled(steps, statuses))
        yield state


def _save(path: str, before: str, plan: Plan, states: Mapping[str, StepState]) -> str:
    statuses = {name: state.status for name, state in states.items()}
    after = with_statuses(plan.text, statuses, current_step(plan.outline, states))
    if read_text(path) != before:
        raise InputError(path, "it was changed during verification, and was left as it is; verify it again")
    if after != before:
        write_file(path, [after])
    return after
