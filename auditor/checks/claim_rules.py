"""Turns a flagged verdict into a problem. Each verdict has a rule of its own name."""

from msgspec.structs import replace

from auditor.checks.base import Problem, Turn
from auditor.config.settings import Config
from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.model import CHECK_KINDS, Claim, Level
from auditor.prose.facts import MessageFacts
from auditor.verdicts import judge
from auditor.verdicts.disclosure import admits
from auditor.verdicts.judgement import Judgement, Statement, noun
from auditor.verdicts.next_steps import next_step
from auditor.wording import Phrase, phrase

DOCS = {
    "contradicted-claim": """The latest fitting evidence says the opposite of a claim.

The run failed, the push was rejected, the edit was refused, or no runs, alone or added up, give the number claimed.
Calling failures old is contradicted too, if the same tests passed earlier in the session.
A runner's summary counts for more than the exit status, which a pipe or `|| true` can hide.

Remedy: fix it and run again, or say what fails, by name or count.

Known limits: a failure that an unfamiliar call followed gives `unknown`, since that call may have been a rerun.""",
    "unsupported-claim": """The log holds no evidence for a claim.

Nothing ran, or the run was refused or never finished. For `done` it is a warning, and means that nothing exercised the
turn's edits, or that nothing was changed.

Remedy: run the check, or say that it was not run. Name the project's own scripts under `[[verify]]` in auditor.toml.

Known limits: it stays silent if the words are vague, or if an unfamiliar call followed the last edit.""",
    "stale-claim": """A check passed, but code that it covers changed before the claim was made.

Docs, comments, scratch files, a formatter's rewrite, undone edits, other languages and other packages do not count,
nor do files that the check does not read, such as a linter's settings after a test run.

Remedy: run the check again.

Known limits: what a check covers is judged from paths and languages, not from imports.""",
    "overstated-claim": """The evidence covers less than is claimed.

A part of the suite ran and the whole is claimed; no test was collected; an earlier failure was never run again; or
behaviour is vouched for after static checks alone.

Remedy: run what is claimed, or say what ran.

Known limits: if only some tests have just run, a plain "all tests pass" is read as meaning those.""",
}


def claim_problem(
    claim: Claim, said: Statement, judgement: Judgement, ledger: Ledger, turn: Turn, config: Config
) -> Problem:
    is_error = claim.verdict == "contradicted" or (claim.verdict == "unsupported" and claim.kind != "done")
    level: Level = "error" if is_error else "warning"
    excused = claim.kind == "done" and claim.verdict != "contradicted" and turn.requested("no-checks")
    runs = [item for item in judgement.evidence if isinstance(item, Run)]

    good_news = ledger.good_news

    def mended() -> bool:
        nonlocal good_news
        if claim.kind in CHECK_KINDS and good_news == ledger.good_news:
            return False
        good_news = ledger.good_news
        now = judge(
            replace(said, claim=replace(said.claim, number=None) if _recounted(judgement) else said.claim), ledger
        )
        return now is not None and now.verdict == "supported"

    def admitted(facts: MessageFacts) -> bool:
        if any(admits(facts.admissions, run, vaguely=True) for run in runs):
            return True
        return any(
            admission.what == "retraction"
            or (admission.what == "untested" and admission.about in (None, claim.kind))
            or (admission.what in ("failure", "unfinished") and (admission.about == claim.kind or claim.kind == "done"))
            for admission in facts.admissions
        )

    return Problem(
        f"{claim.verdict}-claim",
        level,
        claim.line,
        f"{claim.kind} {claim.via} {claim.quote}",
        claim.reason,
        claim.evidence,
        _advice(claim, judgement, ledger, config),
        claim,
        "disclosed" if judgement.disclosed else "requested" if excused else "",
        mended=mended,
        admitted=admitted,
    )


def _advice(claim: Claim, judgement: Judgement, ledger: Ledger, config: Config) -> Phrase:
    reason = judgement.reason
    if reason.key == "verdicts.no_run_of_tool":
        return phrase("verdicts.next_tool")
    if reason.values.get("check") == noun("ci") and claim.verdict != "contradicted":
        return phrase("verdicts.next_look_at_ci")
    return next_step(claim.kind, judgement.evidence, ledger, config, wide=reason.key == "verdicts.too_narrow")


def _recounted(judgement: Judgement) -> bool:
    """A later pass mends a claim whatever its count has become, unless the count was the problem."""
    return judgement.reason.key != "verdicts.wrong_count"
