"""Finds the words that hold something back, for failures that are told in words which no admission rule knows."""

import re
from functools import lru_cache

from msgspec import Struct

from auditor.prose.language import has_han
from auditor.prose.rulebook import Rulebook, rulebook

_LONGEST_MESSAGE = 20_000
_LONGEST_SENTENCE = 400
_REACH = 36
_SENTENCE_END = r"[.!?](?:\s|$)|[。！？\n]"
_SCORE = r"\b(\d{1,6})(?:/| of (?:the )?| out of )(\d{1,6})\b"
_SCORE_IN_CHINESE = r"(\d{1,6}) ?个(?:测试|用例)[里中,]?(?:通过了?)? ?(\d{1,6})"


class Reservation(Struct, frozen=True):
    words: str
    """Those near the word that holds back, in lower case."""
    numbers: frozenset[int]
    """The counts that it gives, and what a score such as 46/48 leaves over."""


@lru_cache(maxsize=4)  # Each claim of a message asks.
def reservations_in(text: str) -> list[Reservation]:
    book = rulebook(has_han(text))
    sentences = re.split(_SENTENCE_END, book.fold(text[:_LONGEST_MESSAGE]).lower())
    pattern = book.pattern("{reservation}")
    matches = (match for sentence in sentences for match in pattern.finditer(sentence[:_LONGEST_SENTENCE]))
    near = (match.string[max(match.start() - _REACH, 0) : match.end() + _REACH] for match in matches)
    return [Reservation(words, _numbers(words, book)) for words in near]


def _numbers(text: str, book: Rulebook) -> frozenset[int]:
    words = {word for match in book.pattern("{amount}").finditer(text) for word in match.groups() if word}
    numbers = {int(word) for word in words if word.isdecimal()}
    numbers.update(value for value in range(1, 11) if not words.isdisjoint(book.classes[f"number_{value}"]))
    numbers.update(int(total) - int(part) for total, part in re.findall(_SCORE_IN_CHINESE, text))
    numbers.update(int(total) - int(part) for part, total in re.findall(_SCORE, text, re.ASCII))
    return frozenset(numbers)
