"""OpenHands' events: actions, and the observations that they cause."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from auditor.events import Event, Notification, TurnEnd
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited, unwrap
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader, command_in
from auditor.sources.formats.common.values import Record, records_of

_TOOLS = {
    "run": "execute_bash",
    "run_ipython": "execute_ipython_cell",
    "read": "read_file",
    "write": "write_file",
    "edit": "str_replace_editor",
    "browse": "browser_open",
    "browse_interactive": "browser_action",
    "delegate": "delegate",
    "task_tracking": "task_tracker",
}
_BOOKKEEPING = ("thought", "action", "impl_source", "confirmation_state", "is_confirmed", "security_risk")
_SKILLS = {
    **dict.fromkeys(("edit_file_by_replace", "insert_content_at_line", "append_file", "edit_file"), "edit_file"),
    **dict.fromkeys(
        ("search_dir", "search_file", "find_file", "goto_line", "scroll_up", "scroll_down"), "search_files"
    ),
    "open_file": "read_file",
    "create_file": "create_file",
}
"""Early versions read and edited files through these Python functions."""
_SKILL_CALL = r"""(?P<name>\w++)\(\s*+(?:\w++=)?(?:['"](?P<path>[^'"\n]*+))?"""
_STILL_RUNNING = -1
_NUDGE = "Please continue working on the task"


def _events_in(record: Record) -> list[Any] | None:
    """Early versions saved pairs of an action and its observation."""
    history = record.get("history")
    if not isinstance(history, list):
        return None
    return [event for item in history for event in (item if isinstance(item, list) else [item])]


def _is_event(record: Record) -> bool:
    if "action" in record:
        bare = record["action"] in ("message", "run") and ("wait_for_response" in record or "thought" in record)
        return "role" not in record and (bare or ("args" in record and "source" in record))
    return "observation" in record and "extras" in record


def _tool_call(action: str, args: Record) -> tuple[object, object]:
    if action == "call_tool_mcp":
        return args.get("name"), args.get("arguments")
    code = string(args.get("code")).strip()
    if code.startswith("!") and "\n" not in code:
        return "execute_bash", {"command": code[1:]}
    if (skill := re.match(_SKILL_CALL, code[:1000])) and skill["name"] in _SKILLS:
        return _SKILLS[skill["name"]], {"path": skill["path"] or ""}
    arguments = {key: value for key, value in args.items() if value is not None and key not in _BOOKKEEPING}
    if action == "edit" and not arguments.get("content"):
        arguments.pop("content", None)
    return _TOOLS[action], arguments


class OpenHandsReader(TranscriptReader):
    """Reads events, one at a time or under a trajectory's `history`."""

    format = "openhands"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._prompted = False

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return any(map(_is_event, records_of(_events_in(record) or [record])[:3]))

    def messages_of(self, record: Record) -> list[Any] | None:
        return _events_in(record)

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        self._prompted = False
        model = table(table(document.get("metadata")).get("llm_config")).get("model")
        return self.context(line, session_id=document.get("instance_id"), model=model)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        model = table(table(message.get("tool_call_metadata")).get("model_response")).get("model")
        yield from self.context(line, model=model, time=message.get("timestamp"))
        if "action" in message:
            yield from self._read_action(message, table(message.get("args", message)), line)
        elif message["observation"] not in ("null", "recall", "agent_state_changed", "think"):
            yield from self._read_observation(message, table(message.get("extras", message)), line)

    def _read_action(self, event: Record, args: Record, line: int) -> Iterator[Event]:
        action = event["action"]
        if action == "message":
            yield from self._read_words(event, args, line)
        elif action == "finish":
            # The event's own `message` is a stock phrase.
            said = (args.get("thought"), args.get("final_thought"), table(args.get("outputs")).get("content"))
            yield from agent_events("\n\n".join(dict.fromkeys(filter(None, map(string, said)))), line)
            yield TurnEnd(line)
        elif action in _TOOLS or action == "call_tool_mcp":
            yield from self.give_up()
            yield from agent_events(string(args.get("thought")), line)
            for call in self.call(line, event.get("id"), *_tool_call(action, args)):
                yield call._replace(by_person=event.get("source") == "user")

    def _read_words(self, event: Record, args: Record, line: int) -> Iterable[Event]:
        text = string(args.get("content"))
        if text.startswith(_NUDGE):
            return [Notification(line, text)]
        from_person = event["source"] == "user" if "source" in event else not self._prompted
        self._prompted = True
        return user_events(text, line) if from_person else agent_events(text, line)

    def _read_observation(self, event: Record, extras: Record, line: int) -> Iterator[Event]:
        kind, text = event["observation"], string(event.get("content"))
        call = self.awaited(event.get("cause"))
        metadata = table(extras.get("metadata"))
        code = integer(metadata.get("exit_code", extras.get("exit_code")))
        output = unwrap(text, command_in(call.arguments) if call else "")
        if kind in ("error", "user_rejected"):
            output = Output(text, "error" if kind == "error" else "denied")
        elif code == _STILL_RUNNING:
            output = Output(text, "cancelled" if "is NOT executed" in string(metadata.get("suffix")) else "running")
        elif code is not None:
            output = exited(text, code, cut=output.cut)
        yield from self.result(line, event.get("cause"), output)
