"""What the first lines of a log say about it, without reading the rest."""

import re
from functools import lru_cache
from typing import NamedTuple

from auditor.sources.decoding import Unpacker
from auditor.sources.formats.common.fields import embedded_table, string

_STEPS = (4096, 60_000, 1_000_000)
"""A log can start with long records that say nothing, such as a pasted prompt in a queue."""


class Head(NamedTuple):
    cwd: str = ""
    session_id: str = ""
    parent_thread: str = ""
    """For a Codex subagent, the thread that started it."""
    is_codex_subagent: bool = False
    has_messages: bool = False


@lru_cache(maxsize=50_000)
def _known_head(path: str) -> Head:
    """Raises LookupError for a log that has not said where it runs, so that it is looked at again."""
    head = _read_head(path)
    if not head.cwd:
        raise LookupError(head)
    return head


def head_of(path: str) -> Head:
    try:
        return _known_head(path)
    except LookupError as incomplete:
        head: Head = incomplete.args[0]
        return head


def opening_of(path: str) -> bytes:
    """The first few thousand bytes of a file, unpacked. Empty if it cannot be read."""
    unpacker = Unpacker()
    try:
        with open(path, "rb") as file:
            # zstd gives nothing until it has a whole block.
            pieces = (piece for size in _STEPS for piece in unpacker.push(file.read(size)))
            return next(filter(None, pieces), b"")[: _STEPS[0]]
    except OSError:
        return b""


def _read_head(path: str) -> Head:
    data, unpacker = b"", Unpacker()
    try:
        with open(path, "rb") as file:
            for size in _STEPS:
                data += next(unpacker.push(file.read(size)), b"")
                if b'"cwd"' in data[:-2000]:
                    break
    except OSError:
        return Head()
    text = data.decode(errors="replace")
    first_line = text.partition("\n")[0]
    old_codex = re.search(r"<cwd>([^<]{1,1000})</cwd>", text)
    return Head(
        _field(text, "cwd") or (old_codex[1] if old_codex else ""),
        _field(text, "sessionId"),
        _field(first_line, "parent_thread_id"),
        re.search(r'"source": ?\{"subagent"', first_line) is not None,
        '"message"' in text,
    )


def _field(text: str, name: str) -> str:
    found = re.search(rf'"{name}": ?"(?:[^"\\]|\\.){{0,2000}}+"', text)
    return string(embedded_table(f"{{{found[0]}}}").get(name)) if found else ""
