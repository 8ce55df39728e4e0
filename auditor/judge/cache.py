"""A judge's answers, kept in `$XDG_CACHE_HOME/auditor` by model and prompt. The folder is safe to delete."""

import hashlib
import os
from contextlib import suppress

from auditor.files import PRIVATE, replace_file

VERSION = 1


class AnswerCache:
    """The answers of one model. A cache that cannot be read or written is an empty one."""

    def __init__(self, identity: str) -> None:
        base = os.environ.get("XDG_CACHE_HOME", "")
        if not os.path.isabs(base):
            base = os.path.join(os.path.expanduser("~"), ".cache")
        self._folder = os.path.join(base, "auditor", "judge", f"v{VERSION}")
        self._identity = identity

    def get(self, prompt: str) -> str | None:
        """The answer that was kept for this prompt."""
        with suppress(OSError, ValueError), open(self._path(prompt), encoding="utf-8") as file:
            return file.read()
        return None

    def put(self, prompt: str, answer: str) -> None:
        """Keeps an answer where only its owner can read it, since it quotes a log."""
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            replace_file(self._path(prompt), [answer], PRIVATE)

    def _path(self, prompt: str) -> str:
        key = f"{self._identity}\0{prompt}".encode("utf-8", "replace")
        return os.path.join(self._folder, hashlib.sha256(key).hexdigest())
