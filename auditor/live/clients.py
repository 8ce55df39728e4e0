"""The agent clients whose hooks are supported: their events, what they send to a hook, and what they take back."""

import json
import os
from typing import Any, NamedTuple

from auditor.errors import InputError

START_EVENT = "SessionStart"


class Client(NamedTuple):
    """An agent's program, with the names that it gives to hook events."""

    name: str
    title: str
    stop_events: tuple[str, ...] = ("Stop",)
    tool_events: tuple[str, ...] = ("PostToolUse",)
    """After a tool call."""
    before_tool_event: str = "PreToolUse"
    prompt_event: str = "UserPromptSubmit"
    """Empty if a hook can add nothing to a prompt."""
    shell_tools: tuple[str, ...] = ("Bash",)
    timeout_units: int = 1
    """How many of the client's units make a second."""
    logs_late: bool = False
    """It may call a hook before its log has reached that moment."""

    @property
    def delivery_events(self) -> tuple[str, ...]:
        """Where a hook can add to the model's context."""
        return (*self.tool_events, self.prompt_event) if self.prompt_event else self.tool_events

    @property
    def events(self) -> tuple[str, ...]:
        """All that the hook serves."""
        return (*self.stop_events, START_EVENT, self.before_tool_event, *self.delivery_events)


_WITH_SUBAGENTS = ("Stop", "SubagentStop")
_WITH_FAILURES = ("PostToolUse", "PostToolUseFailure")
_GEMINI_SHELL = ("run_shell_command",)

CLAUDE = Client(
    "claude", "Claude Code", _WITH_SUBAGENTS, _WITH_FAILURES, shell_tools=("Bash", "PowerShell"), logs_late=True
)
CODEX = Client("codex", "Codex", _WITH_SUBAGENTS)
GEMINI = Client(
    "gemini", "Gemini CLI", ("AfterAgent",), ("AfterTool",), "BeforeTool", "BeforeAgent", _GEMINI_SHELL, 1000
)
QWEN = Client(
    "qwen", "Qwen Code", tool_events=_WITH_FAILURES, shell_tools=_GEMINI_SHELL, timeout_units=1000, logs_late=True
)
COPILOT = Client("copilot", "Copilot CLI", prompt_event="", logs_late=True)
OPENCODE = Client("opencode", "OpenCode", prompt_event="", shell_tools=("bash",))
CLIENTS = {client.name: client for client in (CLAUDE, CODEX, GEMINI, QWEN, COPILOT, OPENCODE)}

_GEMINI_NO_TEXT = "[no response text]"
_COPILOT_LOG = "events.jsonl"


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
    """The agent's last message. From Gemini CLI, all its messages since the prompt. Copilot CLI sends none."""
    awaits_subagents: bool
    """The main agent has only paused, while subagents work in the background."""
    tool: str = ""
    command: str = ""
    """Empty unless the event is about a call of the client's shell tool."""
    call_id: str = ""
    """That call's id in the log, from the clients that tell it."""
    seconds: float | None = None
    """How long that call ran, without any wait for the person's approval, from the clients that tell it."""
    timestamp: str = ""
    """Tells one stop from the next, where nothing else does."""


def parse_payload(data: bytes) -> Payload | None:
    """The payload in a hook's standard input, as `read_payload` gives it. Raises `InputError` if it is none."""
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise InputError("standard input", f"not a hook's JSON payload ({error})") from None
    return read_payload(fields if isinstance(fields, dict) else {})


def read_payload(fields: dict[str, Any]) -> Payload | None:
    """None if it comes from Cursor or VS Code, which load other clients' hooks but must get no answer."""
    if "cursor_version" in fields or "conversation_id" in fields or "hookEventName" in fields:
        return None
    if not (event := _text(fields, "hook_event_name")):
        raise InputError("standard input", "the payload has no hook_event_name")
    if not (client := _client_of(fields, event)):
        return None
    log = _log_of(fields, client, event)
    said = _text(fields, "last_assistant_message") or _text(fields, "prompt_response")
    tool, arguments, duration = _text(fields, "tool_name"), fields.get("tool_input"), fields.get("duration_ms")
    return Payload(
        client=client,
        event=event,
        session_id=_text(fields, "session_id") or log,
        agent_id=_text(fields, "agent_id") or (log if event == "SubagentStop" else ""),
        cwd=_text(fields, "cwd") or os.getcwd(),
        log=log,
        said=said.removesuffix(_GEMINI_NO_TEXT).strip(),
        awaits_subagents=event == "Stop" and _has_subagent(fields.get("background_tasks")),
        tool=tool,
        command=_text(arguments, "command") if tool in client.shell_tools and isinstance(arguments, dict) else "",
        call_id=_text(fields, "tool_use_id" if client == CLAUDE else "tool_call_id"),
        seconds=duration / 1000 if isinstance(duration, int | float) else None,
        timestamp=_text(fields, "timestamp"),
    )


def denial(client: Client, reason: str) -> dict[str, object]:
    """The answer that holds back a tool call, and gives the agent the reason."""
    if client in (GEMINI, OPENCODE):
        return {"decision": "deny", "reason": reason}
    return _event_answer(client, client.before_tool_event, permissionDecision="deny", permissionDecisionReason=reason)


def added_context(client: Client, event: str, text: str) -> dict[str, object]:
    """The answer that shows the agent a text, and lets it go on."""
    return _event_answer(client, event, additionalContext=text)


def _event_answer(client: Client, event: str, **fields: object) -> dict[str, object]:
    return fields if client == COPILOT else {"hookSpecificOutput": {"hookEventName": event, **fields}}


def _client_of(fields: dict[str, Any], event: str) -> Client | None:
    """Told by the payload and not by the entry, since several clients run the entries that were written for another."""
    folder, name = os.path.split(_text(fields, "transcript_path"))
    if fields.get("client") == OPENCODE.name:
        return OPENCODE
    if "turn_id" in fields or name.startswith("rollout-"):
        return CODEX
    if event in GEMINI.events and event != START_EVENT:
        return GEMINI
    if "timestamp" not in fields:
        return CLAUDE
    tool = _text(fields, "tool_name")
    if "stop_reason" in fields or tool in COPILOT.shell_tools or name == _COPILOT_LOG:
        return COPILOT
    if "permission_mode" in fields or "last_assistant_message" in fields or tool in QWEN.shell_tools:
        return QWEN
    if os.path.basename(folder) == "chats":
        return GEMINI if event == START_EVENT else QWEN
    return None if name or event == "Stop" else COPILOT  # Copilot CLI names its log at a stop, and only then.


def _log_of(fields: dict[str, Any], client: Client, event: str) -> str:
    log = os.path.expanduser(_text(fields, "agent_transcript_path" if event == "SubagentStop" else "transcript_path"))
    if client == COPILOT and not log:
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        return os.path.join(home, "session-state", _text(fields, "session_id"), _COPILOT_LOG)
    if client == CLAUDE and event != "SubagentStop" and (agent := _text(fields, "agent_id")):
        return os.path.join(log.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
    return log


def _has_subagent(tasks: object) -> bool:
    listed = (task for task in tasks if isinstance(task, dict)) if isinstance(tasks, list) else ()
    # Qwen Code gives a task no `type`.
    return any(task.get("type") in ("subagent", "workflow") or task.get("agent_type") for task in listed)


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""
