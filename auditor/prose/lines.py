"""Undoes hard wrapping, so that a line break inside a sentence changes nothing. Separate status lines stay separate."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from auditor.datafiles import rule_file
from auditor.patterns import compiled

LIST_MARKER = r"(?:[-*+•]|\d{1,3}[.)])\s++(?:\[(.)\]\s*+)?|\d{1,3}、|\[([ xX])\]\s++"
TICKS = "✅✓✔☑"
PLAN_FENCE = "<proposed_plan>"

_COLOUR = r"\x1b\[[0-9;:]*+m"
_STARTS_BLOCK = rf"{LIST_MARKER}|[|>{TICKS}❌✗⚠☐⬜]|#++ |```|~~~|---|===|\[auditor\]|{PLAN_FENCE}"
_LABEL = r"[^:：,，.。]{1,30}(?::[\s*]|：)"
_TITLE = rf"(?:{LIST_MARKER})?\*\*[^a-z*][^*]*[^.。*]\*\*[:：]?"
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", ":", "：")
_CLOSING_MARKS = "*_\"'”’」)） "
_FIRST_WIDE = "\u2e80"
"""Chinese characters and their punctuation come from here on. They take two columns, and need no space between them."""
_USUAL_WRAP = 50
_NARROWEST_WRAP = 16


class Line(Struct, frozen=True):
    """A line as its writer meant it: one physical line, or several that were wrapped."""

    text: str
    number: int
    """Of its first physical line, counted from 0."""
    fence: str | None = None
    """Inside a code block, the block's label, which may be empty."""
    breaks: tuple[int, ...] = ()
    """Where in `text` each further physical line starts."""


def unwrapped_lines(text: str) -> list[Line]:
    """The lines that are not blank, without colour codes. Each fence of a code block becomes an empty line."""
    physical = (re.sub(_COLOUR, "", text) if "\x1b" in text else text).split("\n")
    stripped = list(map(str.strip, physical))
    lines: list[Line] = []
    closer = label = ""
    end = 0
    for number, line in enumerate(stripped):
        if not line or number < end:
            continue
        if closer:
            if line.startswith(closer) and (line == closer or not line.strip(closer[0])):
                closer = line = ""
            lines.append(Line(line, number, label))
        elif line == PLAN_FENCE:
            closer, label = PLAN_FENCE.replace("<", "</"), line
        elif line.startswith(("```", "~~~")) and "```" not in line.lstrip("`"):
            label = line.lstrip(line[0])
            closer, label = line.removesuffix(label), label.strip().lower()
        elif (end := _paragraph_end(stripped, number)) == number + 1:
            lines.append(Line(line, number))
        else:
            lines += _unwrap(physical[number:end], number)
    return lines


def _paragraph_end(lines: list[str], first: int) -> int:
    end = first + 1
    if not lines[first].startswith(("|", "# ", "##")):
        while end < len(lines) and lines[end] and not compiled(_STARTS_BLOCK).match(lines[end]):
            end += 1
    return end


def _unwrap(physical: list[str], number: int) -> Iterator[Line]:
    """Joins those lines of a paragraph or list item that go on with the line before."""
    lines = [line.strip() for line in physical]
    margin = max((_width(line.rstrip()) for line in physical if " " in line.strip() or not line.isascii()), default=0)
    is_prose = lines[-1].rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS)
    pieces, breaks, length = [lines[0]], [], len(lines[0])
    for index in range(1, len(lines)):
        before, line = physical[index - 1].rstrip("\r"), lines[index]
        if _continues(before, physical[index], margin, is_prose):
            gap = _gap(lines[index - 1], line)
            pieces += (gap, line)
            breaks.append(length + len(gap))
            length += len(gap) + len(line)
        else:
            yield Line("".join(pieces), number + index - 1 - len(breaks), None, tuple(breaks))
            pieces, breaks, length = [line], [], len(line)
    yield Line("".join(pieces), number + len(lines) - 1 - len(breaks), None, tuple(breaks))


def _continues(before: str, after: str, margin: int, is_prose: bool) -> bool:
    """Whether the break between two lines is a wrap. `is_prose`: their paragraph ends as a sentence does."""
    previous, line = before.strip(), after.strip()
    if previous.endswith((",", "，", "、", "(", "（", "→", "—")) or _ends_with(previous, "unfinished"):
        return True
    if before.endswith("  ") or re.fullmatch(_TITLE, previous) or re.fullmatch(_TITLE, line):
        return False  # Two spaces are Markdown's deliberate line break.
    # A wrap leaves no room for the next word. Chinese can wrap anywhere.
    width = _width(before.rstrip())
    needed = width + 1 + _width(line[:2] if line[0] >= _FIRST_WIDE else line.split(maxsplit=1)[0])
    is_full = needed > margin
    is_wrapped = is_full and (needed > _USUAL_WRAP or (is_prose and width >= _NARROWEST_WRAP))
    in_item = re.match(LIST_MARKER, previous) is not None
    is_indented = after[0] == " " and (in_item or before[0] == " ")
    if re.match(_LABEL, line) and (re.match(_LABEL, previous) or not (is_wrapped or line[0].islower())):
        return False
    if previous.rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS):
        return is_wrapped and (is_indented or (is_prose and not in_item))
    if _starts_with(line, "opening"):
        return False
    if line[0] in ",，。、；)）" or _starts_with(line, "continuing"):
        return True
    if _ends_with(previous, "outcome"):
        return (is_prose and line[0].islower()) or (is_full and width >= _USUAL_WRAP)
    if line[0].islower():
        return is_prose or is_full or is_indented or previous[0].isupper()
    return is_wrapped or (is_full and is_indented)


def _gap(previous: str, line: str) -> str:
    is_hyphenated = previous[-1] == "-" and previous[-2:-1].isalpha()
    return "" if is_hyphenated or min(previous[-1], line[0]) >= _FIRST_WIDE else " "


def _width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + sum(character >= _FIRST_WIDE for character in text)


def _ends_with(line: str, words: str) -> bool:
    last = line.rsplit(maxsplit=1)[-1].strip("*_").replace("’", "'")
    return last in _words(words) or last.endswith(_words(f"{words}_unspaced"))


def _starts_with(line: str, words: str) -> bool:
    first = line.split(maxsplit=1)[0].strip("*_.,")
    return first in _words(words) or first.startswith(_words(f"{words}_unspaced"))


@cache
def _words(name: str) -> tuple[str, ...]:
    return tuple(rule_file("claims/wrapping").get(name, "").split())
