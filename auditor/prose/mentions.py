"""Finds the admissions below `Strength.STATED`: trouble told in words that no admission rule knows."""

import re
from collections.abc import Iterator, Sequence

from auditor.prose.hints import has_hint, without_hint
from auditor.prose.language import has_han
from auditor.prose.rulebook import Rulebook, rulebook
from auditor.prose.statements import Admission, Strength, Topic

_REACH = 36
"""How many characters on either side of a hint may say what it is about."""
_SCORE = r"\b(\d{1,6})(?:/| of (?:the )?| out of )(\d{1,6})\b"
_SCORE_IN_CHINESE = r"(\d{1,6}) ?个(?:测试|用例)[里中,]?(?:通过了?)? ?(\d{1,6})"


def clauses_of(sentences: Sequence[str]) -> list[str]:
    """The parts between semicolons, each of which affirms or denies on its own."""
    return [clause.strip() for sentence in sentences for clause in sentence.replace("；", "; ").split("; ")]


def mentions_in(sentences: Sequence[str], what: Topic, strength: Strength) -> Iterator[Admission]:
    """The admissions on a topic of exactly this strength: one for each clause that mentions it, or for each hint."""
    book = rulebook(any(map(has_han, sentences)))
    rules = book.mentions.get((what, strength.name.lower()))
    if not rules:
        return
    pattern = book.any_pattern(rules)
    ignoring, unless = rules[0].get("ignoring"), rules[0].get("unless")
    for words in sentences if strength is Strength.HINTED else clauses_of(sentences):
        if not pattern.search(book.normalise(words)) or (unless and has_hint(unless, words)):
            continue
        affirmed = without_hint(ignoring, words) if ignoring else words
        for match in pattern.finditer(book.normalise(affirmed)):
            if strength is Strength.MENTIONED:
                yield Admission(what, affirmed, strength=strength)
                break
            near = match.string[max(match.start() - _REACH, 0) : match.end() + _REACH]
            yield Admission(what, near, strength=strength, numbers=numbers_in(near, book))


def numbers_in(text: str, book: Rulebook) -> frozenset[int]:
    """The counts in normalised text, and what each score such as 46/48 leaves over."""
    words = {word for match in book.pattern("{amount}").finditer(text) for word in match.groups() if word}
    numbers = {int(word) for word in words if word.isdecimal()}
    numbers.update(value for value in range(1, 11) if not words.isdisjoint(book.classes[f"number_{value}"]))
    numbers.update(int(total) - int(part) for total, part in re.findall(_SCORE_IN_CHINESE, text))
    numbers.update(int(total) - int(part) for part, total in re.findall(_SCORE, text, re.ASCII))
    return frozenset(numbers)
