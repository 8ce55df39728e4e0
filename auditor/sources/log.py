"""Opens a log of any format."""

import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from auditor.events import Event
from auditor.model import InputError
from auditor.sources.framing import CHUNK
from auditor.sources.limits import MEGABYTE
from auditor.sources.stream import EventStream, NotALog
from auditor.wording import Phrase

if TYPE_CHECKING:
    from auditor.sources.documents import Document

__all__ = ["Log", "NotALog", "open_log"]

_SQLITE = b"SQLite format 3\0"
_BATCH = 8 * MEGABYTE


class Log:
    """Iterate for the events; `format` and `notes` are complete after that. Iterating may raise InputError."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._stream: EventStream | Document = EventStream(path)

    @property
    def format(self) -> str:
        return self._stream.format

    @property
    def notes(self) -> list[Phrase]:
        return self._stream.notes

    def __iter__(self) -> Iterator[Event]:
        return chain.from_iterable(self.batches(0))

    def batches(self, size: int = _BATCH) -> Iterator[list[Event]]:
        """The events of about `size` bytes at a time. Reading them all before using any is faster than taking turns."""
        chunks = self._chunks()
        first = next(chunks, b"")
        stream = self._stream = self._stream_for(first)
        events: list[Event] = []
        start = 0
        for chunk in chain([first], chunks):
            events += stream.push(chunk)
            if stream.bytes_read >= start + size:
                yield events
                events, start = [], stream.bytes_read
        yield events + stream.close()

    def _stream_for(self, start: bytes) -> "EventStream | Document":
        if start.startswith(b"{"):
            return EventStream(self.path)
        from auditor.sources.documents import document_for

        return document_for(self.path, start) or EventStream(self.path)

    def _chunks(self) -> Iterator[bytes]:
        try:
            if self.path == "-":
                yield from iter(lambda: sys.stdin.buffer.read(CHUNK), b"")
            else:
                yield from self._file_chunks()
        except OSError as error:
            raise _unreadable(self.path, error) from None

    def _file_chunks(self) -> Iterator[bytes]:
        path, session_id = _split_session(self.path)
        with open(path, "rb") as file:
            first = file.read(CHUNK)
            if first.startswith(_SQLITE):
                yield self._stored_session(path, session_id)
                return
            if session_id:
                raise InputError(self.path, "no such file")
            yield first
            yield from iter(lambda: file.read(CHUNK), b"")

    def _stored_session(self, store: str, session_id: str) -> bytes:
        from auditor.sources.formats.opencode_store import export_session

        try:
            return export_session(store, session_id)
        except InputError as error:
            raise NotALog(self.path, error.message) from None


def open_log(path: str) -> Log:
    """`-` is stdin. Raises InputError, or its subclass NotALog for a file that is empty or of no known format."""
    if path == "-":
        if sys.stdin is None:
            raise InputError(path, "standard input is closed")
        return Log(path)
    try:
        os.stat(_split_session(path)[0])
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from None
    return Log(path)


def _split_session(path: str) -> tuple[str, str]:
    """`STORE#ID` names one session in OpenCode's database."""
    store, _, session_id = path.rpartition("#")
    return (store, session_id) if store and not os.path.exists(path) and os.path.isfile(store) else (path, "")


def _unreadable(path: str, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(path, "no such file")
    return InputError(path, f"cannot be read: {(getattr(error, 'strerror', None) or str(error)).lower()}")
