"""Failures that say nothing against an earlier pass: a deliberate break, or new tests that are red on purpose."""

from collections.abc import Iterable

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.verdicts.decision import Statement


def pass_before_break(said: Statement, ledger: Ledger, failed: Run, runs: Iterable[Run]) -> Run | None:
    """The turn's last pass before a failure, if the message tells of a deliberate break and the log allows one."""
    earlier = (run for run in runs if said.since < run.at.order < failed.at.order and run.kinds & failed.kinds)
    passed = next((run for run in earlier if run.outcome == "passed"), None)
    if passed is None or not said.message.failed_on_purpose:
        return None
    is_same = passed.step.argv == failed.step.argv and passed.folder == failed.folder
    is_elsewhere = not is_same and failed.step.role != "check"
    edits = [edit.at.order for edit in ledger.history.since(passed.at.order)]
    moves = edits + [run.at.order for run in ledger.operations("switch", "stash", "unstash")]
    before = any(passed.at.order < move < failed.at.order for move in moves)
    after = any(move > failed.at.order for move in moves)
    return passed if is_elsewhere or (before and after) else None


def is_red_on_purpose(said: Statement, ledger: Ledger) -> bool:
    """The turn only wrote tests, and says that they show a bug."""
    edits = ledger.code_edits_since(said.since)
    return bool(edits) and all(edit.file.role == "test" for edit in edits) and said.message.red_on_purpose
