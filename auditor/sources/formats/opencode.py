"""OpenCode's `export`, and the events that `run --format json` prints, in versions 1 and 2.

A message of version 1 is `{info, parts}`. One of version 2 has a `type`, and its parts are its `content`.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from auditor.events import Call, Event, Notification, TurnEnd
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, take_tagged, user_events
from auditor.sources.formats.common.subagents import absent_subagent
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

SUBAGENTS = ("task", "subagent")
SUBAGENT_MESSAGES = "subagent_messages"
"""The key under which `opencode_store` adds a subagent's messages to the call or the notice that ends its work."""

_DENIALS = ("rejected permission", "specified a rule which prevents")


def parts_of(message: Record) -> list[Record]:
    """A message's texts and tool calls, in either version."""
    return records_of(message.get("parts") or message.get("content"))


def task_of(item: Record) -> str:
    """The subagent's session or the background shell that a tool part or a notice is about, if any."""
    metadata = _metadata(table(item.get("state")) or item)
    return next(
        filter(None, (string(metadata.get(key)) for key in ("sessionId", "sessionID", "childID", "shellID"))), ""
    )


class OpenCodeReader(TranscriptReader):
    """Reads a session. A subagent leaves a gap unless the store has added its messages."""

    format = "opencode"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._background_subagents: dict[str, Call] = {}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        first, info = next(iter(records_of(record.get("messages"))), record), table(record.get("info"))
        is_version_2 = "messages" in record and string(info.get("id")).startswith("ses_") and "type" in first
        is_version_1 = "parts" in first and "role" in table(first.get("info"))
        return is_version_1 or is_version_2 or {"sessionID", "part"} <= record.keys()

    def messages_of(self, record: Record) -> list[Any] | None:
        return list(record["messages"]) if "messages" in record else None

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        info = table(document.get("info"))
        cwd = info.get("directory") or table(info.get("location")).get("directory")
        return self.context(line, session_id=info.get("id"), cwd=cwd, time=table(info.get("time")).get("created"))

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        if "sessionID" in message and "info" not in message:
            yield from self.context(line, session_id=message["sessionID"], time=message.get("timestamp"))
            yield from self._read_part(table(message.get("part")), line)
            return
        info = message.get("info", message)
        kind, text = info.get("role") or info["type"], string(message.get("text"))
        if kind == "user":
            yield from user_events(text or "\n".join(map(_prose, parts_of(message))), line)
        elif kind == "assistant" and info.get("summary") is not True:  # else the text is a compaction's summary
            yield from self._read_reply(info, parts_of(message), line)
        elif kind == "synthetic":
            yield from self._read_notice(message, line)
            yield Notification(line, "" if task_of(message) else text)
        elif kind == "shell":
            output = string(table(message.get("output")).get("output"))
            for call in self.call(line, None, "shell", {"command": string(message.get("command"))}):
                yield call._replace(by_person=True)
                yield from self.result(line, call.id, exited(output, integer(message.get("exit"))))
        elif kind == "idle" and message.get("outcome") != "succeeded":
            yield TurnEnd(line, interrupted=True)

    def _read_reply(self, info: Record, parts: list[Record], line: int) -> Iterator[Event]:
        model = info.get("modelID") or table(info.get("model")).get("id")
        yield from self.context(line, cwd=table(info.get("path")).get("cwd"), model=model)
        for part in parts:
            yield from self._read_part(part, line)
        has_calls = any(part.get("type") == "tool" for part in parts)
        if info.get("error") or (info.get("finish") == "stop" and not has_calls):
            yield TurnEnd(line, interrupted=bool(info.get("error")))

    def _read_part(self, part: Record, line: int, parent: str = "") -> Iterator[Event]:
        if part.get("type") != "tool":
            yield from () if parent else agent_events(_prose(part), line)
            return
        state, task = table(part.get("state")), task_of(part)
        metadata, output = _metadata(state), _output(state)._replace(handle=task)
        call_id, tool = part.get("callID") or part.get("id"), part.get("tool") or part.get("name")
        for call in self.call(line, call_id, tool, state.get("input"), parent=parent):
            yield call
            if call.tool in SUBAGENTS and (task or output.status == "ok"):
                yield from self._subagent_work(call, part, line)
                if output.status == "running":
                    self._background_subagents[task] = call
            created = not metadata["exists"] if "exists" in metadata else None
            yield from self.result(line, call.id, output, created=created)

    def _read_notice(self, notice: Record, line: int) -> Iterator[Event]:
        """Ends the background command or subagent that the notice is about."""
        task, metadata = task_of(notice), _metadata(notice)
        if call := self._background_subagents.pop(task, None):
            yield from self._subagent_work(call, notice, line)
        text = "\n".join(take_tagged(string(notice.get("text")), "subagent" if call else "shell")[1])
        output = exited(text, integer(metadata.get("exit")), cut=bool(metadata.get("truncated")))
        if task:
            finished = metadata.get("state") == "completed"
            yield from self.progress(line, task, output if finished else Output(text, "interrupted"), over=True)

    def _subagent_work(self, call: Call, item: Record, line: int) -> Iterator[Event]:
        if SUBAGENT_MESSAGES not in item:
            yield absent_subagent(call)
        for message in records_of(item.get(SUBAGENT_MESSAGES)):
            if message.get("type") == "synthetic":
                yield from self._read_notice(message, line)
            for part in parts_of(message):
                yield from self._read_part(part, line, call.parent or call.id)


def _prose(part: Record) -> str:
    is_prose = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return string(part.get("text")) if is_prose else ""


def _metadata(state: Record) -> Record:
    """Version 2's `run --format json` nests it once more."""
    metadata = table(state.get("metadata"))
    return table(metadata.get("metadata")) or metadata


def _output(state: Record) -> Output:
    metadata = _metadata(state)
    if state.get("status") == "error":
        error = string(state.get("error")) or string(table(state.get("error")).get("message"))
        if any(denial in error for denial in _DENIALS):
            return Output(error, "denied")
        return Output(error, "interrupted" if "execution aborted" in error else "error")
    if state.get("status") != "completed" or metadata.get("status") == "running":
        return Output(string(metadata.get("output")), "running")
    # In version 2, any further block is the client's remark on the first.
    text = string(state.get("output")) or content_text(records_of(state.get("content"))[:1])
    text, remarks = take_tagged(text, "shell_metadata")
    text, older_remarks = take_tagged(text, "bash_metadata")
    remark = " ".join(remarks + older_remarks)
    if "timeout" in remark or metadata.get("timeout") is True:
        return Output(text, "timeout")
    if "aborted" in remark:
        return Output(text, "interrupted")
    text = "" if text == "(no output)" else text
    return exited(text, integer(metadata.get("exit")), cut=bool(metadata.get("truncated")))
