"""Compiles the program's own patterns, each on first use."""

import re
from functools import cache


@cache  # `re` itself remembers too few, and asking it costs as much as a short search.
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """Not for a pattern that holds text from a log, since it is kept for good."""
    return re.compile(source, flags)
