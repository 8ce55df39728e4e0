"""Says which step of a call made the changes that were seen on disk while it ran."""

from collections.abc import Sequence
from itertools import takewhile

from auditor.evidence.entries import Run
from auditor.evidence.parsed import Step

_REWRITE_THE_TREE = frozenset({"switch", "stash", "unstash", "merge"})


def unseen_writer(steps: Sequence[Step], runs: Sequence[Run], first_order: int) -> int | None:
    """The index of the first step that could have written files without naming them: a script, a generator or a patch.

    None if there is none, so that someone else made the changes, or if git or an earlier formatter may have made
    them. What a check writes is its own output or a fix that it has checked.
    """
    if any(step.operation in _REWRITE_THE_TREE for step in steps):
        return None
    checks = {run.at.order - first_order for run in runs if run.kinds or run.outcome == "not-run"}
    before_formatting = takewhile(lambda step: all(change.how != "format" for change in step.changes), steps)
    return next((at for at, step in enumerate(before_formatting) if at not in checks and _may_write(step)), None)


def _may_write(step: Step) -> bool:
    if step.role == "edit":
        return any(not change.path or "$" in change.path for change in step.changes)
    is_inline_code = step.role == "read" and bool(step.body)
    return is_inline_code or (step.role in ("run", "unknown") and not step.serves)
