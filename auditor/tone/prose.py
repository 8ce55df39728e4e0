"""Splits Markdown or plain text into the writer's own sentences, leaving out code and block quotations."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from auditor.tone.pipelines import pipeline, script_of

CODE = "□"
"""Stands for inline code, an address or any other run of characters that is not a word."""

# An indented paragraph in a text file is prose, not code.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
_NOT_A_WORD = re.compile(r"https?://[!-~]+|[!-~]{60,}")
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]")
_LABELLED = re.compile(r"[^:：]{1,30}[:：]")
_WRAPPED_WIDTH = 60
_LONGEST_PIECE = 2000
"""The tokeniser and the Markdown parser are slow on very long lines, so they see pieces."""


class Sentence(NamedTuple):
    text: str
    line: int
    """Where its paragraph or unwrapped line starts, counted from 0."""
    heading: bool = False


def sentences(text: str) -> list[Sentence]:
    found = []
    for line, passage, heading in _passages(_UNSAFE.sub(" ", text)):
        for piece in textwrap.wrap(passage, _LONGEST_PIECE) if len(passage) > _LONGEST_PIECE else [passage]:
            spans = pipeline(script_of(piece))(piece).sents
            found += [Sentence(span.text.strip(), line, heading) for span in spans if span.text.strip()]
    return found


def _passages(text: str) -> Iterator[tuple[int, str, bool]]:
    """Paragraphs, list items, headings and table rows."""
    quoted, line, heading = 0, 0, False
    row: list[str] | None = None
    for token in _MARKDOWN.parse(text):
        line = token.map[0] if token.map else line
        if token.type in ("blockquote_open", "blockquote_close"):
            quoted += token.nesting
        elif quoted:
            continue
        elif token.type in ("heading_open", "heading_close"):
            heading = token.nesting > 0
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close":
            yield line, " | ".join(row or ()), False
            row = None
        elif token.type == "inline" and row is not None:
            row += _lines(token)
        elif token.type == "inline":
            yield from ((line + offset, passage, heading) for offset, passage in _unwrap(_lines(token)))


def _lines(inline: Token) -> list[str]:
    marks = {"softbreak": "\n", "hardbreak": "\n", "code_inline": CODE}
    parts = (child.content if child.type == "text" else marks.get(child.type, "") for child in inline.children or ())
    return [" ".join(line.split()) for line in _NOT_A_WORD.sub(CODE, "".join(parts)).split("\n")]


def _unwrap(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Joins lines that were wrapped in mid-sentence. Any other line break ends a sentence."""
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _continues(lines[end - 1], lines[end]):
            yield start, " ".join(lines[start:end])
            start = end


def _continues(previous: str, line: str) -> bool:
    width = len(previous) * (2 if script_of(previous) == "zh" else 1)
    return not _LABELLED.match(line) and (line[:1].islower() or width >= _WRAPPED_WIDTH)
