"""Restates a result that stands apart from its name, or in a code block, as a plain status line."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from auditor.prose.blocks import Block
from auditor.prose.rulebook import Rulebook
from auditor.prose.sentences import Masked
from auditor.prose.subjects import CHECKS, PhraseReader

_LONGEST_NAME = 30
_LONGEST_RESULT = 80
_MARKS = "*_:： "


def as_status_lines(block: Block, book: Rulebook) -> Iterator[Block]:
    """The block with each name that it borrows from a title or a column: "Lint: clean" for "clean" under "Lint"."""
    if block.form == "code":
        if len(block.text) <= _LONGEST_RESULT and book.pattern("{status_line}").fullmatch(block.text):
            yield replace(block, form="item", text=book.pattern("{dot_leader}").sub(": ", block.text))
        return
    if block.form == "row":
        pairs = list(zip(block.columns, block.text.split("|"), strict=False))
    else:
        pairs = [(block.lead or block.heading, block.text)] if block.form != "heading" else []
    for title, result in pairs:
        if 0 < len(title) <= _LONGEST_NAME and len(result) <= _LONGEST_RESULT and _names_check(title, book):
            yield replace(block, text=f"{title.strip(_MARKS)}: {result.strip()}", breaks=())


@lru_cache(maxsize=256)
def _names_check(title: str, book: Rulebook) -> bool:
    name = title.strip(_MARKS)
    if not name:
        return False
    sentence = Masked(name, book.fold(name)).sentences()[-1]
    subjects = PhraseReader(sentence, book).listed(0, len(sentence.text))
    return any(one.kind in CHECKS and one.explicit and not one.qualified for one in subjects)
