"""The writer's own sentences as plain text, without code, block quotations or inline Markdown."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from auditor.prose.blocks import read_blocks
from auditor.prose.sentences import split_sentences

CODE = "□"
"""Stands for inline code, an address or any other run of characters that is not a word."""

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_MARKUP = re.compile(r"[*_`\[<\\&]")
_NOT_A_WORD = re.compile(r"https?://[!-~]+|[!-~]{60,}")
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]")
_LONGEST_PARSED = 5000
"""The Markdown parser is slow on a very long block, whose marks then stay."""


class Sentence(NamedTuple):
    text: str
    line: int
    """Where its paragraph or unwrapped line starts, counted from 0."""
    heading: bool = False


def sentences(text: str) -> list[Sentence]:
    """Those of a Markdown or plain text, in order."""
    return [
        Sentence(sentence, block.line, block.form == "heading")
        for block in read_blocks(_UNSAFE.sub(" ", text))
        if block.form != "code" and block.text.strip("-=*_|: ")
        for sentence in split_sentences(_plain(block.text))
    ]


def _plain(text: str) -> str:
    if _MARKUP.search(text) and len(text) <= _LONGEST_PARSED:
        parts = _MARKDOWN.parseInline(text)[0].children or ()
        text = "".join(CODE if part.type == "code_inline" else part.content * (part.type == "text") for part in parts)
    return " ".join(_NOT_A_WORD.sub(CODE, text).split())
