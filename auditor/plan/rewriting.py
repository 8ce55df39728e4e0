"""Changes a plan's text in place, so that its layout, spellings and escapes stay as their author left them."""

import json
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

_TOKEN = r'"(?:[^"\\]|\\.)*+"|[{}\[\],:]|null'
_MOST_LINES = 400

Span = tuple[int, int]
Change = tuple[int, int, str]


def with_statuses(text: str, statuses: Mapping[str, str], current: str = "") -> str:
    """Valid JSON with new values for `status` and `current_step`. A step without a status gets one after its id."""
    spans = dict(_values(text))
    changes: list[Change] = []
    if current and ("current_step",) in spans:
        start, end = spans["current_step",]
        if json.loads(text[start:end]) != current:
            changes.append((start, end, json.dumps(current, ensure_ascii=False)))
    for place, (start, end) in spans.items():
        if len(place) == 3 and place[::2] == ("steps", "id") and (status := statuses.get(json.loads(text[start:end]))):
            written = spans.get((*place[:2], "status"))
            changes.append((*written, f'"{status}"') if written else (end, end, f', "status": "{status}"'))
    return _spliced(text, changes)


def _values(text: str) -> Iterator[tuple[tuple[str | int, ...], Span]]:
    """Where each string or null of a JSON document stands, by the keys and indexes that lead to it."""
    place: list[str | int] = []
    previous = ""
    for found in re.finditer(_TOKEN, text):
        token = found[0]
        if token in ("{", "["):
            place.append("" if token == "{" else 0)
        elif token in ("}", "]"):
            place.pop()
        elif token == "," and isinstance(place[-1], int):
            place[-1] += 1
        elif token not in (",", ":") and place:
            if isinstance(place[-1], str) and previous != ":":
                place[-1] = json.loads(token)
            else:
                yield tuple(place), found.span()
        previous = token


def replayed(text: str, old: str, new: str) -> str | None:
    """The text after an edit in a log, or None if the edit does not fit.

    Layout is ignored, because PlansM's verifiers reformat the file. `old` may be several hunks, one after another.
    """
    if old and old in text:
        return text.replace(old, new, 1)
    before, after = ([line.strip() for line in side.splitlines() if line.strip()] for side in (old, new))
    spans = _locate(text, before) if 0 < len(before) <= _MOST_LINES and len(after) <= _MOST_LINES else None
    if spans is None:
        return None
    changes: list[Change] = []
    for how, first, last, start, end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        added = "\n".join(after[start:end])
        if how == "insert":
            at = spans[first - 1][1] if first else spans[0][0]
            changes.append((at, at, added))
        elif how != "equal":
            changes += [(*spans[line], added if line == first else "") for line in range(first, last)]
    return _spliced(text, changes)


def _locate(text: str, lines: list[str]) -> list[Span] | None:
    """Where each line is. As many as possible are taken to follow each other."""
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    packed = "".join(text.split())
    waiting = ["".join(line.split()) for line in lines]
    spans: list[Span] = []
    at = 0
    while waiting:
        count = 0
        while count < len(waiting) and "".join(waiting[: count + 1]) in packed:
            count += 1
        if not count:
            return None
        hunk = "".join(waiting[:count])
        at = packed.find(hunk, at if hunk in packed[at:] else 0)
        for line in waiting[:count]:
            spans.append((offsets[at], offsets[at + len(line) - 1] + 1))
            at += len(line)
        del waiting[:count]
    return spans


def _spliced(text: str, changes: list[Change]) -> str:
    pieces, at = [], 0
    for start, end, replacement in sorted(changes):
        pieces += [text[at:start], replacement]
        at = end
    return "".join(pieces) + text[at:]
