"""Takes values of the expected type out of records, which may hold anything."""

from typing import Any

from auditor.sources.salvage import DECODER

Record = dict[str, Any]

_OVERLAP = 200


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def integer(value: Any) -> int | None:
    return value if type(value) is int else None


def embedded_table(text: str) -> dict[str, Any]:
    """The JSON object that the text is, or an empty one."""
    try:
        return table(DECODER.decode(text)) if text.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def text_parts(content: Any) -> list[str]:
    """The texts of a message's content: a string, or a list of strings and blocks."""
    if isinstance(content, str):
        return [content]
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]


def unseen_part(output: str, shown: str) -> str:
    """For a client that gives a run's whole output each time: what follows the part already shown."""
    if output.startswith(shown):
        return output[len(shown) :]
    _, overlap, rest = output.rpartition(shown[-_OVERLAP:])
    return rest if overlap else output
