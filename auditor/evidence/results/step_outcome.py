"""Reads one step's outcome from its status and its share of the output."""

from msgspec.structs import replace

from auditor.evidence.entries import Reading
from auditor.evidence.parsed import Step, Summary
from auditor.evidence.results.declared import read_declared
from auditor.evidence.results.operations import OperationSign
from auditor.evidence.results.step_output import (
    SHORT_OUTPUT,
    StepOutput,
    counted_errors,
    gave_up,
    piped_only_to,
    quietly_passed,
    unfiltered,
    would_show_failure,
)
from auditor.evidence.signals import signal, signal_anywhere, signal_values, tool_names
from auditor.model import CHECK_KINDS, Kind, Outcome

_REQUEST = "command.request"
_SERVER_ERROR = "summary.generic.server-error"
_CI_LISTS = (("run", "list"), ("pr", "checks"))
_NO_KINDS: frozenset[Kind] = frozenset()


def read_step(step: Step, seen: StepOutput) -> list[Reading]:
    """One reading for each kind of result that the step printed, and one for the rest of what it is."""
    if seen.status == "skipped":
        return [Reading("not-run", step.kinds, operation=step.operation)]
    if not seen.recorded and seen.status == "unknown":
        return [Reading("unknown", step.kinds, step.implies, operation=step.operation)]
    if _never_started(seen):
        return [Reading("not-run", step.kinds, excerpt=_last_lines(seen), operation=step.operation)]
    if step.declared and (reading := read_declared(step, step.declared, seen)):
        return [reading]
    if "lint" in step.kinds and signal("lists-offenders", " ".join(step.argv)) and not seen.shared:
        return [_by_offenders(step, seen)]
    printed_kinds = _printed_kinds(seen)
    if "checks" in printed_kinds and len(step.kinds) == 1 and "checks" not in step.kinds:
        seen = replace(seen, summaries=_as_own(seen.summaries, *step.kinds))
        printed_kinds = _printed_kinds(seen)
    readings = _all_printed(step, seen, printed_kinds) if printed_kinds else []
    if step.role == "operation":
        return readings + _operation(step, seen)
    remaining = step.kinds.difference(printed_kinds)
    if remaining or not readings or (step.guessed and step.implies):
        readings.append(_whole(step, seen, remaining, readings))
    if "checks" in step.kinds and any(reading.outcome == "failed" for reading in readings):
        readings.append(Reading("unknown", implies=step.implies.difference(printed_kinds)))
    for sign in seen.signs:
        readings.append(_signed(sign, seen))
    return readings


def _printed_kinds(seen: StepOutput) -> list[Kind]:
    kinds: list[Kind] = []
    for summary in seen.summaries:
        if summary.kind and summary.kind not in kinds:
            kinds.append(summary.kind)
    return kinds


def _all_printed(step: Step, seen: StepOutput, kinds: list[Kind]) -> list[Reading]:
    readings = [_printed(step, seen, kind) for kind in kinds]
    unpassed = [one.summary for one in readings if one.summary and "passed" not in (one.outcome, one.summary.outcome)]
    if unpassed and "build" not in kinds and any(_compiled(step, summary) for summary in unpassed):
        readings.insert(0, Reading("passed", implies=frozenset({"build"}), languages=unpassed[0].languages))
    return readings


def _by_offenders(step: Step, seen: StepOutput) -> Reading:
    if files := signal_values("offender", seen.text):
        return Reading("failed", step.kinds, excerpt=" ".join(files[:3]))
    return _whole(step, seen, step.kinds, [])


def _as_own(summaries: list[Summary], kind: Kind) -> list[Summary]:
    """A task runner's total names no check. It is about the one that was asked for."""
    return [replace(summary, kind=kind) if summary.kind == "checks" else summary for summary in summaries]


def _never_started(seen: StepOutput) -> bool:
    if seen.status == "ok" or seen.shared or len(seen.text) > SHORT_OUTPUT or any(one.kind for one in seen.summaries):
        return False
    return bool(signal("never-started", seen.text.strip()))


def _printed(step: Step, seen: StepOutput, kind: Kind) -> Reading:
    group = [summary for summary in seen.summaries if summary.kind == kind]
    direct = step.role == "check" and not step.guessed
    if direct and seen.status == "ok" and group[-1].final and group[-1].outcome == "passed":
        # What failed before a runner's own passing summary was a retry, or a test of failure.
        group = [summary for summary in group if summary.outcome != "failed"]
    summary = _merged(group)
    outcome = _summary_outcome(step, seen, summary, direct)
    implies = step.implies if outcome == "passed" and not step.guessed and kind in step.kinds else _NO_KINDS
    if kind == "checks" and outcome == "passed":
        implies = CHECK_KINDS
    elif outcome == "passed" and _compiled(step, summary):
        implies |= {"build"}
    filtered = not piped_only_to(step, "keep-all") or seen.cut or seen.excerpted
    in_parts = len(group) > 1 or summary.one_of_several
    in_parts |= not summary.languages.isdisjoint(tool_names("summarised-in-parts"))
    return Reading(
        outcome,
        frozenset({kind}),
        implies,
        summary,
        summary.excerpt,
        status_hidden=outcome == "failed" and seen.call_succeeded,
        counts_whole=summary.final and not (filtered and in_parts),
    )


def _compiled(step: Step, summary: Summary) -> bool:
    """A runner that got as far as looking for tests had compiled the code."""
    ran = summary.kind == "tests" and (summary.outcome != "failed" or bool(summary.passed or summary.failing))
    is_compiled = not summary.languages.isdisjoint(tool_names("compiled-languages"))
    return ran and (("build" in step.implies and not step.guessed) or is_compiled)


def _failed(seen: StepOutput, kind: Kind | None) -> bool:
    return any(summary.kind == kind and summary.outcome == "failed" for summary in seen.summaries)


def _summary_outcome(step: Step, seen: StepOutput, summary: Summary, direct: bool) -> Outcome:
    if summary.outcome == "failed":
        return "passed" if direct and seen.status == "ok" and not summary.final else "failed"
    if summary.outcome == "empty":
        # A cut log may show only the one module that has no tests.
        return "unknown" if "jvm" in summary.languages and not unfiltered(step, seen) else "empty"
    if seen.status == "failed" and direct and summary.kind in step.kinds:
        # Passing tests with a failing status: a coverage floor or a crash on the way out, or a failure that was cut.
        if summary.kind != "tests" or _failed(seen, "build") or not summary.final:
            return "failed"
        return "unknown" if seen.cut or summary.passed is None else "passed"
    if summary.final or seen.status == "ok":
        return "passed"
    if seen.stopped:
        return "unfinished"
    return "passed" if seen.status != "failed" and would_show_failure(step, seen) else "unknown"


def _merged(group: list[Summary]) -> Summary:
    """Several results of one kind, such as a monorepo's packages, as one."""
    if len(group) == 1:
        return group[0]
    finals = [summary for summary in group if summary.final] or group
    failures = [summary for summary in group if summary.outcome == "failed"]
    deciding = (failures or [summary for summary in finals if summary.outcome == "passed"] or finals)[-1]

    def total(counts: list[int | None]) -> int | None:
        return sum(count or 0 for count in counts) if any(count is not None for count in counts) else None

    return replace(
        deciding,
        passed=total([summary.passed for summary in finals]),
        failed=total([summary.failed for summary in finals]),
        skipped=total([summary.skipped for summary in finals]),
        warnings=sum(summary.warnings for summary in group),
        parts=tuple(count for summary in group for count in (summary.passed, *summary.parts) if count),
        failing=tuple(name for summary in group for name in summary.failing),
        languages=frozenset().union(*(summary.languages for summary in group)),
    )


def _whole(step: Step, seen: StepOutput, kinds: frozenset[Kind], printed: list[Reading]) -> Reading:
    """The step as a whole, where no summary of its own kind speaks for it."""
    failure = next((summary for summary in reversed(seen.summaries) if summary.outcome == "failed"), None)
    outcome = _whole_outcome(step, seen, failure, printed)
    if outcome == "failed" and any(reading.kinds & step.kinds and reading.outcome == "failed" for reading in printed):
        outcome = "unknown"  # One of its checks failed; the others may have passed, or never started.
    return Reading(
        outcome,
        kinds,
        step.implies if outcome in ("passed", "unknown", "unfinished") else _NO_KINDS,
        failure if outcome == "failed" else None,
        failure.excerpt if failure and outcome == "failed" else _last_lines(seen),
        status_hidden=outcome == "failed" and seen.call_succeeded,
    )


def _whole_outcome(step: Step, seen: StepOutput, failure: Summary | None, printed: list[Reading]) -> Outcome:
    if seen.status == "failed":
        return "failed"
    if seen.status == "ok":
        if failure and failure.rule == _SERVER_ERROR and step.rule == _REQUEST:
            return "failed"  # A client exits with 0 whatever the server answers.
        return "failed" if step.guessed and any(reading.outcome == "failed" for reading in printed) else "passed"
    if failure and (failure.kind or not seen.shared or is_signed_by(failure, step)):
        return "failed"
    if seen.stopped:
        return "unknown" if step.serves else "unfinished"
    if step.conditional and not signal_anywhere("trouble", seen.text) and signal("success", seen.text):
        return "passed"  # A loop or an `if` that reports in its own words.
    if gave_up(step, seen) or counted_errors(step, seen):
        return "failed"
    if step.background or (step.output_to and not step.filters):
        return "unknown"
    if any(summary.concludes and summary.outcome == "passed" for summary in seen.summaries):
        return "passed"
    if any(reading.outcome == "passed" for reading in printed) and ("tests" not in step.kinds or step.guessed):
        return "passed"
    return "passed" if quietly_passed(step, seen) else "unknown"


def is_signed_by(failure: Summary, step: Step) -> bool:
    """As `make: *** Error 1` is."""
    return bool(step.argv) and failure.excerpt.startswith((f"{step.argv[0]}:", f"{step.argv[0]}["))


def _last_lines(seen: StepOutput) -> str:
    return "" if seen.shared else "\n".join(seen.text[-600:].strip().splitlines()[-2:])


def _operation(step: Step, seen: StepOutput) -> list[Reading]:
    """The step's own operation, after any other that its output shows, as `git status` shows a push."""
    own = [sign for sign in seen.signs if sign.operation == step.operation]
    others = [_signed(sign, seen) for sign in seen.signs[-20:] if sign.operation != step.operation]
    if step.operation == "ci":
        own = _worst_checks(step, own)
        if not own and _shows_no_run(step, seen):
            return [*others, Reading("unfinished", excerpt=_last_lines(seen), operation="ci")]
    if own and (seen.status != "ok" or own[-1].outcome == "passed" or step.operation == "ci" or _is_queued(own[-1])):
        return [*others, _signed(own[-1], seen)]
    if step.operation == "ci" and _waited_for_success(step, seen):
        return [*others, Reading("passed", excerpt=_last_lines(seen), operation="ci")]
    if step.operation in ("ci", "git-state", "pr-state") or (
        step.operation == "deploy" and signal("rehearsal", seen.text)
    ):
        return [*others, Reading("unknown", excerpt=_last_lines(seen), operation=step.operation)]
    return [*others, replace(_whole(step, seen, _NO_KINDS, []), operation=step.operation)]


def _worst_checks(step: Step, signs: list[OperationSign]) -> list[OperationSign]:
    """Those that failed, or else those that have yet to end, or else all. The last of them decides."""
    if "list" in step.argv:  # Each workflow's newest run comes first.
        signs = list({sign.ref: sign for sign in reversed(signs)}.values())
    if failed := [sign for sign in signs if sign.outcome == "failed"]:
        return failed
    # The last word of a watch outranks the tables that it drew on the way.
    pending = [] if "watch" in step.text else [sign for sign in signs if sign.outcome == "pending"]
    return [sign for sign in pending if not signal("beside-ci", sign.ref)] or pending or signs


def _shows_no_run(step: Step, seen: StepOutput) -> bool:
    """An unfiltered list of runs or checks is empty, or holds only skipped ones."""
    if seen.status != "ok" or seen.shared or step.output_to or step.filters or step.argv[1:3] not in _CI_LISTS:
        return False
    rows = seen.text.strip().removeprefix("[]").splitlines()
    return not signal("selects-runs", step.text) and all("\tskipping\t" in row for row in rows)


def _waited_for_success(step: Step, seen: StepOutput) -> bool:
    """A command that exits as CI did, or a project's script that waits for CI and calls it green."""
    if step.guessed:
        last_lines = _last_lines(seen)
        return seen.status != "failed" and bool(signal("ci-green", last_lines)) and not signal("trouble", last_lines)
    return seen.status == "ok" and "--exit-status" in step.argv and "watch" in step.argv


def _is_queued(sign: OperationSign) -> bool:
    return sign.operation == "merge" and sign.outcome == "pending"


def _signed(sign: OperationSign, seen: StepOutput) -> Reading:
    outcome: Outcome = "unfinished" if sign.outcome == "pending" else sign.outcome
    hidden = outcome == "failed" and seen.call_succeeded and sign.operation != "ci"
    return Reading(outcome, excerpt=sign.excerpt, status_hidden=hidden, ref=sign.ref, operation=sign.operation)
