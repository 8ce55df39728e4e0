"""Writes files so that a reader sees the old content or the new, never a part."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from auditor.model import InputError

PRIVATE = 0o600
_SHARED = 0o666


def write_file(path: str, chunks: Iterable[str]) -> None:
    """Writes a file of the user's. A link stays a link, and a device or a pipe is written to directly."""
    try:
        if path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as file:
                file.writelines(_encoded(chunks))
        else:
            target = os.path.realpath(path)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            replace_file(target, chunks, _mode_of(target))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path, f"cannot write: {error.strerror}") from None


def replace_file(path: str, chunks: Iterable[str], mode: int | None) -> None:
    """Without a `mode`, the umask decides. Raises `OSError`."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.getpid()}.tmp")
    _discard(draft)  # A killed process may have had the same id.
    try:
        first_mode = _SHARED if mode is None else PRIVATE
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            file.writelines(_encoded(chunks))
        if mode is not None:
            os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        _discard(draft)


def _encoded(chunks: Iterable[str]) -> Iterator[bytes]:
    return (chunk.encode("utf-8", "backslashreplace") for chunk in chunks)


def _mode_of(path: str) -> int | None:
    try:
        return stat.S_IMODE(os.stat(path).st_mode)
    except FileNotFoundError:
        return None


def _discard(path: str) -> None:
    with suppress(OSError):
        os.remove(path)
