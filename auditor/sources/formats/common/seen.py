"""Recognises replayed history, and keeps what is pending, in memory that does not grow with the log."""

from collections.abc import Hashable
from typing import Any
from zlib import adler32, crc32

_GENERATION = 100_000
_MAX_PENDING = 1000


class Seen:
    """Remembers at least the last 100,000 keys, as digests."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def __contains__(self, key: Hashable) -> bool:
        digest = _digest(key)
        return digest in self._recent or digest in self._older

    def is_new(self, key: Hashable) -> bool:
        """Whether this is the first time that the key comes."""
        digest = _digest(key)
        if digest in self._recent or digest in self._older:
            return False
        if len(self._recent) >= _GENERATION:
            self._older, self._recent = self._recent, set()
        self._recent.add(digest)
        return True


def _digest(key: Hashable) -> int:
    """The same in every process, as `hash` is not, so that a reader can be saved."""
    data = str(key).encode(errors="surrogatepass")
    return adler32(data) << 32 | crc32(data)


def remember(pending: dict[str, Any], key: str, value: Any) -> None:
    """Adds an entry, and forgets the oldest if there are too many."""
    pending[key] = value
    if len(pending) > _MAX_PENDING:
        del pending[next(iter(pending))]
