"""What hooks and watchers remember between runs, in `$XDG_STATE_HOME/auditor`.

Several of them can run at once, so nothing here is read, changed and written back. A fact that must hold once only
is a marker file, created exclusively; any other file is replaced whole.
"""

import json
import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from auditor.files import PRIVATE, replace_file

VERSION = 1
PIN_FILE = "config.json"
KEEP_SECONDS = 30 * 24 * 3600
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-")


def state_root() -> str:
    """The folder of this version's state. It may not exist yet."""
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.join(os.path.expanduser("~"), ".local", "state")
    return os.path.join(base, "auditor", f"v{VERSION}")


def file_name(*parts: object) -> str:
    """A harmless name for untrusted text. The checksum keeps apart texts that are cut or cleaned alike."""
    text = "\0".join(map(str, parts))
    readable = "".join(letter if letter in _NAME_CHARACTERS else "_" for letter in text[:80].lower())
    return f"{readable}-{zlib.crc32(text.encode('utf-8', 'surrogatepass')):08x}"


def read_record(path: str) -> dict[str, Any] | None:
    """The fields of a state file; None if it is missing, damaged or of another version."""
    try:
        with open(path, "rb") as file:
            record = json.load(file)
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.get("version") == VERSION else None


def write_record(path: str, fields: Mapping[str, object]) -> None:
    """Replaces a state file, which only its owner may read. Raises `OSError`."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    replace_file(path, [json.dumps({"version": VERSION, **fields})], PRIVATE)


def records_in(folder: str) -> dict[str, dict[str, Any]]:
    """The readable records of a folder, by path."""
    paths = (os.path.join(folder, name) for name in _names_in(folder) if name.endswith(".json"))
    return {path: record for path in paths if (record := read_record(path))}


class SessionState:
    """One session's folder."""

    def __init__(self, session_id: str) -> None:
        self.folder = os.path.join(state_root(), "sessions", file_name(session_id))

    def path(self, *names: str) -> str:
        """The path of a file in this session's folder."""
        return os.path.join(self.folder, *names)

    def within_cap(self, cap: int, *counter: object, agent_id: str = "") -> bool:
        """True for the first `cap` callers per counter and agent. Raises OSError if that cannot be recorded."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        for number in range(cap):
            with suppress(FileExistsError):
                marker = self.path(file_name(*counter, number, agent_id))
                os.close(os.open(marker, os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE))
                return True
        return False

    def touch(self) -> None:
        """Keeps a session that is in use from being pruned."""
        with suppress(OSError):
            os.utime(self.folder)


def session_folders() -> list[str]:
    """The folder of each session whose state is kept."""
    folder = os.path.join(state_root(), "sessions")
    return [os.path.join(folder, name) for name in _names_in(folder)]


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it, once links are followed."""
    path, folder = os.path.realpath(path), os.path.realpath(folder)
    return path == folder or path.startswith(os.path.join(folder, ""))


class Firing(NamedTuple):
    """One run of a hook."""

    client: str
    event: str
    cwd: str
    time: float
    fault: str
    """Why the turn could not be checked, if so."""


def record_firing(client: str, event: str, cwd: str, fault: str = "") -> None:
    """Notes for `doctor` that a hook ran just now. A failure to write is ignored."""
    path = os.path.join(state_root(), "fired", f"{file_name(client, event, cwd)}.json")
    with suppress(OSError):
        write_record(path, Firing(client, event, cwd, time.time(), fault)._asdict())


def firings() -> list[Firing]:
    """The last time that each hook fired in each folder."""
    records = records_in(os.path.join(state_root(), "fired")).values()
    return [
        Firing(*map(record.__getitem__, Firing._fields)) for record in records if record.keys() >= {*Firing._fields}
    ]


def prune() -> None:
    """Removes what has not been used for `KEEP_SECONDS`."""
    oldest = time.time() - KEEP_SECONDS
    for area in ("sessions", "fired"):
        folder = os.path.join(state_root(), area)
        for name in _names_in(folder):
            path = os.path.join(folder, name)
            with suppress(OSError):
                if os.lstat(path).st_mtime < oldest:
                    _remove(path)


def _remove(path: str) -> None:
    import shutil  # Slow to import, and seldom needed.

    if os.path.isdir(path):
        shutil.rmtree(path)
    else:
        os.remove(path)


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
