"""Gemini CLI: one JSON document, or JSONL in which a message is written again each time that it changes."""

import os
import re
from collections.abc import Iterable
from typing import Any

from auditor.events import NOTICE_PREFIX, Call, Context, Event, Gap, Notification, Result, Status, TurnEnd
from auditor.sources.formats.common.fields import Record, string, table, text_parts
from auditor.sources.formats.common.notices import agent_events, split_feedback, user_events
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.sidefiles import LOG_ENDINGS, is_file_in, is_id
from auditor.sources.formats.common.subagent_log import SubagentLog
from auditor.sources.formats.common.subagents import Subagents
from auditor.sources.reader import Reader

SHELL = "run_shell_command"
_TRAILERS = ("Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: ")
"""The lines that may follow a command's output, last first."""
_CUT = ("Output too large", "Tool output was too large", "[CONTENT TRUNCATED]", "<tool_output_masked>")
_STOPPED: dict[str, Status] = {
    "Command was automatically cancelled": "timeout",
    "Command timed out": "timeout",
    "Command was cancelled by user": "interrupted",
}
_BACKGROUND = ("Command moved to background", "Command is running in background", "Background command started")
_DENIED = ("denied by policy", "User did not allow", "User denied", "Tool execution blocked", "Command rejected")
_SUBAGENTS = ("invoke_agent", "delegate_to_agent", "generalist")
_CLIENT_MESSAGES = ("info", "warning", "error")
_INJECTED = ("<session_context>", "This is the Gemini CLI.", "System: Please continue.", "<state_snapshot>")
_OWN_COMMAND = r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n"


class GeminiReader(Reader):
    """Reads a session file. `main` is the reader of the session, if this one reads a subagent's file for it."""

    format = "gemini"

    def __init__(self, path: str = "", main: "GeminiReader | None" = None) -> None:
        super().__init__(path)
        self._chats: str = main._chats if main else os.path.dirname(path)
        self._subagents: Subagents = main._subagents if main else Subagents(path, self._subagent_log)
        # Ids are made from the clock, so two subagents can use the same.
        self._id_prefix = f"{os.path.basename(path).partition('.')[0]}/" if main else ""
        self._session_id = ""
        self._seen = Seen()
        self._open: dict[str, Call] = {}
        self._said: tuple[Any, str] = (None, "")
        self._model = ""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return ("projectHash" in record and "sessionId" in record) or record.get("type") == "gemini"

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        if "sessionId" in record and "type" not in record:
            self._session_id = string(record["sessionId"])
            events: list[Event] = [Context(line, self._session_id, timestamp=string(record.get("startTime")))]
            for position, message in enumerate(record.get("messages", ()), 1):
                events += self._message(table(message), position)
            return events
        if any(key.startswith("$") for key in record):
            # A rewind or a patch changes what the model will see, not what has happened.
            messages = table(record.get("$set")).get("messages", ())
            return [event for message in messages for event in self._message(table(message), line)]
        if "type" not in record:
            raise ValueError("not a message")
        return self._message(record, line)

    def finish(self) -> Iterable[Event]:
        return self._subagents.catch_up()

    def _subagent_log(self, path: str) -> SubagentLog:
        return _AgentLog(GeminiReader(path, self))

    def _logs_of(self, agent_id: str) -> list[str]:
        """A subagent's log is `chats/<parent's session id>/<agent's id>.jsonl`."""
        if not (self.path and is_id(self._session_id) and is_id(agent_id)):
            return []
        folders = (os.path.join(self._chats, self._session_id), os.path.dirname(self.path))
        paths = (os.path.join(folder, agent_id + end) for folder in folders for end in (*LOG_ENDINGS, ".json"))
        return next(([path] for path in paths if is_file_in(self._chats, path)), [])

    def _message(self, message: Record, line: int) -> list[Event]:
        kind, content = message.get("type"), message.get("content")
        key = string(message.get("id")) or line
        if kind == "gemini" or "toolCalls" in message:
            return self._reply(message, key, line)
        if not self._seen.is_new(key):
            return []
        if kind == "user":
            responses = (table(part).get("functionResponse") for part in content) if isinstance(content, list) else ()
            results = [event for response in responses if response for event in self._response(response, line)]
            return results + self._subagents.catch_up() + self._user_text(text_parts(content), line)
        if kind not in _CLIENT_MESSAGES:
            is_stub = message and message.keys() <= {"id", "timestamp"}  # the end of a cut document, which has its gap
            return [] if is_stub else [Gap(line, "lost-record")]
        return [TurnEnd(line, interrupted=True)] if content == "Request cancelled." else []

    def _user_text(self, parts: list[str], line: int) -> list[Event]:
        text = "\n".join(parts).partition("--- Content from referenced files ---")[0].strip()
        if text.startswith(_INJECTED):
            folder = re.search(r"Workspace Directories:\*\*\s{1,20}- (.{1,1000})", text)
            return [Context(line, cwd=folder[1].strip())] if folder else []
        if own := re.match(_OWN_COMMAND, text, re.DOTALL):
            call = Call(line, f"person-{line}", SHELL, {"command": own[1]}, by_person=True)
            return [call, Result(line, call.id, text[own.end() :].removesuffix("```"))]
        if f"\n{NOTICE_PREFIX}" in f"\n{split_feedback(text, line)[0]}" or text.startswith(NOTICE_PREFIX):
            # A stop hook's reason is logged as if the person had typed it, perhaps after another hook's.
            return [TurnEnd(line), Notification(line, text)]
        return [*user_events(text, line)]

    def _reply(self, message: Record, key: str | int, line: int) -> list[Event]:
        events: list[Event] = []
        if (model := string(message.get("model"))) and model != self._model:
            self._model = model
            events.append(Context(line, model=model))
        content = message.get("content")
        spoken = [part for part in content if not table(part).get("thought")] if isinstance(content, list) else content
        text = "".join(text_parts(spoken))
        if text and self._seen.is_new((key, text)):
            earlier = self._said[1] if self._said[0] == key else ""
            self._said = (key, text)
            events += self._subagents.catch_up()
            events += agent_events(text.removeprefix(earlier), line)
        for index, entry in enumerate(message.get("toolCalls") or ()):
            events += self._tool_call(table(entry), (key, index), line)
        # Subagents that ran side by side are merged once all have reported.
        if self._subagents.pending and not any(call.tool in _SUBAGENTS for call in self._open.values()):
            events += self._subagents.catch_up()
        return events

    def _tool_call(self, entry: Record, place: tuple[str | int, int], line: int) -> list[Event]:
        call_id = string(entry.get("id")) or "{}-{}".format(*place)
        events: list[Event] = []
        if self._seen.is_new((place[0], call_id)):
            tool, arguments = entry.get("name"), entry.get("args")
            may_have_run = entry.get("status") not in ("error", "cancelled")
            if may_have_run and not (isinstance(tool, str) and isinstance(arguments, dict)):
                return [Gap(line, "lost-record", call_id)]
            self._seen.is_new(("call", call_id))
            self._open[call_id] = Call(line, self._id_prefix + call_id, string(tool), table(arguments))
            events.append(self._open[call_id])
        if entry.get("status") in ("success", "error", "cancelled"):
            parts = entry["result"] if isinstance(entry.get("result"), list) else [entry.get("result")]
            response = next(filter(None, (table(part).get("functionResponse") for part in parts)), None)
            shown = {"response": {"output": entry.get("resultDisplay")}}
            events += self._response(table(response or shown) | {"id": call_id}, line, entry)
        return events

    def _response(self, response: Record, line: int, entry: Record | None = None) -> list[Event]:
        """`entry` is the client's record of the call, if the response comes in one."""
        entry = entry or {}
        state = entry.get("status")
        call_id = string(response.get("id"))
        call = self._open.pop(call_id, None)
        if call is None:  # a response is written after its call, and often twice
            return [Gap(line, "lost-record", call_id)] if call_id and self._seen.is_new(("call", call_id)) else []
        body = table(response.get("response"))
        text, feedback = split_feedback(string(body.get("output")) or string(body.get("error")), line)
        text = _unwrapped(text)
        if state == "cancelled" or text.startswith("[Operation Cancelled]"):
            result = Result(line, call.id, text, "denied" if _is_denial(text) else "cancelled")
        elif state == "error" or "error" in body:
            result = Result(line, call.id, text, "denied" if _is_denial(text) else "error")
        elif call.tool == SHELL:
            result = shell_result(line, call.id, text)
        else:
            created = text.startswith("Successfully created") if call.tool == "write_file" else None
            result = Result(line, call.id, text, created=created)
        if entry.get("agentId") or (call.tool in _SUBAGENTS and result.status == "ok"):
            logs = self._logs_of(string(entry.get("agentId")))
            self._subagents.report(call, logs, result, string(entry.get("timestamp")))
            return [*feedback]
        return [result, *feedback]


class _AgentLog(SubagentLog):
    def __init__(self, reader: GeminiReader) -> None:
        super().__init__(reader.path)
        self._reader = reader

    def time_of(self, record: Record) -> str:
        """A message keeps its first time when it is written again; its calls have theirs."""
        return max(string(table(item).get("timestamp")) for item in [record, *(record.get("toolCalls") or ())])

    def starts_task(self, record: Record) -> bool:
        return False  # each task has a log of its own

    def read(self, record: Record, line: int) -> Iterable[Event]:
        return self._reader.feed(record, line)


def _is_denial(text: str) -> bool:
    return any(words in text[:300] for words in _DENIED)


def _unwrapped(text: str) -> str:
    return text.strip().removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()


def shell_result(line: int, call_id: str, text: str) -> Result:
    """Reads the text of `run_shell_command`, which alone tells whether the command failed."""
    text = _unwrapped(text)
    for words, stopped in _STOPPED.items():
        if text.startswith(words):
            return Result(line, call_id, text.partition("\n")[2], stopped)
    if text.startswith(_BACKGROUND):
        return Result(line, call_id, "", "running")
    cut = any(words in text[:300] for words in _CUT)
    text, trailers = _split_trailers(text)
    start = (
        re.search(r"(?:\A|\n)(?:Output|Stdout): ?", text) if cut or text.startswith(("Command: ", "Output:")) else None
    )
    output = re.sub(r"\A\(empty\)|\nStderr: (?:\(empty\)\Z)?", "\n", text[start.end() :]).strip("\n") if start else text
    code = trailers.get("Exit Code: ", "")
    if re.fullmatch(r"-?\d{1,10}", code):
        return Result(line, call_id, output, "error" if int(code) else "ok", int(code), cut)
    if trailers.get("Signal: ", "(none)") not in ("(none)", "0"):
        return Result(line, call_id, output, "interrupted", None, cut)
    # Newer versions give the exit code only when it is not 0. Text in another shape is a summary of the output.
    return Result(line, call_id, output, "ok", 0 if start and not code else None, cut)


def _split_trailers(text: str) -> tuple[str, dict[str, str]]:
    trailers = {}
    for name in _TRAILERS:
        rest, _, last = text.rpartition("\n")
        # A last line of the command's own can start with "Error: " too.
        if last.startswith(name) and (name != "Error: " or last == "Error: (none)"):
            text, trailers[name] = rest, last.removeprefix(name).strip()
    return text, trailers
