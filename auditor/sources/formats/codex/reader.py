"""Codex's rollouts: who speaks in each record, and where turns end."""

import re
from collections.abc import Iterable
from typing import Any

from auditor.events import NOTICE_PREFIX, Call, Context, Event, Gap, Notification, Prompt, TurnEnd
from auditor.sources.formats.codex.agents import Agents, payload_of
from auditor.sources.formats.codex.calls import Calls
from auditor.sources.formats.codex.facts import COMMAND, command_fact, patch_fact
from auditor.sources.formats.codex.results import read_output
from auditor.sources.formats.common.fields import Record, embedded_table, string, table, text_parts
from auditor.sources.formats.common.notices import agent_events, is_feedback, tagged, user_events
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.subagent_log import SubagentLog
from auditor.sources.formats.common.subagents import Subagents
from auditor.sources.reader import Reader

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_SUMMARY = "Another language model started to solve this problem"
_INJECTED = (
    *("# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<image", "</image>", _SUMMARY),
    *("Warning: apply_patch was requested", "Warning: The maximum number of unified exec"),
)
_IDE_REQUEST = "## My request for Codex:"
_TURN_STARTS = ("task_started", "turn_started")


class CodexReader(Reader):
    """Reads a rollout. `main` is the reader of the session, if this one reads a subagent's rollout for it."""

    format = "codex"

    def __init__(self, path: str = "", main: "CodexReader | None" = None) -> None:
        super().__init__(path)
        # Sharing `seen` drops the history that a forked subagent replays.
        self._seen: Seen = main._seen if main else Seen()
        self._subagents: Subagents = main._subagents if main else Subagents(path, self._subagent_log)
        self._is_subagent = main is not None
        self._line = 0
        self._agents = Agents(path, self._subagents)
        self._calls = Calls(self._seen, self._agents)
        self._session_id = self._cwd = self._model = self._timestamp = self._turn_id = ""
        self._fork_unproven = False  # a fork whose parent's history has not shown up
        self._bare_replay = False  # a fork whose parent's history has shown no call yet
        self._started = False
        self._replaying = False
        self._in_turn = False
        self._has_answered = False
        """The last thing that the agent did was to give its final answer."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        if record.get("type") in _ENVELOPES:
            return isinstance(record.get("payload"), dict)
        # Before September 2025 the items had no envelope.
        is_header = {"id", "timestamp", "instructions"} <= record.keys()
        return is_header or record.get("record_type") == "state" or record.get("type") in _CALLS

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        kind = record.get("type")
        self._line, self._timestamp = line, string(record.get("timestamp"))
        self._agents.now = self._timestamp
        if kind is None:
            if "record_type" in record:
                return ()
            return [Context(line, string(record["id"]), timestamp=self._timestamp)]
        if _text_of(record, "type") == "session_meta":
            return self._session(record["payload"], line)
        events: list[Event] = []
        if self._fork_unproven or (kind == "compacted" and not self._started):
            self._fork_unproven = False
            events.append(Context(line, resumed=True))
        if kind == "turn_context":
            events += self._settings(record["payload"], line)
        elif kind == "event_msg":
            events += self._event(record["payload"], line)
        elif kind == "response_item" or "payload" not in record:
            events += self._item(record.get("payload", record), line)
        elif not table(record["payload"]).keys().isdisjoint(("role", "arguments")):
            raise ValueError("a message or a call in an unknown envelope")
        return events

    def finish(self) -> Iterable[Event]:
        return [*self._subagents.catch_up(), *self._calls.early.lost_calls(), *self._calls.abandon_scripts(self._line)]

    def _subagent_log(self, path: str) -> SubagentLog:
        return _Rollout(CodexReader(path, self))

    def _session(self, meta: Record, line: int) -> list[Event]:
        if self._fork_unproven:  # the parent's header, at the start of its replayed history
            self._fork_unproven, self._bare_replay = False, not self._is_subagent
            return []
        self._fork_unproven = bool(meta.get("forked_from_id") or meta.get("history_base"))
        self._session_id, self._cwd = string(meta.get("id")), string(meta.get("cwd")) or self._cwd
        return [Context(line, self._session_id, self._cwd, timestamp=string(meta.get("timestamp")) or self._timestamp)]

    def _settings(self, settings: Record, line: int) -> list[Event]:
        cwd, model = string(settings.get("cwd")) or self._cwd, string(settings.get("model")) or self._model
        if (cwd, model) == (self._cwd, self._model):
            return []
        self._cwd, self._model = cwd, model
        return [Context(line, cwd=cwd, model=model)]

    def _event(self, event: Record, line: int) -> list[Event]:
        kind = _text_of(event, "type")
        if kind in _TURN_STARTS:
            events = self._end_turn(line, interrupted=False) if self._turn_id else []  # one that never completed
            self._turn_id = string(event.get("turn_id")) or f"{self._session_id}:{line}"
            self._replaying = not self._seen.is_new(("turn", self._turn_id))
            return events
        if kind in ("task_complete", "turn_complete", "turn_aborted", "thread_rolled_back"):
            self._turn_id = ""
            return self._end_turn(line, interrupted=not kind.endswith("complete"))
        if kind == "item_completed":
            item = event["item"]
            self._calls.commands_recorded |= item.get("type") == "UserMessage"
            return self._fact(item.get("type"), string(item.get("id")), item, line)
        return self._fact(kind, string(event.get("call_id")), event, line)

    def _fact(self, kind: Any, fact_id: str, item: Record, line: int) -> list[Event]:
        if kind in ("FileChange", "patch_apply_end"):
            return self._calls.fact(fact_id, patch_fact(item), line, self._cwd)
        if kind == "SubAgentActivity":
            self._agents.note_activity(item)
        if kind in ("McpToolCall", "mcp_tool_call_end"):
            result = table(item.get("result"))
            if item.get("status") == "failed" or "Err" in result or table(result.get("Ok")).get("isError"):
                self._calls.mark_failed(fact_id)
        # The person's own commands come as messages too, and a poll is no command.
        is_agents = item.get("source") not in ("user_shell", "unified_exec_interaction")
        if kind in ("CommandExecution", "exec_command_end") and is_agents:
            return self._calls.fact(fact_id, command_fact(item), line, self._cwd)
        return []

    def _item(self, item: Record, line: int) -> list[Event]:
        kind = _text_of(item, "type")
        if kind == "message":
            return self._message(item, line)
        if kind in _OUTPUTS:
            return self._calls.output(string(item["call_id"]), item.get("output"), line)
        if kind == "agent_message":
            return self._from_agent(item, line)
        if kind not in _CALLS:
            return []
        self._bare_replay = False
        call = self._call(item, line)
        if call.id not in self._seen:
            self._started = self._in_turn = True
            self._has_answered = False
        return [*self._subagents.catch_up(self._timestamp), *self._calls.call(call)]

    def _from_agent(self, item: Record, line: int) -> list[Event]:
        """A subagent's report or, in a subagent's own rollout, the task that it is given."""
        text = "".join(text_parts(item.get("content")))
        if text.startswith("Message Type: NEW_TASK"):
            return [Prompt(line, payload_of(item) or text.strip(), self._in_turn)]
        return self._agents.message(item, line)

    def _call(self, item: Record, line: int) -> Call:
        if item["type"] == "local_shell_call":
            tool, arguments = "shell", table(item.get("action"))
        elif item["type"] == "custom_tool_call":
            tool, arguments = string(item["name"]), {"input": _text_of(item, "input")}
        else:
            tool, given = string(item["name"]), item["arguments"]
            if not isinstance(given, str | dict):
                raise TypeError("a call's arguments are an object, or its JSON")
            arguments = embedded_table(given) if isinstance(given, str) else table(given)
        if string(item.get("namespace")).startswith("mcp__"):
            tool = f"{item['namespace'].removesuffix('__')}__{tool.lstrip('_')}"
        call_id = string(item.get("call_id") or item.get("id")) or f"item-{line}"
        return Call(line, call_id, tool, arguments, self._cwd)

    def _message(self, item: Record, line: int) -> list[Event]:
        role, parts = item["role"], text_parts(item["content"])
        is_new = self._seen.is_new((self._turn_id or self._timestamp or line, role, *parts))
        if not is_new and (self._replaying or not self._turn_id):
            return []
        if role == "assistant":
            self._started = self._in_turn = True
            self._has_answered = item.get("phase") == "final_answer"
            # Commentary comes before a turn's first call, so it is no sign that the calls were left out.
            is_bare = self._bare_replay and item.get("phase") != "commentary"
            gaps: list[Event] = [Gap(line, "replayed-history")] if is_bare else []
            gaps += self._calls.early.lost_calls()
            return [*gaps, *self._subagents.catch_up(self._timestamp), *agent_events("\n".join(parts), line)]
        if role != "user":
            return [Notification(line, part) for part in parts if part.lstrip().startswith(NOTICE_PREFIX)]
        events: list[Event] = []
        words = []
        for part in parts:
            other = self._not_a_prompt(part.strip(), line)
            if other is None:
                words.append(part.rpartition(_IDE_REQUEST)[2])
            else:
                events += other
        prompts = user_events("\n".join(words), line, midturn=self._in_turn and bool(self._turn_id))
        if prompts and self._in_turn and self._has_answered:
            # A prompt that was queued keeps Codex's turn open, but the answer before it was a closing message.
            events.append(TurnEnd(line))
            self._has_answered = False
        return [*events, *prompts]

    def _not_a_prompt(self, text: str, line: int) -> list[Event] | None:
        """The events for text in the user's role that is not the person's prompt. None if it is."""
        if is_feedback(text):  # a stop hook's: the agent had handed back
            return [*self._end_turn(line, interrupted=False), *user_events(text, line)]
        if text.startswith("<turn_aborted>"):
            return self._end_turn(line, interrupted=True)
        if text.startswith("<subagent_notification>"):
            notice = embedded_table(tagged(text, "subagent_notification"))
            agent_id = string(notice.get("agent_path") or notice.get("agent_id"))
            return self._agents.status(agent_id, notice.get("status"), line)
        if text.startswith("<user_shell_command>"):
            call = Call(line, f"person-{line}", COMMAND, {"cmd": tagged(text, "command")}, self._cwd, by_person=True)
            return [call, read_output(tagged(text, "result")).result(line, call.id)]
        if text.startswith("<environment_context>"):
            return self._settings({"cwd": tagged(text, "cwd")}, line)
        if text.startswith(_SUMMARY) and not self._started:
            return [Context(line, resumed=True)]
        # The client keeps adding kinds of context, each one element with a snake_case name.
        element = re.match(r"<([a-z]{1,30}_[a-z_]{1,40}|skill)[ >]", text)
        return [] if text.startswith(_INJECTED) or (element and text.endswith(f"</{element[1]}>")) else None

    def _end_turn(self, line: int, *, interrupted: bool) -> list[Event]:
        in_turn, self._in_turn = self._in_turn, False
        if not in_turn:
            return []
        return [*self._calls.early.lost_calls(), *self._calls.abandon_scripts(line), TurnEnd(line, interrupted)]


def _text_of(record: Record, key: str) -> str:
    if not isinstance(text := record[key], str):
        raise TypeError(f"{key} is a string")
    return text


class _Rollout(SubagentLog):
    def __init__(self, reader: CodexReader) -> None:
        super().__init__(reader.path)
        self._reader = reader

    def time_of(self, record: Record) -> str:
        return string(record.get("timestamp"))

    def starts_task(self, record: Record) -> bool:
        return table(record.get("payload")).get("type") in _TURN_STARTS

    def read(self, record: Record, line: int) -> Iterable[Event]:
        return self._reader.feed(record, line)
