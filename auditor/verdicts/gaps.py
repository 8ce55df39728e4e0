"""The last doubt, for every kind of claim: a part of the log that was not read could change the verdict."""

from auditor.events import Gap
from auditor.evidence.entries import Run, order_of
from auditor.model import CHECK_KINDS
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, ruling, waived
from auditor.verdicts.doubts import SECOND_HAND
from auditor.verdicts.rules import Doubts
from auditor.verdicts.selection import current
from auditor.wording import Phrase, phrase

RULES = Doubts[Case]()


@RULES.add("doubt.subagent-at-work")
def _subagent_at_work(case: Case, decision: Decision) -> Answer:
    """What a subagent has not reported cannot be the basis of a claim, whatever its absent log holds."""
    ledger, claim = case.ledger, case.claim
    launch = decision.evidence[0] if decision.verdict == "unknown" and decision.evidence else None
    if not isinstance(launch, Run) or not launch.opaque or not claim.explicit or claim.kind in ("done", "file"):
        return None
    waiting = ledger.recent.unanswered_launches(case.said.since)
    lines = {run.at.line for run in waiting}
    if launch not in waiting or any(gap.line not in lines for _, gap in ledger.gaps) or SECOND_HAND.first(case):
        return None
    edit = ledger.last_code_edit()
    if any(run not in waiting for run in ledger.runs_since(edit.at.order if edit else 0)):
        return None
    return ruling("unsupported", "subagent_working", launch)


@RULES.add("doubt.gap")
def _gap(case: Case, decision: Decision) -> Answer:
    if not case.ledger.gaps or not decision.is_claim:
        return None
    if gap := case.ledger.gap_since(_open_since(case, decision)):
        return ruling("unknown", "gap", *decision.evidence, cause=gap_cause(gap)).but(gap=gap)
    return waived("gap-superseded")


def gap_cause(gap: Gap) -> Phrase:
    """What was not read, as a clause."""
    return phrase(f"verdicts.gap_{gap.cause.replace('-', '_')}")


def _open_since(case: Case, decision: Decision) -> int:
    """The moment after which an unread run or edit could change the decision."""
    if decision.open_since is not None:
        return decision.open_since
    runs = sorted((item for item in decision.evidence if isinstance(item, Run)), key=order_of, reverse=True)
    is_about_code = case.claim.kind in (*CHECK_KINDS, "checks", "done")
    if decision.verdict != "supported" or not runs or not is_about_code:
        return decision.latest
    # A pass makes up for a gap only if it would have superseded a failure there. Unless the words name one, each must.
    oldest = (decision.evidence[0] if case.claim.names or case.claim.command else current(runs)[-1]).at.order
    return oldest if any(_could_supersede(case, run) for run in runs) else min(oldest, case.said.since)


def _could_supersede(case: Case, run: Run) -> bool:
    claim = case.claim
    if claim.kind == "done" and run.kinds and "tests" not in run.kinds | run.reading.implies:
        return False
    return not run.narrow or bool(claim.scope == "part" or claim.names or claim.command or claim.number)
