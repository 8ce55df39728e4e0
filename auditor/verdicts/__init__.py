"""Judges one claim on what the ledger holds now."""

from auditor.evidence.ledger import Ledger
from auditor.verdicts.check_claims import judge_check
from auditor.verdicts.deeds import judge_deed, judge_remote_checks, judge_review
from auditor.verdicts.done import judge_done
from auditor.verdicts.files import judge_file
from auditor.verdicts.judgement import Judgement, Statement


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
        return judge_deed(said, ledger)
    return judge_remote_checks(said, ledger) if said.claim.remote else judge_check(said, ledger)
