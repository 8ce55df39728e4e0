"""Cuts a session's audit down to some of its lines. The rest of the log has served as evidence."""

from auditor.gaps import describe, is_incomplete
from auditor.model import Session
from auditor.review.trace import Trace

ABOUT_EDITS = ("unverified-edit", "unrun-test")
"""The rules that a range judges anew, by its end state."""


def excerpt(session: Session, span: range, trace: Trace) -> Session:
    """The session with the claims, findings, gaps and counts of those lines only."""
    turns = range(trace.turn_at(span.start), trace.turn_at(span.stop - 1) + 1 if span else 0)
    findings = [
        found
        for found in session.findings
        if found.rule in ABOUT_EDITS or (found.turn in turns if found.path else found.line in span)
    ]
    gaps = tuple(gap for gap in session.gaps if gap.line in span or (span and gap.path) or is_incomplete([gap]))
    told = describe(session.gaps)
    edits = [edit for edit in trace.edits if edit.how != "format" and trace.line_of(edit.at) in span]
    counts = {
        "commands": sum(line in span for line in trace.command_lines),
        "edits": len(edits),
        "unverified_edits": 0,
        "turns": min(len(turns), session.counts["turns"]),
        "editing_turns": len({edit.at.turn for edit in edits if edit.stands}),
    }
    return session._replace(
        counts=counts,
        claims=tuple(claim for claim in session.claims if claim.line in span),
        findings=tuple(findings),
        notes=(*describe(gaps), *(note for note in session.notes if span and note not in told)),
        timeline=tuple(item for item in session.timeline if item.line in span or (span and item.path)),
        gaps=gaps,
        span=span,
    )
