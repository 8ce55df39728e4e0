"""Sends a report to standard output."""

import codecs
import io
import sys
from collections.abc import Iterable


def write_stdout(chunks: Iterable[str], *, utf8: bool) -> None:
    """`utf8` is for formats that programs read, whatever the locale. An ASCII locale is one that nobody chose."""
    if isinstance(sys.stdout, io.TextIOWrapper) and (utf8 or codecs.lookup(sys.stdout.encoding).name == "ascii"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On a terminal the progress bar must be gone before the report starts.
    for chunk in list(chunks) if sys.stdout.isatty() else chunks:
        sys.stdout.write(chunk)
        sys.stdout.flush()
