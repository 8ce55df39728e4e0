"""Gives each step of a shell call its own part of the output, and reads what became of it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from auditor.events import Result
from auditor.evidence.entries import Reading
from auditor.evidence.parsed import Step, Summary
from auditor.evidence.results.echo_markers import Markers, find_markers, prints
from auditor.evidence.results.exit_status import Reported, StepStatus, is_and_list, step_statuses
from auditor.evidence.results.known_lines import strip_escapes
from auditor.evidence.results.nested_checks import with_announced
from auditor.evidence.results.operations import OperationSign, read_operations
from auditor.evidence.results.shortfalls import with_shortfalls
from auditor.evidence.results.step_outcome import is_signed_by, read_step
from auditor.evidence.results.step_output import StepOutput
from auditor.evidence.results.summaries import read_summaries
from auditor.evidence.shell.branches import untaken

_HOOKED_OPERATIONS = frozenset({"commit", "push"})
_PRINTING_OPERATIONS = frozenset({"commit", "push", "pr", "merge", "deploy", "ci", "git-state", "pr-state"})
_SHORT_STATUS = frozenset({"-s", "--short", "--porcelain"})
_NEAR = 20
_KILLED = frozenset({124, 130, 137, 143})


class StepResult(Struct, frozen=True):
    """A step's status, and one reading for each thing that it did."""

    status: StepStatus
    readings: list[Reading]


SUCCEEDED = StepResult("ok", [])
"""A step that is no evidence, and did what it was to do."""


def is_evidence(step: Step) -> bool:
    """Whether the step may give the ledger a run."""
    return step.role in ("check", "run", "operation", "listing", "unknown")


def attribute(steps: Sequence[Step], result: Result) -> list[StepResult]:
    """What became of each step of a call, in their order. Steps that are no evidence get no reading."""
    if result.status in ("denied", "cancelled"):
        refusal = result.output.strip().partition("\n")[0]
        return [
            StepResult(
                "skipped",
                [Reading("not-run", step.kinds, excerpt=refusal, operation=step.operation)] * is_evidence(step),
            )
            for step in steps
        ]
    # A call that succeeded shows that all its steps did, if each waited for the one before.
    all_ok = result.exit_code == 0 and result.status in ("ok", "error") and is_and_list(steps)
    if all_ok and not any(map(is_evidence, steps)):
        return [SUCCEEDED] * len(steps)
    output = strip_escapes(result.output)
    markers = find_markers(steps, output, result.cut or (result.status != "ok" and result.status != "error"))
    summaries = _share_summaries(steps, output, markers)
    signs = _share_signs(steps, output, markers)
    stopped = result.status in ("interrupted", "timeout", "running") or result.exit_code in _KILLED
    exit_code = None if stopped else _exit_code(result)
    statuses: list[StepStatus] = ["ok"] * len(steps)
    if not all_ok:
        statuses = step_statuses(steps, exit_code, markers, _reported(steps, summaries, signs))
    sharers = Counter(markers.start_of(at) for at, step in enumerate(steps) if _has_output(step))
    shown = {path for step in steps if step.rule == "command.cat" and not step.filters for path in step.reads}
    for index in untaken(steps, output) if len(steps) > 1 else ():
        statuses[index] = "skipped"
    results = []
    for index, step in enumerate(steps):
        status = statuses[index]
        if not is_evidence(step):
            results.append(StepResult(status, []))
            continue
        hidden = step.status_hidden and index not in markers.unpiped and status != "skipped"
        start, end = markers.section(index, len(output))
        seen = StepOutput(
            status="unknown" if hidden or (step.conditional and status == "ok") else status,
            text=output if step.conditional else output[start:end],
            summaries=summaries.get(index, []),
            signs=signs.get(index, []),
            shared=sharers[start] > _has_output(step),
            stopped=stopped,
            recorded=result.status != "missing" and not (result.cut and not output.strip()),
            cut=result.cut,
            excerpted=bool(step.output_to) and "tee" not in step.filters and step.output_to not in shown,
            call_succeeded=exit_code == 0,
            call_failed=bool(exit_code),
        )
        readings = with_announced(step, seen.text, read_step(step, seen))
        results.append(StepResult(status, with_shortfalls(step, seen, readings)))
    return results


def _has_output(step: Step) -> bool:
    return step.role not in ("inert", "edit") and not prints(step)


def _exit_code(result: Result) -> int | None:
    return result.exit_code if result.exit_code is not None else 1 if result.status == "error" else None


def _reported(
    steps: Sequence[Step], summaries: dict[int, list[Summary]], signs: dict[int, list[OperationSign]]
) -> Reported:
    reported = Reported(set(), set(), set())
    for index, found in summaries.items():
        # A lone traceback or "command not found" could be any step's, so it does not show how far the chain got.
        if own := [summary for summary in found if summary.kind]:
            if any(summary.outcome == "failed" for summary in found):
                reported.failing.add(index)
            elif steps[index].role == "check" and not steps[index].guessed and own[-1].kind in steps[index].kinds:
                reported.passing.add(index)
            else:
                reported.started.add(index)
    for index, found_signs in signs.items():
        if (
            not found_signs
            or found_signs[-1].operation != steps[index].operation
            or found_signs[-1].outcome == "pending"
        ):
            continue
        reported.failing.discard(index)
        (reported.failing if found_signs[-1].outcome == "failed" else reported.passing).add(index)
    return reported


def _share_summaries(steps: Sequence[Step], output: str, markers: Markers) -> dict[int, list[Summary]]:
    printers = [index for index, step in enumerate(steps) if _may_print_summary(step)]
    shares: dict[int, list[Summary]] = {}
    summaries = read_summaries(output) if printers else ()
    if not summaries:
        return shares
    sections = {index: markers.section(index, len(output)) for index in printers}
    first_of_sort = {(steps[at].rule, steps[at].kinds): at for at in reversed(printers)}
    owner_at = 0
    for summary in summaries:
        if markers.printed(summary.offset):
            continue
        # Output comes in the order of the steps, so of very many only those near the last owner are compared.
        middle = max(owner_at, bisect_left(printers, markers.step_before(summary.offset)))
        near = printers[max(middle - _NEAR, 0) : middle + _NEAR] if len(printers) > 2 * _NEAR else printers
        if summary.outcome == "failed" and near is not printers:
            near += first_of_sort.values()  # Some clients put all errors last.
        ranked = [(_fit(steps[index], summary, sections[index], shares.get(index, [])), -index) for index in near]
        fit, owner = max(ranked)
        if fit > 0:
            shares.setdefault(-owner, []).append(summary)
            owner_at = bisect_left(printers, -owner)
    return shares


def _may_print_summary(step: Step) -> bool:
    return (
        step.role in ("check", "run", "unknown") or step.operation in _HOOKED_OPERATIONS or step.operation == "deploy"
    )


def _fit(step: Step, summary: Summary, section: tuple[int, int], taken: list[Summary]) -> int:
    """How well a summary suits a step. Position counts for less than kind: clients put stderr after all of stdout."""
    inside = section[0] <= summary.offset < section[1]
    if summary.kind in step.kinds:
        fit = 8
    elif summary.kind in step.implies:
        fit = 5
    elif inside:
        fit = 3 if step.guessed or step.role == "run" else 2 if step.role != "check" else 1
    else:
        return 0
    if summary.languages and step.languages and not summary.languages & step.languages:
        fit -= 4
    named = _names_tool(step, summary.tool) if summary.tool else is_signed_by(summary, step)
    fresh = not any(other.kind == summary.kind and other.final for other in reversed(taken))
    return fit + 4 * inside + 3 * named + fresh


def _names_tool(step: Step, tool: str) -> bool:
    """As `npx eslint` names eslint, and `cargo fmt` rustfmt."""
    return any(tool in word or (word == "fmt" and tool.endswith(word)) for word in step.argv[:3])


def _share_signs(steps: Sequence[Step], output: str, markers: Markers) -> dict[int, list[OperationSign]]:
    printers = [
        i for i, step in enumerate(steps) if step.operation in _PRINTING_OPERATIONS or step.role in ("unknown", "run")
    ]
    shares: dict[int, list[OperationSign]] = {}
    if not printers:
        return shares
    for sign in read_operations(output):
        if markers.printed(sign.offset):
            continue
        owners = [index for index in printers if steps[index].operation == sign.operation]
        if not owners and sign.state and sign.operation == "commit":
            continue  # The tail of a pull looks like that of a commit.
        owners = owners or [index for index in printers if steps[index].operation not in _HOOKED_OPERATIONS]
        if owners and (
            steps[owners[0]].operation == sign.operation or sign.outcome == "passed" or sign.operation == "ci"
        ):
            shares.setdefault(next((index for index in owners if index not in shares), owners[-1]), []).append(sign)
    if not shares:
        return shares
    also_looked = any(map(_reports_state, steps))
    return {index: _deciding_signs(signs, also_looked) for index, signs in shares.items()}


def _reports_state(step: Step) -> bool:
    return step.operation == "git-state" and "status" in step.argv and _SHORT_STATUS.isdisjoint(step.argv)


def _deciding_signs(signs: list[OperationSign], also_looked: bool) -> list[OperationSign]:
    """What an operation did outranks how things stand: after a commit, `git status` says "nothing to commit"."""
    acted = {sign.operation for sign in signs if not sign.state}
    weak = ("pending", "failed") if also_looked else ("pending",)
    return [sign for sign in signs if not sign.state or (sign.operation not in acted and sign.outcome not in weak)]
