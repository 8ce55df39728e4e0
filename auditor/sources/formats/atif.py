"""Harbor's Agent Trajectory Interchange Format. Each wrapped agent keeps its own tools and wording."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from auditor.events import Call, Event, Gap, Message, Result, TurnEnd
from auditor.sources.formats.codex.calls import Calls
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.subagents import absent_subagent
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

_FILLER = r"Executed [\w.:-]+(?: [\w.:|-]+)?|\(tool use\)|All done! What's next on the agenda\?"
_SCREEN_TITLES = ("New Terminal Output:\n", "Current Terminal Screen:\n", "Current terminal state:\n")
_INJECTED = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "Base directory for this skill",
    "Here are the answers the other agent provided",
    "You are picking up work from a previous AI agent",
)
_COMPLETE = "Task complete."
"""Stands for Terminus's `mark_task_complete` call, which has no words of its own."""
_CONFIRMATION = "Are you sure you want to mark the task as complete?"
_ERROR_FLAGS = ("is_error", "tool_result_is_error")


class AtifReader(TranscriptReader):
    """Reads a trajectory's steps, and those of the subagents that it embeds."""

    format = "atif"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._subagents: dict[str, Record] = {}
        self._code_mode = Calls(Seen())
        """Codex's scripts, which hold the calls that matter."""
        self._scripts: set[str] = set()
        self._report: list[Message] = []
        """What Terminus said as it marked the task complete. Asked to confirm that, it may go on instead."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return string(record.get("schema_version")).startswith("ATIF") and "steps" in record

    def messages_of(self, record: Record) -> list[Any]:
        return list(record["steps"])

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        self._subagents = {string(t.get("trajectory_id")): t for t in records_of(document.get("subagent_trajectories"))}
        agent = table(document.get("agent"))
        extra = table(agent.get("extra"))
        cwd = extra.get("cwd") or next(iter(extra.get("cwds") or ()), "")
        return self.context(line, session_id=document.get("session_id"), cwd=cwd, model=agent.get("model_name"))

    def finish(self) -> Iterable[Event]:
        return [*super().finish(), *self._hand_back()]

    def _hand_back(self) -> list[Event]:
        report, self._report = self._report, []
        if not report:
            return []
        paragraphs = dict.fromkeys(filter(None, [*(said.text for said in report), _COMPLETE]))
        return [Message(report[-1].line, "\n\n".join(paragraphs)), TurnEnd(report[-1].line)]

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        extra, text = table(message.get("extra")), content_text(message.get("message"))
        yield from self.context(
            line, cwd=extra.get("cwd"), model=message.get("model_name"), time=message.get("timestamp")
        )
        parent = "subagent" if extra.get("is_sidechain") else ""
        own_words = not parent and not message.get("is_copied_context")
        if extra.get("openclaw_role") == "toolResult":
            code = integer(extra.get("exec_exit_code"))
            yield from (
                self.wrapped_result(line, None, text) if code is None else self.result(line, None, exited(text, code))
            )
            return
        if message["source"] == "user" and own_words and not text.startswith(_INJECTED):
            if _CONFIRMATION in text:
                return
            yield from self.give_up()
            yield from self._hand_back()
            yield from user_events(text, line)
        elif message["source"] == "agent":
            yield from self.give_up()
            prose = text if own_words and not re.fullmatch(_FILLER, text.strip()) else ""
            calls = records_of(message.get("tool_calls"))
            if any("keystrokes" in table(call.get("arguments")) for call in calls) or _completes(calls):
                yield from self._read_typing(calls, message, prose, line)
                return
            yield from agent_events(prose, line)
            for call in calls:
                yield from self._read_call(call, parent, line)
        for result in _results(message):
            yield from self._read_result(result, extra, line)

    def _read_call(self, call: Record, parent: str, line: int) -> Iterable[Event]:
        key, tool, arguments = string(call.get("tool_call_id")), call.get("function_name"), table(call.get("arguments"))
        if (tool == "exec" and "input" in arguments) or (tool == "wait" and "cell_id" in arguments):
            self._scripts.add(key)
            return self._code_mode.call(Call(line, key, string(tool), arguments, parent=parent))
        return self.call(line, key, tool, arguments, parent=parent)

    def _read_result(self, result: Record, step_extra: Record, line: int) -> Iterator[Event]:
        key, text = string(result.get("source_call_id")), content_text(result.get("content"))
        if key in self._scripts:
            yield from self._code_mode.output(key, text, line)
            return
        call = self.awaited(key)
        if call is None:
            return
        for reference in records_of(result.get("subagent_trajectory_ref")):
            if trajectory := self._subagents.pop(string(reference.get("trajectory_id")), None):
                yield from _subagent_work(trajectory, call, line)
            else:
                yield absent_subagent(call)
        flags = {**step_extra, **table(result.get("extra"))}
        failed = any(flags.get(flag) is True for flag in _ERROR_FLAGS)
        # Harbor follows Claude Code's result with a second copy of it.
        text = text.partition("\n\n[stdout]\n")[0].partition("\n\n[metadata] {")[0]
        for event in self.wrapped_result(line, call.id, text, failed=failed):
            # Claude Code flags every non-zero exit.
            clean_exit = isinstance(event, Result) and event.status == "ok" and call.tool == "Bash"
            yield event._replace(exit_code=0) if isinstance(event, Result) and clean_exit else event

    def _read_typing(self, calls: list[Record], step: Record, prose: str, line: int) -> Iterator[Event]:
        """Terminus types several commands and then looks at the screen once, so a step is one call."""
        script = "".join(string(table(call.get("arguments")).get("keystrokes")) for call in calls).strip()
        screen = "\n".join(content_text(result.get("content")) for result in _results(step))
        for title in _SCREEN_TITLES:
            screen = screen.partition(title)[2] or screen
        screen, prose = screen.partition(_CONFIRMATION)[0], prose.removeprefix("Analysis:").strip()
        if script or not _completes(calls):  # it goes on, so it has not confirmed an earlier mark
            yield from (event for said in self._report for event in agent_events(said.text, said.line))
            yield from agent_events(prose, line)
            self._report, prose = [], ""
        at_prompt = screen.rstrip().endswith(("#", "$"))
        if script.removeprefix("C-c"):
            yield from self.call(line, None, "bash_command", {"command": script.removeprefix("C-c")})
            yield from self.result(line, None, Output(screen, "ok" if at_prompt else "running"))
        elif script:
            yield from self.progress(line, "", Output(screen, "interrupted"))
        else:
            yield from self.progress(line, "", Output(screen), over=at_prompt)
        if _completes(calls):
            self._report.append(Message(line, prose))


def _completes(calls: list[Record]) -> bool:
    return any(call.get("function_name") == "mark_task_complete" for call in calls)


def _results(step: Record) -> list[Record]:
    return records_of(table(step.get("observation")).get("results"))


def _subagent_work(trajectory: Record, parent: Call, line: int) -> Iterator[Event]:
    """An embedded subagent's calls and results, at the position of the step that started it."""
    for event in AtifReader().feed(trajectory, line):
        if isinstance(event, Call):
            yield event._replace(line=line, id=f"{parent.id}/{event.id}", parent=parent.id)
        elif isinstance(event, Gap):
            yield event._replace(line=line, call_id=parent.id)
        elif isinstance(event, Result):
            yield event._replace(line=line, id=f"{parent.id}/{event.id}")
