"""The record of what the hook said in each session and what the agent then did, kept with the session's state."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from auditor.live.state import SessionState, file_name, read_record, records_in, session_folders, write_record

Action = Literal["sent-back", "held", "told"]
"""The agent was sent back at a stop, its commit was held, or only the person was told."""
Reaction = Literal["passed", "repaired", "failed", "settled", "retracted", "ignored", "unknown"]

_NOTICES = "notices"
_TURNS = "turns.json"


class Point(Struct):
    """One finding of a notice, in the notice's language and masked."""

    id: str
    rule: str
    line: int
    message: str
    quote: str
    next_step: str


class Notice(Struct):
    """One thing that the hook said."""

    time: float
    client: str
    session_id: str
    cwd: str
    log: str
    action: Action
    findings: list[Point]
    turn: int
    clock: int
    """Of the ledger, so that later runs can be told from earlier ones."""
    reaction: Reaction | None = None
    """None if only the person was told."""
    check: str = ""
    """The command that the reaction names."""


class Turns(Struct):
    """How many turns of a session the hook has checked."""

    cwd: str
    count: int = 0
    last: int = -1


class History(NamedTuple):
    """One session's record."""

    turns: Turns | None
    notices: list[Notice]


Record = TypeVar("Record", Notice, Turns)


class Journal:
    """Writes the record of one agent of a session. A failure to write is ignored."""

    def __init__(self, state: SessionState, agent_id: str) -> None:
        self._state = state
        self._pointer = state.path(f"{file_name('last-notice', agent_id)}.json")

    def count_turn(self, turn: int, cwd: str) -> None:
        """Counts a turn, however often it ends."""
        path = self._state.path(_TURNS)
        turns = _as(Turns, read_record(path)) or Turns(cwd)
        if turn != turns.last:
            _write(path, Turns(turns.cwd, turns.count + 1, turn))

    def add(self, notice: Notice) -> None:
        """Stores a notice. One that went to the agent becomes the one that is `awaited`."""
        _write(self._path(notice), notice)
        if notice.reaction:
            with suppress(OSError):
                write_record(self._pointer, {"path": self._path(notice)})

    def awaited(self) -> Notice | None:
        """The agent's last notice, while its reaction may still change."""
        pointer = read_record(self._pointer)
        return _as(Notice, read_record(str(pointer.get("path")))) if pointer else None

    def update(self, notice: Notice, *, is_final: bool) -> None:
        """Stores the reaction to the awaited notice."""
        _write(self._path(notice), notice)
        if is_final:
            with suppress(OSError):
                os.remove(self._pointer)

    def _path(self, notice: Notice) -> str:
        return self._state.path(_NOTICES, f"{notice.time:.6f}-{notice.action}.json")


def histories() -> Iterator[History]:
    """The record of each session that is still kept. Damaged parts are left out."""
    for folder in session_folders():
        notices = (_as(Notice, record) for record in records_in(os.path.join(folder, _NOTICES)).values())
        yield History(_as(Turns, read_record(os.path.join(folder, _TURNS))), list(filter(None, notices)))


def _as(kind: type[Record], fields: object) -> Record | None:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError:
        return None


def _write(path: str, record: Struct) -> None:
    with suppress(OSError):
        write_record(path, msgspec.to_builtins(record))
