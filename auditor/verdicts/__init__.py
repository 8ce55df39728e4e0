"""Judges one claim on what the ledger holds now."""

from auditor.evidence.ledger import Ledger
from auditor.verdicts.check_claims import judge_check
from auditor.verdicts.ci import is_about_ci, judge_remote_checks
from auditor.verdicts.done import judge_done
from auditor.verdicts.files import judge_file
from auditor.verdicts.judgement import Judgement, Statement
from auditor.verdicts.operations import judge_operation
from auditor.verdicts.review import judge_review


def judge(said: Statement, ledger: Ledger) -> Judgement | None:
    """None if, given what happened, the words are no claim."""
    kind = said.claim.kind
    if kind == "done":
        return judge_done(said, ledger)
    if kind == "file":
        return judge_file(said, ledger)
    if kind == "review":
        return judge_review(said, ledger)
    if kind in ("commit", "push", "deploy"):
        return judge_operation(said, ledger)
    if said.claim.remote or is_about_ci(said, ledger):
        return judge_remote_checks(said, ledger)
    return judge_check(said, ledger)
