"""The fields that the reader uses. In a big log, msgspec skips all others without building them.

A line that does not fit these shapes is decoded in full, so they only have to suit the common records.
"""

from typing import Any, TypedDict

import msgspec


class Part(TypedDict, total=False):
    text: Any


class Block(TypedDict, total=False):
    type: Any
    text: Any
    id: Any
    name: Any
    input: Any
    tool_use_id: Any
    content: str | list[Part] | None
    is_error: Any


class Message(TypedDict, total=False):
    id: Any
    model: Any
    content: str | list[Block]


class Details(TypedDict, total=False):
    type: Any
    stdout: Any
    stderr: Any
    interrupted: Any
    returnCodeInterpretation: Any
    tokenSaverOutput: Any
    backgroundTaskId: Any
    taskId: Any
    runId: Any
    agentId: Any
    status: Any
    outputFile: Any
    totalToolUseCount: Any


class SubagentRecord(TypedDict, total=False):
    type: Any
    message: Message
    toolUseResult: Details | str | list[Part] | None


class Progress(TypedDict, total=False):
    message: SubagentRecord | str


class Attachment(TypedDict, total=False):
    type: Any
    prompt: Any
    commandMode: Any
    content: Any
    hookEvent: Any
    blockingError: Any


class Record(SubagentRecord, total=False):
    subtype: Any
    uuid: Any
    parentUuid: Any
    timestamp: Any
    sessionId: Any
    session_id: Any
    cwd: Any
    isSidechain: Any
    isMeta: Any
    isSynthetic: Any
    isCompactSummary: Any
    isApiErrorMessage: Any
    origin: Any
    tool_use_result: Details | str | list[Part] | None
    parent_tool_use_id: Any
    parentToolUseID: Any
    data: Progress
    attachment: Attachment
    content: Any
    task_id: Any
    status: Any
    summary: Any


decode_record = msgspec.json.Decoder(Record).decode
