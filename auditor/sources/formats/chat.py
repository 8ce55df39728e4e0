"""Lists of chat messages, in OpenAI's shape or in Anthropic's. Cline and many harnesses save these."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from auditor.events import Event, Notification
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output
from auditor.sources.formats.common.inline_calls import CLINE_TOOLS, fenced_command, split_calls
from auditor.sources.formats.common.notices import agent_events, tagged, take_tagged, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

_LIST_KEYS = ("fncall_messages", "messages", "conversation", "history", "trajectory", "input")
_INJECTED = (
    *("[System Notice]", "[ERROR] You did not use a tool", "[TASK RESUMPTION]", "Please continue working on"),
    "<system>",
)
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
_OBSERVED = ("observation", "<observation", "exit code:")
_CLINE_FOLDER = r"# Current (?:Working|Workspace) Directory \((.{1,1000}?)\) Files"


def listed_messages(record: Record) -> list[Any] | None:
    lists = (record.get(key) for key in _LIST_KEYS)
    return next((found for found in lists if any("role" in item for item in records_of(found)[:1])), None)


def sample(record: Record) -> list[Record]:
    """The messages of a document, or else the record itself."""
    return [message for message in records_of(listed_messages(record) or [record]) if "role" in message]


def _blocks(message: Record, *kinds: str) -> list[Record]:
    return [block for block in records_of(message.get("content")) if block.get("type") in kinds]


def as_chat(message: Record) -> Record:
    """An item of OpenAI's Responses API as a chat message. A chat message stays as it is."""
    if "role" in message:
        return message
    if message.get("type") in ("function_call_output", "custom_tool_call_output"):
        return {"role": "tool", "tool_call_id": message["call_id"], "content": message["output"]}
    items = records_of(message["output"]) if "output" in message else [message]
    content = [block for item in items if item["type"] == "message" for block in item["content"]]
    calls = [{**item, "id": item["call_id"]} for item in items if item["type"] in ("function_call", "custom_tool_call")]
    return {"role": "assistant", "content": content, "tool_calls": calls}


def cline_folder(text: str) -> str:
    """The working directory that Cline's account of the environment names, or an empty string."""
    return found[1] if (found := re.search(_CLINE_FOLDER, text)) else ""


def kimi_output(status: str, text: str, *, failed: bool) -> Output:
    """A result of Kimi CLI, which tells what became of a call in a sentence apart from the output."""
    cut = "truncated" in status
    if not failed:
        return Output(text or status, exit_code=0 if status.startswith("Command executed") else None, cut=cut)
    if code := re.search(r"failed with exit code: (-?\d{1,10})", status):
        return Output(text, "error", int(code[1]), cut)
    if "killed by timeout" in status:
        return Output(text, "timeout", cut=cut)
    return Output(text or status, "denied" if "rejected by the user" in status else "error", cut=cut)


class ChatReader(TranscriptReader):
    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._inline = False
        """The open calls were written into prose, so their results come in the user's role."""
        self._proposed = (0, "")
        """The line and the command of a code block. It was a call if the reply is an observation."""

    def messages_of(self, record: Record) -> list[Any] | None:
        messages = listed_messages(record)
        if messages is None:
            return None
        # A saved request has its reply apart from the messages.
        response = table(record.get("fncall_response") or record.get("response"))
        choices = records_of(response.get("choices"))
        reply = table(choices[0].get("message")) if choices else response
        return [*messages, reply] if "role" in reply else messages

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        return self.context(
            line,
            session_id=document.get("id") or document.get("session_id") or document.get("instance_id"),
            cwd=document.get("cwd"),
            model=document.get("model") or table(document.get("response")).get("model"),
            time=document.get("created") or document.get("timestamp"),
        )

    def read_message(self, message: Record, line: int) -> Iterable[Event]:
        message = as_chat(message)
        role = message["role"]
        if role == "assistant":
            return self._read_with_server_results(message, line)
        if role in ("tool", "function"):
            return self._read_tool(message, line)
        return self.read_user(message, line) if role in ("user", "human") else ()

    def _read_tool(self, message: Record, line: int) -> Iterable[Event]:
        call_id, text = message.get("tool_call_id"), content_text(message.get("content"))
        if text.startswith("<system>") and "</system>" in text:
            status, _, rest = text.removeprefix("<system>").partition("</system>")
            return self.result(line, call_id, kimi_output(status, rest.lstrip("\n"), failed=status.startswith("ERROR")))
        failed = bool(message.get("is_error") or message.get("isError")) or message.get("status") == "error"
        return self.wrapped_result(line, call_id, text, failed=failed)

    def _read_with_server_results(self, message: Record, line: int) -> Iterator[Event]:
        """A tool that the model's provider runs has its result inside the agent's own message."""
        blocks, start = records_of(message.get("content")), 0
        for index, block in enumerate(blocks):
            if string(block.get("type")).endswith("_tool_result"):
                yield from self.read_agent({"content": blocks[start:index]}, line)
                yield from self.read_result_block(block, line)
                start = index + 1
        yield from self.read_agent({**message, "content": blocks[start:]} if start else message, line)

    def read_result_block(self, block: Record, line: int) -> Iterator[Event]:
        """The events for one `tool_result` block."""
        text = content_text(block.get("content"))
        return self.wrapped_result(line, block.get("tool_use_id"), text, failed=bool(block.get("is_error")))

    def read_agent(self, message: Record, line: int) -> Iterator[Event]:
        yield from self.context(line, model=message.get("model"), time=message.get("timestamp"))
        text = content_text(message.get("content"))
        for tag in ("thinking", "think"):
            text, _ = take_tagged(text, tag)
        calls = list(self.native_calls(message))
        if text.strip():  # parallel calls may come as one message each
            yield from self.give_up()
        self._inline = not calls
        if not calls:
            text, written = split_calls(text)
            calls = [(None, tool, arguments) for tool, arguments in written]
        self._proposed = (line, "" if calls else fenced_command(text))
        yield from agent_events(text, line)
        for call_id, tool, arguments in calls:
            yield from self.call(line, call_id, tool, arguments)

    @staticmethod
    def native_calls(message: Record) -> Iterator[tuple[object, object, object]]:
        for block in _blocks(message, *_CALL_BLOCKS):
            yield block.get("id"), block.get("name"), block.get("input")
        for call in records_of(message.get("tool_calls") or [message.get("function_call")]):
            function = table(call.get("function") or call.get("custom")) or call
            arguments = function.get("arguments") or function.get("args") or function.get("input")
            yield call.get("id"), function.get("name"), arguments

    def read_user(self, message: Record, line: int) -> Iterator[Event]:
        text, details = take_tagged(content_text(message.get("content")), "environment_details")
        if details:
            yield from self.context(line, cwd=cline_folder(details[0]))
        results = _blocks(message, "tool_result")
        outputs = [content_text(block.get("content")) for block in results]
        for block in results:
            yield from self.read_result_block(block, line)
        (proposed_at, command), self._proposed = self._proposed, (0, "")
        if command and text.lstrip()[:20].lower().startswith(_OBSERVED):
            yield from self.call(proposed_at, None, "bash", {"command": command})
        if self._inline and self.open:
            for output in text.split("</tool_response>"):
                yield from self.wrapped_result(line, None, output.strip().removeprefix("<tool_response>").strip())
            outputs, text = [text], ""
        yield from self.give_up()
        # Cline hands the person's next words back as the result of the closing report.
        replies = (tagged(output, "feedback") or tagged(output, "user_message") for output in outputs)
        text = next(filter(None, replies), "") or tagged(text, "task") or text
        if text.lstrip().startswith(_INJECTED):
            yield Notification(line, text)
        else:
            yield from user_events(text, line, midturn=bool(results) and "<feedback>" not in "".join(outputs))


class AnthropicReader(ChatReader):
    format = "anthropic"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return any(_blocks(message, *_CALL_BLOCKS) or _is_cline(message) for message in sample(record))


def _is_cline(message: Record) -> bool:
    text = content_text(message.get("content")) if message["role"] == "assistant" else ""
    return "</" in text and any(f"</{tool}>" in text for tool in CLINE_TOOLS)


class OpenAIReader(ChatReader):
    format = "openai"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return any(m.get("tool_calls") or m.get("function_call") or m["role"] == "tool" for m in sample(record))

    @classmethod
    def resembles(cls, record: Record) -> bool:
        return any(string(m["role"]) in ("user", "assistant") and "content" in m for m in sample(record))


class CjhReader(ChatReader):
    """cjh saves OpenAI's messages. Its wording of exit codes and failures is in `harness_output`."""

    format = "cjh"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        stamped = all(isinstance(record.get(key), str) for key in ("id", "created"))
        return stamped and "messages" in record and bool(sample(record))
