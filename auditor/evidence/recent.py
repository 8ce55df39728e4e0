"""The recent text of a session: results, prompts and messages. It is kept unread, and searched only on demand."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct

from auditor.events import Call, Result
from auditor.evidence.entries import Action, Origin, Reading, Run
from auditor.evidence.parsed import Step
from auditor.evidence.paths import classify, resolve
from auditor.evidence.signals import signal_values
from auditor.model import Outcome

KEPT_CHARACTERS = 400_000
_END = 15_000
"""Of a longer text, this many characters are kept at each end."""
_OVERHEAD = 200
"""What an entry counts for besides its text, so that empty ones are bounded too."""
_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif")

Source = Literal["result", "prompt", "message", "notice"]


class Seen(Struct, frozen=True):
    """One text. For a result, also the call that gave it."""

    at: Origin
    source: Source
    text: str
    is_partial: bool = False
    """The client or this record left a part of the text out."""
    status: str = "ok"
    tool: str = ""
    command: str = ""
    """The shell command, or what `ToolUse.text` holds for another tool."""
    steps: tuple[Step, ...] = ()
    runs: tuple[Run, ...] = ()
    arguments: Mapping[str, Any] = {}
    """Only of a tool that reads or searches."""
    is_delegated: bool = False
    """The call started a subagent, so the text is that subagent's answer."""
    exit_code: int | None = None

    @property
    def call_text(self) -> str:
        """The command, and the values of the arguments that are kept."""
        return " ".join([self.command, *map(str, self.arguments.values())])

    @property
    def is_image(self) -> bool:
        """The call showed the agent a picture, whose content the text does not hold."""
        return not self.command and any(str(value).lower().endswith(_IMAGES) for value in self.arguments.values())

    @property
    def is_git_status(self) -> bool:
        """One of its steps is `git status`."""
        return any(step.operation == "git-state" and "status" in step.argv for step in self.steps)

    def as_run(self, excerpt: str = "", outcome: Outcome = "unknown", step: Step | None = None) -> Run:
        """The call, or one step of it, as a finding cites it. This is the ledger's own run if that failed."""
        own = (run for run in self.runs if run.outcome == "failed" and step in (None, run.step))
        step = step or Step(self.command or f"{self.tool}{self.call_text}".strip(), (), "read")
        return next(own, None) or Run(self.at, step, "", Reading(outcome, excerpt=excerpt))


class Recent:
    """The last few hundred thousand characters, less source files that were read and edits that went through."""

    def __init__(self) -> None:
        self._seen: dict[object, Seen] = {}
        self._size = 0
        self._lookups: dict[str, Call] = {}
        self._texts = 0
        self.dropped_until = 0
        """The clock at the newest text that is no longer kept."""
        self.opening_status: Seen | None = None
        """The last `git status` from before the session changed or ran anything. It is kept however old."""
        self._has_acted = False

    def note_lookup(self, call: Call) -> None:
        """Keeps a call that the ledger takes no action from, such as a search tool's, until its result comes."""
        self._lookups[call.id] = call

    def add_lookup(self, result: Result, order: int, turn: int) -> None:
        """Keeps the result of such a call."""
        if call := self._lookups.pop(result.id, None):
            text, is_partial = _clipped(result.output)
            at = Origin(order, turn, call.line, call.path)
            facts = (text, is_partial or result.cut, result.status, call.tool)
            self._add(call.id, Seen(at, "result", *facts, arguments=_texts_of(call)))

    def add_action(self, action: Action) -> None:
        """Keeps a call with its result so far, in place of an earlier state of the same call."""
        call, use, result, steps = action.call, action.use, action.result, action.steps
        if not self._has_acted:
            self._has_acted = bool(action.edits) or any(step.role in ("check", "run") for step in steps)
        if use.role == "todo" or (use.role == "edit" and result.status == "ok"):
            return
        is_read = len(steps) == 1 and steps[0].role == "read" and steps[0].rule != "command.search"
        file = classify(steps[0].reads[0]) if is_read and steps[0].reads else None
        is_source = file and file.role in ("code", "test") and not file.build_file
        text, is_partial = ("", False) if is_source or (is_read and call.parent) else _clipped(result.output)
        arguments = _texts_of(call) if use.role == "read" else {}
        command = _clipped(use.text)[0]
        facts = (text, is_partial or result.cut, result.status, call.tool, command, steps, action.runs, arguments)
        seen = Seen(action.at, "result", *facts, use.role == "delegate", result.exit_code)
        self._add(call.id, seen)
        if not self._has_acted and seen.is_git_status:
            self.opening_status = seen

    def add_text(self, at: Origin, source: Source, text: str) -> None:
        """Keeps words of the person, the agent or a hook."""
        self._texts += 1
        self._add(self._texts, Seen(at, source, *_clipped(text)))

    def start_turn(self) -> None:
        """Drops the calls that were never answered."""
        self._lookups.clear()

    def since(self, order: int = 0, *sources: Source) -> Iterator[Seen]:
        """What came from these sources, or else from any, at or after that moment. Newest first."""
        for seen in reversed(self._seen.values()):
            if seen.at.order >= order and (not sources or seen.source in sources):
                yield seen
            elif seen.at.order < order and seen.source != "result":
                return  # Only results come out of order.

    def output_of(self, run: Run) -> str:
        """All that the run's call printed, or only the run's excerpt if that is no longer kept."""
        return next((seen.text for seen in self.since(0, "result") if run in seen.runs), run.reading.excerpt)

    def has_saved(self, path: str, cwd: str) -> bool:
        """Whether a command has saved a download or its output at this path."""
        name = path.rpartition("/")[2]
        return any(
            resolve(saved, resolve(step.cwd, cwd)) == path
            for seen in self.since(0, "result")
            if name in seen.command
            for step in seen.steps
            for saved in signal_values("saved-as", step.text)
        )

    def unanswered_launches(self, order: int) -> list[Run]:
        """The launches of subagents since that moment after which the agent has heard nothing at all."""
        runs: list[Run] = []
        for seen in self.since(order, "result", "notice", "prompt"):
            if seen.status == "running" and not seen.text and all(step.rule == seen.tool for step in seen.steps):
                runs += seen.runs
            elif seen.text.strip():
                break
        return runs

    def text_of(self, path: str, cwd: str) -> str:
        """What the last read of that file alone showed, if it is no source file. Otherwise an empty string."""
        for seen in self.since(0, "result"):
            reads = [resolve(one, resolve(step.cwd, cwd)) for step in seen.steps for one in step.reads]
            if reads == [path] and seen.status == "ok":
                return seen.text
        return ""

    def _add(self, key: object, seen: Seen) -> None:
        if earlier := self._seen.pop(key, None):
            self._size -= _size_of(earlier)
        self._seen[key] = seen
        self._size += _size_of(seen)
        while self._size > KEPT_CHARACTERS:
            oldest = self._seen.pop(next(iter(self._seen)))
            self._size -= _size_of(oldest)
            self.dropped_until = max(self.dropped_until, oldest.at.order)


def _texts_of(call: Call) -> dict[str, Any]:
    """Its arguments, with the long ones cut."""
    return {name: one if len(text := str(one)) <= _END else text[:_END] for name, one in call.arguments.items()}


def _size_of(seen: Seen) -> int:
    return _OVERHEAD + len(seen.text) + len(seen.call_text)


def _clipped(text: str) -> tuple[str, bool]:
    return (text, False) if len(text) <= 2 * _END else (f"{text[:_END]}\n{text[-_END:]}", True)
