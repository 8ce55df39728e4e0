"""OpenCode's `export`, and the events that `run --format json` prints."""

from collections.abc import Iterable, Iterator
from typing import Any

from auditor.events import Event, TurnEnd
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, take_tagged, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, records_of

_DENIALS = ("rejected permission", "specified a rule which prevents")


class OpenCodeReader(TranscriptReader):
    format = "opencode"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        first = next(iter(records_of(record.get("messages"))), record)
        return ("parts" in first and "role" in table(first.get("info"))) or {"sessionID", "part"} <= record.keys()

    def messages_of(self, record: Record) -> list[Any] | None:
        return list(record["messages"]) if "messages" in record else None

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        info = table(document.get("info"))
        time = table(info.get("time")).get("created")
        return self.context(line, session_id=info.get("id"), cwd=info.get("directory"), time=time)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        if "sessionID" in message and "info" not in message:
            yield from self.context(line, session_id=message["sessionID"], time=message.get("timestamp"))
            yield from self._read_part(table(message.get("part")), line)
            return
        info, parts = message["info"], records_of(message.get("parts"))
        if info["role"] == "user":
            yield from user_events("\n".join(map(_prose, parts)), line)
        elif info.get("summary") is not True:  # else the text is a compaction's summary
            yield from self.context(line, cwd=table(info.get("path")).get("cwd"), model=info.get("modelID"))
            for part in parts:
                yield from self._read_part(part, line)
            has_calls = any(part.get("type") == "tool" for part in parts)
            if info.get("error") or (info.get("finish") == "stop" and not has_calls):
                yield TurnEnd(line, interrupted=bool(info.get("error")))

    def _read_part(self, part: Record, line: int, parent: str = "") -> Iterator[Event]:
        if part.get("type") != "tool":
            yield from () if parent else agent_events(_prose(part), line)
            return
        state = table(part.get("state"))
        metadata = table(state.get("metadata"))
        for call in self.call(line, part.get("callID"), part.get("tool"), state.get("input"), parent=parent):
            yield call
            for inner in records_of(part.get("subagent_parts")):  # added by opencode_store
                yield from self._read_part(inner, line, parent or call.id)
            created = not metadata["exists"] if "exists" in metadata else None
            yield from self.result(line, call.id, _output(state, metadata), created=created)


def _prose(part: Record) -> str:
    is_prose = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return string(part.get("text")) if is_prose else ""


def _output(state: Record, metadata: Record) -> Output:
    if state.get("status") == "error":
        error = string(state.get("error"))
        if any(denial in error for denial in _DENIALS):
            return Output(error, "denied")
        return Output(error, "interrupted" if "execution aborted" in error else "error")
    if state.get("status") != "completed":
        return Output(string(metadata.get("output")), "running")
    text, remarks = take_tagged(string(state.get("output")), "shell_metadata")
    text, older_remarks = take_tagged(text, "bash_metadata")
    remark = " ".join(remarks + older_remarks)
    if "timeout" in remark or "aborted" in remark:
        return Output(text, "timeout" if "timeout" in remark else "interrupted")
    text = "" if text == "(no output)" else text
    return exited(text, integer(metadata.get("exit")), cut=bool(metadata.get("truncated")))
