"""Keeps a command from writing over a session log or over one of its own inputs."""

import os
from collections.abc import Iterable
from contextlib import suppress

from auditor.model import InputError
from auditor.sources.log import NotALog, open_log


def refuse_overwrite(target: str | None, inputs: Iterable[str | None] = (), *, may_replace: str = "") -> None:
    """Raises InputError if the file `target` is a session log, even a damaged one, or is one of `inputs`.

    Symbolic and hard links count as the file that they lead to, and `-` among the inputs is standard input. Every
    command calls this before it writes to a path that the user gave. `may_replace` is the format of log that
    the command itself writes.
    """
    if not target or target == "-" or not os.path.isfile(target):
        return
    if _is_log(target, may_replace):
        raise InputError(target, "this is a session log, so it was not overwritten")
    status = os.stat(target)
    for path in filter(None, inputs):
        with suppress(OSError, ValueError):
            if os.path.samestat(status, os.stat(0 if path == "-" else path)):
                raise InputError(target, "this is one of the command's inputs, so it was not overwritten")


def _is_log(path: str, may_replace: str) -> bool:
    """A database of sessions counts, and so does a file that is meant as a log but cannot be read."""
    try:
        with open(path, "rb") as file:
            if file.read(16) == b"SQLite format 3\0":
                return True
        next(iter(log := open_log(path)), None)
    except (NotALog, OSError):
        return False
    except InputError:
        return True
    return not may_replace or log.format != may_replace
