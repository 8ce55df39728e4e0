"""Each client is told by its payload, and gets an answer in its own form or none."""

import pytest

from auditor.live.clients import CLIENTS, denial, read_payload
from tests.live.sessions import answer, run_hook

TIME = {"timestamp": "2026-01-05T10:00:00Z"}
STOP = {"hook_event_name": "Stop", "session_id": "s", "stop_hook_active": False}
COMMAND = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_input": {"command": "git push"}}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("claude", STOP | {"permission_mode": "default", "last_assistant_message": "Done."}),
        ("claude", COMMAND | {"tool_name": "PowerShell"}),
        ("codex", STOP | {"hook_event_name": "SubagentStop", "turn_id": "t"}),
        ("gemini", TIME | {"hook_event_name": "SessionStart", "transcript_path": "/p/chats/session-1.jsonl"}),
        ("gemini", TIME | COMMAND | {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"}),
        ("qwen", TIME | {"hook_event_name": "SessionStart", "permission_mode": "default"}),
        ("qwen", TIME | STOP | {"transcript_path": "/p/chats/1.jsonl"}),
        ("qwen", TIME | STOP | {"transcript_path": "/p/1.jsonl", "last_assistant_message": "Done."}),
        ("qwen", TIME | COMMAND | {"transcript_path": "/p/1.jsonl", "tool_name": "run_shell_command"}),
        ("copilot", TIME | {"hook_event_name": "SessionStart"}),
        ("copilot", TIME | STOP | {"transcript_path": "/p/1.jsonl", "stop_reason": "end_turn"}),
        ("copilot", TIME | COMMAND | {"tool_name": "Bash"}),
        ("opencode", COMMAND | {"client": "opencode", "tool_name": "bash"}),
    ],
)
def test_the_payload_tells_the_client(name, fields):
    payload = read_payload(fields)
    assert (payload.client.name, payload.command) == (name, "git push" if "tool_input" in fields else "")


@pytest.mark.parametrize(
    "fields",
    [
        {"hook_event_name": "stop", "conversation_id": "c", "cursor_version": "3.1", "status": "completed"},
        {"hook_event_name": "preToolUse", "conversation_id": "c", "tool_name": "Shell"},
        TIME | {"hookEventName": "Stop", "sessionId": "s"},
        TIME | STOP,
        TIME | STOP | {"transcript_path": None},
        TIME | COMMAND | {"tool_name": "run_in_terminal"},
    ],
    ids=["Cursor", "Cursor's tool", "VS Code's first form", "VS Code", "VS Code with no log", "VS Code's tool"],
)
def test_cursor_and_vs_code_get_no_answer(log, fields):
    assert run_hook({"transcript_path": str(log.false_claim().path)} | fields, "--at", "commit") == {}


def test_a_denial_has_each_clients_form():
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": "why"}
    assert denial(CLIENTS["copilot"], "why") == refusal
    assert denial(CLIENTS["qwen"], "why") == {"hookSpecificOutput": {"hookEventName": "PreToolUse"} | refusal}
    assert denial(CLIENTS["gemini"], "why") == {"decision": "deny", "reason": "why"}


def test_of_two_entries_for_one_stop_only_the_first_answers(log):
    first = log.false_claim().payload(**TIME, stop_reason="end_turn")
    assert "reason" in answer(first, "--source", "copilot")
    assert answer(first) == {}
    assert "reason" in answer(log.false_claim().payload(timestamp="2026-01-05T10:01:00Z", stop_reason="end_turn"))
