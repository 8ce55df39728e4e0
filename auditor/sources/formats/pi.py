"""The sessions of pi, and of OpenClaw, which is built on it."""

from collections.abc import Iterable, Iterator

from auditor.events import Call, Event, Gap, Notification, Result, TurnEnd
from auditor.sources.formats.common.fields import embedded_table, integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited, unwrap
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader, command_in
from auditor.sources.formats.common.values import Record, content_text, records_of
from auditor.sources.formats.openclaw import open_envelope, reported_output

_NEVER_RAN = ("Skipped due to queued user message", "Tool execution was blocked", "Validation failed for tool")
_SCRIPT = "codemode"
_MAX_NESTED = 256
"""pi records no more calls of one script."""


class PiReader(TranscriptReader):
    """Reads a session's entries. A `codemode` script stands for the calls that pi recorded of it."""

    format = "pi"
    subagent_tools = ("subagent", "sessions_spawn")

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._working = False
        self._scripts: dict[str, Call] = {}
        """Scripts that await their result, which lists the calls that stand in for them."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        if record.get("type") == "session":
            return "id" in record and "cwd" in record
        message = table(record.get("message"))
        return record.get("type") == "message" and ("stopReason" in message or "toolCallId" in message)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind = message["type"]
        if kind in ("session", "model_change"):
            session_id = message.get("id") if kind == "session" else ""
            cwd, model, time = message.get("cwd"), message.get("modelId"), message.get("timestamp")
            yield from self.context(line, session_id=session_id, cwd=cwd, model=model, time=time)
        elif kind == "custom_message":
            yield Notification(line, content_text(message.get("content")))
        elif kind in ("message", "message_end"):  # the second is how `--mode json` prints a message
            yield from self._read_turn(message["message"], line)

    def finish(self) -> Iterable[Event]:
        return [*self._abandon_scripts(), *super().finish()]

    def _read_turn(self, message: Record, line: int) -> Iterator[Event]:
        role, text = message["role"], content_text(message.get("content"))
        if role == "user":
            envelope = open_envelope(text)
            yield from user_events(envelope.words, line, midturn=self._working)
            yield from (Notification(line, event) for event in envelope.system_events)
        elif role == "assistant":
            yield from self._read_agent(message, text, line)
        elif role == "toolResult":
            script = self._scripts.pop(string(message.get("toolCallId")), None)
            if caller := script or self.awaited(message.get("toolCallId")):
                yield from self._read_nested(table(message.get("nestedCalls")), caller, text, line)
            if not script:
                yield from self._read_result(message, text, line)
        elif role == "bashExecution":
            for call in self.call(line, None, "bash", {"command": string(message.get("command"))}):
                yield call._replace(by_person=True)
                output = exited(string(message.get("output")), integer(message.get("exitCode")))
                output = output._replace(status="interrupted") if message.get("cancelled") else output
                yield from self.result(line, call.id, output._replace(cut=bool(message.get("truncated"))))

    def _read_agent(self, message: Record, text: str, line: int) -> Iterator[Event]:
        yield from self._abandon_scripts()
        yield from self.give_up()
        yield from self.context(line, model=message.get("model"))
        yield from agent_events(text, line)
        broke_off = message.get("stopReason") in ("aborted", "error")
        calls = [block for block in records_of(message.get("content")) if block.get("type") == "toolCall"]
        for block in calls:
            if block.get("name") == _SCRIPT and not broke_off:
                script = Call(line, string(block.get("id")), _SCRIPT, table(block.get("arguments")))
                self._scripts[script.id] = script
                continue
            for call in self.call(line, block.get("id"), block.get("name"), block.get("arguments")):
                yield call
                if broke_off:
                    yield from self.result(line, call.id, Output("", "cancelled"))
        self._working = bool(calls) and not broke_off
        if not self._working:
            yield TurnEnd(line, interrupted=broke_off)

    def _abandon_scripts(self) -> Iterator[Event]:
        """A script with no result may have made any calls."""
        scripts, self._scripts = self._scripts, {}
        return (Gap(script.line, "lost-record", script.id) for script in scripts.values())

    def _read_nested(self, nested: Record, caller: Call, printed: str, line: int) -> Iterator[Event]:
        """The calls that a tool made. pi keeps their status but not their output, and leaves out long arguments."""
        entries = records_of(nested.get("calls"))
        commands = sum(entry.get("name") == "bash" for entry in entries)
        for entry in entries:
            if "arguments" not in entry:
                yield Gap(caller.line, "lost-record", caller.id)
                continue
            for call in self.call(caller.line, entry.get("id"), entry.get("name"), entry["arguments"]):
                yield call
                yield from self.result(line, call.id, _nested_output(entry, printed if commands == 1 else ""))
        if nested.get("complete") is False and len(entries) >= _MAX_NESTED:
            yield Gap(caller.line, "lost-record", caller.id)

    def _read_result(self, message: Record, text: str, line: int) -> Iterator[Event]:
        call_id, failed = message.get("toolCallId"), bool(message.get("isError"))
        call, details = self.awaited(call_id), table(message.get("details"))
        if call is None:
            yield from self.wrapped_result(line, call_id, text)  # which tells of the lost call
            return
        code = integer(details.get("exitCode"))
        reported = reported_output(text, details, "poll" if call.tool == "process" else command_in(call.arguments))
        text = "" if text == "(no output)" else text
        if failed and text.startswith(_NEVER_RAN):
            yield from self.result(line, call_id, Output(text, "cancelled"))
        elif reported:
            yield from self.result(line, call_id, reported)
        elif code is not None:
            yield from self.result(line, call_id, exited(text, code))
        elif message.get("toolName") == "bash" and text.startswith("Command failed"):  # early versions set no flag
            yield from self.result(line, call_id, Output(text, "error"))
        else:
            for event in self.wrapped_result(line, call_id, text, failed=failed):
                if isinstance(event, Result) and message.get("toolName") == "bash" and event.status == "ok":
                    event = event._replace(exit_code=0)
                yield event


def _nested_output(entry: Record, printed: str) -> Output:
    """`printed` is what the script printed, if that can only be about this call. It may be any part of the output."""
    error, is_command = string(entry.get("error")), entry.get("name") == "bash"
    if entry.get("status") == "unfinished":
        return Output("", "interrupted")
    if error.startswith(_NEVER_RAN):
        return Output(error, "cancelled")
    failed = entry.get("status") == "error"
    if not is_command:
        return Output(error, "error" if failed else "ok", cut=not failed)
    shown = printed.partition("Output:\n")[2].strip() if printed.startswith("Script ") else printed
    shown = string(embedded_table(shown).get("output")) or shown
    if not failed:
        return Output(shown, "ok", 0, cut=True)
    output = unwrap(error, "bash")
    return Output(shown or output.text, "error" if output.status == "ok" else output.status, output.exit_code, cut=True)
