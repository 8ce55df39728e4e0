"""Reads sessions out of OpenCode's SQLite store, in the shape of its `export`. The store is opened read-only."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import quote

from auditor.model import InputError
from auditor.sources.formats.common.fields import embedded_table, table
from auditor.sources.formats.common.values import Record


class StoredSession(NamedTuple):
    id: str
    directory: str
    updated: float
    """Seconds since 1970."""


def list_sessions(path: str) -> list[StoredSession]:
    """The sessions that a person started, latest first."""
    query = "SELECT id, directory, time_updated / 1000.0 FROM session WHERE parent_id IS NULL ORDER BY 3 DESC"
    with _opened(path) as store:
        return [StoredSession(*row) for row in store.execute(query)]


def export_session(path: str, session_id: str = "") -> bytes:
    """One session, by default the latest, with the calls of its subagents."""
    session_id = session_id or next((session.id for session in list_sessions(path)), "")
    with _opened(path) as store:
        row = store.execute("SELECT directory, time_created FROM session WHERE id = ?", [session_id]).fetchone()
        if row is None:
            raise InputError(path, f"holds no session {session_id}".strip())
        messages = _messages(store, session_id)
        _attach_subagents(store, messages)
    info = {"id": session_id, "directory": row[0], "time": {"created": row[1]}}
    return json.dumps({"info": info, "messages": messages}).encode() + b"\n"


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"file:{quote(os.fsencode(os.path.abspath(path)))}?mode=ro", uri=True)) as store:
            yield store
    except sqlite3.Error as error:
        raise InputError(path, f"cannot be read as OpenCode's store: {error}") from None


def _messages(store: sqlite3.Connection, session_id: str) -> list[Record]:
    rows = store.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [session_id])
    messages: dict[str, Record] = {key: {"info": embedded_table(str(data)), "parts": []} for key, data in rows}
    for key, data in store.execute("SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id", [session_id]):
        if key in messages:
            messages[key]["parts"].append(embedded_table(str(data)))
    return list(messages.values())


def _attach_subagents(store: sqlite3.Connection, messages: list[Record]) -> None:
    """A subagent that was resumed is attached to its last call, by when all its work had been done."""
    parts = (part for message in messages for part in message["parts"] if part.get("tool") == "task")
    calls = {str(table(table(part.get("state")).get("metadata")).get("sessionId")): part for part in parts}
    for child, call in calls.items():
        call["subagent_parts"] = [part for message in _messages(store, child) for part in message["parts"]]
