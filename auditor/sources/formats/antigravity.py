"""Antigravity CLI's transcripts. A result has no id: it is the next step after its call."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from auditor.events import Event
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, tagged, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, records_of

_CODE = r"(?:failed with exit code:|exited with code) (-?\d{1,10})"
_OUTCOME = rf"(?:The c|C)ommand (?:completed successfully|{_CODE})\.?\s*(?:Output:\s*)?"


class AntigravityReader(TranscriptReader):
    format = "antigravity"
    subagent_tools = ("invoke_subagent",)

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return "step_index" in record and "source" in record and string(record.get("type")).isupper()

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind, text = message["type"], string(message.get("content"))
        yield from self.context(line, time=message.get("created_at"))
        if kind == "USER_INPUT":
            yield from self.give_up()
            yield from user_events(tagged(text, "USER_REQUEST") or text, line)
        elif kind == "PLANNER_RESPONSE":
            yield from self.give_up()
            yield from agent_events(text, line)
            for call in records_of(message.get("tool_calls")):
                arguments = {name: _decoded(value) for name, value in table(call.get("args")).items()}
                yield from self.call(line, None, call["name"], arguments)
        elif kind == "ERROR_MESSAGE":
            yield from self.result(line, None, Output(text, "cancelled"))
        elif message.get("source") == "MODEL" and (awaited := self.awaited(None)):
            yield from self.result(line, None, _output(awaited.tool, message, text))


def _decoded(value: object) -> object:
    """The short transcript encodes each argument as JSON a second time."""
    if isinstance(value, str) and value.startswith(('"', "[{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _output(tool: str, step: Record, text: str) -> Output:
    if tool != "run_command":
        return Output(text, "error" if step.get("status") == "ERROR" else "ok")
    is_cut = "<truncated " in text or "truncated_fields" in step
    if outcome := re.search(_OUTCOME, text):
        return exited(text[outcome.end() :], int(outcome[1] or 0), cut=is_cut)
    return Output(text, "missing")
