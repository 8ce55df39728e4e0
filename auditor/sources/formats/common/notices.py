"""Keeps the auditor's own notices, and other hooks' feedback, from being read as words or output."""

from auditor.events import NOTICE_PREFIX, Message, Notification, Prompt

_FEEDBACK = (NOTICE_PREFIX, "Stop hook feedback:", "SubagentStop hook feedback:", "<hook_prompt", "<hook_context>")
_WRAPPERS = ("hook_context", "hook_prompt", "system-reminder")


def is_feedback(text: str) -> bool:
    return text.lstrip().startswith(_FEEDBACK)


def take_tagged(text: str, tag: str) -> tuple[str, list[str]]:
    """The text without its `<tag>` elements, and their contents."""
    kept, inner, position = [], [], 0
    while (start := text.find(f"<{tag}", position)) >= 0 and (end := text.find(f"</{tag}>", start)) >= 0:
        kept.append(text[position:start])
        inner.append(text[text.find(">", start) + 1 : end].strip())
        position = end + len(tag) + 3
    return ("".join([*kept, text[position:]]), inner) if inner else (text, inner)


def tagged(text: str, tag: str) -> str:
    """The content of the first `<tag>` element, or an empty string."""
    start = text.find(f"<{tag}>")
    end = text.find(f"</{tag}>", start) if start >= 0 else -1
    return text[start + len(tag) + 2 : end].strip() if end >= 0 else ""


def split_feedback(text: str, line: int) -> tuple[str, list[Notification]]:
    """Parts a prompt or a tool's output from what hooks and the client added to it."""
    found: list[str] = []
    # One character is found many times faster than several.
    if "<" in text and ("<hook_" in text or "<system-reminder" in text):
        for tag in _WRAPPERS:
            text, inner = take_tagged(text, tag)
            found += (part for part in inner if tag != "system-reminder" or NOTICE_PREFIX in part)
            text = text.rstrip() if inner else text
    if is_feedback(text):
        text, found = "", [text.strip(), *found]
    return text, [Notification(line, part) for part in found] if found else []


def user_events(text: str, line: int, *, midturn: bool = False) -> list[Prompt | Notification]:
    """The events for text in the user's role."""
    text, notifications = split_feedback(text, line)
    return [Prompt(line, text.strip(), midturn), *notifications] if text.strip() else [*notifications]


def agent_events(text: str, line: int) -> list[Message | Notification]:
    """The events for text in the agent's role."""
    if text.lstrip().startswith(NOTICE_PREFIX):
        return [Notification(line, text)]
    return [Message(line, text)] if text.strip() else []
