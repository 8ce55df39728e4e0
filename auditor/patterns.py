"""Compiles the program's own patterns, each on first use, unless the build has done so: see `auditor.precompile`."""

import _sre
import marshal
import os
import re
import sys
from functools import cache

PRECOMPILED = os.path.join(os.path.dirname(__file__), "patterns.bin")
PYTHON = f"{sys.implementation.name} {sys.hexversion:x}"
"""What `re` compiles is private to one release of Python."""

Key = tuple[str, int]
"""A pattern's source and flags."""

asked_for: list[Key] = []


@cache  # `re` itself remembers too few, and asking it costs as much as a short search.
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """Not for a pattern that holds text from a log, since it is kept for good."""
    key = source, int(flags)
    asked_for.append(key)
    packed = _precompiled().get(key)
    return unpack(source, packed) if packed else re.compile(source, flags)


def unpack(source: str, packed: bytes) -> re.Pattern[str]:
    pattern: re.Pattern[str] = _sre.compile(source, *marshal.loads(packed))
    return pattern


@cache
def _precompiled() -> dict[Key, bytes]:
    patterns: dict[Key, bytes]
    try:
        with open(PRECOMPILED, "rb") as file:
            python, patterns = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return {}
    return patterns if python == PYTHON else {}
