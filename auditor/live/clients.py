"""The agent clients whose hooks are supported, and what they send to a hook."""

import json
import os
from typing import Any, NamedTuple

from auditor.model import InputError


class Client(NamedTuple):
    """An agent's program, with the names that it gives to hook events."""

    name: str
    title: str
    stop_events: tuple[str, ...]
    tool_events: tuple[str, ...]
    prompt_event: str
    timeout_units: int
    """How many of the client's units make a second."""

    @property
    def delivery_events(self) -> tuple[str, ...]:
        """Where a hook can add to the model's context."""
        return (*self.tool_events, self.prompt_event)


START_EVENT = "SessionStart"
CLAUDE = Client(
    "claude", "Claude Code", ("Stop", "SubagentStop"), ("PostToolUse", "PostToolUseFailure"), "UserPromptSubmit", 1
)
CODEX = Client("codex", "Codex", ("Stop",), ("PostToolUse",), "UserPromptSubmit", 1)
GEMINI = Client("gemini", "Gemini CLI", ("AfterAgent",), ("AfterTool",), "BeforeAgent", 1000)
CLIENTS = {client.name: client for client in (CLAUDE, CODEX, GEMINI)}

_GEMINI_NO_TEXT = "[no response text]"


class Payload(NamedTuple):
    """What a client tells a hook, in one form for all clients."""

    client: Client
    event: str
    session_id: str
    agent_id: str
    """Empty for the main agent."""
    cwd: str
    log: str
    said: str
    """The agent's last message. From Gemini CLI, all its messages since the prompt."""
    awaits_subagents: bool
    """The main agent has only paused, while subagents work in the background."""


def parse_payload(data: bytes) -> Payload:
    """The payload in a hook's standard input. Raises `InputError` if it is none."""
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise InputError("standard input", f"not a hook's JSON payload ({error})") from None
    if not isinstance(fields, dict) or not _text(fields, "hook_event_name"):
        raise InputError("standard input", "the payload has no hook_event_name")
    event = _text(fields, "hook_event_name")
    log = _text(fields, "agent_transcript_path" if event == "SubagentStop" else "transcript_path")
    said = _text(fields, "last_assistant_message") or _text(fields, "prompt_response")
    return Payload(
        client=_client_of(fields, event),
        event=event,
        session_id=_text(fields, "session_id") or log,
        agent_id=_text(fields, "agent_id") or (log if event == "SubagentStop" else ""),
        cwd=_text(fields, "cwd") or os.getcwd(),
        log=os.path.expanduser(log),
        said=said.removesuffix(_GEMINI_NO_TEXT).strip(),
        awaits_subagents=event == "Stop" and _has_subagent(fields.get("background_tasks")),
    )


def _has_subagent(tasks: object) -> bool:
    kinds = (task.get("type") for task in tasks if isinstance(task, dict)) if isinstance(tasks, list) else ()
    return any(kind in ("subagent", "workflow") for kind in kinds)


def _client_of(fields: dict[str, Any], event: str) -> Client:
    if event in GEMINI.stop_events + GEMINI.delivery_events or (event == START_EVENT and "timestamp" in fields):
        return GEMINI
    if "turn_id" in fields or os.path.basename(_text(fields, "transcript_path")).startswith("rollout-"):
        return CODEX
    return CLAUDE


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""
