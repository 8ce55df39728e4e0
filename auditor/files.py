"""Writes files so that a reader sees the old content or the new, never a part."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from auditor.errors import InputError

PRIVATE = 0o600
_SHARED = 0o666
_LONGEST_NAME = 50
"""In characters. A draft's name must fit wherever the file's does."""


def write_file(path: str, chunks: Iterable[str], *, private: bool = False) -> None:
    """Writes a file of the user's, or raises InputError and leaves it as it was.

    A link stays a link, and a device or a pipe is written to directly. Only its owner can read a `private` file.
    """
    try:
        if path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as file:
                file.writelines(_encoded(chunks))
        else:
            target = os.path.realpath(path)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            replace_file(target, chunks, PRIVATE if private else _mode_of(target))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path, f"cannot write: {error.strerror}") from None


def replace_file(path: str, chunks: Iterable[str | bytes], mode: int | None) -> None:
    """Writes a draft beside the file and renames it. Without a `mode`, the umask decides. Raises `OSError`."""
    folder, name = os.path.split(path)
    prefix = f".{name[:_LONGEST_NAME]}."
    draft = os.path.join(folder, f"{prefix}{os.getpid()}.tmp")
    _discard(draft)  # A killed process may have had the same id.
    _discard_abandoned(folder, prefix)
    try:
        first_mode = _SHARED if mode is None else PRIVATE
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            file.writelines(_encoded(chunks))
        if mode is not None:
            os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        _discard(draft)


def _encoded(chunks: Iterable[str | bytes]) -> Iterator[bytes]:
    return (chunk.encode("utf-8", "backslashreplace") if isinstance(chunk, str) else chunk for chunk in chunks)


def _mode_of(path: str) -> int | None:
    try:
        return stat.S_IMODE(os.stat(path).st_mode)
    except FileNotFoundError:
        return None


def _discard_abandoned(folder: str, prefix: str) -> None:
    """Removes the drafts of this file that a killed process left."""
    with suppress(OSError):
        for name in os.listdir(folder or os.curdir):
            if name.startswith(prefix) and name.endswith(".tmp"):
                writer = name[len(prefix) : -len(".tmp")]
                if writer.isdecimal() and not _may_be_running(int(writer)):
                    _discard(os.path.join(folder, name))


def _may_be_running(process: int) -> bool:
    if os.name != "posix":
        return False  # Windows refuses to remove a draft that is still open.
    with suppress(PermissionError, OverflowError):
        try:
            os.kill(process, 0)
        except ProcessLookupError:
            return False
    return True


def _discard(path: str) -> None:
    with suppress(OSError):
        os.remove(path)
