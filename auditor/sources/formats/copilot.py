"""GitHub Copilot CLI's events.jsonl."""

from collections.abc import Iterator

from auditor.events import Event, Notification
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

_PROOF = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")
_POLLS = ("read_bash", "read_powershell")


class CopilotReader(TranscriptReader):
    """Reads a session's events, among them the calls of its subagents."""

    format = "copilot"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._ended: dict[str, int] = {}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") in _PROOF and isinstance(record.get("data"), dict)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind, data = string(message["type"]), table(message.get("data"))
        parent = string(data.get("parentToolCallId") or message.get("agentId"))
        text = string(data.get("content"))
        if kind.startswith("session."):
            cwd = table(data.get("context")).get("cwd") or data.get("cwd")
            model = data.get("newModel") or data.get("selectedModel")
            time = message.get("timestamp")
            yield from self.context(line, session_id=data.get("sessionId"), cwd=cwd, model=model, time=time)
        elif kind == "user.message" and not parent:
            injected = data.get("source") not in (None, "user")
            midturn = data.get("delivery") == "steering"
            yield from [Notification(line, text)] if injected else user_events(text, line, midturn=midturn)
        elif kind == "assistant.message" and not parent:
            yield from self.context(line, model=data.get("model"))
            if not any(request.get("name") in _POLLS for request in records_of(data.get("toolRequests"))):
                yield from self._settle(line)
            yield from agent_events(text, line)
        elif kind == "tool.execution_start":
            server, tool = string(data.get("mcpServerName")), string(data.get("mcpToolName"))
            name = f"mcp__{server}__{tool}" if server and tool else data.get("toolName")
            yield from self.call(line, data.get("toolCallId"), name, data.get("arguments"), parent=parent)
        elif kind == "tool.execution_complete":
            yield from self._read_result(data, line)
        elif kind == "system.notification":
            yield from self._read_notification(table(data.get("kind")), text, line)
        elif kind == "abort":
            yield from self.interrupt(line)

    def _read_result(self, data: Record, line: int) -> Iterator[Event]:
        error = table(data.get("error"))
        text = content_text(table(data.get("result")).get("content")) or string(error.get("message"))
        if error.get("code") in ("denied", "rejected") or string(error.get("message")).startswith("Denied by"):
            return self.result(line, data.get("toolCallId"), Output(text, "denied"))
        return self.wrapped_result(line, data.get("toolCallId"), text, failed=data.get("success") is False)

    def _read_notification(self, about: Record, text: str, line: int) -> Iterator[Event]:
        if (code := integer(about.get("exitCode"))) is not None:
            self._ended[str(about.get("shellId"))] = code
        yield Notification(line, text)

    def _settle(self, line: int) -> Iterator[Event]:
        """Ends the commands whose end was announced and whose output the agent did not fetch."""
        ended, self._ended = self._ended, {}
        for handle, code in ended.items():
            yield from self.progress(line, handle, exited("", code, cut=True))
