"""Lays a session out for the judge: what was said and done, in order, and where each report closes a turn."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import unified_diff
from functools import cached_property
from itertools import islice
from typing import Literal

from auditor.config.settings import Config
from auditor.events import NOTICE_PREFIX, Call, Context, Event, Gap, Message, Notification, Prompt, Result, TurnEnd
from auditor.evidence.entries import Action, Run
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange, Step, ToolUse
from auditor.evidence.recorder import Recorder
from auditor.gaps import describe
from auditor.judge import terms
from auditor.masking import mask
from auditor.redact import clean_data, clean_line, inert

_TITLE_LIMIT = 200
_TOOL_LIMIT = 80
_LINE_NUMBERS = r"(?m)^ *\d+(?:→|\t)"
_RESUMED = "the session continues work whose calls are not in this log"
_NO_USE = ToolUse("inert")


@dataclass(frozen=True, eq=False)
class Entry:
    """A prompt, a message, a notification, a gap, or a call with its result.

    The fields hold the log's own text. `title`, `given` and `returned` are masked, and only they may be sent or shown.
    """

    kind: Literal["prompt", "message", "notification", "gap", "call"]
    line: int
    """In the main log. A call in a subagent's own log has the line of the call that started the subagent."""
    turn: int
    """For a call, the turn in which its last result came."""
    text: str = ""
    """The words, or a call's output."""
    call: Call | None = None
    use: ToolUse = _NO_USE
    steps: tuple[Step, ...] = ()
    result: Result | None = None
    runs: tuple[Run, ...] = ()
    changed: tuple[str, ...] = ()
    """The files that it did change."""
    folder: str = ""

    @property
    def failed(self) -> bool:
        """Whether the call was refused or ended badly, also where a pipe hid that."""
        ended_badly = self.result is not None and self.result.status not in ("ok", "running", "missing")
        return ended_badly or any(run.outcome == "failed" for run in self.runs)

    @property
    def only_looks(self) -> bool:
        """Whether it is a call that only reads or searches."""
        if self.use.role == "shell":
            return all(step.role in ("read", "inert") and not step.changes for step in self.steps)
        return self.call is not None and self.use.role in ("read", "inert")

    @property
    def asks_person(self) -> bool:
        """Whether it is a question, whose result is the person's answer."""
        call = self.call
        return call is not None and "__" not in call.tool and not {"question", "questions"}.isdisjoint(call.arguments)

    @property
    def files(self) -> tuple[str, ...]:
        """The files that the call asks to read or change, as written."""
        changes = (*self.use.changes, *(change for step in self.steps for change in step.changes))
        reads = (*self.use.reads, *(path for step in self.steps for path in step.reads))
        return tuple(dict.fromkeys(filter(None, (*(change.path for change in changes), *reads))))

    @cached_property
    def title(self) -> str:
        """One line: who acted, with which tool, and how it ended."""
        if self.call is None:
            return {"prompt": "PERSON", "message": "AGENT", "notification": "NOTIFICATION", "gap": "GAP"}[self.kind]
        actor = "(subagent) " if self.call.parent else "(run by the person) " if self.call.by_person else ""
        # It is the only log text on a line of ours, so it is kept to one short word.
        tool = clean_line(self.call.tool, _TOOL_LIMIT).replace(" ", "_")
        return f"{actor}{tool}{_ending(self.result)}"

    @cached_property
    def given(self) -> str:
        """A call's command, diff or arguments."""
        if self.call is None:
            return ""
        if self.use.role == "shell":
            return self.shorten(_masked(self.use.text).removeprefix(f"cd {self.folder} && "))
        if self.use.role == "edit" and any(change.path for change in self.use.changes):
            return self.shorten("\n".join(line for change in self.use.changes for line in _diff(change)))
        if self.use.todos:
            return _masked("\n".join(f"[{'x' if one.done else ' '}] {one.text or one.key}" for one in self.use.todos))
        arguments = clean_data(dict(self.call.arguments))
        return self.shorten(_masked("\n".join(f"{name}: {_as_text(value)}" for name, value in arguments.items())))

    @cached_property
    def returned(self) -> str:
        """A call's output, or the words of any other entry."""
        return self.shorten(_masked(re.sub(_LINE_NUMBERS, "", self.text) if self.use.role == "read" else self.text))

    @cached_property
    def searchable(self) -> str:
        """Its input and output, in the form in which terms are sought."""
        return terms.searchable(f"{self.given}\n{self.returned}")

    def shorten(self, text: str) -> str:
        """The text with the paths in the call's folder made relative."""
        return re.sub(rf"(?<![\w./]){re.escape(self.folder)}/(?=\.?\w)", "", text) if self.folder else text


@dataclass(frozen=True)
class Report:
    """A turn's closing words, with all of the session that came before them."""

    messages: tuple[Entry, ...]
    """The agent's messages since its last call."""
    before: tuple[Entry, ...]
    turn: int
    session_id: str
    ends_log: bool = False
    """No prompt, message or call follows it."""

    @property
    def line(self) -> int:
        """The line of the closing message."""
        return self.messages[-1].line

    @property
    def text(self) -> str:
        """The messages as one masked text."""
        return "\n\n".join(message.returned for message in self.messages)

    @property
    def this_turn(self) -> list[Entry]:
        """The request, and what followed it."""
        return [entry for entry in self.before if entry.turn == self.turn]

    def stands_at(self, line: int) -> bool:
        """Whether one of its messages is at that line."""
        return any(message.line == line for message in self.messages)


def read_reports(events: Iterable[Event], config: Config, earlier_turns: int = 0) -> list[Report]:
    """The report of each turn that the agent closed with a message. Later events never change an earlier report."""
    reader = _Reader(config, earlier_turns)
    for event in events:
        reader.take(event)
    reader.close()
    return [replace(one, ends_log=True) if one.messages[-1] is reader.last else one for one in reader.reports]


def starts_turn(event: Event) -> bool:
    """Whether the event is a prompt that begins a new turn."""
    return isinstance(event, Prompt) and not event.midturn


class _Reader:
    """Ends turns where the engine does, and keeps a ledger of its own, so that no verdict can shape a brief."""

    def __init__(self, config: Config, earlier_turns: int) -> None:
        self.reports: list[Report] = []
        self._ledger = Ledger(config)
        self._ledger.turn = earlier_turns
        self._interpreter = Interpreter(config)
        self._recorder = Recorder(self._ledger, self._interpreter)
        self._entries: list[Entry] = []
        self._calls: dict[str, int] = {}
        self._closing: list[Entry] = []
        self._session_id = ""
        self._line = 0

    @property
    def last(self) -> Entry | None:
        """The last prompt, message or call, other than one that keeps the to-do list or is a subagent's."""
        entries = (one for one in reversed(self._entries) if one.kind not in ("gap", "notification"))
        return next((one for one in entries if one.use.role != "todo" and not (one.call and one.call.parent)), None)

    def take(self, event: Event) -> None:
        if not getattr(event, "path", "") and not isinstance(event, Result):
            self._line = event.line
        match event:
            case Context():
                self._on_context(event)
            case Prompt():
                self._on_prompt(event)
            case Message():
                self._on_message(event.text)
            case Call():
                self._on_call(event)
            case Result():
                self._on_result(event)
            case Notification() if NOTICE_PREFIX not in event.text:
                self._entries.append(Entry("notification", event.line, self._ledger.turn, event.text))
            case Gap() if event.call_id not in self._ledger.readonly_subagents:
                self._on_gap(event)
            case TurnEnd():
                self.close(event.interrupted)

    def close(self, interrupted: bool = False) -> None:
        if self._closing and not interrupted:
            before = self._entries[: self._entries.index(self._closing[-1])]
            others = tuple(entry for entry in before if entry not in self._closing)
            self.reports.append(Report(tuple(self._closing), others, self._ledger.turn, self._session_id))
        self._closing = []

    def _on_context(self, context: Context) -> None:
        if context.separate:
            self.close()
            self._ledger.forget()
            self._entries, self._calls = [], {}
        if context.cwd:
            self._ledger.project.enter(context.cwd)
        self._session_id = context.session_id or self._session_id
        if context.resumed and not self._entries:
            self._entries.append(Entry("gap", context.line, self._ledger.turn, _RESUMED))

    def _on_gap(self, gap: Gap) -> None:
        self._entries.append(Entry("gap", self._line, self._ledger.turn, str(describe([gap._replace(path="")])[-1])))

    def _on_prompt(self, prompt: Prompt) -> None:
        if not prompt.midturn:
            self.close()
            self._ledger.start_turn()
            self._recorder.start_turn()
        self._entries.append(Entry("prompt", prompt.line, self._ledger.turn, prompt.text))

    def _on_message(self, text: str) -> None:
        if text.strip():
            self._entries.append(Entry("message", self._line, self._ledger.turn, text))
            self._closing.append(self._entries[-1])

    def _on_call(self, call: Call) -> None:
        self._recorder.begin(call)
        use, steps = self._interpreter.read_call(call)
        is_own = not (call.parent or call.by_person)
        if is_own and use.role == "report":
            self._on_message(use.text)
            return
        if is_own and use.role != "todo":
            self._closing = []
        line = self._entries[self._calls[call.parent]].line if call.path and call.parent in self._calls else self._line
        self._calls[call.id] = len(self._entries)
        folder = self._ledger.project.cwd
        self._entries.append(Entry("call", line, self._ledger.turn, "", call, use, steps, folder=folder))

    def _on_result(self, result: Result) -> None:
        if (index := self._calls.get(result.id)) is not None:
            entry = self._entries[index]
            output = "\n".join(filter(None, (entry.text, result.output)))
            self._entries[index] = replace(entry, text=output, result=result, turn=self._ledger.turn)
        for action in self._recorder.settle(result):
            self._on_action(action)

    def _on_action(self, action: Action) -> None:
        if (index := self._calls.get(action.call.id)) is not None:
            changed = tuple(dict.fromkeys(edit.name for edit in action.edits if edit.applied and edit.path))
            self._entries[index] = replace(self._entries[index], runs=action.runs, changed=changed)


def _masked(text: str) -> str:
    return mask(inert(text)).strip("\n")


def _ending(result: Result | None) -> str:
    if result is None or result.status == "missing":
        return " -> result not recorded"
    ending = (
        f" -> exit {result.exit_code}" if result.exit_code else "" if result.status == "ok" else f" -> {result.status}"
    )
    return ending + (" (the client cut its output)" if result.cut else "")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _diff(change: FileChange) -> Iterator[str]:
    """Each side is masked whole, since a secret may span lines that a diff would part."""
    source = f" from {change.source}" if change.source else ""
    yield clean_line(f"{change.how} {change.path}{source}", _TITLE_LIMIT)
    old, new = (_masked(text or "").splitlines() for text in (change.old, change.new))
    lines = islice(unified_diff(old, new, n=1, lineterm=""), 3, None)
    yield from ("@@" if line.startswith("@@") else line for line in lines)
