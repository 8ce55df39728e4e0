"""Kiro CLI's exported sessions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from auditor.events import Event
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of


class KiroReader(TranscriptReader):
    format = "kiro"
    subagent_tools = ("subagent", "use_subagent")

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return string(record.get("format")).startswith("kiro-session-export")

    def messages_of(self, record: Record) -> list[Any]:
        return list(record["log_entries"])

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        facts = table(document.get("metadata"))
        return self.context(
            line, session_id=facts.get("session_id"), cwd=facts.get("cwd"), time=facts.get("created_at")
        )

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        if message["kind"] not in ("Prompt", "AssistantMessage", "ToolResults"):
            return
        blocks = message.get("data", message)["content"]
        text = "\n".join(string(block["data"]) for block in blocks if block["kind"] == "text")
        if message["kind"] == "Prompt":
            yield from self.give_up()
            yield from user_events(text, line)
        elif message["kind"] == "AssistantMessage":
            yield from agent_events(text, line)
        for block in blocks:
            if block["kind"] == "toolUse":
                yield from self.call(line, block["data"]["toolUseId"], *_call(block["data"]))
            elif block["kind"] == "toolResult":
                yield from self.result(line, block["data"]["toolUseId"], _output(block["data"]))


def _call(use: Record) -> tuple[str, Record]:
    """`write` changes only a part of a file, unless its `command` is `create`."""
    arguments = table(use.get("input"))
    is_partial = use["name"] == "write" and arguments.get("command") != "create"
    return "edit" if is_partial else use["name"], arguments


def _output(result: Record) -> Output:
    parts = [block.get("data") for block in records_of(result.get("content"))]
    shell = next((part for part in map(table, parts) if "exit_status" in part), None)
    if shell is None:
        failed = string(result.get("status")).lower() == "error"
        return Output("\n".join(map(content_text, parts)), "error" if failed else "ok")
    text = "\n".join(filter(None, (string(shell.get("stdout")), string(shell.get("stderr")))))
    code = re.fullmatch(r"(?:exit (?:status|code): )?(-?\d{1,10})", str(shell["exit_status"]))
    return exited(text, int(code[1])) if code else Output(text, "interrupted")
