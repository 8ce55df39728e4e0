"""Kimi CLI's `wire.jsonl`, in its two dialects. Its `context.jsonl` is a list of OpenAI's messages."""

import re
from collections.abc import Iterator
from typing import Any

from auditor.events import Event, Notification, TurnEnd
from auditor.sources.formats.chat import kimi_output
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output, unwrap
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader, command_in
from auditor.sources.formats.common.values import Record, content_text


class KimiReader(TranscriptReader):
    """Prose and a call's arguments come in pieces, so each is held until another kind of record follows."""

    format = "kimi"
    subagent_tools = ("Task", "Agent", "AgentSwarm")

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._prose: list[str] = []
        self._prose_line = 0
        self._streamed: dict[str, tuple[int, Record, list[str]]] = {}
        """For the main agent ("") and each subagent: the line, the record and the argument pieces of its last call."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        is_header = record.get("type") == "metadata" and "protocol_version" in record
        return is_header or table(record.get("message")).get("type") == "TurnBegin"

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        if "type" in message:
            yield from self.context(line, model=message.get("modelAlias"), time=message.get("created_at"))
            yield from self._read_record(message, line)
        else:
            yield from self.context(line, time=message.get("timestamp"))
            yield from self._read_wire_message(message["message"], line)

    def finish(self) -> list[Event]:
        calls = [call for parent in list(self._streamed) for call in self._end_call(parent)]
        return [*calls, *self._end_prose(), *super().finish()]

    def _read_wire_message(self, message: Record, line: int, parent: str = "") -> Iterator[Event]:
        """Protocol 1.3 and earlier."""
        kind, payload = message["type"], table(message.get("payload"))
        if kind == "ToolCallPart":
            self._streamed[parent][2].append(string(payload.get("arguments_part")))
        elif kind == "SubagentEvent":
            launch = payload.get("parent_tool_call_id") or payload.get("task_tool_call_id")
            yield from self._end_call(parent)
            yield from self._read_wire_message(payload["event"], line, parent or string(launch) or "subagent")
        elif kind == "ToolCall":
            yield from self._end_call(parent)
            yield from self._end_prose()
            self._streamed[parent] = (line, payload, [string(payload["function"].get("arguments"))])
        elif kind == "ToolResult":
            # An earlier call may be answered while the arguments of the last are still arriving.
            if not self.awaited(payload["tool_call_id"]):
                yield from self._end_call(parent)
            value = payload["return_value"]
            text, failed = content_text(value.get("output")), bool(value.get("is_error"))
            output = kimi_output(string(value.get("message")), text, failed=failed)
            yield from self.result(line, payload["tool_call_id"], output)
        elif kind == "ContentPart" and not parent:
            self._add_prose(payload, line)
        elif kind in ("TurnBegin", "SteerInput", "StepBegin", "StepInterrupted", "TurnEnd") and not parent:
            yield from self._end_call(parent)
            yield from self._end_prose()
            if kind == "StepInterrupted":
                yield from self.interrupt(line)
            elif kind == "TurnEnd":
                yield TurnEnd(line)
            elif kind != "StepBegin":
                yield from user_events(content_text(payload["user_input"]), line, midturn=kind == "SteerInput")

    def _read_record(self, record: Record, line: int) -> Iterator[Event]:
        """Protocol 1.4."""
        event = record["event"] if record["type"] == "context.append_loop_event" else record
        kind = event["type"]
        if kind == "content.part":
            self._add_prose(event["part"], line)
            return
        yield from self._end_prose()
        if kind in ("turn.prompt", "turn.steer"):
            text, origin = content_text(event["input"]), table(event.get("origin"))
            if origin.get("kind", "user") in ("user", "skill_activation") or origin.get("name") == "subagent":
                yield from user_events(text, line, midturn=kind == "turn.steer")
            else:
                yield Notification(line, text)
        elif kind == "tool.call":
            cwd = table(event.get("display")).get("cwd")
            yield from self.call(line, event["toolCallId"], event["name"], event.get("args"), cwd=string(cwd))
        elif kind == "tool.result" and (call := self.awaited(event["toolCallId"])):
            yield from self.result(line, call.id, _output(event["result"], command_in(call.arguments)))
        elif kind == "turn.cancel":
            yield from self.interrupt(line)
        elif kind == "step.end" and event.get("finishReason") == "end_turn":
            yield TurnEnd(line)

    def _add_prose(self, part: Record, line: int) -> None:
        if part["type"] == "text":
            self._prose_line = self._prose_line if self._prose else line
            self._prose.append(string(part["text"]))

    def _end_prose(self) -> Iterator[Event]:
        text, self._prose = "".join(self._prose), []
        yield from agent_events(text, self._prose_line)

    def _end_call(self, parent: str) -> Iterator[Event]:
        if parent in self._streamed:
            line, call, pieces = self._streamed.pop(parent)
            yield from self.call(line, call.get("id"), call["function"].get("name"), "".join(pieces), parent=parent)


def _output(result: Any, command: str) -> Output:
    """In protocol 1.4 a failure is flagged, and the last line of the output says how it failed."""
    text = content_text(result.get("output"))
    if result.get("isError"):
        rest, _, last = text.rstrip().rpartition("\n")
        return kimi_output(last, rest if re.match("Command (?:failed|killed)", last) else text, failed=True)
    if command and re.match(r"task_id: ", text):
        return Output(text, "missing")  # it goes on in the background
    output = unwrap(text, command)
    return Output(text, exit_code=0, cut=output.cut) if command else output
