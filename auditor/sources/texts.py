"""Pieces of the text in a message or an output."""

from typing import Any

_OVERLAP = 200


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
