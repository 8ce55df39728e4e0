"""Pairs Codex's calls with their outputs, and folds polls into the call that they are about."""

import re
from typing import Any

from auditor.events import Call, Event
from auditor.sources.formats.codex.agents import POLLS, Agents
from auditor.sources.formats.codex.cells import Cell
from auditor.sources.formats.codex.facts import COMMAND, Fact
from auditor.sources.formats.codex.processes import Process, Processes
from auditor.sources.formats.codex.results import Output, is_cut, read_output
from auditor.sources.formats.common.early_results import EarlyResults
from auditor.sources.formats.common.fields import embedded_table, text_parts
from auditor.sources.formats.common.notices import split_feedback
from auditor.sources.formats.common.seen import Seen

_SCRIPT_HEADER = r"Script (\w{1,20})(?: with cell ID (\S{1,100}))?\n(?:Wall time .{0,40}\n)?(?:Output:\n?)?"


class Calls:
    """The calls of one thread. `seen` holds the ids that were read before; without `agents`, none is followed."""

    def __init__(self, seen: Seen, agents: Agents | None = None) -> None:
        self.commands_recorded = False
        """This version of the client logs each command that a script runs."""
        self._seen = seen
        self._agents = agents
        self._processes = Processes()
        self._open: dict[str, Call] = {}
        self.early: EarlyResults[tuple[Any, int]] = EarlyResults()
        self._facts: dict[str, Fact] = {}
        self._polls: dict[str, Process | None] = {}
        self._cells: dict[str, Cell] = {}  # by the id of the `exec` or `wait` call that is open
        self._yielded: dict[str, Cell] = {}  # by cell id

    def call(self, call: Call) -> list[Event]:
        """The events for a call. A repeat, a poll or a script gives none of its own."""
        if not self._seen.is_new(call.id):
            return []
        self._open[call.id] = call
        events = self._announce(call)
        if call.id in self.early.kept:
            events += self.output(call.id, *self.early.take(call.id))
        return events

    def _announce(self, call: Call) -> list[Event]:
        if call.tool == "write_stdin":
            self._polls[call.id], events = self._processes.write(dict(call.arguments), call.id, call.line)
            return events
        if call.tool == "exec" and "input" in call.arguments:
            self._cells[call.id] = Cell(call, self._processes)
        elif call.tool == "wait" and (cell := self._yielded.pop(str(call.arguments.get("cell_id")), None)):
            self._cells[call.id] = cell
        elif call.tool not in POLLS:
            return [call]
        return []

    def output(self, call_id: str, raw: Any, line: int) -> list[Event]:
        """The events for a call's output. One that comes before its call is kept until then."""
        call = self._open.pop(call_id, None)
        if call is None:
            if call_id not in self._seen:
                self.early.keep(call_id, (raw, line), line)
            return []
        if cell := self._cells.pop(call_id, None):
            return self._script_output(cell, text_parts(raw), line)
        output = read_output(raw)
        text, feedback = split_feedback(output.text, line)
        return [*self._tool_output(call, output._replace(text=text), line), *feedback]

    def _tool_output(self, call: Call, output: Output, line: int) -> list[Event]:
        if call.id in self._polls:
            process = self._polls.pop(call.id)
            return self._processes.poll_result(process, output, line) if process else []
        if call.tool in POLLS:
            return self._agents.poll(call, embedded_table(output.text), line) if self._agents else []
        if self._agents and (events := self._agents.assigned(call, output.text, line)):
            return events
        if fact := self._facts.pop(call.id, None):
            output = _better_of(output, fact.output)
        return self._processes.first_result(call, output, line)

    def fact(self, fact_id: str, fact: Fact, line: int, cwd: str) -> list[Event]:
        """The client's own record of a command or an edit."""
        if fact_id in self._open and fact_id not in self._cells:
            self._facts[fact_id] = fact
            return []
        known = fact_id in self._seen and fact_id not in self._cells
        if fact_id and not self._seen.is_new(("fact", fact_id, fact.arguments.get("cmd"))):
            return []
        cell = next(reversed((self._cells or self._yielded).values()), None)
        if fact.tool == COMMAND:
            process = self._processes.take(fact_id, "" if known else fact.arguments["cmd"])
            if process and (known or not (cell and cell.launches(fact.arguments["cmd"]))):  # else it is a rerun
                return process.end(fact.output, line)
            self.commands_recorded = self.commands_recorded or not known
        if known:
            return []
        if cell:
            return cell.record(fact, line, commands_recorded=self.commands_recorded)
        call = Call(line, fact_id or f"item-{line}", fact.tool, fact.arguments, fact.arguments.get("workdir", cwd))
        return [call, fact.output.result(line, call.id)]

    def mark_failed(self, call_id: str) -> None:
        """An MCP tool's error flag is in the client's record of the call, not in its output."""
        if call := self._open.get(call_id):
            self._facts[call_id] = Fact(call.tool, {}, Output("", "error"))

    def _script_output(self, cell: Cell, parts: list[str], line: int) -> list[Event]:
        header = re.match(_SCRIPT_HEADER, parts[0]) if parts else None
        if header:
            parts = [parts[0][header.end() :], *parts[1:]]
        cell.add_output(parts)
        if header and header[2]:
            self._yielded[header[2]] = cell
            return []
        status = header[1] if header else "terminated" if parts and parts[0].startswith("aborted") else "completed"
        return cell.end(line, status, commands_recorded=self.commands_recorded)

    def abandon_scripts(self, line: int) -> list[Event]:
        """At a turn's end, scripts that never reported back are taken for what is known of them."""
        cells = [*self._cells.values(), *self._yielded.values()]
        for call_id in self._cells:
            del self._open[call_id]
        self._cells, self._yielded = {}, {}
        recorded = self.commands_recorded
        return [event for cell in cells for event in cell.end(line, "terminated", commands_recorded=recorded)]


def _better_of(shown: Output, recorded: Output) -> Output:
    """The model is shown a cut output, and not always an exit status."""
    if shown.status == "running" and recorded.text:
        return recorded
    if shown.status == "ok" and shown.exit_code is None:
        shown = shown._replace(status=recorded.status, exit_code=recorded.exit_code)
    return shown._replace(text=recorded.text) if is_cut(shown.text) and len(recorded.text) > len(shown.text) else shown
