"""Gathers what bears on one line. All text from the log is masked here, and no sentence has a language yet."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.evidence.entries import Run
from auditor.explain.causes import Cause, cause_of
from auditor.explain.replay import Replay
from auditor.model import Claim, Evidence, Finding, Kind, Session
from auditor.prose import Assertion
from auditor.redact import clean
from auditor.verdicts import Decision, Statement
from auditor.verdicts.rules import sentence
from auditor.wording import Phrase, phrase

_QUOTE_LIMIT = 200
_NEAREST = 4


class Step(NamedTuple):
    """One step towards a verdict: a choice of run, an edit, or an objection that was waived or overruled."""

    what: str
    text: Phrase
    rule: str
    evidence: tuple[Evidence, ...]


class ExplainedClaim(NamedTuple):
    """A claim, how its words were read, and the steps to its verdict."""

    claim: Claim
    matched_by: str
    reading: tuple[Phrase, ...]
    steps: tuple[Step, ...]
    cause: Cause | None


class Cancelled(NamedTuple):
    """Words that look like a claim and are none."""

    quote: str
    kind: Kind
    cancelled_by: str
    cue: str
    why: Phrase


class Explanation(NamedTuple):
    """All that the audit made of one line."""

    path: str
    line: int
    claims: list[ExplainedClaim]
    cancelled: list[Cancelled]
    findings: list[Finding]
    calls: list[Evidence]
    """The runs and code edits of a call at that line."""
    notes: list[Phrase]


def explain_line(replay: Replay, line: int, finding: Finding | None = None) -> Explanation:
    """Explains a line of the main log, or with `finding` only that finding and its claim."""
    session = replay.session
    claims = [
        _explained(replay, position, said, decision, claim)
        for position, (said, decision, claim) in enumerate(replay.decided_at(line))
        if claim and (finding is None or claim == finding.claim)
    ]
    if finding:
        return Explanation(session.path, line, claims, [], [finding], [], [])
    findings = [one for one in session.findings if one.line == line and not one.path]
    calls = [one for one in session.timeline if one.line == line and not one.path]
    found = Explanation(session.path, line, claims, list(_cancelled(replay, line)), findings, calls, [])
    return found._replace(notes=[*_notes(replay, found), *_judge_notes(session)])


def _explained(replay: Replay, position: int, said: Statement, decision: Decision, claim: Claim) -> ExplainedClaim:
    steps = tuple(
        Step(note.what, sentence(f"note.{note.what}"), note.rule, tuple(item.receipt() for item in note.evidence))
        for note in decision.trace
    )
    runs = [item for item in decision.evidence if isinstance(item, Run)]
    cause = cause_of(replay, claim, position, decision.gap, runs) if claim.verdict == "unknown" else None
    return ExplainedClaim(claim, said.claim.rule, tuple(_reading(said.claim, claim.kind)), steps, cause)


def _reading(words: Assertion, kind: Kind) -> Iterator[Phrase]:
    yield phrase(
        "explain.read-explicit" if words.explicit else "explain.read-loose", kind=phrase(f"output.kind-{kind}")
    )
    if words.number:
        yield phrase("explain.read-number", number=words.number)
    if words.scope != "plain":
        yield phrase(f"explain.read-{words.scope}")
    if names := words.command or words.target or ", ".join(words.names):
        yield phrase("explain.read-names", names=clean(names, _QUOTE_LIMIT))
    if words.earlier:
        yield phrase("explain.read-earlier")


def _cancelled(replay: Replay, line: int) -> Iterator[Cancelled]:
    decided = replay.decided_at(line)
    for said, decision, claim in decided:
        if claim is None:
            yield _as_cancelled(said.claim, sentence(decision.rule), decision.rule)
    for message in replay.messages_at(line):
        if message.done_claim and all(said.claim.kind != "done" for said, _, _ in decided):
            yield _as_cancelled(message.done_claim, phrase("explain.not-closing"))
        for candidate in message.candidates:
            if candidate.cancelled_by:
                cue = clean(candidate.cue, _QUOTE_LIMIT).strip()
                why = phrase("explain.cancelled", cue=cue) if cue else phrase("explain.cancelled-by-form")
                yield _as_cancelled(candidate.claim, why, candidate.cancelled_by, cue)


def _as_cancelled(words: Assertion, why: Phrase, rule: str = "", cue: str = "") -> Cancelled:
    return Cancelled(clean(words.sentence, _QUOTE_LIMIT), words.kind, rule, cue, why)


def _notes(replay: Replay, found: Explanation) -> Iterator[Phrase]:
    session, line = replay.session, found.line
    if citing := {claim.line for claim in session.claims if any(call in claim.evidence for call in found.calls)}:
        yield phrase("explain.cited-by", lines=", ".join(map(str, sorted(citing))))
    if found.claims or found.cancelled or found.findings or found.calls:
        return
    yield phrase("explain.no-claim") if replay.messages_at(line) else phrase("explain.nothing-here", line=line)
    lines = {claim.line for claim in session.claims} | {one.line for one in session.findings if not one.path}
    if nearest := sorted(lines, key=lambda other: abs(other - line))[:_NEAREST]:
        yield phrase("explain.nearest", lines=", ".join(map(str, sorted(nearest))))


def _judge_notes(session: Session) -> Iterator[Phrase]:
    """What became of the one report that was put to a judge, other than findings."""
    if opinion := session.second_opinion:
        yield from opinion.dropped
        if opinion.failure:
            yield opinion.failure
        elif opinion.judged and not opinion.dropped and not any(finding.objection for finding in session.findings):
            yield phrase("judge.no-objection", judge=opinion.judge)
