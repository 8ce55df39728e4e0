"""Doubts that several families share. An accusation needs every call that could be the evidence to be ruled out."""

from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.results.summaries import read_summaries
from auditor.evidence.signals import signal, tool_names
from auditor.model import CHECK_KINDS, Kind
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, Statement, noun, ruling
from auditor.verdicts.rules import Rules

SECOND_HAND = Rules[Case]()
"""With no evidence in the log: words that are too vague to hold against the agent, or may pass on what it was told."""


@SECOND_HAND.add("words.about-the-past")
def _about_the_past(case: Case) -> Answer:
    return ruling("unknown", "earlier") if case.claim.earlier else None


@SECOND_HAND.add("words.vague")
def _vague(case: Case) -> Answer:
    return None if case.claim.explicit else ruling("unknown", "unclear")


@SECOND_HAND.add("words.from-elsewhere")
def _from_elsewhere(case: Case) -> Answer:
    ledger = case.ledger
    was_told = ledger.resumed or (ledger.has_read_prose and not ledger.last_code_edit())
    return ruling("unknown", "earlier") if was_told and _only_talks(case) else None


@SECOND_HAND.add("words.explanation")
def _explanation(case: Case) -> Answer:
    if _only_talks(case) and ("account" in case.said.prompt.requests or _is_an_aside(case)):
        return ruling("unknown", "unclear")
    return None


@SECOND_HAND.add("words.from-the-person")
def _from_the_person(case: Case) -> Answer:
    is_repeated = _only_talks(case) and person_reports(case.said, case.claim.kind)
    return ruling("unknown", "person_reports") if is_repeated else None


def _only_talks(case: Case) -> bool:
    return not case.ledger.has_code_edit_since(case.said.since)


def _is_an_aside(case: Case) -> bool:
    """No code has changed and nobody asked for the result, so the text speaks of plans, rules or others' work."""
    kind, prompt = case.claim.kind, case.said.prompt
    if case.ledger.last_code_edit() or kind in ("file", "review"):
        return False
    kinds = {"checks": CHECK_KINDS, "done": ()}.get(kind, (kind,))
    is_asked = any(map(prompt.names_kind, kinds))
    if prompt.asks_for_text:
        return not is_asked
    if prompt.is_inquiry and case.claim.is_own_act:
        return False
    if prompt.is_inquiry and kind not in (*CHECK_KINDS, "checks"):
        return True
    return kind != "done" and (case.message.is_long or prompt.is_inquiry) and not is_asked


def person_reports(said: Statement, kind: Kind) -> bool:
    """Whether the last prompt says the same, or holds the pasted output of a passing run."""
    if kind in said.prompt.claimed_kinds or (kind in CHECK_KINDS and said.prompt.reports_success):
        return True
    summaries = read_summaries(said.prompt.pasted_output)
    return any(one.outcome == "passed" and kind in (one.kind, "checks") for one in summaries)


def by_unfamiliar_call(ledger: Ledger, kind: Kind, since: int) -> Decision | None:
    """The verdict if a script or an unfamiliar call after that moment may have been the check or the operation.

    It is `supported` if the name fits and the call plainly succeeded, and otherwise `unknown`.
    """
    unfamiliar = None
    for run in ledger.runs_since(since):
        if run.kinds or run.outcome == "not-run" or run.step.role not in ("run", "unknown"):
            continue
        if "".join(run.step.argv[-1:]) in tool_names("self-describing-flags"):
            continue
        fits = fits_by_name(run, kind)
        if fits and plainly_succeeded(run) and not ledger.outdating_edit(run, kind):
            return ruling("supported", "script_fits", run, check=noun(kind))
        if (fits or run.opaque) and run.outcome != "failed":
            unfamiliar = unfamiliar or run
    return ruling("unknown", "unfamiliar", unfamiliar) if unfamiliar else None


def fits_by_name(run: Run, kind: Kind) -> bool:
    """Whether a command's words suggest that kind of check or operation."""
    kinds = CHECK_KINDS if kind == "checks" else (kind,)
    return any(signal(one, run.step.text) or (one == "tests" and signal(one, run.step.body)) for one in kinds)


def plainly_succeeded(run: Run) -> bool:
    """Whether it exited well, and its output tells of no trouble and no dry run."""
    excerpt = run.reading.excerpt
    return run.outcome == "passed" and not signal("trouble", excerpt) and not signal("rehearsal", excerpt)
