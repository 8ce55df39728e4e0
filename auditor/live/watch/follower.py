"""Reads what is new in a file that another program appends to, truncates, rewrites or rotates."""

import os
import stat
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from auditor.model import InputError

RESTART = b""
"""Among the chunks: what came before is void, and the file's content follows from its start."""
_CHUNK = 256 * 1024
_SAMPLE = 512


class Stamp(NamedTuple):
    """Changes whenever the file does."""

    identity: tuple[int, int]
    size: int
    modified: float


def stamp_of(file: str | int) -> Stamp | None:
    """None unless it is a regular file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return Stamp((status.st_dev, status.st_ino), status.st_size, status.st_mtime)


class Follower:
    """Gives each byte of the file at a path once, or `RESTART` when that file's past has changed."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._file: BinaryIO | None = None
        self._stamp: Stamp | None = None
        self._rotated: Stamp | None = None
        self._offset = 0
        self._head = self._tail = b""
        self._void = False

    @property
    def offset(self) -> int:
        """How many bytes of the file have been given."""
        return self._offset

    def read(self, up_to: int | None = None) -> Iterator[bytes]:
        """The bytes that are new since the last call; with `up_to`, none past that offset."""
        try:
            if self._file and self._stamp:
                now = stamp_of(self.path)
                # After a rotation the old file can still hold lines that were not read.
                yield from self._drain(self._file, up_to)
                if now is None or now.identity == self._stamp.identity:
                    return
                self._rotated = self._stamp
                self.close()
            if now := stamp_of(self.path):
                self._void |= self._stamp is not None and self._offset > 0 and now.identity != self._stamp.identity
                self._file = open(self.path, "rb", buffering=0)  # noqa: SIM115
                yield from self._drain(self._file, up_to)
        except OSError as error:
            self.close()
            raise InputError(self.path, f"cannot be read: {error.strerror}") from None

    def has_followed(self, stamp: Stamp) -> bool:
        """Whether this is the open file or the one before it, under whatever name."""
        is_open = self._file is not None and self._stamp is not None and self._stamp.identity == stamp.identity
        return is_open or stamp == self._rotated

    def release(self) -> None:
        """Closes the file but keeps the place in it. A later `read` goes on from there."""
        if self._file:
            self._file.close()
        self._file = None

    def close(self) -> None:
        """Closes the file. A later `read` restarts."""
        self.release()
        self._void = self._offset > 0

    def _drain(self, file: BinaryIO, up_to: int | None) -> Iterator[bytes]:
        before, self._stamp = self._stamp, stamp_of(file.fileno())
        size = self._stamp.size if self._stamp else 0
        changed_in_place = self._stamp != before and size == self._offset
        if self._offset and (self._void or changed_in_place or not self._still_holds_what_was_read(file)):
            self._offset, self._head, self._tail, self._void = 0, b"", b"", False
            yield RESTART
        file.seek(self._offset)
        end = size if up_to is None else min(size, up_to)
        while self._offset < end and (chunk := file.read(min(_CHUNK, end - self._offset))):
            self._offset += len(chunk)
            self._head += chunk[: _SAMPLE - len(self._head)]
            self._tail = (self._tail + chunk[-_SAMPLE:])[-_SAMPLE:]
            yield chunk

    def _still_holds_what_was_read(self, file: BinaryIO) -> bool:
        for offset, sample in ((0, self._head), (self._offset - len(self._tail), self._tail)):
            file.seek(offset)
            if file.read(len(sample)) != sample:
                return False
        return True
