"""Says what calls and results mean taken alone, which is most of the work and needs no ledger."""

from collections.abc import Sequence
from typing import Any

from auditor.config.settings import Config
from auditor.events import Call, Event, Result
from auditor.evidence.calls.purpose import interpret
from auditor.evidence.calls.reviews import only_looks
from auditor.evidence.parsed import Step, ToolUse
from auditor.evidence.results.attribution import SUCCEEDED, StepResult, attribute, is_evidence
from auditor.evidence.shell import analyse

_STEP_ROLES: dict[str, Any] = {
    "check": "check",
    "operation": "operation",
    "exercise": "run",
    "delegate": "unknown",
    "review": "operation",
    "unknown": "unknown",
}


class Interpreter:
    """Reads calls and results under one config. It keeps nothing that changes an answer."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._calls: dict[str, tuple[Call, ToolUse, tuple[Step, ...]]] = {}
        self._results: dict[str, tuple[Result, tuple[Step, ...], list[StepResult]]] = {}

    def __reduce__(self) -> tuple[type["Interpreter"], tuple[Config]]:
        """What was read ahead is only a cache, and holds whole outputs, so it is not saved."""
        return Interpreter, (self._config,)

    def read_ahead(self, events: Sequence[Event]) -> None:
        """Works out the answers for coming events. One kind of work at a time stays in the processor's caches."""
        calls = [event for event in events if isinstance(event, Call)]
        uses = [interpret(call, self._config.tools) for call in calls]
        self._calls = {call.id: (call, use, self._steps(call, use)) for call, use in zip(calls, uses, strict=True)}
        self._results = {}
        for event in events:
            if isinstance(event, Result) and event.id in self._calls and event.id not in self._results:
                _, use, steps = self._calls[event.id]
                if use.role == "shell" and any(map(is_evidence, steps)):
                    self._results[event.id] = event, steps, attribute(steps, event)

    def read_call(self, call: Call) -> tuple[ToolUse, tuple[Step, ...]]:
        """What the call is for, and its steps. A tool other than a shell has at most one."""
        known = self._calls.get(call.id)
        if known and known[0] is call:
            return known[1:]
        use = interpret(call, self._config.tools)
        return use, self._steps(call, use)

    def read_result(self, use: ToolUse, steps: tuple[Step, ...], result: Result) -> list[StepResult]:
        """What became of each of the call's steps, in their order."""
        if use.role == "edit" and result.status == "ok" and not result.exit_code:
            return [SUCCEEDED]
        known = self._results.get(result.id)
        if known and known[0] is result and known[1] == steps:
            return known[2]
        return attribute(steps, _as_exit(use, result))

    def _steps(self, call: Call, use: ToolUse) -> tuple[Step, ...]:
        return analyse(use.text, use.dialect, self._config.verify) if use.role == "shell" else _as_steps(call, use)


def _as_steps(call: Call, use: ToolUse) -> tuple[Step, ...]:
    """A tool call as a shell call of one step, so that both are read in one way."""
    if use.role == "read" or use.role == "edit":
        return (Step(call.tool, (call.tool,), use.role, call.tool, changes=use.changes, reads=use.reads),)
    if use.role not in _STEP_ROLES or (use.role == "delegate" and only_looks(call, use)):
        return ()
    step = Step(
        call.tool,
        (call.tool, use.agent) if use.role == "review" else (call.tool,),
        _STEP_ROLES[use.role],
        call.tool,
        use.kinds,
        targets=use.reads if use.role == "check" else (),
        operation="review" if use.role == "review" else use.operation,
        reads=use.reads,
        body=use.text[:4000],
    )
    return (step,)


def _as_exit(use: ToolUse, result: Result) -> Result:
    """A tool's flag is its status; a shell tool's is not the command's."""
    if use.role == "delegate":
        return result._replace(output="", status="missing", exit_code=None)
    if use.role != "shell" and result.status == "ok" and result.exit_code is None:
        return result._replace(exit_code=0)
    return result
