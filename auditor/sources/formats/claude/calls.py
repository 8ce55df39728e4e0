"""Pairs Claude Code's calls with their results, and follows them into background tasks and subagents' logs."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec import Struct

from auditor.events import Call, Event, Gap, Prompt, Result
from auditor.sources.formats.claude import background, results
from auditor.sources.formats.claude.background import KILLS, POLLS, SUBAGENTS, Report, Task
from auditor.sources.formats.claude.results import BRIEF_TOOLS, SHELLS
from auditor.sources.formats.claude.shapes import (
    NO_DETAILS,
    Attachment,
    Block,
    Details,
    Record,
    as_record,
    check_bookkeeping,
    decode_record,
    message_of,
    texts_of,
)
from auditor.sources.formats.claude.store import Store
from auditor.sources.formats.common.early_results import EarlyResults
from auditor.sources.formats.common.fields import string
from auditor.sources.formats.common.notices import split_feedback, tagged
from auditor.sources.formats.common.seen import Seen, remember
from auditor.sources.formats.common.subagent_log import SubagentLog
from auditor.sources.formats.common.subagents import Subagents

_ABOUT_TASKS = POLLS | KILLS
_UNIQUE_ID = 20
"""Some gateways number calls afresh in each reply. An id of this length is never reused."""


class Origin(Struct, frozen=True):
    """Whose record this is, and in which file."""

    parent: str = ""
    path: str = ""


MAIN = Origin()


class Calls:
    """The calls of a session and of its subagents. Each is given once, by whichever way it comes first."""

    def __init__(self, store: Store, seen: Seen, subagents: Subagents) -> None:
        self._subagents = subagents
        self._store = store
        self._seen = seen
        self._open: dict[str, Call] = {}
        self.early: EarlyResults[tuple[Block, Record, int]] = EarlyResults()
        self._tasks: dict[str, Task] = {}

    def open_subagents(self) -> list[Call]:
        """The calls whose subagents run in the foreground and have not reported."""
        return [call for call in self._open.values() if call.tool in SUBAGENTS]

    def subagent_record(self, record: Record, line: int, origin: Origin) -> list[Event]:
        """A subagent's calls and results. Its words are left out."""
        events: list[Event] = []
        content = message_of(record).content
        for block in content if isinstance(content, list) else ():
            if block.type == "tool_use":
                events += self.call(block, record, line, origin)
            elif block.type == "tool_result":
                events += self.result(block, record, line, origin.path)
        if isinstance(content, str) and content.startswith(background.NOTIFICATION_STARTS):
            events += self.notification(content, record, line)
        return events

    def call(self, block: Block, record: Record, line: int, origin: Origin = MAIN) -> list[Event]:
        """The events for a `tool_use` block. A repeat, or a poll of a known task, gives none."""
        call_id, tool = block.id, block.name
        if not isinstance(call_id, str) or not isinstance(tool, str) or not isinstance(block.input, dict):
            raise TypeError("a call needs an id, a name and arguments")
        unique = len(call_id) >= _UNIQUE_ID or call_id.startswith("toolu_")
        if not self._seen.is_new(call_id if unique else (call_id, message_of(record).id or record.uuid)):
            return []
        if origin.parent and not origin.path:
            self._subagents.note_inline_work(origin.parent)
        call = Call(line, call_id, tool, block.input, string(record.cwd), origin.parent, origin.path)
        remember(self._open, call_id, call)
        events: list[Event] = [] if tool in _ABOUT_TASKS and self._task_of(call) else [call]
        if call_id in self.early.kept:
            events += self.result(*self.early.take(call_id))
        return events

    def result(self, block: Block, record: Record, line: int, path: str = "") -> list[Event]:
        """The events for a `tool_result` block. One that comes before its call is kept until then."""
        call_id = block.tool_use_id
        call = self._open.pop(call_id, None)
        if call is None:
            if call_id is None:
                raise TypeError("a result needs its call's id")
            if call_id not in self._seen:
                self.early.keep(call_id, (block, record, line), line, path, string(record.timestamp))
            return []
        content = block.content
        text = content if isinstance(content, str) else "\n".join(texts_of(content))
        details = record.tool_use_result or record.headless_result
        if not isinstance(details, Details):
            details = NO_DETAILS
        failed = bool(block.is_error)
        if call.tool in BRIEF_TOOLS and not failed:
            return [results.brief_result(call, text, details, line)]
        if call.tool == "Read" and not failed and results.is_listing(text):
            return [results.listing_result(call, text, line)]
        text, feedback = split_feedback(text, line)
        if call.tool in _ABOUT_TASKS and (task_id := self._task_of(call)):
            report = Report("interrupted") if call.tool in KILLS else background.poll_report(text)
            events = [] if failed else self.report(task_id, report, record, line)
        elif failed:
            events = self._failure(call, text, details, record, line)
        else:
            events = self._success(call, text, details, record, line)
        if call_id in self._store.partly_read and call.tool in SHELLS:
            events.append(Gap(call.line, "unread-output", call_id, call.path))
        return [*events, *feedback] if feedback and not call.parent else events

    def notification(self, text: str, record: Record, line: int) -> list[Event]:
        """The client logs a notification when it queues it, and again when it delivers it."""
        events: list[Event] = []
        for part in text.split("<task-notification>")[1:]:
            task_id, output = tagged(part, "task-id"), tagged(part, "result") or tagged(part, "event")
            if task_id not in self._tasks:
                task_id = tagged(part, "tool-use-id")
            if task_id in self._tasks and self._seen.is_new((self._tasks[task_id].call.id, part.strip())):
                report = background.notification_report(tagged(part, "status"), tagged(part, "summary"), output)
                events += self.report(task_id, report, record, line)
        return events

    def report(self, task_id: str, report: Report, record: Record, line: int) -> list[Event]:
        """The events for news of a background task."""
        task = self._tasks.get(task_id)
        if not task or not (result := task.update(report, line)):
            return []
        if result.status == "running" or not task.has_subagents:
            return [result]
        return self._reported(task.call, self._logs_of(task_id, task), result, record)

    def _logs_of(self, task_id: str, task: Task) -> list[str]:
        return self._store.workflow_logs(task.run_id) if task.run_id else self._store.subagent_logs(task_id)

    def _task_of(self, call: Call) -> str:
        """The task that a poll or a kill is about, if its launch is in this log."""
        task_id = background.polled_task(call)
        return task_id if task_id in self._tasks else ""

    def _failure(self, call: Call, text: str, details: Details, record: Record, line: int) -> list[Event]:
        result = results.completed(results.failed_result(call, text, line), details, self._store)
        if call.tool in SUBAGENTS and result.status in ("interrupted", "timeout"):
            return self._reported(call, self._store.subagent_logs(string(details.agent_id)), result, record)
        reason = text.partition("the user said:")[2].strip() if result.status == "denied" and not call.parent else ""
        return [result, Prompt(line, reason, midturn=True)] if reason else [result]

    def _success(self, call: Call, text: str, details: Details, record: Record, line: int) -> list[Event]:
        if task_id := background.launched_task(call, text, details):
            task = Task(call, string(details.run_id))
            for name in dict.fromkeys((task_id, background.announced_task(text) or task_id)):
                remember(self._tasks, name, task)
            if task.has_subagents and not record.headless_session_id:  # a headless run prints their calls itself
                self._subagents.launch(call, partial(self._logs_of, task_id, task))
            return [Result(line, call.id, "", "running", output_file=background.output_file(text, details))]
        if call.tool in SHELLS:
            return [results.completed(results.shell_result(call, text, details, line), details, self._store)]
        result = results.completed(Result(line, call.id, text), details, self._store)
        if call.tool not in SUBAGENTS and details.agent_id is None:
            return [result]
        named = re.search(r"agentId: ([\w-]{1,128})", text[-1000:])
        agent_id = string(details.agent_id) or (named[1] if named else "")
        if details.total_tool_use_count == 0 or "\ntool_uses: 0\n" in text[-200:]:
            return [result]
        return self._reported(call, self._store.subagent_logs(agent_id), result, record)

    def _reported(self, call: Call, logs: list[str], result: Result, record: Record) -> list[Event]:
        """Subagents that ran side by side are merged when the last one reports, since only a report names its log."""
        now = string(record.timestamp)
        self._subagents.report(call, logs, result, now)
        return [] if self.open_subagents() else self._subagents.catch_up(now)


class AgentLog(SubagentLog):
    """An `agent-*.jsonl` file, read through its session's `Calls`."""

    def __init__(self, path: str, calls: Calls) -> None:
        super().__init__(path, decode_record)
        self._calls = calls

    def time_of(self, record: Record | dict[str, Any]) -> str:
        return string(as_record(record).timestamp)

    def starts_task(self, record: Record | dict[str, Any]) -> bool:
        record = as_record(record)
        return record.type == "user" and not record.is_meta and bool(texts_of(message_of(record).content))

    def read(self, record: Record | dict[str, Any], line: int) -> Iterable[Event]:
        record = as_record(record)
        if isinstance(record.attachment, Attachment):
            return self._calls.notification(string(record.attachment.prompt), record, line)
        if record.type not in ("user", "assistant"):
            check_bookkeeping(record)
            return ()
        return self._calls.subagent_record(record, line, Origin(self.parent, self.path))
