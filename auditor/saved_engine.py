"""Saves an engine between two events, alone or with the reader of its log, so that another process can go on.

A saved engine is a private cache, not a format to keep or to share. It holds unmasked text of the log, and only the
installation that wrote it reads it back, under the same config. Whatever cannot be used loads as None, and the caller
then reads the log from its start.
"""

import io
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from functools import cache
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, Protocol, TypeVar

from msgspec.json import Decoder

from auditor.config.settings import Config
from auditor.datafiles import RULES_ROOT

VERSION = 1
_CONTAINERS = frozenset(
    {"list", "dict", "set", "frozenset", "tuple", "int", "bytearray", "Counter", "defaultdict", "deque", "partial"}
)
_LIBRARY_NAMES = frozenset({("typing", "Any"), ("msgspec", "UNSET"), ("msgspec", "Raw")})


class Configured(Protocol):
    """An engine, or something that holds one."""

    config: Config


State = TypeVar("State", bound=Configured)


def save(state: Configured) -> bytes:
    """The state as bytes, whose size is bounded if the engine's `drop_history` was called first.

    Empty if it holds what cannot be saved, such as a decompressor in mid-stream.
    """
    pickled = io.BytesIO()
    pickler = pickle.Pickler(pickled, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = dict.fromkeys((MethodType, BuiltinMethodType), _reduce_method)
    try:
        pickler.dump(state)
    except (TypeError, pickle.PicklingError):
        return b""
    return _header() + zlib.compress(pickled.getvalue(), 1)


def load(saved: bytes, config: Config, kind: type[State]) -> State | None:
    """The saved state. None if the bytes are damaged, or come from another version, config or kind of state."""
    if not saved.startswith(_header()):
        return None
    try:
        state = _OwnClasses(io.BytesIO(zlib.decompress(saved[len(_header()) :]))).load()
    except (zlib.error, pickle.UnpicklingError, EOFError):
        return None
    return state if isinstance(state, kind) and state.config == config else None


def _reduce_method(method: MethodType) -> tuple[Callable[..., object], tuple[object, ...]]:
    """Readers hold their own methods and a decoder's. Pickle's way to save one would let any attribute be loaded."""
    if isinstance(method.__self__, Decoder):
        return _decoding, (method.__self__.type,)
    return _reader_method, (method.__self__, method.__name__)


def _decoding(shape: Any) -> Callable[[bytes], Any]:
    return Decoder(shape).decode


def _reader_method(owner: object, name: str) -> MethodType:
    function = getattr(type(owner), name, None)
    if not isinstance(function, FunctionType) or not function.__module__.startswith("auditor.sources."):
        raise pickle.UnpicklingError(f"{name} is no method of a reader")
    return MethodType(function, owner)


class _OwnClasses(pickle.Unpickler):
    """Builds this package's classes, its readers' methods and plain containers, and refuses every other name."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _LIBRARY_NAMES or (module == __name__ and name in ("_decoding", "_reader_method")):
            return super().find_class(module, name)
        is_container = module in ("builtins", "collections", "functools") and name in _CONTAINERS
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
