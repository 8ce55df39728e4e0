"""The table of readers. A reader is imported only when a record has the keys that its format needs."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

from auditor.sources.reader import MALFORMED, Reader


class Entry(NamedTuple):
    module: str
    reader: str
    keys: tuple[str, ...]
    """The reader is asked about a record that has any of these keys."""

    def load(self) -> type[Reader]:
        reader: type[Reader] = getattr(import_module(f"auditor.sources.formats.{self.module}"), self.reader)
        return reader


_CHAT_KEYS = ("role", "messages", "fncall_messages", "conversation", "history", "trajectory", "input")

# The first reader that recognises a record gets the log, so the most general formats come last.
READERS = (
    Entry("claude.reader", "ClaudeReader", ("message", "sessionId", "session_id", "leafUuid", "snapshot")),
    Entry("codex.reader", "CodexReader", ("payload", "record_type", "instructions", "call_id")),
    Entry("codex.exec_json", "CodexExecReader", ("thread_id", "item", "msg")),
    Entry("gemini", "GeminiReader", ("projectHash", "toolCalls", "thoughts")),
    Entry("exported", "ExportReader", ("source_format",)),
    Entry("droid", "DroidReader", ("cwd", "title")),
    Entry("kimi", "KimiReader", ("protocol_version", "message")),
    Entry("vscode", "VsCodeReader", ("requests", "v")),
    Entry("cline.ui", "ClineUiReader", ("say", "ask")),
    Entry("windsurf", "WindsurfReader", ("user_input", "planner_response")),
    Entry("antigravity", "AntigravityReader", ("step_index",)),
    Entry("kiro", "KiroReader", ("log_entries",)),
    Entry("qwen", "QwenReader", ("message",)),
    Entry("copilot", "CopilotReader", ("data",)),
    Entry("pi", "PiReader", ("cwd", "message")),
    Entry("cursor", "CursorReader", ("message",)),
    Entry("opencode", "OpenCodeReader", ("info", "part")),
    Entry("atif", "AtifReader", ("schema_version",)),
    Entry("swe_agent", "SweAgentReader", ("trajectory",)),
    Entry("openhands", "OpenHandsReader", ("history", "action", "observation")),
    Entry("mini_swe_agent", "MiniSweAgentReader", ("role", "messages")),
    Entry("amp", "AmpReader", ("v",)),
    Entry("cline.messages", "ClineReader", ("updated_at",)),
    Entry("inspect_ai", "InspectReader", ("epoch", "eval")),
    Entry("telemetry", "TelemetryReader", ("resourceSpans", "batches", "data")),
    Entry("chat", "CjhReader", ("created",)),
    Entry("chat", "AnthropicReader", _CHAT_KEYS),
    Entry("chat", "OpenAIReader", _CHAT_KEYS),
)


def _candidates(record: dict[str, Any]) -> Iterator[type[Reader]]:
    return (entry.load() for entry in READERS if any(key in record for key in entry.keys))


def reader_for(record: dict[str, Any], *, proof: bool = True) -> type[Reader] | None:
    """The reader whose format this record proves or, without `proof`, resembles."""
    for reader in _candidates(record):
        try:
            if reader.recognises(record) if proof else reader.resembles(record):
                return reader
        except MALFORMED:
            continue
    return None
