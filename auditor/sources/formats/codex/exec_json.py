"""The output of `codex exec --json`."""

from collections.abc import Iterable

from auditor.events import Call, Context, Event, TurnEnd
from auditor.sources.formats.codex.facts import Fact, command_fact, patch_fact
from auditor.sources.formats.codex.results import Output
from auditor.sources.formats.common.fields import Record, string, table, text_parts
from auditor.sources.formats.common.notices import agent_events
from auditor.sources.formats.common.subagents import absent_subagent
from auditor.sources.reader import Reader

_OLD_STEPS = {
    "exec_command_begin": ("command_execution", False),
    "exec_command_end": ("command_execution", True),
    "patch_apply_begin": ("file_change", False),
    "patch_apply_end": ("file_change", True),
    "agent_message": ("agent_message", True),
}
"""Before 0.44 each line was `{id, msg}`: the kind of item that a `msg` is about, and whether it ends it."""


class CodexExecReader(Reader):
    """Reads the events of one or more runs. They hold no prompt, and none of a subagent's calls."""

    format = "codex-exec"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._run = 0  # each run numbers its items afresh
        self._open: dict[str, Call] = {}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        old_kind = table(record.get("msg")).get("type")
        return record.get("type") in ("thread.started", "item.started", "item.completed") or old_kind in _OLD_STEPS

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        if "type" not in record:
            return self._old(table(record.get("msg")), line)
        kind = record["type"]
        if kind == "thread.started":
            self._run += 1
            return [Context(line, string(record.get("thread_id")))]
        if kind in ("turn.completed", "turn.failed"):
            return [TurnEnd(line, interrupted=kind == "turn.failed")]
        if kind in ("item.started", "item.completed"):
            item = record["item"]
            return self._item(item.get("type") or item["item_type"], item, line, ended=kind == "item.completed")
        return ()

    def _old(self, event: Record, line: int) -> Iterable[Event]:
        if event.get("type") == "task_complete":
            return [TurnEnd(line)]
        kind, ended = _OLD_STEPS.get(event.get("type", ""), ("", False))
        return self._item(kind, event | {"id": event.get("call_id"), "text": event.get("message")}, line, ended=ended)

    def _item(self, kind: str, item: Record, line: int, *, ended: bool) -> Iterable[Event]:
        if kind in ("agent_message", "assistant_message"):
            return agent_events(item["text"], line) if ended else ()
        if not (fact := _fact(kind, item)):
            return ()
        call_id = f"{self._run}:{item.get('id')}"
        events: list[Event] = []
        if call_id not in self._open:
            self._open[call_id] = Call(line, call_id, fact.tool, fact.arguments, string(fact.arguments.get("workdir")))
            events.append(self._open[call_id])
        if ended:
            call = self._open.pop(call_id)
            if call.tool == "spawn_agent" and fact.output.status == "ok":
                events.append(absent_subagent(call))
            events.append(fact.output.result(line, call_id))
        return events


def _fact(kind: str, item: Record) -> Fact | None:
    if kind == "command_execution":
        return command_fact(item)
    if kind == "file_change":
        return patch_fact(item)
    if kind not in ("mcp_tool_call", "collab_tool_call"):
        return None
    tool = f"mcp__{item.get('server')}__{item.get('tool')}" if kind == "mcp_tool_call" else string(item.get("tool"))
    text = "\n".join(text_parts(table(item.get("result")).get("content")))
    failure = string(table(item.get("error")).get("message"))
    output = Output(text or failure, "error" if item.get("status") == "failed" else "ok")
    prompt = {"prompt": item["prompt"]} if item.get("prompt") else {}
    return Fact(tool, table(item.get("arguments")) or prompt, output)
