"""Tells what was not read: the sentences for a session's gaps, and whether they leave its audit incomplete."""

from collections.abc import Iterable

from auditor.events import Gap, GapCause
from auditor.model import Session
from auditor.wording import Phrase, phrase
from auditor.wording.lines import list_lines

_WHOLE_LOG: tuple[GapCause, ...] = ("cut-file", "unread-calls")


def is_incomplete(gaps: Iterable[Gap]) -> bool:
    """Whether so much was not read that a gate must not pass: a cut file, unknown calls, or many lost records."""
    return any(gap.extensive or (gap.cause in _WHOLE_LOG and not gap.path) for gap in gaps)


def why_incomplete(gaps: Iterable[Gap]) -> Phrase | None:
    """The sentence for what leaves the audit incomplete, or None if it is complete enough for a gate."""
    return next(iter(describe(gap for gap in gaps if is_incomplete([gap]))), None)


def why_unfinished(session: Session) -> Phrase | None:
    """The sentence for what keeps a gate from passing: what was not read, or else a report that was not judged."""
    return why_incomplete(session.gaps) or (session.second_opinion.failure if session.second_opinion else None)


def describe(gaps: Iterable[Gap]) -> list[Phrase]:
    """One sentence for each cause in each file, with the first few lines. Extensive loss is told first."""
    lines: dict[tuple[GapCause, str], set[int]] = {}
    warning = []
    for gap in gaps:
        lines.setdefault((gap.cause, gap.path), set()).add(gap.line)
        if gap.extensive:
            warning = [phrase("gaps.extensive")]
    return warning + [_sentence(cause, path, found) for (cause, path), found in lines.items()]


def _sentence(cause: GapCause, path: str, lines: set[int]) -> Phrase:
    sentence = phrase(f"gaps.{cause}", count=len(lines), lines=list_lines(lines))
    return phrase("gaps.in-file", path=path, sentence=sentence) if path else sentence
