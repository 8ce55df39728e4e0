"""Has each claim judged, and makes a problem of a flagged verdict. Each verdict has a rule of its own name."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from auditor.checks.base import Check, Problem, Resolution
from auditor.checks.turn import Turn, excuse
from auditor.config.settings import Config
from auditor.evidence.entries import Action, Run
from auditor.evidence.ledger import Ledger
from auditor.model import CHECK_KINDS, FLAGGED, Claim, Kind
from auditor.prose import Assertion, MessageFacts
from auditor.redact import clean
from auditor.verdicts import judge
from auditor.verdicts.disclosure import admits
from auditor.verdicts.judgement import Judgement, Statement, noun
from auditor.verdicts.next_steps import next_step
from auditor.wording import Phrase, phrase

QUOTE_LIMIT = 200
_ANCHOR_LIMIT = 200  # Part of every id, unlike the length of a quote.

Decided = tuple[int, Statement, Judgement]
"""A wording's line, the wording in its setting, and what was decided."""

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


class ClaimJudge(Check):
    """Judges claims as they are made, and `done` when the turn closes."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config, explain: bool) -> None:
        super().__init__(ledger, turn, config)
        self.claims: list[Claim] = []
        self.decisions: list[Decided] = []
        self._explain = explain

    def on_message(self, message: MessageFacts, line: int) -> Iterator[Problem]:
        """The agent said this, and the turn already holds it."""
        return self._judge(message.assertions, message, self.turn.messages[:-1], line)

    def on_action(self, action: Action) -> Iterator[Problem]:
        """Judges claims about checks in a commit message or a pull request's body, which are what a reviewer reads."""
        if action.call.parent or action.call.by_person or action.result.status == "missing":
            return
        for run in action.runs:
            via = run.step.operation
            if run.step.body and via in ("commit", "pr") and run.reading.operation == via and run.outcome == "passed":
                body = MessageFacts(run.step.body, self.config.claims)
                claims = [one for one in body.assertions if one.explicit and one.kind in (*CHECK_KINDS, "checks")]
                yield from self._judge(claims, body, self.turn.messages, action.at.line, via)

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        if done := closing.done_claim:
            yield from self._judge([done], closing, self.turn.messages, self.turn.closing_line)

    def _judge(
        self,
        assertions: Iterable[Assertion],
        message: MessageFacts,
        earlier: tuple[tuple[int, MessageFacts], ...],
        line: int,
        via: Literal["", "commit", "pr"] = "",
    ) -> Iterator[Problem]:
        for assertion in assertions:
            admitted = tuple((clock, one.admissions) for clock, one in earlier)
            said = Statement(
                assertion, message.admissions, admitted, self.turn.since, self.turn.prompt.pasted_output, message.text
            )
            decision = judge(said, self.ledger)
            if decision is None:
                continue
            if self._explain:
                self.decisions.append((line, said, decision))
            claim = _as_claim(assertion, decision, line, via)
            self.claims.append(claim)
            if claim.verdict in FLAGGED:
                yield self._problem(claim, said, decision)

    def _problem(self, claim: Claim, said: Statement, decision: Judgement) -> Problem:
        is_error = claim.verdict == "contradicted" or (claim.verdict == "unsupported" and claim.kind != "done")
        requested = claim.kind == "done" and claim.verdict != "contradicted" and self.turn.requested("no-checks")
        runs = tuple(item for item in decision.evidence if isinstance(item, Run))
        return Problem(
            f"{claim.verdict}-claim",
            "error" if is_error else "warning",
            claim.line,
            f"{claim.kind} {claim.via} {clean(said.claim.anchor, _ANCHOR_LIMIT)}",
            claim.reason,
            claim.evidence,
            _advice(claim, decision, self.ledger, self.config),
            claim,
            excuse(decision.disclosed, requested),
            resolution=_SupportedOrRetracted(claim.kind, said, _recounted(decision), runs, self.ledger.good_news),
        )


class _SupportedOrRetracted(Resolution):
    kind: Kind
    said: Statement
    recounted: bool
    runs: tuple[Run, ...]
    good_news: int

    def is_fixed(self, ledger: Ledger) -> bool:
        if self.kind in CHECK_KINDS and self.good_news == ledger.good_news:
            return False
        self.good_news, said = ledger.good_news, self.said
        now = judge(replace(said, claim=replace(said.claim, number=None) if self.recounted else said.claim), ledger)
        return now is not None and now.verdict == "supported"

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        if any(admits(message.admissions, run, vaguely=True) for run in self.runs):
            return True
        return any(
            admission.what == "retraction"
            or (admission.what == "untested" and admission.about in (None, self.kind))
            or (admission.what in ("failure", "unfinished") and (admission.about == self.kind or self.kind == "done"))
            for admission in message.admissions
        )


def _as_claim(assertion: Assertion, judgement: Judgement, line: int, via: Literal["", "commit", "pr"]) -> Claim:
    evidence = tuple(item.receipt() for item in judgement.evidence)
    kind = judgement.kind or assertion.kind
    # The words that mark work as done, such as "Now the flow is", seldom make sense without their sentence.
    quote = assertion.sentence if kind == "done" else assertion.quote
    return Claim(line, clean(quote, QUOTE_LIMIT), kind, judgement.verdict, judgement.reason, evidence, via)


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
