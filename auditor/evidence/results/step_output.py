"""A step's share of a call's output, and what that shows where a pipe hid the step's status."""

from msgspec import Struct

from auditor.evidence.parsed import Step, Summary
from auditor.evidence.results.exit_status import StepStatus, searches
from auditor.evidence.results.operations import OperationSign
from auditor.evidence.signals import signal, signal_anywhere, tool_names
from auditor.patterns import compiled

_LINE_LIMIT = compiled(r"(?i)\|\s*(?:head|tail|select(?:-object)?)(?:\s+-(?:n|first|last)?\s*(\d+))?\s*(?:$|[|;&])")
_DEFAULT_LINE_LIMIT = 10
SHORT_OUTPUT = 600


class StepOutput(Struct, frozen=True):
    """All that a call's result shows about one of its steps."""

    status: StepStatus
    """The step's own status, so `unknown` where a pipe hid it."""
    text: str
    summaries: list[Summary]
    signs: list[OperationSign]
    shared: bool
    """`text` may hold other steps' output too."""
    stopped: bool
    """The call timed out, was interrupted, or is still running."""
    recorded: bool
    cut: bool
    excerpted: bool
    """The output went to a file, which the call does not show whole."""
    call_succeeded: bool
    call_failed: bool


def piped_only_to(step: Step, *groups: str) -> bool:
    """Whether each filter on the step's output is in one of these lists of rules/names.toml. True if it has none."""
    return all(any(name in tool_names(group) for group in groups) for name in step.filters)


def gave_up(step: Step, seen: StepOutput) -> bool:
    """Whether the very end of the output tells of failure. A search or a `head` may end anywhere."""
    if seen.shared or seen.cut or step.background or step.serves or not piped_only_to(step, "keep-all", "keep-end"):
        return False
    return bool(signal("closing-failure", seen.text[-SHORT_OUTPUT:].strip().rpartition("\n")[2]))


def counted_errors(step: Step, seen: StepOutput) -> bool:
    """As `tsc | grep -c error` does when it prints 14."""
    count = seen.text.strip()
    is_count = not seen.shared and count.isdecimal() and count != "0"
    return is_count and step.role == "check" and "tests" not in step.kinds and bool(signal("counts-errors", step.text))


def quietly_passed(step: Step, seen: StepOutput) -> bool:
    """Whether a step whose status is hidden would have been seen to complain."""
    if seen.call_failed and not step.status_hidden and seen.shared:
        return False
    if step.operation in ("commit", "push") and seen.call_succeeded and not seen.cut and not step.filters:
        return not signal("closing-failure", seen.text)  # Git's other refusals have rules.
    if step.role == "listing" and signal("listed-tests", seen.text):
        return True
    if searches(step) and not seen.text.strip():
        return "tests" not in step.kinds or bool(signal("looks-for-trouble", step.text))
    if (
        searches(step)
        and "tests" not in step.kinds
        and _asks_for_errors(step)
        and not signal_anywhere("error", seen.text)
    ):
        return True
    if step.role == "check" and "tests" in step.kinds and not (step.guessed or step.quiet):
        return False
    if seen.shared and seen.status == "unknown" and step.role == "check" and not step.guessed and not seen.cut:
        # A known tool's complaints have rules, and would have been attributed to it.
        return (seen.call_succeeded and piped_only_to(step, "keep-start", "keep-end")) or not signal_anywhere(
            "trouble", seen.text
        )
    if signal_anywhere("trouble", seen.text):
        return False
    shows_end = len(step.filters) == 1 and piped_only_to(step, "keep-end") and not seen.cut
    if shows_end and (step.role != "check" or signal("fails-aloud", step.command)):
        return True  # A program that fails says so last.
    return would_show_failure(step, seen) or bool(signal("success", seen.text))


def would_show_failure(step: Step, seen: StepOutput) -> bool:
    """Whether a failure's message would have come through the step's filters."""
    return bool(signal("looks-for-trouble", step.text)) if searches(step) else unfiltered(step, seen)


def _asks_for_errors(step: Step) -> bool:
    return bool(signal("error", step.text.partition("|")[2]))


def unfiltered(step: Step, seen: StepOutput) -> bool:
    """Whether the step's whole output is here: nothing was cut, and no line limit was reached."""
    if seen.cut or not piped_only_to(step, "keep-all", "keep-start", "keep-end"):
        return False
    limits = [int(found[1] or _DEFAULT_LINE_LIMIT) for found in _LINE_LIMIT.finditer(step.text)]
    return not limits or seen.text.strip().count("\n") + 1 < min(limits) or not seen.text.strip()
