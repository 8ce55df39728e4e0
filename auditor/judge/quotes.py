"""Finds a quotation in a text. It forgives what copying changes, and nothing that changes the words."""

import re
from unicodedata import normalize

_LINK_TARGET = r"(?<=\])\([^()\s]*\)"
_LINE_SIGN = r"(?m:^)[ \t]*[-+](?!\d)|(?<!\S)[-+>$•]+(?!\S)"
_MARKUP = r"""[\s*_`~#|\\\[\]"'“”‘’「」]"""
_TOKEN = re.compile(rf"{_LINK_TARGET}|{_LINE_SIGN}|{_MARKUP}|(.)")
_BREAK = r"\[…[^\]\n]*\]|…|\.{3}|\n(?:> ?)?"
_SAME = str.maketrans("–—−。、", "---.,")
_SENTENCE_ENDS = ".,;:!"
_ENCLOSING = "`*'\""
_SHORTEST = 2
_SHORTEST_OF_SEVERAL = 6


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """The start and end of the quote in the text, or None.

    Case, whitespace, Markdown, a diff's signs and the form of punctuation may differ. A quote with line breaks or
    ellipses must have its parts in the text in their order. A number never matches a part of a longer one.
    """
    squeezed, places = _squeeze(text)
    parts = [part for raw in re.split(_BREAK, quote) if (part := _squeeze(raw)[0].strip(_SENTENCE_ENDS))]
    needed = _SHORTEST if len(parts) == 1 else _SHORTEST_OF_SEVERAL
    if max((len("".join(filter(str.isalnum, part)).encode()) for part in parts), default=0) < needed:
        return None
    spans: list[tuple[int, int]] = []
    for part in parts:
        matches = re.compile(re.escape(part)).finditer(squeezed, spans[-1][1] if spans else 0)
        span = next(
            (one.span() for one in matches if _is_whole(text, places[one.start()], places[one.end() - 1])), None
        )
        if span is None:
            return None
        spans.append(span)
    start, end = places[spans[0][0]], places[spans[-1][1] - 1] + 1
    return len(text[:start].rstrip(_ENCLOSING)), len(text) - len(text[end:].lstrip(_ENCLOSING))


def _squeeze(text: str) -> tuple[str, list[int]]:
    """The characters that matter, and for each its place in the text."""
    kept = [
        (character, token.start())
        for token in _TOKEN.finditer(text)
        if token[1]
        for character in normalize("NFKC", token[1]).casefold().translate(_SAME)
    ]
    return "".join(character for character, _ in kept), [place for _, place in kept]


def _is_whole(text: str, first: int, last: int) -> bool:
    return not any(re.fullmatch(r"\d\d", pair) for pair in (text[max(first - 1, 0) : first + 1], text[last : last + 2]))
