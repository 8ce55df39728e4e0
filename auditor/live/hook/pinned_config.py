"""Keeps the config that a session began with, so that an agent cannot waive itself by editing it."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from auditor.config import Config, find_config, parse_config, read_config_text
from auditor.config.loader import own_part
from auditor.events import Call, Event, Result
from auditor.live.state import PIN_FILE, SessionState, read_record, write_record
from auditor.model import InputError

_WAIVE_COMMAND = r"\bauditor\b\S* +waive\b"


class Snapshot(NamedTuple):
    """A config file as it was at one moment."""

    cwd: str
    """Where the search began. The agent's own `cd` does not move it."""
    path: str = ""
    """Empty if there is no config."""
    text: str = ""

    def config(self) -> Config:
        """Its settings. Raises `InputError` if it is not valid."""
        return parse_config(self.text, self.path) if self.path else Config()

    def is_valid(self) -> bool:
        """Whether `config` would succeed."""
        try:
            self.config()
        except InputError:
            return False
        return True


def look(cwd: str) -> Snapshot:
    """The config that holds in this folder now. Raises `InputError` if it cannot be read."""
    path = find_config(cwd)
    return Snapshot(cwd, path, read_config_text(path)) if path else Snapshot(cwd)


def pin(state: SessionState, snapshot: Snapshot) -> None:
    """Stores the auditor's own part of the config for the session. Of a file that is no TOML, it stores no text."""
    text = None
    with suppress(InputError):
        text = own_part(snapshot.text, snapshot.path)
    with suppress(OSError):
        write_record(state.path(PIN_FILE), snapshot._asdict() | {"text": text})


def pinned(state: SessionState) -> Snapshot | None:
    """The stored config. None if there is none or it was broken from the start, so that fixing it takes effect."""
    record = read_record(state.path(PIN_FILE)) or {}
    values = [record.get(field) for field in Snapshot._fields]
    if not all(isinstance(value, str) for value in values):
        return None
    snapshot = Snapshot._make(values)
    return snapshot if snapshot.is_valid() else None


def changed_since(snapshot: Snapshot) -> Snapshot | None:
    """What is there now, if it sets anything differently."""
    try:
        now = look(snapshot.cwd)
    except InputError as error:
        return Snapshot(snapshot.cwd, error.path)
    return None if now == snapshot or (now.is_valid() and now.config() == snapshot.config()) else now


class ConfigEdits:
    """Finds out from the log whether the agent wrote to a config that the hook sees for the first time."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._name = os.path.basename(snapshot.path)
        self._table = _own_table(snapshot.text) if self._name == "pyproject.toml" else None
        self._calls: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._calls)

    def observe(self, event: Event) -> None:
        """Takes the log's next event."""
        if isinstance(event, Call) and not event.by_person and self._writes_config(event):
            self._calls.add(event.id)
        elif isinstance(event, Result) and event.status in ("denied", "cancelled"):
            self._calls.discard(event.id)

    def _writes_config(self, call: Call) -> bool:
        arguments = str(call.arguments)
        if re.search(_WAIVE_COMMAND, arguments):
            return True
        if self._name not in arguments:
            return False
        from auditor.evidence.calls.purpose import interpret
        from auditor.evidence.shell import analyse

        use = interpret(call, {})
        steps = analyse(use.text, use.dialect) if use.role == "shell" else ()
        changes = [*use.changes, *(change for step in steps for change in step.changes)]
        texts = [change.new or "" for change in changes if change.path.endswith(self._name)]
        if self._table is None or not texts:
            return bool(texts)
        lines = (line.strip() for text in texts for line in text.splitlines() if any(map(str.isalnum, line)))
        return "tool.auditor" in arguments or any(line in self._table for line in lines)


def _own_table(pyproject: str) -> str:
    """The lines under `[tool.auditor…]`. Agents edit the rest of that file all the time."""
    settings, inside = [], False
    for line in map(str.strip, pyproject.splitlines()):
        if line.startswith("["):
            inside = line.lstrip("[").startswith("tool.auditor")
        elif inside:
            settings.append(line)
    return "\n".join(settings)
