"""Commands that outlive their call, and the polls that bring the rest of their output."""

import re
from typing import Any

from auditor.events import Call, Event
from auditor.sources.formats.codex.facts import COMMAND
from auditor.sources.formats.codex.results import Output
from auditor.sources.formats.common.fields import string, unseen_part
from auditor.sources.formats.common.seen import remember

_REMEMBERED = 2000
_CONTROL_C = "\x03"
_LIVE_SHELL = (
    r"(?:^|[\s/])(?:(?:ba|z|da|fi)?sh|pwsh|powershell)(?:\s+--?[a-zA-Z]{1,12}){0,4}\s*$|^ssh(?:\s+-\w+)*\s+\S+\s*$"
)


class Process:
    """A command that outlived its call."""

    def __init__(self, call: Call, *, typed: bool = False) -> None:
        self.call = call
        self.interrupted = False
        self.complete = False
        """All its output has been given."""
        self._typed = typed
        self._shown = ""

    @property
    def is_shell(self) -> bool:
        """Whether the command starts an interactive shell."""
        return self._typed or re.search(_LIVE_SHELL, string(self.call.arguments.get("cmd"))[-200:]) is not None

    def report(self, output: Output, line: int) -> list[Event]:
        """The next result of the launching call."""
        if self.complete:
            return []
        if self._typed:  # the shell goes on, so its state says nothing of the command typed into it
            output = Output(output.text, "ok" if output.text.strip() else "running")
        if self.interrupted and output.status != "running":
            output = output._replace(status="interrupted")
        self._shown = (self._shown + output.text)[-_REMEMBERED:]
        return [output.result(line, self.call.id)]

    def end(self, whole: Output, line: int) -> list[Event]:
        """The client's own record of the end, which holds all the output or none."""
        events = self.report(whole._replace(text=unseen_part(whole.text, self._shown)), line)
        self.complete = bool(whole.text)
        return events


class Processes:
    """The commands that still run, so that polls can be joined to their launches."""

    def __init__(self) -> None:
        self._by_session: dict[str, Process] = {}
        self._unended: dict[str, Process] = {}

    def first_result(self, call: Call, output: Output, line: int) -> list[Event]:
        """The events for a call's own output. A command that still runs is remembered."""
        if output.status != "running":
            return [output.result(line, call.id)]
        process = self._by_session[output.session] = Process(call)
        remember(self._unended, call.id, process)
        return process.report(output, line)

    def expect_polls(self, call: Call) -> None:
        """A script need not print a session id, so a poll of an unknown session is about its last command."""
        self._by_session[""] = Process(call)

    def write(self, arguments: dict[str, Any], call_id: str, line: int) -> tuple[Process | None, list[Event]]:
        """The process that a `write_stdin` hears from, and a new call if it types a command into a shell."""
        session, typed = str(arguments.get("session_id")), string(arguments.get("chars"))
        if arguments.get("session_id") is None and self._unended:  # A script passes on the id that it has just got.
            self._by_session[session] = next(reversed(self._unended.values()))
        process = self._by_session.get(session) or self._by_session.pop("", None)
        if process is None:
            return None, []
        self._by_session[session] = process
        if _CONTROL_C in typed:
            process.interrupted = True
        elif process.is_shell and typed.endswith(("\n", "\r")) and typed.strip() not in ("", "y", "n", "q", "exit"):
            call = process.call._replace(line=line, id=call_id, tool=COMMAND, arguments={"cmd": typed.strip()})
            process = self._by_session[session] = Process(call, typed=True)
            return process, [call]
        return process, []

    def take(self, call_id: str, command: str = "") -> Process | None:
        """The running process that a record of a command's end is about. In code mode only the command tells."""
        if call_id not in self._unended:
            matching = (key for key, process in self._unended.items() if process.call.arguments.get("cmd") == command)
            call_id = next(matching, "")
        return self._unended.pop(call_id, None)

    def poll_result(self, process: Process, output: Output, line: int) -> list[Event]:
        """The events for a poll's output, as a result of the call that it is about."""
        if output.status != "running" and output.exit_code is None and not output.text.strip():
            return []  # the poll was aborted; the process may go on
        if output.status == "error" and output.exit_code is None:
            return []  # the poll itself failed
        events = process.report(output, line)
        if output.exit_code is not None:
            process.complete = True
            self._unended.pop(process.call.id, None)
        return events
