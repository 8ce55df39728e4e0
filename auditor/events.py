"""What a session consists of, whichever agent wrote its log. Readers emit these; the engine takes them.

`line` is the 1-based line of the record, or the 1-based position of the message in a log that is one JSON document.
These are named tuples because importing `dataclasses` would cost the stop hook a tenth of its time.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

NOTICE_PREFIX = "[auditor]"
"""Starts the auditor's own notices, which are never a prompt, a claim or evidence."""

Status = Literal["ok", "error", "denied", "cancelled", "interrupted", "timeout", "running", "missing"]


class Context(NamedTuple):
    """Facts about the session, sent first and again when they change. An empty field keeps its last value."""

    line: int
    session_id: str = ""
    cwd: str = ""
    model: str = ""
    timestamp: str = ""
    resumed: bool = False
    """The session continues work whose calls are not in this log."""
    separate: bool = False
    """What follows is another run that was saved in the same file. Nothing before it is evidence for it."""


class Prompt(NamedTuple):
    """Words of the person. Never injected instructions, notifications or hook feedback."""

    line: int
    text: str
    midturn: bool = False
    """Typed while the agent worked, so it starts no new turn."""


class Message(NamedTuple):
    """Prose of the main agent, meant for the person."""

    line: int
    text: str


class Call(NamedTuple):
    """A tool call, with the tool's name and arguments as the agent's client has them."""

    line: int
    id: str
    tool: str
    arguments: Mapping[str, Any]
    cwd: str = ""
    parent: str = ""
    """For a subagent's call, the id of the main agent's call that started the subagent, or else any non-empty id."""
    path: str = ""
    """The file that `line` counts in, if it is not the main log."""
    by_person: bool = False


class Result(NamedTuple):
    """What became of a call. A `running` result is followed by more with the same id, each with the new output.

    `denied` (by a person, a policy or a hook) and `cancelled` calls never ran. `error` is the tool's own error flag
    or a non-zero exit. `missing` means that the format or this file does not record the result.
    """

    line: int
    id: str
    output: str = ""
    status: Status = "ok"
    exit_code: int | None = None
    """None if the log does not tell. A client that flags every non-zero exit gives 0 for an unflagged result."""
    cut: bool = False
    """The client dropped or blanked part of the output."""
    output_file: str = ""
    """Where the client says that a background run's output goes. Only ever compared, never opened."""
    created: bool | None = None
    """For a write: whether the file is new, if the client says."""
    changed: tuple[str, ...] = ()
    """The files that were seen to change on disk while the command ran. Only the hook knows them."""


class Notification(NamedTuple):
    """Text that reached the agent from neither the person nor a tool call, such as a hook's feedback."""

    line: int
    text: str


class TurnEnd(NamedTuple):
    """The agent handed back to the person, or was stopped."""

    line: int
    interrupted: bool = False


GapCause = Literal["lost-record", "cut-file", "unread-output", "absent-subagent", "unread-calls", "replayed-history"]


class Gap(NamedTuple):
    """Something happened here that was not read. It may have been any run or any edit."""

    line: int
    cause: GapCause
    call_id: str = ""
    """The call that it belongs to: the one whose output was not read, or that started the absent subagent."""
    path: str = ""
    """The file that `line` counts in, if it is not the main log."""
    extensive: bool = False
    """So many of the log's records are lost that its audit is incomplete."""


Event = Context | Prompt | Message | Call | Result | Notification | TurnEnd | Gap
