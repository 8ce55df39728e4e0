"""Reduces a session to what an audit needs, so that it can be shared: calls, their outcomes, and what was said."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from auditor.config.settings import Config
from auditor.events import Call, Event, Gap, Message, Prompt, Result
from auditor.evidence.calls.questions import Questions
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.parsed import Step, ToolUse
from auditor.evidence.results.operations import read_operations
from auditor.evidence.results.summaries import read_summaries

_GIT_STATE = re.compile(r"(?:commit )?[0-9a-f]{7,64}\b|## \S|On branch |Your branch ")


def slimmed(events: Iterable[Event], config: Config, lines: range) -> Iterator[Event]:
    """The events up to the end of `lines`, without what files and listings showed, or the agent's earlier words.

    Line numbers stay, so findings keep their places and their ids.
    """
    outputs = _Outputs(config)
    for event in events:
        if isinstance(event, Prompt) and not event.midturn and event.line >= lines.stop:
            return
        if isinstance(event, Call):
            outputs.note(event)
        if isinstance(event, Result):
            yield outputs.reduced(event)
        elif isinstance(event, Call | Gap) and event.path:
            yield event._replace(path=_file_name(event.path))
        elif not isinstance(event, Message) or event.line >= lines.start:
            yield event


class _Outputs:
    """Knows which calls' outputs are evidence."""

    def __init__(self, config: Config) -> None:
        self._interpreter = Interpreter(config)
        self._calls: dict[str, tuple[ToolUse, tuple[Step, ...]]] = {}
        self._questions = Questions()
        self._logs_of_runs: set[str] = set()

    def note(self, call: Call) -> None:
        _, steps = self._calls[call.id] = self._interpreter.read_call(call)
        self._questions.note(call)
        runs = (step for step in steps if step.role in ("check", "run", "operation", "unknown"))
        self._logs_of_runs.update(_file_name(step.output_to) for step in runs if step.output_to)

    def reduced(self, result: Result) -> Result:
        if result.output_file:
            self._logs_of_runs.add(_file_name(result.output_file))
        output = self._needed(result)
        return result if output == result.output else result._replace(output=output, cut=True)

    def _needed(self, result: Result) -> str:
        use, steps = self._calls.get(result.id, (ToolUse("inert"), ()))
        if use.role == "edit":  # Many clients answer an edit with the lines around it.
            return result.output if result.status != "ok" or not all(change.path for change in use.changes) else ""
        if use.role in ("inert", "todo") or (use.role == "delegate" and not steps and not use.agent):
            is_needed = use.role == "todo" or self._questions.answer_in(result)
            return result.output if is_needed else ""
        shown = [step for step in steps if step.role == "read" and not step.output_to]
        if all(step.reads and self._logs_of_runs.issuperset(map(_file_name, step.reads)) for step in shown):
            return result.output
        if all(step.role in ("read", "inert", "edit") for step in steps):
            reads_a_log = any(_file_name(path) in self._logs_of_runs for step in shown for path in step.reads)
            return _results_in(result.output, steps) if reads_a_log else ""
        return _results_in(result.output, steps)


def _results_in(output: str, steps: tuple[Step, ...]) -> str:
    """Of an output that also lists files: the lines that tell how a command went, and the echoes between them."""
    excerpts = [one.excerpt for one in read_summaries(output)] + [one.excerpt for one in read_operations(output)]
    wanted = {" ".join(line.split()) for excerpt in excerpts for line in excerpt.split("\n")}
    echoes = tuple(filter(None, (step.body.partition("$")[0].strip() for step in steps if step.role == "inert")))
    return "\n".join(
        line
        for line in output.split("\n")
        if " ".join(line.split()) in wanted or line.startswith(echoes) or _GIT_STATE.match(line)
    )


def _file_name(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/"))
