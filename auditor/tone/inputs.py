"""Opens a file as a session log or as plain text, and never takes a damaged log for text."""

import os
import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

from auditor.events import Call, Context, Event, Message, Prompt
from auditor.model import InputError
from auditor.sources.decoding import decode_text
from auditor.sources.documents import document_for
from auditor.sources.log import open_log
from auditor.sources.stream import EventStream
from auditor.wording import Phrase

TEXT = "text"

_TEXT_SUFFIXES = ("", ".txt", ".md", ".markdown", ".rst", ".text")
_LOG_SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj", ".gz", ".zst")
_RECORD = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_SNIFFED = 65_536
_LONGEST_TEXT = 20_000_000


class Source(NamedTuple):
    format: str
    events: list[Event]
    notes: tuple[Phrase, ...] = ()


def read_input(path: str, *, named: bool = True) -> Source:
    """A file that was not `named`, but found in a folder, is text only if its name says so."""
    suffix = os.path.splitext(path)[1].lower()
    is_hidden = os.path.basename(path).startswith(".")
    may_be_text = suffix not in _LOG_SUFFIXES and (named or (suffix in _TEXT_SUFFIXES and not is_hidden))
    if may_be_text and (path == "-" or os.path.exists(path)):
        data = _read(path)
        if _is_prose(_decode(data[:_SNIFFED])) and not _is_chat_export(path, data):
            if len(data) > _LONGEST_TEXT:
                raise InputError(path, f"a text of more than {_LONGEST_TEXT:,} bytes")
            return Source(TEXT, [Message(1, _decode(data))])
        if path == "-" or not os.path.isfile(path):
            # A pipe cannot be read twice.
            stream = EventStream(path)
            events = _conversation([*stream.push(data), *stream.close()])
            return Source(stream.format, events, tuple(stream.notes))
    log = open_log(path)
    events = _conversation(log)
    return Source(log.format, events, tuple(log.notes))


def starts_session(event: Event) -> bool:
    """Whether what follows is another session of the same file."""
    return isinstance(event, Context) and event.separate


def _is_chat_export(path: str, data: bytes) -> bool:
    """An export that an audit refuses for its lack of evidence still has a tone, so it is text."""
    try:
        return os.path.isfile(path) and document_for(path, data) is not None
    except InputError:
        return False


def _conversation(events: Iterable[Event]) -> list[Event]:
    """Tool input and output are nearly all of a log, and tone needs neither."""
    wanted = (event for event in events if isinstance(event, Prompt | Message | Call) or starts_session(event))
    return [event._replace(arguments={}) if isinstance(event, Call) else event for event in wanted]


def _read(path: str) -> bytes:
    try:
        if path == "-":
            return sys.stdin.buffer.read() if sys.stdin else b""
        with open(path, "rb") as file:
            return file.read(_LONGEST_TEXT + 1 if os.path.isfile(path) else -1)
    except OSError as error:
        raise InputError(path, f"cannot be read: {(error.strerror or str(error)).lower()}") from None


def _decode(data: bytes) -> str:
    return decode_text(data).replace("\r\n", "\n")


def _is_prose(head: str) -> bool:
    """Not binary, and not a log: that opens with a JSON record or, its start being lost, consists mostly of them."""
    if "\0" in head or _RECORD.match(head):
        return False
    lines = [line for line in head.splitlines() if line.strip()]
    records = sum(bool(_RECORD.match(line)) for line in lines)
    return not records or 2 * records < len(lines) or bool(_FENCE.search(head))
