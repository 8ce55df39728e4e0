"""A session as the HTML report lays it out: its problems, then its turns, each with what was asked, run and claimed."""

import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from auditor.model import FLAGGED, Claim, Evidence, Finding, Request, Session
from auditor.output import receipts
from auditor.output.receipts import Receipt
from auditor.output.text import one_line
from auditor.output.view import View, claims_besides, distinct, severity

_TITLE_LENGTH = 110
_CALLS_A_ROW = 100


class Entry(NamedTuple):
    """A finding, or a claim that has none."""

    id: str
    line: int
    state: str
    """A verdict; `other` for a problem about no claim; `resolved` or `note` for a finding that is no problem."""
    quote: str
    message: str
    tag: str
    receipts: list[Receipt]
    finding: Finding | None = None
    is_problem: bool = False
    other_ids: tuple[str, ...] = ()
    """Those of the findings that are folded into it."""

    @property
    def tone(self) -> str:
        """The class that gives it its colour."""
        return self.finding.level if self.finding and self.state == "other" else self.state

    @property
    def evidence_lines(self) -> list[int]:
        """The lines of the main log whose runs and edits it cites."""
        return [row.line for row in self.receipts if row.role in ("run", "edit") and not row.path]


class Row(NamedTuple):
    """A line of a turn, which is also a mark on the timeline: an entry, or some like calls in a row."""

    id: str
    lane: str
    """`claim`, `run` or `edit`."""
    tone: str
    line: int
    label: str
    text: str
    entry: Entry | None = None
    calls: tuple[Receipt, ...] = ()


class Turn(NamedTuple):
    """What was asked, and what followed. Number 0 is what came before any request."""

    number: int
    request: str
    rows: list[Row]

    @property
    def problems(self) -> list[Entry]:
        """The entries that need attention."""
        return [row.entry for row in self.rows if row.entry and row.entry.is_problem]


def session_id(session: Session) -> str:
    """The id of a session's element. It is the same in any report, and after the log has grown."""
    name = (session.session_id, os.path.basename(session.path)) if session.session_id else session.path
    return f"s-{sha256(ascii(name).encode()).hexdigest()[:10]}"


def title(session: Session) -> str:
    """The project and the first request, or else the log's name."""
    project = re.split(r"[/\\]", session.project.rstrip("/\\"))[-1]
    request = shorten(session.requests[0].text) if session.requests else ""
    return " · ".join(filter(None, [one_line(project), request or one_line(os.path.basename(session.path))]))


def shorten(text: str) -> str:
    """The start of a text, on one line."""
    text = one_line(text)
    return text if len(text) <= _TITLE_LENGTH else f"{text[:_TITLE_LENGTH].rstrip()}…"


def entries(session: Session, view: View) -> list[Entry]:
    """A session's entries: problems first, the worst at the top; then the rest in the log's order."""
    shown = distinct(session)
    folded: dict[str, list[str]] = {found.id: [] for found in shown}
    for found in session.findings:
        if found.id not in folded and found.shown_with in folded:
            folded[found.shown_with].append(f"f-{found.id}")
    name = _Names(session_id(session))
    listed = [_of_finding(found, view)._replace(other_ids=tuple(folded[found.id])) for found in shown]
    listed += [_of_claim(name(f"{claim.kind}-{claim.line}"), claim, view) for claim in claims_besides(shown, session)]
    return sorted(listed, key=lambda e: (severity(e.finding) if e.finding and e.is_problem else 9, e.line))


def turns(session: Session, listed: list[Entry], most_calls: int, view: View) -> list[Turn]:
    """The turns with these entries and the last `most_calls` runs and edits, in the log's order.

    If anything is left out for size, so are the turns that it leaves empty.
    """
    requests = [Request(0, ""), *session.requests]
    starts = [request.line for request in requests]
    cited = {line for entry in listed for line in entry.evidence_lines}
    rows = [*list(_call_rows(session, view))[-most_calls:], *(_entry_row(entry, view) for entry in listed)]
    rows.sort(key=lambda row: (row.line, row.lane != "claim"))
    by_turn = {
        number: list(_merged(list(own), cited))
        for number, own in groupby(rows, lambda row: bisect_right(starts, row.line) - 1)
    }
    is_whole = max(len(session.timeline), len(session.requests)) <= most_calls
    return [
        Turn(number, request.text, by_turn.get(number, []))
        for number, request in enumerate(requests)
        if number in by_turn or (number and is_whole)
    ]


class _Names:
    """Gives a session's elements ids, numbering those that would be the same."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._seen: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        self._seen[name] += 1
        return f"{self._prefix}-{name}" + (f"-{self._seen[name]}" if self._seen[name] > 1 else "")


def _of_finding(finding: Finding, view: View) -> Entry:
    claim, is_problem = finding.claim, view.is_problem(finding)
    verdict = claim.verdict if claim else "other"
    state = verdict if is_problem else "resolved" if finding.resolved else "note"
    quote = claim.quote if claim else finding.objection.quote if finding.objection else ""
    message, rows = receipts.message(finding, view), receipts.of_finding(finding, view)
    return Entry(
        f"f-{finding.id}", finding.line, state, one_line(quote), message, finding.rule, rows, finding, is_problem
    )


def _of_claim(name: str, claim: Claim, view: View) -> Entry:
    # A flagged claim with no finding of its own is not counted as a problem, so it must not look like one.
    state = "note" if claim.verdict in FLAGGED else claim.verdict
    reason, kind = one_line(claim.reason.say(view.language)), view.say(f"kind-{claim.kind}")
    return Entry(name, claim.line, state, one_line(claim.quote), reason, kind, receipts.of_claim(claim, view))


def _entry_row(entry: Entry, view: View) -> Row:
    label = view.say(entry.tone)
    return Row(entry.id, "claim", entry.tone, entry.line, label, shorten(entry.quote or entry.message), entry)


def _call_rows(session: Session, view: View) -> Iterator[Row]:
    name, line = _Names(session_id(session)), 0
    for item in session.timeline:
        # A subagent's lines count in another file, so its work is placed where the main log had got to.
        line = line if item.path else item.line
        receipt = receipts.of_evidence(item, view)
        label = view.say(f"outcome-{item.outcome or 'unknown'}" if _is_result(item) else item.role)
        yield Row(name(f"{item.role}-{line}"), item.role, _tone(item), line, label, receipt.text, calls=(receipt,))


def _is_result(item: Evidence) -> bool:
    """Whether its outcome is worth a badge. That a commit or a script succeeded says nothing of the code."""
    return item.role == "run" and (item.is_check or item.outcome == "failed")


def _tone(item: Evidence) -> str:
    if not _is_result(item):
        return "changed" if item.role == "edit" else "plain"
    return item.outcome if item.outcome in ("passed", "failed") else "unknown"


def _merged(rows: list[Row], cited: set[int]) -> Iterator[Row]:
    """Like neighbours as one row, unless an entry cites one of them."""
    for _, group in groupby(rows, lambda row: (row.lane, row.label, row.entry, row.line in cited and row.line)):
        alike = list(group)
        for start in range(0, len(alike), _CALLS_A_ROW):
            calls = tuple(call for row in alike[start : start + _CALLS_A_ROW] for call in row.calls)
            text = ", ".join(dict.fromkeys(call.text for call in calls)) if calls else alike[start].text
            yield alike[start]._replace(text=shorten(text), calls=calls)
