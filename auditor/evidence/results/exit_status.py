"""Works out each step's exit status from the one status of the whole call, and from what the output shows."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from auditor.evidence.parsed import Step
from auditor.evidence.results.echo_markers import Markers, prints
from auditor.evidence.signals import tool_names

StepStatus = Literal["ok", "failed", "skipped", "unknown"]


class Reported(Struct, frozen=True):
    """The steps that printed a result of their own, by what it said."""

    passing: set[int]
    failing: set[int]
    started: set[int]
    """Printed a pass, but may have gone on to something else and failed there."""


def searches(step: Step) -> bool:
    """Whether the step's output is piped through a search, such as `grep`."""
    return any(name.lower() in tool_names("searchers") for name in step.filters)


def is_and_list(steps: Sequence[Step]) -> bool:
    """Whether each step runs only if the one before succeeded."""
    return len(steps) == 1 or all(step.after == "&&" for step in steps[1:])


def step_statuses(
    steps: Sequence[Step], exit_code: int | None, markers: Markers, reported: Reported
) -> list[StepStatus]:
    """The status of each whole pipeline, which for a piped step is its last filter's."""
    statuses: list[StepStatus] = ["unknown"] * len(steps)
    printed = markers.spans.keys() | reported.passing | reported.failing | reported.started
    for chain in _chains(steps):
        succeeded = _chain_succeeded(chain, len(steps), exit_code, markers, reported)
        split = next((index for index in chain[1:] if steps[index].after == "||"), chain.stop)
        if split < chain.stop:
            succeeded = _fallback_unused(steps[split], split, succeeded, markers)
            if succeeded:
                statuses[split] = "skipped"
        head = range(chain.start, split)
        statuses[head.start : head.stop] = _and_list(steps, head, succeeded, markers, reported, printed)
    return statuses


def _chains(steps: Sequence[Step]) -> Iterator[range]:
    starts = [index for index, step in enumerate(steps) if not step.after or not index]
    return map(range, starts, [*starts[1:], len(steps)])


def _chain_succeeded(
    chain: range, count: int, exit_code: int | None, markers: Markers, reported: Reported
) -> bool | None:
    if chain[-1] in markers.statuses:
        return markers.statuses[chain[-1]] == 0
    if chain.stop < count or exit_code is None:
        return None
    # Under `set -e` the call's status may be that of an earlier failure.
    return None if exit_code and any(index < chain.start for index in reported.failing) else exit_code == 0


def _fallback_unused(fallback: Step, index: int, chain_succeeded: bool | None, markers: Markers) -> bool | None:
    """Whether what stands before `||` succeeded."""
    if index in markers.spans or chain_succeeded is False:
        return False
    if index in markers.absent or (chain_succeeded and fallback.argv[:1] in (("exit",), ("false",))):
        return True
    return None


def _and_list(
    steps: Sequence[Step], chain: range, succeeded: bool | None, markers: Markers, reported: Reported, printed: set[int]
) -> list[StepStatus]:
    if succeeded or (chain[-1] in markers.spans):
        return ["ok"] * len(chain)
    reached = max((index for index in chain if index in printed), default=chain.start)
    stop = next((index for index in chain if index > reached and index in markers.absent), chain.stop)
    culprit = None
    if reached in reported.failing and not steps[reached].status_hidden:
        culprit = reached
    elif succeeded is False or stop < chain.stop:
        culprit = _only_suspect(steps, [index for index in range(reached, stop) if index not in reported.passing])
    if culprit is not None:
        return ["ok" if index < culprit else "failed" if index == culprit else "skipped" for index in chain]
    return ["ok" if index < reached else "skipped" if index >= stop else "unknown" for index in chain]


def _only_suspect(steps: Sequence[Step], indices: list[int]) -> int | None:
    """The step that broke a chain, if only one can have. Preparations before it (`cd`, `git add`) are not suspects."""
    fallible = [i for i in indices if not prints(steps[i]) and (not steps[i].status_hidden or searches(steps[i]))]
    while len(fallible) > 1 and steps[fallible[0]].role == "inert":
        del fallible[0]
    if len(fallible) != 1:
        return None
    # A pipe that seems to hide a status may not, where the shell was started with pipefail.
    piped_later = any(steps[index].status_hidden for index in indices if index > fallible[0])
    return None if piped_later and steps[fallible[0]].role == "inert" else fallible[0]
