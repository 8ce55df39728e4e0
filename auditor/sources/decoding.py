"""From bytes as they were saved to UTF-8: gzip, byte order marks, UTF-16 and UTF-32, and legacy code pages."""

import codecs
from collections.abc import Iterator
from typing import Any

from auditor.sources import limits
from auditor.sources.limits import MEGABYTE, LimitError

_GZIP = b"\x1f\x8b"
_SNIFF = 4
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ZERO_PATTERNS = {
    (False, True, False, True): "utf-16-le",
    (True, False, True, False): "utf-16-be",
    (False, True, True, True): "utf-32-le",
    (True, True, True, False): "utf-32-be",
}


class Unpacker:
    """Undoes gzip, if the input is gzip, in pieces of bounded size."""

    def __init__(self) -> None:
        self.broken = False
        """The compressed data is damaged or stops early."""
        self._head: bytes | None = b""
        self._packed = False
        self._member: Any = None
        self._read = self._written = 0

    def push(self, data: bytes) -> Iterator[bytes]:
        if self._head is not None:
            data = self._head + data
            if _GZIP.startswith(data):
                self._head = data
                return
            self._head, self._packed = None, data.startswith(_GZIP)
        if self._packed:
            yield from self._inflate(data)
        else:
            yield data

    def close(self) -> bytes:
        self.broken = self.broken or self._member is not None
        return self._head or b""

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        import zlib

        self._read += len(data)
        while not self.broken:
            if self._member is None:
                data = data.lstrip(b"\0")  # archivers pad with zeros
                if not data:
                    return
                self._member = zlib.decompressobj(zlib.MAX_WBITS | 16)
            before = self._member.copy()
            try:
                piece = self._member.decompress(data, MEGABYTE)
            except zlib.error:
                self.broken = True
                yield _inflate_until_damage(before, data)
                return
            self._count(len(piece))
            yield piece
            if self._member.eof:
                data, self._member = self._member.unused_data, None
            elif not (data := self._member.unconsumed_tail) and not piece:
                return

    def _count(self, size: int) -> None:
        self._written += size
        if self._written > limits.MAX_UNPACKED:
            raise LimitError(f"unpacks to more than {limits.MAX_UNPACKED // MEGABYTE} MB")
        if self._written > max(limits.MAX_RECORD, limits.MAX_EXPANSION * self._read):
            raise LimitError(f"unpacks to more than {limits.MAX_EXPANSION} times its size")


def _inflate_until_damage(member: Any, data: bytes) -> bytes:
    """zlib drops all the output of a call that fails, so go over that input again byte by byte."""
    import zlib

    pieces = []
    for index in range(len(data)):
        try:
            pieces.append(member.decompress(data[index : index + 1]))
        except zlib.error:
            break
    return b"".join(pieces)


class Transcoder:
    """Turns UTF-16 and UTF-32 into UTF-8. Other input passes through, and `decode_text` takes it line by line."""

    def __init__(self) -> None:
        self._head: bytes | None = b""
        self._wide: codecs.IncrementalDecoder | None = None

    def push(self, data: bytes, *, final: bool = False) -> bytes:
        if self._head is not None:
            data = self._head + data
            if len(data) < _SNIFF and not final:
                self._head = data
                return b""
            self._head = None
            if encoding := _wide_encoding(data):
                self._wide = codecs.getincrementaldecoder(encoding)("replace")
        return self._wide.decode(data, final).encode() if self._wide else data


def _wide_encoding(head: bytes) -> str | None:
    marked = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    zeros: Any = tuple(byte == 0 for byte in head[:_SNIFF])
    return marked or _ZERO_PATTERNS.get(zeros)


def decode_text(data: bytes) -> str:
    """UTF-8, damaged or not; else GB18030; else Windows-1252."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        lenient = data.decode(errors="replace")
    damaged = lenient.count("\ufffd")
    intact = len(lenient) - len(lenient.encode("ascii", "ignore")) - damaged
    if intact > 2 * damaged:
        return lenient
    try:
        # A decoder that is not told of the end leaves out a last character that was cut in two.
        text = codecs.getincrementaldecoder("gb18030")().decode(data)
    except UnicodeDecodeError:
        return lenient if intact else data.decode("cp1252", "replace")
    return text if _is_chinese(text) else lenient if intact else data.decode("cp1252", "replace")


def _is_chinese(text: str) -> bool:
    """An accented letter and the ASCII after it also decode as GB18030, but to rare characters."""
    plain = len(text.encode("ascii", "ignore"))
    common = (len(text.encode("gb2312", "ignore")) - plain) // 2
    traditional = (len(text.encode("big5", "ignore")) - plain) // 2
    wide = len(text) - plain
    symbols = len(text.encode("gb18030")) > plain + 2 * wide
    return symbols or 2 * common >= wide or (traditional == wide and common > 0)
