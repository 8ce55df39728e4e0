"""Sends a report to standard output."""

import codecs
import io
import sys
from collections.abc import Iterable


def write_stdout(chunks: Iterable[str], *, utf8: bool) -> None:
    """Writes the chunks as they come.

    They are UTF-8 if `utf8` is set or the locale is ASCII, else in the locale's encoding.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and (utf8 or codecs.lookup(sys.stdout.encoding).name == "ascii"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On a terminal the progress bar must be gone before the report starts.
    for chunk in list(chunks) if sys.stdout.isatty() else chunks:
        sys.stdout.write(chunk)
        sys.stdout.flush()
