"""The fallback for wording that the grammar does not know: a word of success is said of the checks named nearest it."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.prose.sentences import CODE
from auditor.prose.subjects import CHECKS, PhraseReader, Subject
from auditor.prose.tokens import BRACKETS, Token

_MOST_CLAUSES = 4


def nearby(words: list[Token], phrases: PhraseReader, loosely: bool) -> list[Subject]:
    """The checks that the words before a result name. None is explicit.

    The search leaves the result's own clause only if that has no subject of its own, as in "and it was green".
    Unless `loosely`, the same holds for the words between the check and the result.
    """
    found: list[Subject] = []
    for clause in _clauses(words, phrases):
        named, rest = _named(clause, phrases)
        is_plain = all(_is_filler(token, phrases) for token in rest)
        if found and (not named or rest):
            break
        if named and not (is_plain or loosely or _is_qualifier(rest, phrases)):
            break
        found = named + found
        if not named and not is_plain:
            break
        loosely = loosely or not found
    return [replace(subject, explicit=False) for subject in found]


def _clauses(words: list[Token], phrases: PhraseReader) -> Iterator[list[Token]]:
    """Last first, as far back as a contrast or another outcome."""
    classes, end, left = phrases.classes, len(words), _MOST_CLAUSES
    for index in range(len(words) - 1, -1, -1):
        word = words[index].text
        if word in classes["outcome"] and not (index and words[index - 1].text in classes["formerly"]):
            yield words[index + 1 : end]
            return
        if word in classes["coordinator"] or word in classes["mark"] or word in classes["boundary"]:
            yield words[index + 1 : end]
            end, left = index, left - 1
            if not left:
                return
    yield words[:end]


def _named(clause: list[Token], phrases: PhraseReader) -> tuple[list[Subject], list[Token]]:
    """The first check that a clause names, and the words after it."""
    for index, token in enumerate(clause):
        if token.text == BRACKETS:
            if named := phrases.listed(token.start + 1, token.end - 1):
                return named, clause[index + 1 :]
        elif _heads_phrase(clause, index, phrases):
            piece = clause[: index + 1]
            named = phrases.read(piece[min(phrases.phrase_start(piece), index) :])
            if named := [one for one in named if one.kind in CHECKS and (one.explicit or one.kind == "tests")]:
                return named, clause[index + 1 :]
    return [], clause


def _heads_phrase(clause: list[Token], index: int, phrases: PhraseReader) -> bool:
    """A check's name is not one in "the test helper" or "to build"."""
    classes, word = phrases.classes, clause[index].text
    entry = phrases.head(clause[: index + 1])[0]
    if not entry and word != CODE and not phrases.test_name(clause[index]):
        return False
    if entry and entry.get("generic") and not phrases.head(clause[:index])[0]:
        return False
    if index and clause[index - 1].text in classes["before_verb"]:
        return False
    if index + 1 == len(clause) or word == CODE or (entry and entry.get("tool")):
        return True
    following = clause[index + 1].text
    if following in classes["artefact"] or phrases.head(clause[: index + 2])[0]:
        return False
    return (
        word.endswith("s")
        or not following.isascii()
        or following.endswith("ed")
        or _is_filler(clause[index + 1], phrases)
    )


def _is_filler(token: Token, phrases: PhraseReader) -> bool:
    word = token.text
    return word in phrases.book.vocabulary or word.endswith("ly") or not (word[0].isalpha() or word == CODE)


def _is_qualifier(rest: list[Token], phrases: PhraseReader) -> bool:
    """The words only narrow the check, as in "the tests for the old importer"."""
    first = rest[0].text
    return first in phrases.classes["preposition"] or first in phrases.classes["relative"] or first in ("that", "which")
