"""From bytes as they were saved to text. Libraries undo the compression and name the encoding."""

import codecs
import json
import sys
from collections.abc import Iterator
from typing import Any

from auditor.sources import limits
from auditor.sources.limits import MEGABYTE, LimitError

_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_HEAD = 4
_LATIN = ("windows-1250", "windows-1252", "windows-1254", "windows-1257", "windows-1258", "iso-8859-2", "iso-8859-4")
_CODECS = {"utf-8": "utf-8"} | dict.fromkeys(_LATIN, "cp1252")
"""The codec for what chardetng finds. Logs are in Latin or Chinese script, so any other script is GB18030."""


class Unpacker:
    """Undoes gzip or zstd in pieces of bounded size, and passes other input through. May raise LimitError."""

    def __init__(self) -> None:
        self.broken = False
        """The compressed data is damaged or stops early."""
        self._head: bytes | None = b""
        self._magic = b""
        self._member: Any = None
        self._read = self._written = 0

    def push(self, data: bytes) -> Iterator[bytes]:
        """What the next bytes of the file unpack to."""
        if self._head is not None:
            data = self._head + data
            if _GZIP.startswith(data) or _ZSTD.startswith(data):
                self._head = data
                return
            self._head, self._magic = None, data[:_HEAD]
        self._read += len(data)
        if self._magic.startswith(_GZIP):
            yield from self._inflate(data)
        elif self._magic == _ZSTD:
            yield from self._unpack_zstd(data)
        else:
            yield data

    def close(self) -> bytes:
        """Ends the input, which settles `broken`. Returns the bytes that were held back."""
        self.broken = self.broken or self._member is not None
        return self._head or b""

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        import zlib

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

    def _unpack_zstd(self, data: bytes) -> Iterator[bytes]:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        while not self.broken and (data or (self._member and not self._member.needs_input)):
            self._member = self._member or zstd.ZstdDecompressor()
            try:
                piece, data = self._member.decompress(data, MEGABYTE), b""
            except zstd.ZstdError:
                self.broken = True
                return
            self._count(len(piece))
            yield piece
            if self._member.eof:
                data, self._member = self._member.unused_data, None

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
    """Decodes one saved file. `push` makes its line ends single bytes, and `text` then decodes whole lines."""

    def __init__(self) -> None:
        self._head: bytes | None = b""
        self._wide: codecs.IncrementalDecoder | None = None
        self._detector: Any = None

    def push(self, data: bytes, *, final: bool = False) -> bytes:
        """The next bytes as UTF-8 if the file is UTF-16 or UTF-32, and otherwise as they are."""
        if self._head is not None:
            data = self._head + data
            if len(data) < _HEAD and not final:
                self._head = data
                return b""
            self._head = None
            # A crash can leave zeros at the start of a file, and they name no encoding.
            if any(data[:_HEAD]) and not (encoding := json.detect_encoding(data[:_HEAD])).startswith("utf-8"):
                self._wide = codecs.getincrementaldecoder(encoding)("replace")
        return self._wide.decode(data, final).encode() if self._wide else data

    def text(self, lines: bytes) -> str:
        """The lines in the encoding that chardetng finds for them and for those that it was given before."""
        from chardetng_py import EncodingDetector

        self._detector = self._detector or EncodingDetector()
        self._detector.feed(lines, last=False)
        encoding = self._detector.guess(tld=None, allow_utf8=True)
        return lines.decode(_CODECS.get(encoding.lower(), "gb18030"), "replace")


def decode_text(data: bytes) -> str:
    """The text of a whole file, without a byte order mark."""
    transcoder = Transcoder()
    return transcoder.text(transcoder.push(data, final=True)).removeprefix("\ufeff")
