"""mini-swe-agent's trajectories: a command in each message, as a fenced block or as a tool call."""

import re
from collections.abc import Iterable, Iterator

from auditor.events import Event, Gap, Notification, TurnEnd
from auditor.sources.formats.chat import ChatReader, as_chat, sample
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output, unwrap
from auditor.sources.formats.common.notices import agent_events, take_tagged, user_events
from auditor.sources.formats.common.transcript import command_in
from auditor.sources.formats.common.values import Record, arguments_of, content_text

_FENCE = re.compile(r"```(?:mswea_bash_command|bash)[ \t\r]{0,9}\n")
_SUBMIT = ("COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT")
_FORMAT_ERRORS = ("Please always provide EXACTLY ONE", "Format error", "Tool call error")


def split_commands(text: str) -> tuple[str, list[str]]:
    """A message's prose, and the commands in it."""
    text, commands = take_tagged(text, "mswea_bash_command")
    prose, *blocks = _FENCE.split(text)
    parts = [block.partition("\n```") for block in blocks]
    prose = "".join([prose, *(after for _, _, after in parts)])
    return prose.strip().removeprefix("THOUGHT:").strip(), commands + [command.strip() for command, _, _ in parts]


class MiniSweAgentReader(ChatReader):
    """Reads each step as one call, and the step that submits as the end of the turn."""

    format = "mini-swe-agent"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._cwd = ""
        self._started = self._after_output = False
        self._report: list[Event] = []
        """The prose beside the command that submits. It closes the turn, so it is sent after that command."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        replies = (content_text(message.get("content")) for message in sample(record) if message["role"] == "user")
        named = string(record.get("trajectory_format")).startswith("mini-swe-agent")
        return named or any(reply.startswith("<returncode>") for reply in replies)

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        config = table(table(document.get("info")).get("config"))
        self._cwd, self._started = string(table(config.get("environment")).get("cwd")), False
        model = table(config.get("model")).get("model_name")
        return self.context(line, session_id=document.get("instance_id"), cwd=self._cwd, model=model)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        message = as_chat(message)
        role, text = message["role"], content_text(message.get("content"))
        if self._report:
            yield from self._release(submitted=role != "assistant" and unwrap(text, "submit").exit_code is None)
            if not self.open and role != "assistant":
                return
        if role == "assistant":
            yield from self._read_step(message, text, line)
        elif role == "tool" or (role == "user" and self.open):
            if text.startswith(_FORMAT_ERRORS):
                yield from self.result(line, None, Output("", "cancelled"))
            else:
                yield from self.wrapped_result(line, message.get("tool_call_id"), text)
        elif role == "user" and text.startswith("<returncode>") and self._after_output:
            yield Gap(line, "lost-record")  # Two outputs in a row: the step between them is lost.
        elif role == "user":
            is_prompt = not self._started or text.startswith("The user added a new task")
            yield from user_events(text, line) if is_prompt else [Notification(line, text)]
        self._after_output = role != "assistant"

    def finish(self) -> list[Event]:
        return [*self._release(submitted=True), *super().finish()]

    def _read_step(self, message: Record, text: str, line: int) -> Iterator[Event]:
        self._started = True
        yield from self.give_up()
        yield from self.context(line, time=message.get("timestamp") or table(message.get("extra")).get("timestamp"))
        calls = list(self.native_calls(message))
        if not calls:
            text, commands = split_commands(text)
            # The harness runs nothing from a message with several commands.
            calls = [(None, "bash", {"command": commands[0]})] if len(commands) == 1 else []
        prose = agent_events(text, line)
        if any(mark in command_in(arguments_of(arguments)) for _, _, arguments in calls for mark in _SUBMIT):
            self._report = [*prose, TurnEnd(line)]
        else:
            yield from prose
        for call_id, tool, arguments in calls:
            yield from self.call(line, call_id, tool, arguments, cwd=self._cwd)

    def _release(self, *, submitted: bool) -> Iterator[Event]:
        report, self._report = self._report, []
        if submitted and report:
            for call in list(self.open.values()):
                yield from self.result(call.line, call.id, Output("", exit_code=0))
        yield from report if submitted else report[:-1]
