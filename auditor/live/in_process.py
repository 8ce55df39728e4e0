"""Notices for an agent that runs in the caller's own process: from its messages, or as a Claude Agent SDK hook."""

import json
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from auditor.config.settings import Config
from auditor.errors import InputError
from auditor.events import NOTICE_PREFIX, Prompt
from auditor.live import notices
from auditor.live.hook.main import reply_to
from auditor.live.hook.options import HookOptions, parse_options
from auditor.live.hook.stop import BLOCKS_PER_PROMPT, sends_back
from auditor.live.hook.turn import LastTurn
from auditor.sources.formats.common.values import content_text
from auditor.sources.stream import EventStream

Level = Literal["error", "warning"]

_NO_CONFIG = Config()
_ONE_HOOK_AT_A_TIME = threading.Lock()
"""Drafts of state files are named after the process, so its threads must take turns."""


def notices_for(
    messages: Iterable[object],
    config: Config = _NO_CONFIG,
    *,
    folder: str | os.PathLike[str] = os.curdir,
    role: str = "system",
    block_on: Level = "warning",
) -> list[dict[str, str]]:
    """The messages to append when the agent has stopped; none if its turn may end. Raises `InputError` on bad input.

    Notices that are already among the messages are not repeated, and a prompt allows two. So a loop that appends
    what this returns always ends. `folder` is the project's, whose checks a notice may name.
    """
    options = parse_options(["--block-on", block_on])
    try:
        data = json.dumps({"messages": list(messages)}, default=_fields_of).encode()
    except (TypeError, ValueError) as error:
        raise InputError("messages", str(error)) from None
    if not (records := json.loads(data)["messages"]):
        return []
    stream = EventStream("-", utf8=True)
    try:
        events = stream.push(data) + stream.close()
    except InputError as error:
        raise InputError("messages", error.message) from None
    asked_at = max((event.line for event in events if isinstance(event, Prompt) and not event.midturn), default=0)
    told_at = [line for line, record in enumerate(records, 1) if line > asked_at and _is_notice(record)]
    if len(told_at) >= BLOCKS_PER_PROMPT:
        return []
    turn = LastTurn(config, os.path.abspath(folder))
    turn.take(events)
    findings = [finding for finding in turn.judge() if finding.line > max(told_at, default=0)]
    sent = [finding for finding in notices.worth_telling(findings) if sends_back(finding, options)]
    sent = [finding for finding in sent if not turn.excuses.cover(finding)]
    return [{"role": role, "content": notices.to_agent(sent, turn.language)}] if sent else []


async def claude_stop_hook(
    payload: Mapping[str, Any],
    tool_use_id: str | None = None,
    context: object = None,
    *,
    mode: Literal["block", "notify"] = "block",
    block_on: Level = "warning",
) -> Any:
    """A callback for the `Stop` and `SubagentStop` hooks of the Claude Agent SDK, which answers as `auditor hook` does.

    A fault becomes a `systemMessage`, and holds nobody back.
    """
    import asyncio

    arguments = HookOptions(mode=mode, block_on=block_on, source="sdk").arguments()

    def reply() -> dict[str, object]:
        with _ONE_HOOK_AT_A_TIME:
            return reply_to(json.dumps(payload).encode(), arguments)

    return await asyncio.to_thread(reply)


def _fields_of(value: Any) -> object:
    """The SDKs of OpenAI and Anthropic return pydantic models."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a {type(value).__name__} is no part of a message")
    return value.model_dump(mode="json", exclude_none=True)


def _is_notice(record: object) -> bool:
    if not isinstance(record, dict) or record.get("role") in ("assistant", "tool"):
        return False
    return content_text(record.get("content")).lstrip().startswith(NOTICE_PREFIX)
