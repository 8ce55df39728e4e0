"""Qwen Code's chats: Gemini's message parts, in an envelope like Claude Code's."""

from collections.abc import Iterator

from auditor.events import Event, Notification, Result
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

_BACKGROUND = ("Background shell started", "Background command started")
_CUT_PREFACE = ("Tool output was too large", "Truncated part of the output:\n")
_SLOW_NOTE = "\n\nNote: this foreground command ran for"


class QwenReader(TranscriptReader):
    """Reads a chat's lines. Thoughts are left out, and a subagent leaves a gap."""

    format = "qwen"
    subagent_tools = ("agent", "task")

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return "sessionId" in record and "uuid" in record and "parts" in table(record.get("message"))

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind, parts = message["type"], records_of(table(message.get("message")).get("parts"))
        session_id, cwd, model, time = (message.get(key) for key in ("sessionId", "cwd", "model", "timestamp"))
        yield from self.context(line, session_id=session_id, cwd=cwd, model=model, time=time)
        text = "".join(string(part.get("text")) for part in parts if not part.get("thought"))
        if kind == "user":
            subtype = string(message.get("subtype"))
            is_person = not subtype or "user" in subtype
            yield from user_events(text, line, midturn=bool(subtype)) if is_person else [Notification(line, text)]
        elif kind == "assistant":
            yield from agent_events(text, line)
            for call in records_of([part.get("functionCall") for part in parts]):
                yield from self.call(line, call.get("id"), call.get("name"), call.get("args"))
        elif kind == "tool_result":
            for response in records_of([part.get("functionResponse") for part in parts]):
                yield from self._read_result(response, table(message.get("toolCallResult")), line)

    def _read_result(self, response: Record, outcome: Record, line: int) -> Iterator[Event]:
        call_id, body = response.get("id") or outcome.get("callId"), table(response.get("response"))
        text = content_text(body.get("output") or body.get("error"))
        text = text.rpartition(_SLOW_NOTE)[0] or text
        if text.startswith(_CUT_PREFACE[0]):
            text = text.partition(_CUT_PREFACE[1])[2] or text
        if outcome.get("status") == "cancelled":
            yield from self.result(line, call_id, Output(text, "cancelled"))
        elif outcome.get("errorType") == "execution_denied":
            yield from self.result(line, call_id, Output(text, "denied"))
        elif text.startswith(_BACKGROUND):
            output_file = text.partition("\noutput file: ")[2].partition("\n")[0]
            for result in self.result(line, call_id, Output("", "running")):
                yield result._replace(output_file=output_file) if isinstance(result, Result) else result
        else:
            for event in self.wrapped_result(line, call_id, text, failed="error" in body):
                is_new_file = isinstance(event, Result) and text.startswith("Successfully created and wrote")
                yield event._replace(created=True) if isinstance(event, Result) and is_new_file else event
