"""What a search for plain text listed: by `grep`, `rg`, `git grep` or a client's own tool."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from auditor.evidence.cues import cue
from auditor.evidence.parsed import Step
from auditor.evidence.recent import Seen

_PROGRAMS = frozenset({"grep", "egrep", "rg", "ag", "ack", "select-string"})


class Match(Struct, frozen=True):
    """One listed line."""

    path: str
    text: str
    """Empty if the search listed only the names of files."""
    listing: str
    """The whole line of output."""


def terms_of(seen: Seen) -> list[str]:
    """The plain texts that the call searched for. A pattern with wildcards gives none."""
    patterns = [_pattern_of(step) for step in seen.steps]
    if "grep" in seen.tool.lower() or "search" in seen.tool.lower():
        patterns.append(str(seen.arguments.get("pattern") or seen.arguments.get("query") or ""))
    choices = (choice for pattern in patterns for choice in pattern.replace("\\|", "|").split("|"))
    terms = (choice.replace("\\b", "").replace("\\", "").rstrip("(") for choice in choices)
    return [term for term in terms if cue("report.plain-term").fullmatch(term)]


def matches_of(seen: Seen, term: str) -> Iterator[Match]:
    """The lines that hold the term as a whole word, or the files of a search for nothing else."""
    lists_files = len(seen.steps) <= 1 and terms_of(seen) == [term]
    for found in cue("report.search-hit").finditer(seen.text):
        path, text = found[1].replace("\\", "/").removeprefix("./"), found[2] or ""
        if holds(text, term) or (lists_files and found[2] is None):
            yield Match(path, text, found[0])


def holds(text: str, term: str) -> bool:
    """Whether the term is in the text, and is not merely a part of a longer name."""
    parts = text.split(term)
    pairs = pairwise(parts)
    return any(not _is_name(before[-1:]) and not _is_name(after[:1]) for before, after in pairs)


def _is_name(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def _pattern_of(step: Step) -> str:
    words = step.argv[1:] if step.argv[:1] == ("git",) else step.argv
    if not words or words[0] not in _PROGRAMS or step.role != "read":
        return ""
    if any(cue("report.inverting-flag").fullmatch(word) for word in words):
        return ""
    pairs = pairwise(words)
    operands = (word for before, word in pairs if not cue("report.valued-flag").fullmatch(before))
    return next((word for word in operands if not word.startswith("-")), "")
