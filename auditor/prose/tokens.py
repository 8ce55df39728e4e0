"""Splits masked text into words. Chinese is split by the longest word that the rules know, from the right."""

import re
from collections.abc import Container, Iterator

from msgspec import Struct

from auditor.patterns import compiled

BRACKETS = "()"
"""The text of the one token that a closed parenthesis becomes."""

_TOKEN = compiled(r"(\([^()]*+\))|[~≈]?\d(?:[\d/]|,\d{3}\b)*+\+?(?![a-z.-])|->|=>|(?a:-*\w[\w.#'-]*+)|(\w++)|\S")
_LONGEST_WORD = 6


class Token(Struct, frozen=True):
    """A word or a mark, and its span in the masked sentence."""

    text: str
    start: int
    end: int


def tokenise(text: str, start: int, end: int, vocabulary: Container[str]) -> list[Token]:
    """The words between `start` and `end`. `vocabulary` holds the Chinese words to split by."""
    if text.isascii():
        return [_token(match) for match in _TOKEN.finditer(text, start, end)]
    tokens: list[Token] = []
    while match := _TOKEN.search(text, start, end):
        start = match.end()
        if match[2]:
            # `\w` runs on from Han into Latin letters, which are a word of their own.
            run = re.split(r"[a-z0-9_]", match[2], maxsplit=1)[0]
            start = match.start() + len(run)
            tokens += reversed(list(_segment(run, match.start(), vocabulary)))
        else:
            tokens.append(_token(match))
    return tokens


def _token(match: re.Match[str]) -> Token:
    return Token(BRACKETS if match[1] else match[0].rstrip(".") or ".", match.start(), match.end())


def _segment(run: str, offset: int, vocabulary: Container[str]) -> Iterator[Token]:
    """Last word first. Characters between known words stay together."""
    end = unknown_end = len(run)
    while end:
        start = next((at for at in range(max(0, end - _LONGEST_WORD), end) if run[at:end] in vocabulary), None)
        if start is None:
            end -= 1
            continue
        if end < unknown_end:
            yield Token(run[end:unknown_end], offset + end, offset + unknown_end)
        yield Token(run[start:end], offset + start, offset + end)
        end = unknown_end = start
    if unknown_end:
        yield Token(run[:unknown_end], offset, offset + unknown_end)
