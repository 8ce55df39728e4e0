"""What the plan commands print. The words of PlansM's shape are the same in every language: audits read them back."""

from collections.abc import Iterator, Mapping
from typing import Any

from auditor.plan.machine import StepState
from auditor.plan.outline import Rule
from auditor.plan.probes import Failure
from auditor.redact import clean
from auditor.wording import Language, phrase

SCHEMA_VERSION = 1
_LINE_LIMIT = 300


def step_lines(state: StepState, language: Language) -> Iterator[str]:
    """What `plan verify` prints for one step."""
    yield f"STEP {state.step.id}:"
    for rule, failure in zip(state.step.rules, state.failures, strict=False):
        if failure is None:
            yield f"✓ {_line(rule.label)}"
        else:
            yield f"✗ {_line(rule.label)} — {_line(failure.reason.say(language))}"
            # The bar keeps a command's output from passing for a line of this report.
            yield from (f"  │ {_line(line)}" for line in failure.excerpt)
    yield f"→ Status: {state.status}{_waiting(state, language)}"
    yield ""


def overall_line(ok: bool) -> str:
    """The last line of `plan verify`."""
    return f"OVERALL: {'OK' if ok else 'FAILED'}"


def status_lines(states: Mapping[str, StepState], current: str, language: Language) -> Iterator[str]:
    """What `plan status` prints: a line for each step, with the current one marked."""
    width = max(map(len, states))
    for name, state in states.items():
        mark = ">" if name == current else " "
        yield f"{mark} {state.status:8}  {name:{width}}  {_line(state.step.objective)}".rstrip() + _waiting(
            state, language
        )


def plan_record(path: str, states: Mapping[str, StepState], current: str, language: Language) -> dict[str, Any]:
    """The plan's state as a JSON value."""
    steps = [
        {
            "id": name,
            "objective": clean(state.step.objective, 10 * _LINE_LIMIT),
            "status": state.status,
            "waits_for": state.waits_for,
            "rules": [_rule_record(*pair, language) for pair in zip(state.step.rules, state.failures, strict=False)],
        }
        for name, state in states.items()
    ]
    return {"schema": SCHEMA_VERSION, "plan": path, "current_step": current, "steps": steps}


def _rule_record(rule: Rule, failure: Failure | None, language: Language) -> dict[str, Any]:
    record: dict[str, Any] = {"type": rule.type, "subject": _line(rule.subject), "ok": failure is None}
    if failure:
        record |= {"reason": _line(failure.reason.say(language)), "excerpt": list(map(_line, failure.excerpt))}
    return record


def _waiting(state: StepState, language: Language) -> str:
    return f" ({phrase('plan.waits', steps=', '.join(state.waits_for)).say(language)})" if state.waits_for else ""


def _line(text: str) -> str:
    return " ".join(clean(text, _LINE_LIMIT).splitlines())
