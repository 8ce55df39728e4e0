"""A session as the HTML report lays it out: a list of entries, and a timeline of marks."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from auditor.model import Claim, Evidence, Finding, Session
from auditor.output import receipts
from auditor.output.receipts import Receipt
from auditor.output.text import one_line
from auditor.output.view import View, claims_besides, distinct, severity
from auditor.wording import phrase

_CAPTION_LENGTH = 140


class Entry(NamedTuple):
    """A finding, or a claim that has none."""

    line: int
    verdict: str
    """`other` for a finding about no claim."""
    title: str
    reason: str
    tag: str
    receipts: list[Receipt]
    finding: Finding | None = None
    is_problem: bool = False

    @property
    def evidence_lines(self) -> list[int]:
        """The lines of the main log whose runs and edits it cites."""
        return [row.line for row in self.receipts if row.role in ("run", "edit") and not row.path]


class Mark(NamedTuple):
    """A point on the timeline."""

    lane: str
    state: str
    line: int
    caption: str
    entry: int | None = None
    """For a claim, its place among the entries."""


def entries(session: Session, view: View) -> list[Entry]:
    """A session's entries: problems first, the worst at the top; then the rest in the log's order."""
    shown = distinct(session)
    claims = claims_besides(shown, session)
    listed = [*(_of_finding(found, view) for found in shown), *(_of_claim(claim, view) for claim in claims)]
    return sorted(listed, key=lambda e: (severity(e.finding) if e.finding and e.is_problem else 9, e.line))


def marks(session: Session, listed: list[Entry], view: View) -> list[Mark]:
    """A session's timeline, in the log's order. Like neighbours share a mark, unless an entry cites one of them."""
    cited = {line for entry in listed for line in entry.evidence_lines}
    items = [*_evidence_marks(session, view), *_claim_marks(listed, view)]
    items.sort(key=lambda mark: (mark.line, mark.lane != "claim"))
    merged = []
    for _, alike in groupby(items, lambda mark: (mark.lane, mark.state, mark.entry, mark.line in cited and mark.line)):
        first, *more = alike
        if more:
            caption = phrase("page.several", text=first.caption, count=len(more)).say(view.language)
            first = first._replace(caption=caption)
        merged.append(first)
    return merged


def _of_finding(finding: Finding, view: View) -> Entry:
    message, rows = receipts.message(finding, view), receipts.of_finding(finding, view)
    if finding.claim:
        entry = Entry(finding.line, finding.claim.verdict, one_line(finding.claim.quote), message, finding.rule, rows)
    else:
        # The page shows a claim's words as the title, and has no row for them.
        rows = [row._replace(role="text") if row.role == "said" else row for row in rows]
        entry = Entry(finding.line, "other", message, "", finding.rule, rows)
    return entry._replace(finding=finding, is_problem=view.is_problem(finding))


def _of_claim(claim: Claim, view: View) -> Entry:
    reason, kind = one_line(claim.reason.say(view.language)), view.say(f"kind-{claim.kind}")
    return Entry(claim.line, claim.verdict, one_line(claim.quote), reason, kind, receipts.of_claim(claim, view))


def _claim_marks(listed: list[Entry], view: View) -> Iterator[Mark]:
    for number, entry in enumerate(listed):
        if entry.verdict != "other":
            caption = _caption(view, entry.line, view.say(entry.verdict), entry.title)
            yield Mark("claim", entry.verdict, entry.line, caption, number)


def _evidence_marks(session: Session, view: View) -> Iterator[Mark]:
    line = 0
    for item in session.timeline:
        # A subagent's lines count in another file, so its work is placed where the main log had got to.
        line = line if item.path else item.line
        what = view.say(f"outcome-{item.outcome or 'unknown'}" if item.role == "run" else "edit")
        yield Mark(item.role, _state(item), line, _caption(view, item.line, what, item.text))


def _state(item: Evidence) -> str:
    if item.role == "edit":
        return "changed"
    return item.outcome if item.outcome in ("passed", "failed") else "unknown"


def _caption(view: View, line: int, what: str, text: str) -> str:
    text = one_line(text)
    text = text if len(text) <= _CAPTION_LENGTH else f"{text[:_CAPTION_LENGTH]}…"
    return f"{view.say('line', line=line)} · {what} · {text}"
