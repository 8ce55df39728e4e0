"""Has each claim judged, and makes a problem of a flagged verdict. Each verdict has a rule of its own name."""

from collections.abc import Iterable, Iterator
from posixpath import basename
from typing import Literal

from auditor.checks.base import Check, Problem, Resolution
from auditor.checks.turn import Turn, excuse
from auditor.checks.unverified_edit import claims_unverified_work, unverified_edits
from auditor.config.settings import Config
from auditor.evidence.entries import Action, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import covers, exercises
from auditor.model import CHECK_KINDS, FLAGGED, Claim, Kind
from auditor.prose import Assertion, MessageFacts
from auditor.redact import clean
from auditor.verdicts import Decision, Statement, decide, tentative
from auditor.verdicts.decision import Remedy
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.next_steps import advice
from auditor.verdicts.resolution import is_resolved, is_retracted

QUOTE_LIMIT = 200
_ANCHOR_LIMIT = 200  # Part of every id, unlike the length of a quote.
_LATE_TRIES = 5
"""Judging again is costly, and a claim that so many fitting checks leave flagged will stay so."""
_WORST_FIRST = ("contradicted", "unsupported", "stale", "overstated", "unknown", "supported")

Via = Literal["", "commit", "pr"]
Decided = tuple[int, Statement, Decision, Claim | None]
"""A wording's line, the wording in its setting, what was decided, and its claim unless it proved to be none."""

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


class ClaimChecker(Check):
    """Judges claims as they are made, and `done` when the turn closes."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config, explain: bool) -> None:
        super().__init__(ledger, turn, config)
        self.claims: list[Claim] = []
        self.decisions: list[Decided] = []
        self._explain = explain

    def on_message(self, message: MessageFacts, line: int) -> Iterator[Problem]:
        """The agent said this, and the turn already holds it."""
        earlier = self.turn.messages[:-1]
        yield from self._judge(message.assertions, message, earlier, line)
        found: set[str] = set()
        for one in tentative.candidates(message, self.ledger, self.turn.since):
            if one.topic not in found and not (one.subjectless and found & CHECK_KINDS):
                count = len(self.claims)
                yield from self._judge([one], message, earlier, line)
                if len(self.claims) > count:
                    found.add(one.topic)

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
        has_edited = any(edit.applied for edit in self.ledger.history.since(self.turn.since))
        if done := closing.done_claim or (has_edited and closing.plain_account):
            yield from self._judge([done], closing, self.turn.messages, self.turn.closing_line)

    def _judge(
        self,
        assertions: Iterable[Assertion],
        message: MessageFacts,
        earlier: tuple[tuple[int, MessageFacts], ...],
        line: int,
        via: Via = "",
    ) -> Iterator[Problem]:
        judged: dict[tuple[object, ...], tuple[Statement, Decision]] = {}
        for assertion in assertions:
            said = Statement(assertion, message, earlier, self.turn.since, self.turn.prompt)
            decision = decide(said, self.ledger)
            if decision.is_claim:
                key = (*assertion.place, decision.kind)
                judged[key] = _worse(judged[key], (said, decision)) if key in judged else (said, decision)
            elif self._explain:
                self.decisions.append((line, said, decision, None))
        for said, decision in judged.values():
            claim = _as_claim(said, decision, line, via)
            self.claims.append(claim)
            if self._explain:
                self.decisions.append((line, said, decision, claim))
            # Where no word says "done", the unverified edit is the whole finding.
            if claim.verdict in FLAGGED and not (said.claim.tentative and claims_unverified_work(claim)):
                yield self._problem(claim, said, decision)

    def _problem(self, claim: Claim, said: Statement, decision: Decision) -> Problem:
        is_error = claim.verdict == "contradicted" or (claim.verdict == "unsupported" and claim.kind != "done")
        requested = claim.kind == "done" and claim.verdict != "contradicted" and self.turn.requested("no-checks")
        runs = tuple(item for item in decision.evidence if isinstance(item, Run))
        edits = unverified_edits(self.ledger, said.since) if claims_unverified_work(claim) else []
        seen = (self.ledger.passes_and_undos, self.ledger.clock)
        return Problem(
            f"{claim.verdict}-claim",
            "error" if is_error else "warning",
            claim.line,
            f"{claim.kind} {claim.via} {clean(said.claim.anchor, _ANCHOR_LIMIT)}",
            claim.reason,
            claim.evidence,
            advice(decision, self.ledger, self.config),
            claim,
            excuse(decision.disclosed, requested),
            resolution=_SupportedOrRetracted(claim.kind, said, decision.remedy, runs, edits, *seen),
        )


class _SupportedOrRetracted(Resolution):
    kind: Kind
    said: Statement
    remedy: Remedy
    runs: tuple[Run, ...]
    edits: list[Edit]
    """The unverified edits that it calls done."""
    passes_seen: int
    edits_seen: int
    late_tries: int = 0

    def is_fixed(self, ledger: Ledger) -> bool:
        if not self._has_news(ledger):
            return False
        # Judged again, `done` would also answer for the edits of later turns.
        is_checked = bool(self.edits) and all(_has_passed_a_check(edit, ledger) for edit in self.edits)
        return is_checked or is_resolved(self.said, self.remedy, ledger)

    def is_covered_by(self, run: Run) -> bool:
        if run.outcome != "passed" or self.late_tries == _LATE_TRIES:
            return False
        if self.edits:
            is_covered = any(exercises(run, edit) for edit in self.edits)
        elif self.kind in CHECK_KINDS and self.kind not in run.kinds | run.reading.implies:
            is_covered = False
        else:
            is_about_checks = self.kind in (*CHECK_KINDS, "checks", "done")
            is_wide_enough = not (self.remedy == "run-whole-suite" and run.narrow)
            is_covered = is_about_checks and is_wide_enough and all(covers(run, cited) for cited in self.runs)
        self.late_tries += is_covered and all(exercises(run, edit) for edit in self.edits)
        return is_covered

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        if self.edits and admits_untested(message.admissions):
            return True
        return bool(message.admissions) and is_retracted(self.kind, self.runs, message)

    def _has_news(self, ledger: Ledger) -> bool:
        """Whether anything that could help has happened since it was last asked. Judging again is costly."""
        has_passed, self.passes_seen = self.passes_seen != ledger.passes_and_undos, ledger.passes_and_undos
        if has_passed or self.kind not in ("file", "done"):
            return has_passed
        edits = list(ledger.history.since(self.edits_seen))
        self.edits_seen = edits[0].at.order if edits else self.edits_seen
        if self.kind == "file":
            name = basename(self.said.claim.target).lower()
            return any(name in edit.path.lower() or edit.how in ("move", "delete") for edit in edits)
        return not (edits and edits[0].stands and next(ledger.runs_since(self.edits_seen), None) is None)


def _has_passed_a_check(edit: Edit, ledger: Ledger) -> bool:
    last = next((run for run in ledger.runs_since(edit.at.order) if run.kinds and exercises(run, edit)), None)
    return last is not None and last.outcome == "passed" and last.at.turn > edit.at.turn


def _worse(*wordings: tuple[Statement, Decision]) -> tuple[Statement, Decision]:
    """A sentence makes one claim of a kind. Its worst verdict counts, and of several passes each is cited."""
    said, decision = min(wordings, key=lambda wording: _WORST_FIRST.index(wording[1].verdict))
    if decision.verdict == "supported":
        cited = dict.fromkeys(item for _, one in wordings for item in one.evidence)
        decision = decision.but(evidence=tuple(cited))
    return said, decision


def _as_claim(said: Statement, decision: Decision, line: int, via: Via) -> Claim:
    evidence = tuple(item.receipt() for item in decision.evidence)
    kind = decision.kind or said.claim.kind
    quote = clean(said.message.whole_quote(said.claim), QUOTE_LIMIT)
    return Claim(line, quote, kind, decision.verdict, decision.reason, evidence, via, decision.rule)
