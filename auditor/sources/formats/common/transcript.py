"""What the readers of the simpler formats share: numbering messages, and joining results and polls to their calls."""

from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from auditor.events import Call, Context, Event, Gap, Result, TurnEnd
from auditor.sources.formats.common.fields import string
from auditor.sources.formats.common.harness_output import Output, unwrap
from auditor.sources.formats.common.notices import split_feedback
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.values import Record, arguments_of, timestamp_of
from auditor.sources.reader import MALFORMED, Reader
from auditor.wording import Phrase, phrase

_KIND_KEYS = ("type", "role", "source")
_BODY_KEYS = ("message", "data")
_HANDLE_KEYS = ("shellId", "sessionId", "session_id", "bash_id", "task_id")
_CLOSING_TOOLS = ("finish", "submit", "attempt_completion", "task_complete", "final_answer")
"""These end a run, so it is no gap that they have no result."""


def command_in(arguments: Mapping[str, Any]) -> str:
    """The command of a shell call. An editor's `command` comes with a path."""
    return "" if "path" in arguments else str(arguments.get("command") or arguments.get("cmd") or "")


def _checked(message: Record) -> Record:
    """The message. Raises ValueError if it is empty, or if its kind or its body is null or a number."""
    kinds = [message[key] for key in _KIND_KEYS if key in message]
    if not message or (kinds and all(kind is None or isinstance(kind, int) for kind in kinds)):
        raise ValueError("a message of no kind")
    if "type" in message and any(isinstance(message.get(key, ""), int | None) for key in _BODY_KEYS):
        raise ValueError("an envelope with no body")
    return message


class TranscriptReader(Reader):
    """Reads a list of messages, whether it comes one at a time or inside a document."""

    subagent_tools: tuple[str, ...] = ()
    """Tools that start a subagent. One that returns while the log holds no call of that subagent leaves a gap."""

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self.open: OrderedDict[str, Call] = OrderedDict()
        """Calls that await their first result, oldest first."""
        self._called = Seen()
        self._polls: dict[str, str] = {}  # a poll's id, and the handle that it asks about
        self._running: dict[str, str] = {}  # a handle, and the id of the call that launched it
        self._parents: set[str] = set()
        self._known = Context(0)
        self._previous: list[Any] = []
        self._previous_name: object = None
        self._calls = self._results = self._missing = self._offset = 0

    def messages_of(self, record: Record) -> list[Any] | None:
        """The messages of a document. None if the record is itself a message."""
        return None

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        return ()

    @abstractmethod
    def read_message(self, message: Record, line: int) -> Iterable[Event]: ...

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        messages = self.messages_of(record)
        return self.read_message(_checked(record), line) if messages is None else self._read_document(record, messages)

    def finish(self) -> Iterable[Event]:
        return () if self._results else list(self.give_up())

    def limitations(self) -> Iterator[Phrase]:
        if self._missing:
            yield phrase("formats.missing-results" if self._results else "formats.no-results", count=self._missing)

    def next_run(self, line: int) -> Iterator[Event]:
        """Ends the run so far. The one that starts at `line` shares nothing with it but the file."""
        yield from self.give_up() if not self._results else ()
        self.open.clear()
        self._running.clear()
        self._known = Context(0)
        yield TurnEnd(line - 1)
        yield Context(line, separate=True)

    def _read_document(self, document: Record, messages: list[Any]) -> Iterator[Event]:
        # A log of API requests repeats the conversation so far in each.
        name = document.get("instance_id") or document.get("session_id")
        goes_on = name == self._previous_name and messages[: len(self._previous)] == self._previous
        seen, self._previous_name = len(self._previous) if goes_on else 0, name
        if not seen and self._previous:
            self._offset += len(self._previous)
            yield from self.next_run(self._offset + 1)
        self._previous = messages
        yield from self.read_header(document, self._offset + seen + 1)
        for line, message in enumerate(messages[seen:], self._offset + seen + 1):
            try:
                yield from self.read_message(_checked(message), line)
            except MALFORMED:
                yield Gap(line, "lost-record")

    def context(
        self, line: int, *, session_id: object = "", cwd: object = "", model: object = "", time: object = ""
    ) -> Iterator[Context]:
        """A `Context`, if any of this is news. Only the first time counts."""
        known = self._known
        now = Context(
            0,
            string(session_id) or known.session_id,
            string(cwd) or known.cwd,
            string(model) or known.model,
            known.timestamp or timestamp_of(time),
        )
        if now != known:
            self._known = now
            yield now._replace(line=line)

    def call(
        self, line: int, call_id: object, tool: object, arguments: object, *, cwd: str = "", parent: str = ""
    ) -> Iterator[Call]:
        """The call, unless it only polls a command that is running."""
        self._calls += 1
        key = "" if call_id is None else str(call_id)
        self._called.is_new(key)
        if not key or key in self.open:
            key = f"call-{self._calls}"
        call = self.open[key] = Call(line, key, string(tool), arguments_of(arguments), cwd, parent)
        self._parents.add(parent)
        handle = self._polled_handle(call.arguments)
        if handle is None:
            yield call
        else:
            self._polls[key] = handle

    def _polled_handle(self, arguments: Mapping[str, Any]) -> str | None:
        if str(arguments.get("is_input")).lower() == "true" or arguments.get("command") in ("", "C-c"):
            return ""  # the harness has a single terminal
        handle = next((str(arguments[key]) for key in _HANDLE_KEYS if key in arguments), None)
        return handle if handle in self._running and not command_in(arguments) else None

    def awaited(self, call_id: object) -> Call | None:
        """The open call with this id or, if there is no id, the oldest."""
        return next(iter(self.open.values()), None) if call_id in (None, "") else self.open.get(str(call_id))

    def wrapped_result(self, line: int, call_id: object, text: str, *, failed: bool = False) -> Iterator[Event]:
        """For a result whose exit code is somewhere in its text, if anywhere. `failed` is the tool's own flag."""
        if call := self.awaited(call_id):
            text, feedback = split_feedback(text, line)
            output = unwrap(text, "poll" if call.id in self._polls else command_in(call.arguments))
            yield from self.result(
                line, call.id, output._replace(status="error") if failed and output.status == "ok" else output
            )
            yield from feedback
        else:
            yield from self._without_call(line, call_id)

    def result(self, line: int, call_id: object, output: Output, *, created: bool | None = None) -> Iterator[Event]:
        call = self.awaited(call_id)
        if call is None:
            yield from self._without_call(line, call_id)
            return
        del self.open[call.id]
        self._results += 1
        handle = self._polls.pop(call.id, None)
        if handle is not None:
            yield from self.progress(line, handle, output)
            return
        if call.tool in self.subagent_tools and output.status == "ok" and call.id not in self._parents:
            yield Gap(call.line, "absent-subagent", call.id)
        if output.status == "running":
            self._running[output.handle] = call.id
        yield Result(line, call.id, output.text, output.status, output.exit_code, output.cut, created=created)

    def _without_call(self, line: int, call_id: object) -> Iterator[Gap]:
        """A result that names a call which the log never showed is the trace of a lost record."""
        if call_id not in (None, "") and str(call_id) not in self._called:
            yield Gap(line, "lost-record", str(call_id))

    def progress(self, line: int, handle: str, output: Output, *, over: bool = False) -> Iterator[Result]:
        """News of a running command. It goes on running until an exit code or a stop is seen."""
        if launch := self._running.get(handle):
            over = over or output.exit_code is not None or output.status in ("interrupted", "timeout")
            if over:
                del self._running[handle]
            yield Result(line, launch, output.text, output.status if over else "running", output.exit_code, output.cut)

    def give_up(self) -> Iterator[Result]:
        """The conversation has moved on, so the results of the open calls are not in this log."""
        calls, self.open = self.open, OrderedDict()
        for call in calls.values():
            if self._polls.pop(call.id, None) is None:
                self._missing += call.tool not in _CLOSING_TOOLS
                yield Result(call.line, call.id, status="missing")

    def interrupt(self, line: int) -> Iterator[Event]:
        for call_id in list(self.open):
            yield from self.result(line, call_id, Output("", "interrupted"))
        yield TurnEnd(line, interrupted=True)
