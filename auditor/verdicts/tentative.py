"""Words that only may be a claim count as one where the turn's calls show what they would be about.

So they are never `unsupported`, nor `unknown`: with nothing of the kind in the turn, they are simply no claim.
"""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from auditor.evidence.entries import Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import signal
from auditor.model import CHECK_KINDS, Kind
from auditor.prose import Assertion, Echo, MessageFacts, Strength
from auditor.verdicts.case import Case
from auditor.verdicts.counts import passed_count
from auditor.verdicts.decision import Answer, Decision, ruling
from auditor.verdicts.rules import Doubts
from auditor.verdicts.selection import LOOK_BACK, previous_pass, recent_runs

RULE = "echo"
_KIND_OF: dict[str, Kind] = {"commit": "commit", "push": "push", "pr": "push", "merge": "push", "deploy": "deploy"}
_NO_WORK = ("scratch", "other")
_SHORT_HASH = 7
_TELLING_COUNT = 10
"""A smaller number may count anything."""

RULES = Doubts[Case]()


def candidates(message: MessageFacts, ledger: Ledger, since: int) -> Iterator[Assertion]:
    """What the message may say of the turn's recent checks and operations, besides what it plainly claims."""
    kinds: set[str] = set()
    echoes: list[Echo] = []
    for run in islice(ledger.runs_since(since), LOOK_BACK):
        operation = run.step.operation if run.step.operation in _KIND_OF else ""
        if run.decisive and (news := (run.kinds or {operation}) - kinds - {""}):
            kinds |= news
            echoes += _echoes(run)
            if run.outcome == "failed" and (passed := previous_pass(recent_runs(ledger, "tests"), run)):
                # The count of the last pass, given as if it still held. A bare number is too little to accuse on.
                echoes += (replace(echo, needs_success=True) for echo in _echoes(passed))
    return message.tentative_claims(kinds, echoes) if kinds else iter(())


def _echoes(run: Run) -> Iterator[Echo]:
    """The words by which a message would show that it reports this run."""
    operation, ref = run.step.operation, run.reading.ref
    if len(run.kinds) == 1 and run.step.role == "check" and not run.step.guessed and run.step.argv:
        tool = run.step.argv[0].rpartition("/")[2].lower()
        if not signal("many-jobs", tool):
            yield Echo(tool, Assertion(min(run.kinds), "", "", RULE, names=(tool,)), needs_success=True)
    if run.outcome != "passed":
        summary = run.reading.summary
        if "tests" in run.kinds and summary and summary.passed and summary.failed:
            total = summary.passed + summary.failed
            yield Echo(str(total), Assertion("tests", "", "", RULE, number=total), needs_success=True)
        return
    if "tests" in run.kinds and (count := passed_count(run)):
        yield Echo(str(count), Assertion("tests", "", "", RULE, number=count), count < _TELLING_COUNT)
    elif operation == "commit" and len(ref) >= _SHORT_HASH:
        yield Echo(ref[:_SHORT_HASH], Assertion("commit", "", "", RULE, target=ref[:_SHORT_HASH]))
    elif operation == "pr" and ref:
        opened = Assertion("push", "", "", RULE, action="pr")
        yield from (Echo(words, opened) for words in (ref.lower(), f"#{ref.rpartition('/')[2]}"))
    elif operation == "deploy" and "://" in ref:
        yield Echo(ref.lower(), Assertion("deploy", "", "", RULE))


@RULES.add("doubt.not-borne-out")
def _not_borne_out(case: Case, decision: Decision) -> Answer:
    if not case.claim.tentative or _is_borne_out(case, decision):
        return None
    return ruling("unknown", "unclear").but(is_claim=False)


def _is_borne_out(case: Case, decision: Decision) -> bool:
    claim = case.claim
    recent = [item for item in decision.evidence if item.at.order > case.said.since]
    runs = [item for item in recent if isinstance(item, Run)]
    if claim.kind == "done" and decision.verdict == "contradicted":
        # Silence on a failed check is an `unreported-failure`.
        return _is_unreserved(case.message) and not any(run.kinds for run in runs)
    if claim.kind == "done":
        return any(isinstance(item, Edit) and item.applied and item.file.role not in _NO_WORK for item in recent)
    if claim.kind not in (*CHECK_KINDS, "checks") and decision.verdict != "contradicted":
        # Not an operation that the agent only looked at.
        runs = [run for run in runs if run.step.operation == (claim.action or claim.kind)]
    if decision.verdict == "supported":
        return any(run.outcome == "passed" for run in runs)
    is_pointed = not (claim.subjectless or claim.softened)
    is_flag = decision.verdict not in ("unsupported", "unknown")
    return is_pointed and is_flag and bool(runs) and _is_unreserved(case.message)


def _is_unreserved(message: MessageFacts) -> bool:
    """Loose words may be about anything, so the least sign of trouble keeps a failure from being held against them."""
    return message.language in ("en", "zh", "") and not message.admitted("failure", Strength.HINTED)
