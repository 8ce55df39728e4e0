"""Cuts a log's bytes into numbered JSON records, however the file was saved and however its bytes arrive."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import Any

from msgspec import json

from auditor.sources import limits, salvage
from auditor.sources.damage import Damage
from auditor.sources.decoding import Transcoder, Unpacker
from auditor.sources.limits import MEGABYTE, LimitError

Numbered = tuple[Any, int]
"""A record and its number. The record is a dict, a struct from `Framer.decode`, or a Gap in a lost one's place."""
CHUNK = MEGABYTE // 4
_HEAD = 64
_SCALARS = frozenset({str, int, float, bool, type(None)})
decode_line = json.Decoder().decode


class Framer:
    """Takes a file's bytes in any pieces, and gives its records and its gaps in order. May raise LimitError.

    A record's number is its line, or its position if it is an item of an array. `utf8` is for a log that comes
    straight from a client, whose encoding is known.
    """

    def __init__(self, *, utf8: bool = False) -> None:
        self.decode: Callable[[bytes], Any] = decode_line
        """Tried first on each line. What it rejects goes the slow and tolerant way."""
        self.damage = Damage()
        self.lines = 0
        self.records = 0
        self.size = 0
        self.blank = True
        self.head = b""
        """The first few bytes, after unpacking."""
        self._unpacker = Unpacker()
        self._transcoder = Transcoder()
        self._utf8 = utf8
        self._tail = bytearray()
        self._block = bytearray()  # a value that spans lines
        self._block_line = 0
        self._block_failed = False
        self._items = 0

    def push(self, data: bytes) -> Iterator[Numbered]:
        """The records that these bytes complete."""
        return chain.from_iterable(self._split(self._transcoder.push(piece)) for piece in self._unpacker.push(data))

    def flush(self) -> Iterator[Numbered]:
        """Takes a last line that has no line end, if it completes a value."""
        if not self._tail.rstrip().endswith((b"}", b"]")):
            return
        if salvage.leading_values(_utf8_text(bytes(self._block + self._tail))).rest is None:
            tail, self._tail = bytes(self._tail), bytearray()
            yield from self._take([tail])
            yield from self._end_block()
            self.lines -= 1  # its line end is still to come

    def close(self) -> Iterator[Numbered]:
        """The records that were held back, and the gap of a file that stops early."""
        yield from self._split(self._transcoder.push(self._unpacker.close(), final=True))
        tail, self._tail = bytes(self._tail), bytearray()
        if tail:
            yield from self._take([tail])
        yield from self._end_block()
        if self._unpacker.broken and not self.damage.cut:
            yield self.damage.stop_early(self.lines), self.lines

    def _text(self, data: bytes) -> str:
        return _utf8_text(data) if self._utf8 else self._transcoder.text(data)

    def _split(self, data: bytes) -> Iterator[Numbered]:
        self.size += len(data)
        self.head += data[: _HEAD - len(self.head)]
        if data.isspace() and (start := data.find(b"\n") + 1) < (end := data.rfind(b"\n") + 1):
            # A flood of blank lines is only counted.
            self.size -= start
            yield from self._split(data[:start])
            self.lines += data.count(b"\n", start)
            self._block += data[start:end] if self._block else b""
            data = data[end:]
        self.blank = self.blank and not data.strip(b" \t\r\n\xef\xbb\xbf")
        lines = BytesIO(data).readlines()
        unended = lines.pop() if lines and not data.endswith(b"\n") else b""
        if lines and self._tail:
            self._check_size(len(self._tail) + len(lines[0]))
            lines[0] = b"".join((self._tail, lines[0]))
            self._tail = bytearray()
        yield from self._take(lines)
        self._tail += unended
        self._check_size(len(self._tail))

    def _check_size(self, size: int) -> None:
        if size + len(self._block) > limits.MAX_RECORD:
            what = f"the JSON document at line {self._block_line}" if self._block else f"line {self.lines + 1}"
            raise LimitError(f"{what} is longer than {limits.MAX_RECORD // MEGABYTE} MB")

    def _take(self, lines: Iterable[bytes]) -> Iterator[Numbered]:
        for line in lines:
            self.lines += 1
            if self._block:
                yield from self._extend_block(line)
                continue
            try:
                value = self.decode(line)
            except ValueError:
                value = None
            if type(value) in _SCALARS:
                yield from self._irregular(line, self.lines, may_span=True)
            elif type(value) is list:
                yield from self._number(value, self.lines)
            else:
                self.records += 1
                yield value, self.lines

    def _irregular(self, line: bytes, number: int, *, may_span: bool, text: str = "") -> Iterator[Numbered]:
        text = text or self._text(line)
        values, rest = salvage.leading_values(text)
        if rest is not None and may_span and not values and salvage.is_unfinished(text[rest:]):
            self._block += line
            self._block_line, self._block_failed = number, False
            return
        for value, _ in values if rest is not None else ():
            yield from self._number(value, number)
        if rest is None:
            if line.startswith(b"\0") and (values or line.endswith(b"\n")):  # A crash leaves zeros for a record.
                yield self.damage.lose(number), number
            after = values
        elif (after := salvage.trailing_values(text, rest)) or line.endswith(b"\n"):
            yield from self._skip(text[rest : after[0][1] if after else None], number)
        elif not values and not self.records and (part := self._cut(text[rest:])):
            yield from self._number_cut(part, number)
        else:
            self.damage.skip_half_written(number)
        for value, _ in after:
            yield from self._number(value, number)

    def _skip(self, text: str, number: int) -> Iterator[Numbered]:
        if salvage.is_part_of_record(text):
            yield self.damage.lose(number, len(text)), number
        else:
            self.damage.skip_noise(number)

    def _number_cut(self, part: Any, line: int) -> Iterator[Numbered]:
        yield from self._number(part, line)
        yield self.damage.stop_early(self.lines), self.lines

    def _cut(self, text: str) -> Any:
        """The intact start of a document. A half-written record of a log of lines is not one."""
        part = salvage.cut_document(text) if text.startswith(("{", "[")) else None
        lists = part.values() if isinstance(part, dict) else [part]
        has_records = any(isinstance(items, list) and items and isinstance(items[0], dict) for items in lists)
        return part if has_records else None

    def _extend_block(self, line: bytes) -> Iterator[Numbered]:
        if line.startswith(b"{") and not self._block[-80:].rstrip().endswith((b"[", b",", b":")):
            # No value goes on like this, so the block is over, whole or not.
            yield from self._end_block()
            self.lines -= 1
            yield from self._take([line])
            return
        self._check_size(len(line))
        self._block += line
        if line.startswith((b"}", b"]")) and not self._block_failed:
            if (value := self._whole_block()) is not None:
                yield from self._number(value, self._block_line)
                return
            text = self._text(bytes(self._block))
            found = salvage.leading_values(text)
            self._block_failed = found.rest is not None  # trying at every such line would take quadratic time
            if not self._block_failed:
                self._block = bytearray()
                yield from self._number_block(text, found.values)

    def _whole_block(self) -> Any:
        """Takes the block if it is one sound value, which spares it the slow and tolerant way."""
        try:
            value = decode_line(self._block)
        except ValueError:
            return None
        self._block = bytearray()
        return value

    def _end_block(self) -> Iterator[Numbered]:
        if not self._block:
            return
        text = self._text(bytes(self._block))
        self._block = bytearray()
        values, rest = salvage.leading_values(text)
        yield from self._number_block(text, values)
        if rest is None:
            return
        first = self._block_line + text.count("\n", 0, rest)
        if not self.records and (part := self._cut(text[rest:])):
            yield from self._number_cut(part, first)
            return
        for number, line in enumerate(BytesIO(text[rest:].encode()), first):
            if line[:1].isspace() and line.strip():
                yield self.damage.lose(number, len(line)), number  # an indented line is a part of a record
            else:
                yield from self._irregular(line, number, may_span=False, text=line.decode())

    def _number_block(self, text: str, values: list[tuple[Any, int]]) -> Iterator[Numbered]:
        number, counted = self._block_line, 0
        for value, offset in values:
            number += text.count("\n", counted, offset)
            counted = offset
            yield from self._number(value, number)

    def _number(self, value: Any, line: int) -> Iterator[Numbered]:
        if isinstance(value, dict):
            self.records += 1
            yield value, line
        elif self.records > self._items or not any(isinstance(item, dict) for item in value):
            if any(isinstance(item, dict) for item in value):
                yield self.damage.lose(line), line
            else:
                self.damage.skip_noise(line)
        else:
            for item in value:
                self.records += 1
                self._items += 1
                if isinstance(item, dict):
                    yield item, self._items
                else:
                    yield self.damage.lose(self._items), self._items


def _utf8_text(data: bytes) -> str:
    return data.decode(errors="replace")
