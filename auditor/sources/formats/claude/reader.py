"""Claude Code's records: who speaks in each, and where turns end."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import UNSET

from auditor.events import NOTICE_PREFIX, Call, Context, Event, Notification, Prompt, Result, TurnEnd
from auditor.sources.formats.claude.background import NOTIFICATION_STARTS, notification_report
from auditor.sources.formats.claude.calls import AgentLog, Calls, Origin
from auditor.sources.formats.claude.results import INTERRUPT, completed
from auditor.sources.formats.claude.shapes import (
    NO_DETAILS,
    Attachment,
    Block,
    Message,
    Progress,
    Record,
    as_record,
    blocks_of,
    check_bookkeeping,
    decode_record,
    message_of,
    texts_of,
)
from auditor.sources.formats.claude.store import Store
from auditor.sources.formats.common.fields import string, table, text_parts
from auditor.sources.formats.common.notices import agent_events, is_feedback, tagged, take_tagged, user_events
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.subagents import Subagents
from auditor.sources.reader import Reader

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode", "last-prompt")
_CONTINUATION = "This session is being continued from a previous conversation"
_INJECTED = (
    *("<local-command-", "<ide_", "<user-memory-input>", "<session-start-hook>", "<tick>", "<fork-boilerplate>"),
    *("Caveat: The messages below", "Base directory for this skill:", _CONTINUATION),
)
_FROM_OTHERS = ("<teammate-message", "<user-prompt-submit-hook>", "<channel ")
_UUID_LENGTH = 36


class ClaudeReader(Reader):
    """Reads a session's log with its side files, a subagent's log alone, or the output of a headless run."""

    format = "claude-code"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._seen = Seen()
        self._store = Store(path)
        self._subagents = Subagents(path, self._subagent_file)
        self._calls: Calls = Calls(self._store, self._seen, self._subagents)
        self._place: tuple[Any, Any] | None = None
        self._model = ""
        self._chained = False  # a record with a place in the chain of uuids has come
        self._started = False  # a message has come
        self._subagent_log = False
        self._in_turn = False
        self._slash_command: Prompt | None = None
        self._own_command = ""
        self._sidechains: dict[Any, str] = {}
        self._handlers: dict[Any, Callable[[Record, int], Iterable[Event]]] = {
            "assistant": self._message,
            "user": self._message,
            "progress": self._progress,
            "attachment": self._attachment,
            "queue-operation": self._queued,
            "system": self._system,
            "result": self._run_ended,
        }

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return "content" in table(record.get("message"))
        return kind in _BOOKKEEPING or (kind == "system" and record.get("subtype") == "init" and "tools" in record)

    @classmethod
    def line_decoder(cls) -> Callable[[bytes], Any]:
        return decode_record

    def feed(self, record: Record | dict[str, Any], line: int) -> Iterable[Event]:
        if not isinstance(record, Record):
            record = as_record(record)
        handler = self._handlers.get(record.type)
        if handler is None:
            check_bookkeeping(record)
            return ()
        if not self._chained and record.parent_uuid is not UNSET:
            self._chained = True
            if _continues_absent_history(record):
                return [*self._context(record, line), Context(line, resumed=True), *handler(record, line)]
        return handler(record, line)

    def finish(self) -> Iterable[Event]:
        return self._held_back()

    def _subagent_file(self, path: str) -> AgentLog:
        return AgentLog(path, self._calls)

    def _held_back(self) -> list[Event]:
        return [*self._subagents.catch_up(), *self._calls.early.lost_calls()]

    def _context(self, record: Record, line: int) -> list[Event]:
        place = (record.session_id or record.headless_session_id, record.cwd)
        if place == self._place:
            return []
        new_session = self._place is None or place[0] != self._place[0]
        self._place = place
        self._store.session_id = string(place[0])
        timestamp = string(record.timestamp) if new_session else ""
        return [Context(line, string(place[0]), string(place[1]), timestamp=timestamp)]

    def _message(self, record: Record, line: int) -> Iterable[Event]:
        message = message_of(record)
        content = message.content
        if not record.is_sidechain:
            self._subagent_log = False
        elif not self._started and not self._sidechains and texts_of(content) != ["Warmup"]:
            self._subagent_log = True  # read alone, a subagent's log is a main log
        elif not self._subagent_log:
            return self._calls.subagent_record(record, line, Origin(self._sidechain_parent(record)))
        if parent := record.headless_parent:
            return self._calls.subagent_record(record, line, Origin(string(parent)))
        events = self._context(record, line)
        if record.type == "user":
            self._user_blocks(blocks_of(message), record, line, events)
            if not self._started and self._calls.early.lost_calls():  # nothing is lost: the log starts in mid-session
                events.append(Context(line, resumed=True))
        elif message.model != "<synthetic>" and not record.is_api_error_message:
            self._agent_blocks(message, record, line, events)
        self._started = True
        return events

    def _sidechain_parent(self, record: Record) -> str:
        """Old logs hold a subagent's records inline. Its first record repeats the prompt of the call."""
        parent = self._sidechains.get(record.parent_uuid or None)
        if parent is None:
            calls = self._calls.open_subagents()
            if len(calls) < 2:
                self._sidechains.clear()
            prompts = texts_of(message_of(record).content)
            matching = [call for call in calls if call.arguments.get("prompt") in prompts] or calls
            parent = matching[-1].id if matching else "sidechain"
        self._sidechains[record.uuid] = parent
        return parent

    def _agent_blocks(self, message: Message, record: Record, line: int, events: list[Event]) -> None:
        blocks = blocks_of(message)
        if message.model != self._model:
            self._model = message.model
            events.append(Context(line, model=string(message.model)))
        if self._slash_command:
            events.append(self._slash_command)
            self._slash_command = None
        if self._subagents.pending:
            events += self._subagents.catch_up(string(record.timestamp))
        before = len(events)
        for block in blocks:
            kind = block.type
            if kind == "tool_use":
                events += self._calls.call(block, record, line)
            elif kind == "text" and self._seen.is_new((message.id or record.uuid or line, block.text)):
                events += self._calls.early.lost_calls(string(record.timestamp))
                events += agent_events(block.text, line)
        if len(events) > before:
            self._in_turn = True

    def _user_blocks(self, blocks: list[Block], record: Record, line: int, events: list[Event]) -> None:
        words = []
        for block in blocks:
            kind = block.type
            if kind == "tool_result":
                events += self._calls.result(block, record, line)
            elif kind == "text" and self._is_new(block.text, record, line):
                other = self._not_a_prompt(block.text.strip(), record, line)
                if other is None:
                    words.append(block.text)
                else:
                    events += other
        if words:
            self._slash_command = None
            events += self._held_back()
            events += user_events("\n".join(words), line)

    def _is_new(self, text: str, record: Record, line: int) -> bool:
        """A replay has new uuids but the old timestamps."""
        return self._seen.is_new((record.timestamp or record.uuid or line, text))

    def _not_a_prompt(self, text: str, record: Record, line: int) -> list[Event] | None:
        """The events for text in the user's role that is not the person's prompt. None if it is."""
        if text.startswith(INTERRUPT):
            return self._end_turn(line, interrupted=True)
        if record.is_compact_summary or text.startswith(_CONTINUATION):
            return [] if self._started else [Context(line, resumed=True)]
        if text.startswith(NOTIFICATION_STARTS):
            return [*self._calls.notification(text, record, line), Notification(line, tagged(text, "summary"))]
        if text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
            return self._person_shell(text, record, line)
        if text.startswith(("<command-name>", "<command-message>")):
            # It is a prompt only if the agent answers it: the client handles many commands itself.
            self._slash_command = Prompt(line, f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip())
            return []
        if text.startswith(("Stop hook feedback", "SubagentStop hook feedback")):  # the agent had handed back
            return [*self._end_turn(line), Notification(line, text)]
        if is_feedback(text) or text.startswith(_FROM_OTHERS):
            return [Notification(line, text)]
        if text.startswith("<system-reminder>") and not take_tagged(text, "system-reminder")[0].strip():
            return [*self._calls.notification(text, record, line), *user_events(text, line)]
        if record.is_meta or record.is_synthetic or text.startswith(_INJECTED):
            return [Notification(line, text)] if NOTICE_PREFIX in text[:200] else []
        return [Notification(line, text)] if table(record.origin).get("kind") == "task-notification" else None

    def _person_shell(self, text: str, record: Record, line: int) -> list[Event]:
        events: list[Event] = []
        if command := tagged(text, "bash-input"):
            self._own_command = f"person-{line}"
            cwd = string(record.cwd)
            events.append(Call(line, self._own_command, "Bash", {"command": command}, cwd, by_person=True))
        if self._own_command and ("<bash-stdout>" in text or "<bash-stderr>" in text):
            output = "\n".join(filter(None, (tagged(text, "bash-stdout"), tagged(text, "bash-stderr"))))
            events.append(completed(Result(line, self._own_command, output), NO_DETAILS, self._store))
            self._own_command = ""
        return events

    def _progress(self, record: Record, line: int) -> Iterable[Event]:
        inner = record.data.message if isinstance(record.data, Progress) else None
        if not isinstance(inner, Record) or inner.type not in ("user", "assistant"):
            return ()
        return self._calls.subagent_record(inner, line, Origin(string(record.progress_of) or "sidechain"))

    def _attachment(self, record: Record, line: int) -> Iterable[Event]:
        attachment = record.attachment
        if not isinstance(attachment, Attachment):
            raise TypeError("an attachment is an object")
        kind = attachment.type
        if kind == "queued_command":
            text = "\n".join(text_parts(attachment.prompt))
        elif kind == "hook_additional_context":
            text = "\n".join(text_parts(attachment.content))
        elif kind == "hook_blocking_error" and attachment.hook_event not in ("Stop", "SubagentStop"):
            text = string(table(attachment.blocking_error).get("blockingError"))  # a stop's has its own record
        else:
            return ()
        if (record.is_sidechain and not self._subagent_log) or not self._is_new(text, record, line):
            return ()
        if kind != "queued_command":
            return [Notification(line, text)]
        other = self._not_a_prompt(text.strip(), record, line)
        return user_events(text, line, midturn=True) if other is None else other

    def _queued(self, record: Record, line: int) -> Iterable[Event]:
        text = string(record.content)
        return self._calls.notification(text, record, line) if text.startswith("<task-notification>") else ()

    def _system(self, record: Record, line: int) -> Iterable[Event]:
        subtype = record.subtype
        if record.is_sidechain and not self._subagent_log:
            return ()
        if subtype in ("turn_duration", "stop_hook_summary"):
            return self._end_turn(line)
        if subtype == "compact_boundary" and not self._started:
            return [*self._context(record, line), Context(line, resumed=True)]
        if subtype == "init":
            return self._context(record, line)
        if subtype == "task_notification":
            report = notification_report(string(record.status), string(record.summary))
            return self._calls.report(string(record.headless_task_id), report, record, line)
        return ()

    def _run_ended(self, record: Record, line: int) -> Iterable[Event]:
        return self._end_turn(line, interrupted=record.subtype not in (None, "success"))

    def _end_turn(self, line: int, *, interrupted: bool = False) -> list[Event]:
        in_turn, self._in_turn = self._in_turn, False
        return [*self._held_back(), TurnEnd(line, interrupted)] if in_turn else []


def _continues_absent_history(first: Record) -> bool:
    """After `/clear`, a hook's record also points into the old session, but the agent remembers nothing of it."""
    is_main_message = first.type in ("user", "assistant") and not first.is_sidechain
    return is_main_message and len(string(first.parent_uuid)) == _UUID_LENGTH
