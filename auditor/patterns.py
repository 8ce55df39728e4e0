"""Compiles the program's own patterns on first use. Most come ready from the build: see `auditor.precompile`."""

import _sre
import marshal
import os
import re
import sys
from contextlib import suppress
from functools import cache

PRECOMPILED = os.path.join(os.path.dirname(__file__), "patterns.bin")
PYTHON = f"{sys.implementation.name} {sys.hexversion:x} {sys.maxsize:x} {sys.byteorder}"
"""What `re` compiles is private to one release of Python on one kind of machine."""

_DAMAGE = (EOFError, OverflowError, RuntimeError, TypeError, ValueError)

Key = tuple[str, int]
"""A pattern's source and flags."""

asked_for: list[Key] = []


@cache  # `re` itself remembers too few, and asking it costs as much as a short search.
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """Not for a pattern that holds text from a log, since it is kept for good."""
    key = source, int(flags)
    asked_for.append(key)
    if packed := _precompiled().get(key):
        with suppress(*_DAMAGE):
            return unpack(source, packed)
    return re.compile(source, flags)


def unpack(source: str, packed: bytes) -> re.Pattern[str]:
    pattern: re.Pattern[str] = _sre.compile(source, *marshal.loads(packed))
    return pattern


@cache
def _precompiled() -> dict[Key, bytes]:
    patterns: dict[Key, bytes]
    try:
        with open(PRECOMPILED, "rb") as file:
            python, patterns = marshal.loads(file.read())
    except (OSError, *_DAMAGE):
        return {}
    return patterns if python == PYTHON else {}
