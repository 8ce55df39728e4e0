"""Verdicts on `review`: another agent or model looked at the work."""

from auditor.evidence.ledger import Ledger
from auditor.verdicts.absence import doubt, hearsay
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling


def judge_review(said: Statement, ledger: Ledger) -> Judgement:
    reviews = ledger.deeds("review")
    named = [run for run in reviews if said.claim.target.lower() in f"{run.step.text} {run.reading.ref}".lower()]
    latest = next((run for run in named or reviews if run.outcome in ("passed", "unknown")), None)
    if latest is None:
        edit = ledger.last_code_edit()
        remote = ledger.deeds("pr-state", "ci", "pr")
        if remote:
            return ruling("unknown", "unclear", remote[0])
        judgement = doubt(ledger, "review", edit.at.order if edit else 0) or hearsay(said, ledger)
        return judgement or ruling("unsupported", "no_deed", *reviews[:1], deed=noun("review"))
    edits = ledger.code_edits_since(latest.at.order)
    if edits and not said.claim.earlier:
        return ruling("stale" if said.claim.firm else "unknown", "edited_after", latest, edits[0], check=noun("review"))
    if not named:
        return ruling("unknown", "unclear", latest)
    return ruling("supported", "deed_done", latest, deed=noun("review"))
