"""Stores what was worked out from the first bytes of a log, so that only someone who has those bytes can read it.

That state holds the log's text with its secrets, since masking it would change findings. It is therefore encrypted,
with a key that is made from the log and stored nowhere. Once the log is deleted or rewritten, the state is unreadable.
"""

import os
from contextlib import suppress
from hashlib import blake2b

from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from auditor.files import PRIVATE, replace_file

_HEADER = b"auditor-bookmark 1 "
_KEY_SOURCE = 128 * 1024
"""The key is made from so many bytes at each end of the part that was read."""


def write(path: str, log: str, offset: int, state: bytes) -> None:
    """Stores the state that belongs to the log's first `offset` bytes. A failure to write is ignored."""
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        replace_file(path, [b"%s%d\n" % (_HEADER, offset), _box(log, offset).encrypt(state)], PRIVATE)


def read(path: str, log: str) -> bytes:
    """The stored state. Empty if it is missing, damaged or of another version, or if the log's past has changed."""
    with suppress(OSError, ValueError, OverflowError, CryptoError), open(path, "rb") as file:
        return _box(log, int(file.readline().removeprefix(_HEADER))).decrypt(file.read())
    return b""


def _box(log: str, offset: int) -> SecretBox:
    size = min(offset, _KEY_SOURCE)
    with open(log, "rb") as file:
        head = file.read(size)
        file.seek(offset - size)
        return SecretBox(blake2b(head + file.read(size), digest_size=SecretBox.KEY_SIZE).digest())
