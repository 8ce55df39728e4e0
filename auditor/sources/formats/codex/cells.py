"""Code mode: one script, sent to `exec`, that calls the other tools. Each of those becomes a call of its own."""

from typing import Any

from auditor.events import Call, Event
from auditor.sources.formats.codex.facts import COMMAND, PATCH, Fact, command_text
from auditor.sources.formats.codex.processes import Processes
from auditor.sources.formats.codex.results import Output, read_output, structured
from auditor.sources.formats.common.fields import string, table

_SHELLS = (COMMAND, "shell_command", "shell")
_POLL = "write_stdin"
_Step = tuple[str, dict[str, Any]]


class Cell:
    """The client's records of what the script did come first. The script is read for what they leave out."""

    def __init__(self, call: Call, processes: Processes) -> None:
        self.call = call
        self._processes = processes
        self._printed: list[str] = []
        self._recorded: list[Fact] = []
        self._held: list[Fact] = []
        self._count = 0

    def record(self, fact: Fact, line: int, *, commands_recorded: bool) -> list[Event]:
        """Takes the client's record of a command or a patch that the script made."""
        if not commands_recorded:  # only the script shows whether this edit came before or after its commands
            self._held.append(fact)
            return []
        self._recorded.append(fact)
        return self._emit(fact.tool, fact.arguments, fact.output, line)

    def launches(self, command: str) -> bool:
        """Whether the script holds this command, and no record has accounted for it."""
        return any(arguments.get("cmd") == command for _, arguments in self._unrecorded_steps())

    def add_output(self, parts: list[str]) -> None:
        """Takes what the script printed."""
        self._printed += (part for part in parts if part)

    def end(self, line: int, status: str, *, commands_recorded: bool) -> list[Event]:
        """`status` is `completed`, `failed` or `terminated`; of the script, not of its commands."""
        steps = self._unrecorded_steps()
        if commands_recorded:
            steps = [step for step in steps if step[0] != self.call.tool]
        steps, outputs = self._share_output(steps)
        if any(output.text for output in outputs) and self._shortens_output():
            outputs = [output._replace(cut=bool(output.text)) for output in outputs]
        events: list[Event] = []
        for (tool, arguments), output in zip(steps, outputs, strict=True):
            if tool == PATCH and self._held:
                events += self._emit(*self._held.pop(0), line)
            elif tool == _POLL:
                events += self._poll(arguments, output, line, commands_recorded=commands_recorded)
            else:
                events += self._emit(tool, arguments, _settled(tool, output, status, commands_recorded), line)
        for fact in self._held:
            events += self._emit(*fact, line)
        return events

    def _unrecorded_steps(self) -> list[_Step]:
        script = string(self.call.arguments.get("input"))
        if script.count("tools.") + script.count("tools[") <= len(self._recorded):
            return []
        from auditor.sources.formats.codex.script import tool_calls

        steps = [self._step(*call) for call in tool_calls(script)]
        for tool in (COMMAND, PATCH):  # with a record for each, it does not matter how the script spells them
            if sum(fact.tool == tool for fact in self._recorded) >= sum(step[0] == tool for step in steps):
                steps = [step for step in steps if step[0] != tool]
        for fact in self._recorded:
            same = (step for step in steps if step[0] == fact.tool and step[1].get("cmd") == fact.arguments.get("cmd"))
            if step := next(same, None):
                steps.remove(step)
        return steps

    def _shortens_output(self) -> bool:
        from auditor.sources.formats.codex.script import takes_excerpts

        return takes_excerpts(string(self.call.arguments.get("input")))

    def _step(self, tool: str, argument: Any) -> _Step:
        """A command or a patch that the script computes stays a call of `exec`, whose effect is unknown."""
        fields = table(argument)
        if tool == PATCH:
            patch = string(argument) or string(fields.get("input"))
            return (PATCH, {"input": patch}) if patch or self._held else (self.call.tool, dict(self.call.arguments))
        if tool not in _SHELLS:
            return tool, fields
        command = fields.get("cmd") or fields.get("command")
        if not command:
            return self.call.tool, dict(self.call.arguments)
        workdir = {"workdir": fields["workdir"]} if string(fields.get("workdir")) else {}
        return COMMAND, {"cmd": string(command) or command_text(command), **workdir}

    def _share_output(self, steps: list[_Step]) -> tuple[list[_Step], list[Output]]:
        """Gives each step what the script printed of it. Commands that cannot be told apart become one."""
        printed = [part for part in self._printed if part != "{}"]  # what a patch returns
        speaking = [index for index, (tool, _) in enumerate(steps) if tool != PATCH]
        if len(printed) != len(speaking):
            lines = [line for part in printed for line in part.splitlines() if structured(line)]
            printed = lines if len(lines) == len(speaking) else printed
        if len(printed) == len(speaking):
            shares = {index: read_output(part) for index, part in zip(speaking, printed, strict=True)}
            return steps, [shares.get(index, Output("")) for index in range(len(steps))]
        merged = _merge_commands(steps)
        outputs = [read_output(part) for part in printed]
        whole = outputs[0] if len(outputs) == 1 and merged == steps else Output("\n".join(o.text for o in outputs))
        silent = (PATCH, _POLL) if any(tool == COMMAND for tool, _ in merged) else (PATCH,)
        return merged, [Output("") if tool in silent else whole for tool, _ in merged]

    def _poll(self, arguments: dict[str, Any], output: Output, line: int, *, commands_recorded: bool) -> list[Event]:
        process, events = self._processes.write(arguments, self._next_id(), self.call.line)
        if commands_recorded and output.exit_code is None:
            output = output._replace(status="running")  # its end would have been recorded
        return [*events, *self._processes.poll_result(process, output, line)] if process else []

    def _emit(self, tool: str, arguments: dict[str, Any], output: Output, line: int) -> list[Event]:
        cwd = string(arguments.get("workdir")) or self.call.cwd
        call = self.call._replace(id=self._next_id(), tool=tool, arguments=arguments, cwd=cwd)
        if tool == COMMAND and output.status == "ok" and output.exit_code is None:
            self._processes.expect_polls(call)
        return [call, *self._processes.first_result(call, output, line)]

    def _next_id(self) -> str:
        self._count += 1
        return self.call.id if self._count == 1 else f"{self.call.id}#{self._count}"


def _merge_commands(steps: list[_Step]) -> list[_Step]:
    merged: list[_Step] = []
    for tool, arguments in steps:
        if merged and tool == merged[-1][0] == COMMAND and arguments.get("workdir") == merged[-1][1].get("workdir"):
            merged[-1] = (tool, arguments | {"cmd": f"{merged[-1][1]['cmd']}\n{arguments['cmd']}"})
        else:
            merged.append((tool, arguments))
    return merged


def _settled(tool: str, output: Output, script_status: str, commands_recorded: bool) -> Output:
    """What became of a step that the client has no record of."""
    if output.status != "ok" or output.exit_code is not None:
        return output
    if script_status == "terminated":
        return output._replace(status="interrupted")
    if script_status == "failed":
        if tool == COMMAND:
            return output._replace(status="cancelled" if commands_recorded else "missing")
        return output._replace(status="error")
    if commands_recorded and tool in (COMMAND, PATCH):
        return output._replace(status="running" if tool == COMMAND else "error")
    return output._replace(status="missing") if tool == COMMAND and not output.text else output
