"""Factory Droid's sessions: a header, then Anthropic's messages, each in an envelope."""

import re
from collections.abc import Iterator

from auditor.events import Event
from auditor.sources.formats.chat import ChatReader
from auditor.sources.formats.common.harness_output import exited
from auditor.sources.formats.common.values import Record, content_text

_EXIT_CODE = r"\AError: Command failed \(exit code: (-?\d{1,10})\)|\[Process exited with code (-?\d{1,10})\]\s*\Z"


class DroidReader(ChatReader):
    format = "droid"
    subagent_tools = ("Task",)

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") == "session_start" and "id" in record

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        if message["type"] == "session_start":
            yield from self.context(line, session_id=message["id"], cwd=message.get("cwd"))
        elif message["type"] == "message":
            yield from self.context(line, time=message.get("timestamp"))
            yield from super().read_message(message["message"], line)

    def read_result_block(self, block: Record, line: int) -> Iterator[Event]:
        text = content_text(block.get("content"))
        if not (found := re.search(_EXIT_CODE, text)):
            return super().read_result_block(block, line)
        output = exited(re.sub(_EXIT_CODE, "", text).strip(), int(found[1] or found[2]))
        return self.result(line, block.get("tool_use_id"), output)
