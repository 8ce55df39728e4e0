"""Compiles the program's own regular expressions on first use, so that a run pays only for those that it needs."""

import re
from functools import cache


@cache  # `re` itself remembers too few, and asking it costs as much as a short search.
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """The compiled pattern. Not for one that holds text from a log, since it is kept for good."""
    return re.compile(source, flags)
