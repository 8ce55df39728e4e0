"""The fields of Claude Code's records that the reader uses. msgspec skips all others without building them.

A field may hold any JSON value, so that one odd value does not cost the whole record.
"""

from typing import Any

import msgspec
from msgspec import UNSET, Struct

_NoObject = str | int | float | bool | list[Any] | None


class Part(Struct, gc=False):
    text: Any = None


class Block(Struct, gc=False):
    type: Any = None
    text: Any = None
    id: Any = None
    name: Any = None
    input: Any = None
    tool_use_id: Any = None
    content: str | list[Part | _NoObject] | Part | int | float | bool | None = None
    is_error: Any = None


class Message(Struct, gc=False):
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
    type: Any = None
    prompt: Any = None
    content: Any = None
    hook_event: Any = None
    blocking_error: Any = None


class Progress(Struct, gc=False):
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


def as_record(value: dict[str, Any]) -> Record:
    """For a record that was not a clean line of its own. Raises ValueError if its message has no known shape."""
    return msgspec.convert(value, Record)


def message_of(record: Record) -> Message:
    if not isinstance(record.message, Message) or record.message.content is None:
        raise TypeError("a message needs content")
    return record.message


def texts_of(content: object) -> list[str]:
    """The texts of a message or a result: a string, or a list of strings and blocks."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.text if isinstance(part, (Part, Block)) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]
