"""Saves an engine between two events, so that another process can go on from there.

A saved engine is a private cache, not a format to keep or to share. It holds unmasked text of the log, and only the
installation that wrote it reads it back, under the same config. Whatever cannot be used loads as None, and the caller
then reads the log from its start.
"""

import io
import os
import pickle
import sys
import zlib
from functools import cache

from auditor.config.settings import Config
from auditor.datafiles import RULES_ROOT
from auditor.engine import Engine

VERSION = 1
_CONTAINERS = frozenset({"list", "dict", "set", "frozenset", "tuple", "int", "Counter", "defaultdict", "deque"})


def save(engine: Engine) -> bytes:
    """The engine's state. Its size is bounded if the engine's `drop_history` was called first."""
    return _header() + zlib.compress(pickle.dumps(engine, pickle.HIGHEST_PROTOCOL), 1)


def load(saved: bytes, config: Config) -> Engine | None:
    """The saved engine. None if the bytes are damaged, or come from another version or config."""
    if not saved.startswith(_header()):
        return None
    try:
        engine = _OwnClasses(io.BytesIO(zlib.decompress(saved[len(_header()) :]))).load()
    except (zlib.error, pickle.UnpicklingError, EOFError):
        return None
    return engine if isinstance(engine, Engine) and engine.config == config else None


class _OwnClasses(pickle.Unpickler):
    """Builds this package's classes and plain containers, and refuses every other name."""

    def find_class(self, module: str, name: str) -> type:
        is_container = module in ("builtins", "collections") and name in _CONTAINERS
        found = super().find_class(module, name) if is_container or module.startswith("auditor.") else None
        if not isinstance(found, type) or found.__module__ != module:
            raise pickle.UnpicklingError(f"{module}.{name} is no part of an engine")
        return found


@cache
def _header() -> bytes:
    """Changes with any file of the code or the rules, since saved state means nothing without them."""
    stamps = sorted(
        (name, (stat := os.stat(os.path.join(folder, name))).st_size, stat.st_mtime_ns)
        for root in (os.path.dirname(__file__), RULES_ROOT)
        for folder, _, names in os.walk(root)
        for name in names
        if name.endswith((".py", ".toml"))
    )
    return b"auditor-engine %d %08x\n" % (VERSION, zlib.crc32(ascii((sys.version, stamps)).encode()))
