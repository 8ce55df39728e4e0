"""The fields of Claude Code's records that the reader uses. msgspec skips all others without building them.

An odd value costs the record only where the reader needs that value.
"""

from typing import Any

import msgspec
from msgspec import UNSET, Struct

from auditor.sources.formats.common.fields import table

_NoObject = str | int | float | bool | list[Any] | None


class Part(Struct, gc=False):
    """A piece of a result's content."""

    text: Any = None


class Block(Struct, gc=False):
    """A piece of a message: text, a call or a result."""

    type: Any = None
    text: Any = None
    id: Any = None
    name: Any = None
    input: Any = None
    tool_use_id: Any = None
    content: str | list[Part | _NoObject] | Part | int | float | bool | None = None
    is_error: Any = None


class Message(Struct, gc=False):
    """The API message inside a record."""

    id: Any = None
    model: Any = None
    content: str | list[Block] | None = None


class Details(Struct, rename="camel", gc=False):
    """What the client notes of a tool's result, beside what the model is shown."""

    type: Any = None
    stdout: Any = None
    stderr: Any = None
    interrupted: Any = None
    return_code_interpretation: Any = None
    token_saver_output: Any = None
    background_task_id: Any = None
    task_id: Any = None
    run_id: Any = None
    agent_id: Any = None
    status: Any = None
    output_file: Any = None
    total_tool_use_count: Any = None


class Attachment(Struct, rename="camel", gc=False):
    """What the client added to the conversation, such as a queued prompt or a hook's feedback."""

    type: Any = None
    prompt: Any = None
    content: Any = None
    hook_event: Any = None
    blocking_error: Any = None


class Progress(Struct, gc=False):
    """News of a running call, which can hold a subagent's record."""

    message: "Record | _NoObject" = None


class Record(Struct, rename="camel", gc=False):
    """One line. Headless runs spell some names differently."""

    type: Any = None
    subtype: Any = None
    uuid: Any = None
    parent_uuid: Any = UNSET
    timestamp: Any = None
    session_id: Any = None
    cwd: Any = None
    message: Message | _NoObject = None
    tool_use_result: Details | _NoObject = None
    is_sidechain: Any = None
    is_meta: Any = None
    is_synthetic: Any = None
    is_compact_summary: Any = None
    is_api_error_message: Any = None
    origin: Any = None
    data: Progress | _NoObject = None
    progress_of: Any = msgspec.field(default=None, name="parentToolUseID")
    attachment: Attachment | _NoObject = None
    content: Any = None
    status: Any = None
    summary: Any = None
    headless_session_id: Any = msgspec.field(default=None, name="session_id")
    headless_result: Details | _NoObject = msgspec.field(default=None, name="tool_use_result")
    headless_parent: Any = msgspec.field(default=None, name="parent_tool_use_id")
    headless_task_id: Any = msgspec.field(default=None, name="task_id")


NO_DETAILS = Details()
decode_record = msgspec.json.Decoder(Record).decode


def as_record(value: Record | dict[str, Any]) -> Record:
    """The record as a struct. One that was not a clean line of its own comes as a dict."""
    if isinstance(value, Record):
        return value
    try:
        return msgspec.convert(value, Record)
    except ValueError:
        value = _with_encodable_keys(value)
    for record in (value, table(table(value.get("data")).get("message"))):
        message = table(record.get("message"))
        content = message.get("content")
        is_blocks = isinstance(content, list) and all(isinstance(block, dict) for block in content)
        if not is_blocks and not isinstance(content, str):
            message.pop("content", None)
    return msgspec.convert(value, Record)


def _with_encodable_keys(value: Any) -> Any:
    """A copy without lone surrogates in its keys, which msgspec refuses."""
    if isinstance(value, dict):
        return {key.encode(errors="replace").decode(): _with_encodable_keys(item) for key, item in value.items()}
    return list(map(_with_encodable_keys, value)) if isinstance(value, list) else value


def check_bookkeeping(record: Record) -> None:
    """For a record of a kind that is not read. Raises ValueError if it may be a part of the conversation."""
    has_message = isinstance(record.message, Message) and record.message.content is not None
    # An `api-request-blob` only repeats a part of what was sent to the model.
    if record.type is None or (has_message and record.type != "api-request-blob"):
        raise ValueError("a record of another format, or a message of an unknown kind")


def message_of(record: Record) -> Message:
    """The record's message. Raises TypeError if it has none."""
    if not isinstance(record.message, Message):
        raise TypeError("a message is an object")
    return record.message


def blocks_of(message: Message) -> list[Block]:
    """The message's content as blocks. Raises TypeError if it has none."""
    if message.content is None:
        raise TypeError("a message needs content")
    return [Block("text", message.content)] if isinstance(message.content, str) else message.content


def texts_of(content: object) -> list[str]:
    """The texts of a message or a result: a string, or a list of strings and blocks."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.text if isinstance(part, (Part, Block)) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]
