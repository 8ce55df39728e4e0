"""Cursor's agent transcripts. They hold the calls, but never a result."""

from collections.abc import Iterator

from auditor.events import Event, TurnEnd
from auditor.sources.formats.chat import ChatReader
from auditor.sources.formats.common.fields import table
from auditor.sources.formats.common.notices import tagged, user_events
from auditor.sources.formats.common.values import Record, content_text


class CursorReader(ChatReader):
    format = "cursor"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        has_content = "content" in table(record.get("message"))
        return record.get("role") in ("user", "assistant") and has_content and "type" not in record

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        if message.get("type") == "turn_ended":
            yield TurnEnd(line, interrupted=message.get("status") not in (None, "success"))
        elif message.get("role") == "assistant":
            yield from self.read_agent(message["message"], line)
            yield from self.give_up()
        elif message.get("role") == "user":
            text = content_text(message["message"]["content"])
            yield from user_events(tagged(text, "user_query") or text, line)
