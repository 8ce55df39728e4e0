"""Recognises replayed history, and keeps what is pending, in memory that does not grow with the log."""

from collections.abc import Hashable
from typing import Any

_GENERATION = 100_000
_MAX_PENDING = 1000


class Seen:
    """Remembers at least the last 100,000 keys, as hashes."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def __contains__(self, key: Hashable) -> bool:
        return hash(key) in self._recent or hash(key) in self._older

    def is_new(self, key: Hashable) -> bool:
        """Whether this is the first time that the key comes."""
        digest = hash(key)
        if digest in self._recent or digest in self._older:
            return False
        if len(self._recent) >= _GENERATION:
            self._older, self._recent = self._recent, set()
        self._recent.add(digest)
        return True


def remember(pending: dict[str, Any], key: str, value: Any) -> None:
    """Adds an entry, and forgets the oldest if there are too many."""
    pending[key] = value
    if len(pending) > _MAX_PENDING:
        del pending[next(iter(pending))]
