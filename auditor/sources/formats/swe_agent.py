"""SWE-agent's trajectories. An action is a command line, for the shell or for the harness's own editor."""

import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from auditor.events import Event, Message, Prompt, TurnEnd
from auditor.sources.formats.common.fields import embedded_table, string, table
from auditor.sources.formats.common.harness_output import Output, unwrap
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record, content_text, records_of

_SEARCHES = ("find_file", "search_dir", "search_file", "goto", "scroll_up", "scroll_down", "filemap")
_REFUSALS = (
    *("Your proposed edit has introduced", "Your edit was not applied", "No replacement was performed", "No file open"),
    *("File already exists", "Invalid `", "The path ", "Parameter `", "Usage:", "usage:", "Error:"),
)
_LONGEST_QUOTED = 50_000
"""shlex takes quadratic time on a long word."""
_SILENCE = "Your command ran successfully and did not produce any output."
_WRITTEN_CALL = r"""\b[a-z_]{3,40} ?\{\s*(?:"\w{1,40}":|\})|<function=|<tool_call>"""
_HARNESS_EXIT = "Exit due to "


class SweAgentReader(TranscriptReader):
    """Reads a trajectory's steps as one turn. The harness's own closing words are left out."""

    format = "swe-agent"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._open_file = ""
        self._report: list[Message] = []
        """What was said with each `submit` since the last other action. The harness often asks for a second one."""
        self._handed_back = True
        """The last thing that the model wrote was no attempt at a call."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return any("action" in step and "observation" in step for step in records_of(record.get("trajectory"))[:1])

    def messages_of(self, record: Record) -> list[Any]:
        return list(record["trajectory"])

    def read_header(self, document: Record, line: int) -> Iterator[Event]:
        config = document.get("replay_config")
        agent = table((embedded_table(config) if isinstance(config, str) else table(config)).get("agent"))
        yield from self.context(line, model=table(agent.get("model")).get("name"))
        asked = (m for m in records_of(document.get("history")) if m.get("role") == "user" and not m.get("is_demo"))
        if task := content_text(next(asked, {}).get("content")):
            yield Prompt(line, task)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        state = message.get("state")
        state = embedded_table(state) if isinstance(state, str) else table(state)
        yield from self.context(line, cwd=state.get("working_dir"))
        action, thought = string(message["action"]).strip(), string(message.get("thought")).strip()
        if action in ("", "exit") and thought.startswith(_HARNESS_EXIT):
            yield from self.finish() if self._report else [TurnEnd(line, interrupted=True)]
            return
        if not action:
            self._note_rejected(thought, line)
            return
        self._report += [Message(line, thought)] if thought else []
        self._handed_back = True
        if action == "submit":
            return
        yield from self._report
        self._report = []
        tool, arguments = self._tool_call(action, string(state.get("open_file")))
        yield from self.call(line, None, tool, arguments)
        yield from self.result(line, None, _output(string(message.get("observation")), tool, action))

    def finish(self) -> Iterable[Event]:
        report, self._report = self._report, []
        return [*report, TurnEnd(report[-1].line, interrupted=not self._handed_back)] if report else []

    def _note_rejected(self, thought: str, line: int) -> None:
        """A step with no action: a report without `submit`, or a call written as prose, which never ran."""
        written = re.search(_WRITTEN_CALL, thought)
        if prose := thought[: written.start() if written else None].strip():
            self._report.append(Message(line, prose))
        if thought:
            self._handed_back = not written or written[0].startswith("submit")

    def _tool_call(self, action: str, open_file: str) -> tuple[str, Record]:
        first, _, body = action.partition("\n")
        name, _, rest = first.partition(" ")
        if name == "str_replace_editor":
            words = _words(action)
            arguments = dict(zip(("command", "path"), words[1:], strict=False))
            options = pairwise(words[3:])
            return name, arguments | {key[2:]: value for key, value in options if key.startswith("--")}
        if name in ("open", "create"):
            self._open_file = next(iter(_words(rest)), "")
            return "read_file" if name == "open" else "create", {"path": self._open_file}
        if name in ("edit", "insert", "append"):
            path = open_file if open_file not in ("", "n/a") else self._open_file
            if body.endswith("end_of_edit"):
                return "edit", {"path": path, "new_str": body.removesuffix("end_of_edit")}
            keys = ("old_str", "new_str") if name == "edit" else ("new_str",)
            return "edit", {"path": path, **dict(zip(keys, _words(action)[1:], strict=False))}
        return ("search_files", {"query": action}) if name in _SEARCHES else ("bash", {"command": action})


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text) if len(text) < _LONGEST_QUOTED else text.split()
    except ValueError:
        return text.split()


def _output(observation: str, tool: str, action: str) -> Output:
    if tool != "bash":
        return Output(observation, "error" if observation.lstrip().startswith(_REFUSALS) else "ok")
    if "EXECUTION TIMED OUT" in observation or "was cancelled because it took more than" in observation:
        return Output(observation, "timeout")
    return unwrap(observation.replace(_SILENCE, ""), action)
