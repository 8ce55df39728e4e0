"""The sessions of pi, and of OpenClaw, which is built on it."""

from collections.abc import Iterator

from auditor.events import Event, Notification, Result, TurnEnd
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

_NEVER_RAN = ("Skipped due to queued user message", "Tool execution was blocked", "Validation failed for tool")


class PiReader(TranscriptReader):
    format = "pi"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._working = False

    @classmethod
    def recognises(cls, record: Record) -> bool:
        if record.get("type") == "session":
            return "id" in record and "cwd" in record
        message = table(record.get("message"))
        return record.get("type") == "message" and ("stopReason" in message or "toolCallId" in message)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind = message.get("type")
        if kind in ("session", "model_change"):
            session_id = message.get("id") if kind == "session" else ""
            cwd, model, time = message.get("cwd"), message.get("modelId"), message.get("timestamp")
            yield from self.context(line, session_id=session_id, cwd=cwd, model=model, time=time)
        elif kind == "custom_message":
            yield Notification(line, content_text(message.get("content")))
        elif kind in ("message", "message_end"):  # the second is how `--mode json` prints a message
            yield from self._read_turn(message["message"], line)

    def _read_turn(self, message: Record, line: int) -> Iterator[Event]:
        role, text = message["role"], content_text(message.get("content"))
        if role == "user":
            yield from user_events(text, line, midturn=self._working)
        elif role == "assistant":
            yield from self._read_agent(message, text, line)
        elif role == "toolResult":
            yield from self._read_result(message, text, line)
        elif role == "bashExecution":
            for call in self.call(line, None, "bash", {"command": string(message.get("command"))}):
                yield call._replace(by_person=True)
                output = exited(string(message.get("output")), integer(message.get("exitCode")))
                output = output._replace(status="interrupted") if message.get("cancelled") else output
                yield from self.result(line, call.id, output._replace(cut=bool(message.get("truncated"))))

    def _read_agent(self, message: Record, text: str, line: int) -> Iterator[Event]:
        yield from self.give_up()
        yield from self.context(line, model=message.get("model"))
        yield from agent_events(text, line)
        broke_off = message.get("stopReason") in ("aborted", "error")
        calls = [block for block in records_of(message.get("content")) if block.get("type") == "toolCall"]
        for block in calls:
            for call in self.call(line, block.get("id"), block.get("name"), block.get("arguments")):
                yield call
                if broke_off:
                    yield from self.result(line, call.id, Output("", "cancelled"))
        self._working = bool(calls) and not broke_off
        if not self._working:
            yield TurnEnd(line, interrupted=broke_off)

    def _read_result(self, message: Record, text: str, line: int) -> Iterator[Event]:
        call_id, failed = message.get("toolCallId"), bool(message.get("isError"))
        code = integer(table(message.get("details")).get("exitCode"))
        text = "" if text == "(no output)" else text
        if failed and text.startswith(_NEVER_RAN):
            yield from self.result(line, call_id, Output(text, "cancelled"))
        elif code is not None:
            yield from self.result(line, call_id, exited(text, code))
        elif message.get("toolName") == "bash" and text.startswith("Command failed"):  # early versions set no flag
            yield from self.result(line, call_id, Output(text, "error"))
        else:
            for event in self.wrapped_result(line, call_id, text, failed=failed):
                if isinstance(event, Result) and message.get("toolName") == "bash" and event.status == "ok":
                    event = event._replace(exit_code=0)
                yield event
