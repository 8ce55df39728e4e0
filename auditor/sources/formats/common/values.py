"""Takes lists, text, arguments and times out of JSON that many programs write, each in its own way."""

import json
import time
from typing import Any

from auditor.sources.formats.common.fields import embedded_table, string, table

Record = dict[str, Any]
_TEXT_BLOCKS = (None, "text", "input_text", "output_text")


def records_of(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def content_text(content: object) -> str:
    """The text of a string, of a list of content blocks, or of a structured result."""
    if isinstance(content, dict):
        return json.dumps(content, ensure_ascii=False)
    if not isinstance(content, list):
        return string(content)
    blocks = ({"text": block} if isinstance(block, str) else table(block) for block in content)
    return "\n".join(text for b in blocks if b.get("type") in _TEXT_BLOCKS and (text := string(b.get("text"))))


def arguments_of(value: object) -> Record:
    """Arguments given as an object, as its JSON, or as free text, which is then called `input`."""
    if not isinstance(value, str):
        return table(value)
    return embedded_table(value) or ({"input": value} if value.strip() not in ("", "{}") else {})


def timestamp_of(value: object) -> str:
    """ISO 8601, from itself or from seconds or milliseconds since 1970."""
    if isinstance(value, int | float) and 0 < value < 1e13:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(value / 1000 if value > 1e10 else value))
    return string(value)
