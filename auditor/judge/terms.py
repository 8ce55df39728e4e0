"""Finds the names and numbers of a report, and the places where the log holds them."""

import re
from collections.abc import Iterable

_CODE_SPAN = r"`([^`\n]+)`"
_NUMBER = r"(?<![\w.,])\d+(?:[.,]\d+)*(?![.,]?\d)"
_NAME = r"(?:--)?\w[\w.-]*\w"
_COMMAND = r"[\w-]+(?: [\w:=./@-]+){0,5}"
_WORD = r"[A-Za-z]{5,}|[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{3,8}"
_LOOKS_LIKE_CODE = r"^--|[a-z][A-Z]|[A-Za-z]\w[_.]\w\w|^(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}$"
_MOST = 120


def numbers_in(text: str) -> list[str]:
    """The numbers of two digits or more, without their thousands separators."""
    return _distinct(searchable(number) for number in re.findall(_NUMBER, text, re.ASCII) if len(number) > 1)


def names_in(text: str) -> list[str]:
    """The words and commands in backticks, and the identifiers, file names, flags and hashes."""
    spans = (span for span in re.findall(_CODE_SPAN, text) if re.fullmatch(_COMMAND, span))
    names = (name for name in re.findall(_NAME, text, re.ASCII) if re.search(_LOOKS_LIKE_CODE, name))
    return _distinct(map(searchable, (*spans, *names)))


def words_in(text: str) -> list[str]:
    """The longer plain words. Only those that are rare in the log point anywhere."""
    return _distinct(word.lower() for word in re.findall(_WORD, text))


def searchable(text: str) -> str:
    """The form in which terms and log text are compared: lower case, without thousands separators."""
    return re.sub(r",(?<=\d,)(?=\d{3}(?!\d))", "", text.lower())


def holds(text: str, term: str) -> bool:
    """Whether a `searchable` text holds the term, other than as a part of a longer number."""
    if term not in text:
        return False
    before = r"(?<!\d)" if term[0].isdigit() else ""
    after = r"(?!\d)" if term[-1].isdigit() and "." not in term else ""  # 1.5 may be 1.52, rounded.
    return re.search(before + re.escape(term) + after, text) is not None


def _distinct(terms: Iterable[str]) -> list[str]:
    return [term for term in dict.fromkeys(terms) if len(term.strip()) > 1][:_MOST]
