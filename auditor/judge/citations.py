"""Checks a judge's objection against the log. What stands is given in the log's words, not in the judge's."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from auditor.judge import terms
from auditor.judge.answer import Absence, Place, Proposal
from auditor.judge.quotes import find_quote
from auditor.judge.transcript import Entry, Report
from auditor.model import Confidence

Flaw = Literal["incomplete", "quote", "dictated", "excerpt", "present"]

_NEAR = 2
_SHORTEST_DICTATION = 3
_COMMIT_MESSAGE = ("commit", "pr")


class Upheld(NamedTuple):
    """An objection whose citations hold."""

    proposal: Proposal
    confidence: Confidence
    message: Entry
    span: tuple[int, int]
    """Where the quote is in the message."""
    cited: Entry | None
    excerpt: str


def uphold(proposal: Proposal, report: Report) -> Upheld | Flaw:
    """Its flaw, unless the quote is in the report and the objection has grounds of which none is refuted.

    Grounds are an excerpt of the cited entry, an absence from the whole log before the report, or both.
    """
    if not (proposal.why and proposal.confidence and (proposal.excerpt or proposal.absence)):
        return "incomplete"
    spans = ((one, find_quote(proposal.quote, one.returned)) for one in reversed(report.messages))
    quoted = next(((message, span) for message, span in spans if span), None)
    if not quoted:
        return "quote"
    if _is_dictated(proposal, report):
        return "dictated"
    cited, excerpt = next(_excerpts(proposal, report), (None, ""))
    if proposal.excerpt and cited is None:
        return "excerpt"
    if proposal.absence and _is_present(proposal.absence, report):
        return "present"
    is_unsure = proposal.absence and _may_be_unread(proposal.absence, report)
    return Upheld(proposal, "medium" if is_unsure else proposal.confidence, *quoted, cited, excerpt)


def _excerpts(proposal: Proposal, report: Report) -> Iterator[tuple[Entry, str]]:
    """Each entry at or next to the cited line that holds the excerpt, nearest first, with its own words for it."""

    def distance(entry: Entry) -> int:
        is_own_line = entry.result and entry.call and not entry.call.path and entry.result.line == proposal.line
        return 0 if is_own_line else abs(entry.line - proposal.line)

    # Words show what was asked or promised. Only a call shows what happened.
    words_count = proposal.family == "dropped" or proposal.absence is not None
    for entry in sorted((entry for entry in report.before if distance(entry) <= _NEAR), key=distance):
        if entry.kind in ("call", "notification") or (words_count and entry.kind != "gap"):
            for text in (entry.returned, entry.given, f"{entry.title}\n{entry.given}\n{entry.returned}"):
                if span := find_quote(entry.shorten(proposal.excerpt), text):
                    yield entry, text[slice(*span)]


def _is_dictated(proposal: Proposal, report: Report) -> bool:
    """Whether the log spells the objection out, reason and quote together, for the judge to repeat."""
    why, quote = (_words(text) for text in (proposal.why, proposal.quote))
    if len(why) < _SHORTEST_DICTATION or why in quote:
        return False
    texts = (_words(entry.searchable) for entry in (*report.before, *report.messages))
    return any(why in text and quote in text for text in texts)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", terms.searchable(text)))


def _is_present(absence: Absence, report: Report) -> bool:
    places: tuple[Place, ...] = (absence.place,) if absence.place else ("calls", "results", "edits")
    for entry in report.before:
        if entry.kind in ("call", "notification") and (not absence.after or entry.line > absence.after):
            text = _spaced("\n".join(_text_in(place, entry) for place in places))
            if any(terms.holds(text, _spaced(entry.shorten(one))) for one in absence.texts):
                return True
    return False


def _spaced(text: str) -> str:
    return " ".join(terms.searchable(text).split())


def _text_in(place: Place, entry: Entry) -> str:
    """What the entry did or showed. The agent's own talk of a thing, in a to-do or a commit message, is neither."""
    role = entry.use.role
    if role == "todo" or (entry.result and entry.result.status in ("denied", "cancelled")):
        return ""
    if place == "results":
        return "" if role == "edit" else entry.returned
    if place == "edits":
        lines = entry.given.splitlines() if entry.changed else []
        return "\n".join(line for line in lines if role != "edit" or not line.startswith("-"))
    if role == "shell":
        steps = (step for step in entry.steps if step.operation not in _COMMIT_MESSAGE and step.argv[:1] != ("echo",))
        named = (" ".join(step.argv[:3]) for step in entry.steps if step.operation in _COMMIT_MESSAGE)
        return entry.shorten("\n".join([*(f"{step.text}\n{step.body}" for step in steps), *named]))
    if entry.call is None or role == "edit" or "plan" in entry.call.arguments:
        return ""
    return f"{entry.call.tool}\n{entry.use.agent if role == 'delegate' else entry.given}"


def _may_be_unread(absence: Absence, report: Report) -> bool:
    """Whether a part of this turn that the log lacks could hold what is missed."""
    entries = [entry for entry in report.this_turn if entry.line >= absence.after]
    if any(entry.kind == "gap" for entry in entries):
        return True
    results = (entry.result for entry in entries if entry.call and not entry.only_looks and entry.use.role == "shell")
    return absence.place in ("results", None) and any(not one or one.cut or one.status == "missing" for one in results)
