"""Codex's subagents: which thread each call started, and when that thread reported.

In version 1 of its protocol, `spawn_agent` returns the thread's id, and a poll or a notification brings the report.
In version 2, a `SubAgentActivity` item gives the id, and the report is a message from the subagent's path.
"""

from functools import partial
from typing import Any

from auditor.events import Call, Event, Result, Status
from auditor.sources.formats.codex.store import rollouts_of
from auditor.sources.formats.common.fields import Record, embedded_table, string, table, text_parts
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.subagents import Subagents, absent_subagent

POLLS = ("wait_agent", "close_agent", "wait")
_SPAWN = "spawn_agent"
_ASSIGNMENTS = (_SPAWN, "followup_task", "assign_task", "send_input")
_FINAL_ANSWER = "Message Type: FINAL_ANSWER"


def payload_of(message: Record) -> str:
    """The words of a message between agents, without its header. Empty if they are encrypted."""
    return "\n".join(text_parts(message.get("content"))).partition("Payload:")[2].strip()


class Agents:
    """The subagents of one thread. `log` is that thread's rollout, near which theirs are looked for."""

    def __init__(self, log: str, subagents: Subagents) -> None:
        self.now = ""
        """The time of the record that is being read."""
        self._log = log
        self._subagents = subagents
        self._seen = Seen()
        self._thread_of: dict[str, str] = {}  # by the id of a call, and by an agent's path
        self._unreported: dict[str, list[Call]] = {}  # by thread
        self._last_task: dict[str, Call] = {}  # by thread

    def note_activity(self, item: Record) -> None:
        """Takes a `SubAgentActivity` item."""
        if thread := string(item.get("agent_thread_id")):
            self._thread_of[string(item.get("id"))] = self._thread_of[string(item.get("agent_path"))] = thread

    def assigned(self, call: Call, output: str, line: int) -> list[Event] | None:
        """The events for a call that gave a subagent work, or None if it is no such call."""
        if call.tool not in _ASSIGNMENTS:
            return None
        reply, target = embedded_table(output), string(call.arguments.get("target") or call.arguments.get("id"))
        thread = self._thread_of.pop(call.id, "") or string(reply.get("agent_id"))
        thread = thread or (target if target in self._last_task else "")
        if not thread:
            started = call.tool == _SPAWN and "task_name" in reply
            return [absent_subagent(call), Result(line, call.id, "", "running")] if started else None
        self._unreported.setdefault(thread, []).append(call)
        self._last_task[thread] = call
        self._subagents.launch(call, partial(self._logs_of, thread))
        return [Result(line, call.id, "", "running")]

    def message(self, item: Record, line: int) -> list[Event]:
        """Takes an `agent_message` item, which may be a subagent's report."""
        if not "".join(text_parts(item.get("content"))).startswith(_FINAL_ANSWER):
            return []
        return self._report(self._thread_of.get(string(item.get("author")), ""), payload_of(item), "ok", line)

    def poll(self, call: Call, reply: Record, line: int) -> list[Event]:
        """Takes the reply to one of `POLLS`."""
        if call.tool == "close_agent":
            thread = string(call.arguments.get("target") or call.arguments.get("id"))
            status = table(reply.get("previous_status") or reply.get("status"))
            events = self.status(thread, status or {"errored": ""}, line)
            self._last_task.pop(thread, None)
            return events
        statuses = table(reply.get("status"))
        return [event for thread in statuses for event in self.status(thread, statuses[thread], line)]

    def status(self, agent: str, status: Any, line: int) -> list[Event]:
        """Takes the status of an agent, named by thread or path. A poll and a notification can tell of the same end."""
        thread = self._thread_of.get(agent, agent)
        if thread not in self._last_task or not isinstance(status, dict):
            return []
        words = string(status.get("completed") or status.get("errored"))
        if not self._seen.is_new((self._last_task[thread].id, words)):
            return []
        return self._report(thread, words, "ok" if "completed" in status else "error", line)

    def _logs_of(self, thread: str) -> list[str]:
        return rollouts_of(thread, self._log)

    def _report(self, thread: str, words: str, status: Status, line: int) -> list[Event]:
        if thread not in self._last_task:
            return []
        logs = self._logs_of(thread)
        for call in self._unreported.pop(thread, None) or [self._last_task[thread]]:
            self._subagents.report(call, logs, Result(line, call.id, words, status), self.now)
        return self._subagents.catch_up(self.now)
