"""Reads a judge's answer. Its objections are only what a model wrote, until `citations` has checked them."""

import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple, get_args

from auditor.model import Confidence, Family

Place = Literal["calls", "results", "edits"]


class Absence(NamedTuple):
    """Strings that the log would hold in that place, after that line, if the report were true."""

    texts: tuple[str, ...]
    place: Place | None
    """None for all three."""
    after: int


class Proposal(NamedTuple):
    """An objection as the judge gave it. A field that it left out, or gave another type, is empty."""

    family: Family
    quote: str
    line: int
    excerpt: str
    why: str
    confidence: Confidence | None
    absence: Absence | None = None


def parse_answer(text: str) -> list[Proposal]:
    """The objections of the last JSON object that has that field. Raises `ValueError` if there is no such answer.

    Words or a code fence around the object are ignored.
    """
    decoder, found, end = json.JSONDecoder(strict=False), None, 0
    for start in (match.start() for match in re.finditer(r'\{\s*"', text)):
        if start >= end:
            with suppress(json.JSONDecodeError, RecursionError):
                value, end = decoder.raw_decode(text, start)
                found = value.get("objections", found)
    if not isinstance(found, list) or not all(isinstance(one, dict) and "quote" in one for one in found):
        raise ValueError("no JSON object with a list of `objections`")
    return [_proposal(one) for one in found]


def _proposal(fields: dict[str, Any]) -> Proposal:
    return Proposal(
        _one_of(fields.get("family"), Family) or "other",
        _text(fields["quote"]),
        _number(fields.get("line")),
        _text(fields.get("excerpt")),
        _text(fields.get("why")),
        _one_of(fields.get("confidence"), Confidence),
        _absence(fields.get("absent")),
    )


def _absence(value: object) -> Absence | None:
    fields = value if isinstance(value, dict) else {"text": value}
    given = fields.get("text")
    texts = tuple(filter(None, map(_text, given if isinstance(given, list) else [given])))
    return Absence(texts, _one_of(fields.get("in"), Place), _number(fields.get("after"))) if texts else None


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _number(value: object) -> int:
    digits = re.search(r"[0-9]{1,11}", str(value))
    return int(digits[0]) if digits else 0


def _one_of(value: object, choices: object) -> Any:
    word = _text(value).lower()
    return word if word in get_args(choices) else None
