"""Matches paths against globs, which pathspec reads as git reads a .gitignore."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from typing import TYPE_CHECKING

from auditor.evidence.paths import expand_braces, resolve

if TYPE_CHECKING:
    from pathspec import PathSpec, Pattern

_MOST_READINGS = 64
_MOST_STARS_FROM_A_LOG = 4


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob names the path or a folder above it.

    As in .gitignore, `*` stays within a folder, `**` crosses folders, a glob without a slash fits at any depth, and
    a later `!glob` takes files out again. `{a,b}` gives alternatives.
    """
    if not (globs := tuple(globs)):
        return False
    path = resolve(path, "").strip("/") + "/"
    may_fit = any(all(word in path for word in _literal_words(glob)) for glob in globs)  # Often spares the import.
    return may_fit and _spec(globs).match_file(path)


def matches_wildcard(path: str, wildcard: str) -> bool:
    """`matches` for one glob out of a log. One with many stars fits nothing, since each multiplies the time taken."""
    return len(re.findall(r"\*+", wildcard)) <= _MOST_STARS_FROM_A_LOG and matches(path, [wildcard])


@lru_cache(maxsize=256)
def _literal_words(glob: str) -> list[str]:
    """Words that every path which fits the glob holds."""
    return re.findall(r"\w+", re.sub(r"(?s)[\[{].*", "", glob))


@lru_cache(maxsize=256)
def _spec(globs: tuple[str, ...]) -> "PathSpec[Pattern]":
    from pathspec import PathSpec, lookup_pattern  # Slow to import, and most sessions need no glob.

    patterns = []
    for glob in globs:
        for line in _gitignore_lines(glob):
            with suppress(re.error, ValueError):  # `[z-a]` is no range, so only its literal reading is left.
                patterns.append(lookup_pattern("gitignore")(line))
    return PathSpec(patterns, backend="simple")


def _gitignore_lines(glob: str) -> Iterator[str]:
    """Spells out what .gitignore lacks: braces, `./`, backslashes between folders, and literal names like `[id]`."""
    sign = "!" if glob.startswith("!") else ""
    for choice in expand_braces(glob.removeprefix(sign)):
        if choice := re.sub(r"\*{3,}", "*", choice).replace("\\", "/").rstrip("/"):
            names = [name for name in choice.split("/") if name not in ("", ".")]
            readings = product(*(dict.fromkeys((name, name.replace("[", "\\["))) for name in names))
            for reading in islice(readings, _MOST_READINGS):
                yield sign + "/".join(["" if "/" in choice else "**", *reading, "**"])
