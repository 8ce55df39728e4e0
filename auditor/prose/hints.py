"""Loose patterns, which ignore grammar. They may excuse a claim or narrow it, but never make one."""

import re
from functools import lru_cache

from auditor.prose.language import has_han
from auditor.prose.rulebook import rulebook


def find_hint(name: str, text: str) -> list[re.Match[str]]:
    """Every match of a hint. Positions are those of `text`. Raises `KeyError` for a name that the rules lack."""
    book = rulebook(has_han(text))
    return list(book.hint(name).finditer(book.normalise(text)))


@lru_cache(maxsize=256)  # Each claim of a message asks the same.
def has_hint(name: str, text: str) -> bool:
    """Whether a hint occurs in the text, whatever its case, script or emphasis."""
    book = rulebook(has_han(text))
    return book.hint(name).search(book.normalise(text.replace("*", ""))) is not None


def without_hint(name: str, text: str) -> str:
    """The text with a space in place of each match."""
    for match in reversed(find_hint(name, text)):
        text = f"{text[: match.start()]} {text[match.end() :]}"
    return text


class Hint:
    """A fact that is true if a text field of its object holds the hint of the same name in rules/claims/."""

    def __init__(self, field: str = "_unwrapped") -> None:
        self._field = field

    def __set_name__(self, _: object, name: str) -> None:
        self._name = name.replace("_", "-")

    def __get__(self, facts: object, _: object = None) -> bool:
        return facts is not None and has_hint(self._name, getattr(facts, self._field))
