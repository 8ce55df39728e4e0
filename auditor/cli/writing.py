"""Sends a report to standard output or to a file."""

import codecs
import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from auditor.model import InputError


def write_stdout(chunks: Iterable[str], *, utf8: bool) -> None:
    """`utf8` is for formats that programs read, whatever the locale. An ASCII locale is one that nobody chose."""
    if isinstance(sys.stdout, io.TextIOWrapper) and (utf8 or codecs.lookup(sys.stdout.encoding).name == "ascii"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On a terminal the progress bar must be gone before the report starts.
    for chunk in list(chunks) if sys.stdout.isatty() else chunks:
        sys.stdout.write(chunk)
        sys.stdout.flush()


def write_file(path: str, chunks: Iterable[str]) -> None:
    """The old file stays until the new one is whole. A device or a pipe is written to directly."""
    try:
        if path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path)):
            _write(path, chunks, "a")
        else:
            _replace(os.path.realpath(path), chunks)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path, f"cannot write: {error.strerror}") from None


def _replace(path: str, chunks: Iterable[str]) -> None:
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{name}.{os.getpid()}.tmp")
    try:
        _write(draft, chunks, "x")
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


def _write(path: str, chunks: Iterable[str], mode: str) -> None:
    with open(path, mode, encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.writelines(chunks)
