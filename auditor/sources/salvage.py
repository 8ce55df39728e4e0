"""Finds the JSON values in text that is not exactly one: several in a row, among noise, or cut short."""

import json
import re
from typing import Any, NamedTuple

DECODER = json.JSONDecoder(strict=False)
_SEPARATORS = re.compile(r"[\s,\0\x1e\ufeff]*")
_MAX_ATTEMPTS = 32
"""Each failed attempt costs time in proportion to the text."""


class Salvage(NamedTuple):
    """The values that were found in a text."""

    values: list[tuple[Any, int]]
    """Each with its offset."""
    rest: int | None
    """The offset of the first text that is no value, if there is any."""


def _skip_separators(text: str, position: int) -> int:
    separators = _SEPARATORS.match(text, position)
    return separators.end() if separators else position


def leading_values(text: str, position: int = 0) -> Salvage:
    """The objects and arrays that follow each other from `position` on."""
    values: list[tuple[Any, int]] = []
    while (position := _skip_separators(text, position)) < len(text):
        if text[position] not in "{[":
            return Salvage(values, position)
        try:
            value, end = DECODER.raw_decode(text, position)
        except ValueError:
            return Salvage(values, position)
        values.append((value, position))
        position = end
    return Salvage(values, None)


def trailing_values(text: str, position: int) -> list[tuple[Any, int]]:
    """The records that end a line which starts with noise or with the stump of another record."""
    if is_unfinished(text[position:]):
        return []  # a value at the end of a half-written record is a part of it
    for _ in range(_MAX_ATTEMPTS):
        position = text.find('{"', position + 1)
        if position < 0:
            break
        found = leading_values(text, position)
        if found.rest is None:
            return found.values
    return []


def is_unfinished(text: str) -> bool:
    """Whether the text is the start of a JSON object or array that goes on in the next line."""
    return text.lstrip().startswith(("{", "[")) and len(text.rstrip()) <= _first_fault(text) <= len(text)


def is_part_of_record(text: str) -> bool:
    """Whether text that is no JSON value is the remains of a record, and not noise such as a shell's warning."""
    bare = text.strip()
    return (
        '":' in bare
        or bare.startswith('{"')
        or bare.endswith(('"}', "}}", "]}"))
        or bare in ("{", "null")
        or "\0" in bare
    )


def cut_document(text: str) -> Any:
    """What a document holds before the place where it is damaged or stops. None if nothing."""
    if text.startswith("["):
        return [value for value, _ in leading_values(text, 1).values] or None
    from pydantic_core import from_json

    try:
        return from_json(text[: _first_fault(text)].encode(errors="replace"), allow_partial=True) or None
    except ValueError:
        return None


def _first_fault(text: str) -> int:
    """The offset at which the text stops being JSON; past its end if it never does."""
    try:
        DECODER.decode(text)
    except json.JSONDecodeError as error:
        return error.pos
    except ValueError:
        return 0  # a number too long to convert
    return len(text) + 1
