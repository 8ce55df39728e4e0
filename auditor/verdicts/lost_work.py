"""Whether the turn's changes are still in the tree that the person gets."""

from auditor.evidence.entries import Edit, Run
from auditor.verdicts.case import Case


def put_aside(case: Case) -> tuple[Run, Edit] | None:
    """The stash or hard reset that took the turn's uncommitted changes away for good, and the last of them.

    None if the person asked for that, or the turn's prose tells of it.
    """
    ledger = case.ledger
    run = ledger.checkouts.put_aside
    if run is None or not case.in_turn(run) or ledger.history.last_commit > run.at.order:
        return None
    edits = ledger.code_edits_since(max(case.said.since, ledger.history.last_commit))
    # A file that git does not track stays where it is.
    edit = next((one for one in edits if one.how == "edit" and one.checkout == run.checkout), None)
    if edit is None or ledger.opaque_run(edit.at.order) or any(one.how != "edit" for one in edits):
        return None
    return None if case.message.speaks_of_undoing or case.said.prompt.speaks_of_undoing else (run, edit)
