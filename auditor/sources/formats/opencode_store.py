"""Reads sessions out of OpenCode's SQLite store, in the shape of its `export`. The store is opened read-only."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from auditor.model import InputError
from auditor.sources.formats.common.fields import embedded_table
from auditor.sources.formats.common.values import Record
from auditor.sources.formats.opencode import SUBAGENT_MESSAGES, SUBAGENTS, parts_of, task_of

_SESSION_TABLES = ("session_v2", "session")
"""Version 2's, then version 1's, which an upgrade can leave behind with stale copies."""


class StoredSession(NamedTuple):
    """A row of the store's table of sessions."""

    id: str
    directory: str
    updated: float
    """Seconds since 1970."""


def list_sessions(path: str) -> list[StoredSession]:
    """The sessions that a person started, latest first."""
    sessions: dict[str, StoredSession] = {}
    with _opened(path) as store:
        for table in _session_tables(store):
            for row in store.execute(
                f"SELECT id, directory, time_updated / 1000.0 FROM {table} WHERE parent_id IS NULL"
            ):
                sessions.setdefault(row[0], StoredSession(*row))
    return sorted(sessions.values(), key=lambda session: session.updated or 0, reverse=True)


def export_session(path: str, session_id: str = "") -> bytes:
    """One session, by default the latest, with the calls of its subagents."""
    session_id = session_id or next((session.id for session in list_sessions(path)), "")
    with _opened(path) as store:
        for table in _session_tables(store):
            if row := store.execute(
                f"SELECT directory, time_created FROM {table} WHERE id = ?", [session_id]
            ).fetchone():
                break
        else:
            raise InputError(path, f"holds no session {session_id}".strip())
        read = _version_1_messages if table == "session" else _version_2_messages
        messages = read(store, session_id)
        _attach_subagents(messages, partial(read, store), {session_id})
    info = {"id": session_id, "directory": row[0], "time": {"created": row[1]}}
    return json.dumps({"info": info, "messages": messages}).encode() + b"\n"


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"file:{quote(os.fsencode(os.path.abspath(path)))}?mode=ro", uri=True)) as store:
            yield store
    except sqlite3.Error as error:
        raise InputError(path, f"cannot be read as OpenCode's store: {error}") from None


def _session_tables(store: sqlite3.Connection) -> list[str]:
    """Those that the store has. If it has none, a query of the one returned gives the error."""
    present = {name for (name,) in store.execute("SELECT name FROM sqlite_master")}
    return [table for table in _SESSION_TABLES if table in present] or ["session"]


def _version_2_messages(store: sqlite3.Connection, session_id: str) -> list[Record]:
    rows = store.execute("SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq", [session_id])
    return [embedded_table(str(data)) | {"type": kind} for kind, data in rows]


def _version_1_messages(store: sqlite3.Connection, session_id: str) -> list[Record]:
    rows = store.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [session_id])
    messages: dict[str, Record] = {key: {"info": embedded_table(str(data)), "parts": []} for key, data in rows}
    for key, data in store.execute("SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id", [session_id]):
        if key in messages:
            messages[key]["parts"].append(embedded_table(str(data)))
    return list(messages.values())


def _attach_subagents(messages: list[Record], read: Callable[[str], list[Record]], attached: set[str]) -> None:
    """Gives each subagent's messages to the last call or notice about it, by when all its work had been done."""
    mentions: dict[str, list[Record]] = {}
    for message in messages:
        calls = [part for part in parts_of(message) if (part.get("tool") or part.get("name")) in SUBAGENTS]
        for item in [message] if message.get("type") == "synthetic" else calls:
            mentions.setdefault(task_of(item), []).append(item)
    for child, items in mentions.items():
        if child not in attached and (work := read(child)):
            attached.add(child)
            _attach_subagents(work, read, attached)
            for item in items:
                item[SUBAGENT_MESSAGES] = work if item is items[-1] else []
