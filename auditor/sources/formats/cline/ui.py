"""`ui_messages.json` of the Cline extension, and of Roo and Kilo: what the chat panel showed."""

import re
from collections.abc import Iterator

from auditor.events import Event, TurnEnd
from auditor.sources.formats.chat import cline_folder
from auditor.sources.formats.common.fields import embedded_table, string
from auditor.sources.formats.common.harness_output import Output, unwrap
from auditor.sources.formats.common.notices import agent_events, take_tagged, user_events
from auditor.sources.formats.common.transcript import TranscriptReader, command_in
from auditor.sources.formats.common.values import Record

_TOOLS = {
    "newFileCreated": "create_file",
    "editedExistingFile": "replace_in_file",
    "appliedDiff": "apply_diff",
    "fileDeleted": "delete_file",
    "listFilesTopLevel": "list_files",
    "listFilesRecursive": "list_files",
}
_CALLS = ("command", "tool", "use_mcp_server", "browser_action_launch")
_FAILURES = ("diff_error", "clineignore_error")
_RESULT_HEAD = r"\[\w+(?: for .{0,20000}?)?\] Result:\s*"
_BOILERPLATE = r"(?m)^# (?:TODO LIST|task_progress (?:List|RECOMMENDED|CREATION))"


def without_boilerplate(text: str) -> str:
    """A message in the user's role, less the reminder about the to-do list that Cline adds at its end."""
    text, details = take_tagged(text, "environment_details")
    kept = re.split(_BOILERPLATE, text, maxsplit=1)[0].strip()
    return f"{kept}\n<environment_details>{details[0]}</environment_details>" if details else kept


class ClineUiReader(TranscriptReader):
    """One call is open at a time. Its result is in the next request to the model, or else in the pieces shown."""

    format = "cline-ui"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._shown: list[str] = []
        self._started = False

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") in ("say", "ask") and "ts" in record and record["type"] in record

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind, text = message[message["type"]], string(message.get("text"))
        if not self._started and kind in ("text", "task"):
            self._started = True
            yield from self.context(line, time=message["ts"])
            yield from user_events(text, line)
        elif kind == "command_output":
            self._shown.append(text)
        elif kind == "api_req_started":
            yield from self._read_request(string(embedded_table(text).get("request")), line)
        elif kind in _FAILURES:
            yield from self.result(line, None, Output(text, "error"))
        elif kind == "user_feedback":
            yield from user_events(text, line, midturn=bool(self.open))
        elif kind == "resume_task":
            yield from self._settle(line)
            yield TurnEnd(line, interrupted=True)
        elif text and not message.get("partial"):
            yield from self._read_agent(kind, text, line)

    def finish(self) -> list[Event]:
        return [event for call in list(self.open.values()) for event in self._settle(call.line)]

    def _read_agent(self, kind: str, text: str, line: int) -> Iterator[Event]:
        if kind in _CALLS:
            yield from self._settle(line)
            yield from self.call(line, None, *_call(kind, text))
        elif kind in ("text", "completion_result", "plan_mode_respond"):
            yield from self._settle(line)
            text = string(embedded_table(text).get("response")) or text.removesuffix("HAS_CHANGES")
            yield from agent_events(take_tagged(text, "thinking")[0], line)
            if kind != "text":
                yield TurnEnd(line)

    def _read_request(self, request: str, line: int) -> Iterator[Event]:
        yield from self.context(line, cwd=cline_folder(request))
        text = take_tagged(without_boilerplate(request), "environment_details")[0]
        if (call := self.awaited(None)) and (head := re.match(_RESULT_HEAD, text, re.DOTALL)):
            output = unwrap(text[head.end() :].strip(), command_in(call.arguments))
            # What a command prints after the agent has moved on cannot be told from the next command's output.
            yield from self.result(
                line, None, output._replace(status="missing") if output.status == "running" else output
            )
        yield from self._settle(line)

    def _settle(self, line: int) -> Iterator[Event]:
        shown, self._shown = "\n".join(self._shown), []
        if shown.strip():
            yield from self.result(line, None, Output(shown))
        yield from self.give_up()


def _call(kind: str, text: str) -> tuple[str, Record]:
    if kind == "command":
        return "execute_command", {"command": text.removesuffix("REQ_APP")}
    if kind == "browser_action_launch":
        return "browser_action", {"url": text}
    fields = embedded_table(text)
    if kind == "use_mcp_server":
        return "use_mcp_tool", fields
    tool = _TOOLS.get(fields["tool"], fields["tool"])
    body = {"diff" if tool != "create_file" else "content": fields.get("diff") or fields.get("content")}
    return tool, {"path": fields.get("path"), **body}
