"""Finds words that only may be a claim. The caller keeps those that the turn's calls bear out.

These readings are too broad to stand alone: a figure or name that a run printed, a word of success anywhere near a
check's name, a status line under a title or in a code block, and a claim that only a weak cue cancelled.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.prose.blocks import Block
from auditor.prose.finder import Finder
from auditor.prose.reader import MessageReader
from auditor.prose.results import breath_around
from auditor.prose.rulebook import Rulebook
from auditor.prose.sentences import Masked
from auditor.prose.statements import Assertion
from auditor.prose.subjects import CHECKS
from auditor.prose.titles import as_status_lines
from auditor.prose.triggers import triggered_blocks


class Echo(Struct, frozen=True):
    """Something that a run printed or is called, and what a message would claim by repeating it."""

    words: str
    """In lower case."""
    claim: Assertion
    needs_success: bool = False
    """It says nothing without a word of success, as a tool's name or a small number does not."""


def find_tentative(
    blocks: list[Block], reader: MessageReader, book: Rulebook, kinds: Collection[str], echoes: Sequence[Echo]
) -> Iterator[Assertion]:
    """Candidates of these kinds, the surest first. `reader` has read the same blocks."""
    wanted = book.tentative_rules(frozenset(kinds))
    for echo in echoes:
        yield from _echoed(blocks, reader, book, echo)
    yield from (replace(one.claim, softened=True) for one in reader.cancelled if one.cancelled_by in book.weak_cues)
    restated = triggered_blocks([line for one in blocks for line in as_status_lines(one, book)], book, False)
    yield from reader.read_again(wanted | book.claim_bits, restated)
    yield from (claim for claim in reader.read_again(wanted) if claim.explicit)


def _echoed(blocks: list[Block], reader: MessageReader, book: Rulebook, echo: Echo) -> Iterator[Assertion]:
    for block in blocks:
        if echo.words not in block.text.lower() or reader.role(block) in ("plan", "retold"):
            continue
        for sentence in Masked(block.text, book.fold(block.text), block.breaks).sentences():
            for at in sentence.places_of(echo.words):
                start, end = breath_around(at + 1, sentence.text, book)
                if _is_result(sentence.text, start, at, end, book, echo):
                    words = sentence.written(start, end)
                    claim = replace(echo.claim, quote=words, sentence=sentence.written(), anchor=sentence.on_line(at))
                    yield from Finder(sentence, book, False, []).in_context(claim, at, at + 1)


def _is_result(text: str, start: int, at: int, end: int, book: Rulebook, echo: Echo) -> bool:
    if echo.claim.kind not in CHECKS:
        return True
    if book.pattern("{gone_wrong}|{turns_away}").search(text, start, end):
        return False
    if echo.claim.number and book.pattern("{counts_other_things}").match(text, at):
        return False
    return not echo.needs_success or book.pattern("{word_of_success}").search(text, start, end) is not None
