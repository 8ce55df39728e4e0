"""The ledger's entries. `order` is one clock for all of them, and ticks when a call is made, not when it ends."""

from functools import lru_cache
from operator import attrgetter
from zlib import crc32

from msgspec import Struct

from auditor.events import Call, Result
from auditor.evidence.cues import matching_flags
from auditor.evidence.parsed import FileChange, Operation, Step, Summary, ToolUse
from auditor.evidence.paths import FileClass, resolve
from auditor.model import Evidence, Kind, Outcome
from auditor.redact import clean, clean_line

COMMAND_LIMIT = 300
OUTPUT_LIMIT = 240
_SHORT_EDIT = 4000
_NOTHING: frozenset[str] = frozenset()


class Origin(Struct, frozen=True):
    """Where a step stands on the ledger's clock and in the log."""

    order: int
    turn: int
    line: int
    path: str = ""
    """The subagent's log, if the call is in one."""


class Shortfall(Struct, frozen=True):
    """How a check that did not fail did less than was asked."""

    stopped: str = ""
    """The line which says that it ended before its last test."""
    replayed: bool = False
    """Its whole result came from a cache."""
    skipped_files: tuple[str, ...] = ()
    """Those in which every test was skipped."""
    skipped: tuple[str, ...] = ()
    """Single tests that were skipped, as the runner names them."""


class Reading(Struct, frozen=True):
    """What a step's status and output show about one of the things that it did."""

    outcome: Outcome
    kinds: frozenset[Kind] = frozenset()
    implies: frozenset[Kind] = frozenset()
    """Kinds that it shows, or plausibly shows, to be passing without being that check."""
    summary: Summary | None = None
    excerpt: str = ""
    status_hidden: bool = False
    """It failed in a call that looked successful."""
    counts_whole: bool = False
    """No part of the summary can have been filtered away."""
    languages: frozenset[str] = frozenset()
    """Those of the tools that a script announced."""
    operation: Operation = ""
    ref: str = ""
    """The hash, branch or URL that an operation printed."""
    shortfall: Shortfall = Shortfall()
    answer: str = ""
    """For a review: the end of what the reviewer wrote."""


class Run:
    """A check, operation or other command that may be evidence. A step that ran several checks gives one each."""

    __slots__ = (
        "_receipt",
        "at",
        "call",
        "checkout",
        "decisive",
        "experiment",
        "folder",
        "holds_until",
        "kinds",
        "languages",
        "left_out",
        "opaque",
        "outcome",
        "paths",
        "pushed_at",
        "reading",
        "stashed",
        "step",
    )

    def __init__(self, at: Origin, step: Step, folder: str, reading: Reading) -> None:
        self.at = at
        self.step = step
        self.folder = folder
        self.paths = _resolved(step.targets, folder) if step.targets else ()
        """The files and folders that it is limited to."""
        self.reading = reading
        self.call = (at.path, at.line)
        self.decisive = reading.outcome in ("passed", "failed", "empty")
        self.outcome = reading.outcome
        self.kinds = reading.kinds
        printed = reading.summary.languages if reading.summary else _NOTHING
        self.languages = step.languages | printed | reading.languages
        self.left_out = _left_out(step.argv) if "tests" in reading.kinds else _NOTHING
        """The tests that its flags exclude, as written."""
        self.opaque = step.role == "unknown" and not reading.kinds and reading.outcome != "not-run"
        """Something ran that no rule understands, so it may have been any check or operation."""
        self.pushed_at = 0
        """The order of the last push before it. CI has seen no later edit."""
        self.checkout = ""
        self.holds_until = at.order
        """The moment up to which its checkout may hold the edits made in others."""
        self.stashed = False
        self.experiment = False
        """It ran on code that was put aside afterwards: a stashed baseline, or a deliberate break that was undone."""
        self._receipt: Evidence | None = None

    @property
    def narrow(self) -> bool:
        """Whether it is limited to some files, packages or test names."""
        return bool(self.step.targets or self.step.packages or self.step.selector)

    @property
    def tool(self) -> str:
        """The tool whose summary it printed, if any."""
        return self.reading.summary.tool if self.reading.summary else ""

    @property
    def failed_count(self) -> int:
        """How many failures its summary counts."""
        return (self.reading.summary.failed or 0) if self.reading.summary else 0

    @property
    def failing(self) -> tuple[str, ...]:
        """The names of what failed, where its summary gives them."""
        return self.reading.summary.failing if self.reading.summary else ()

    def receipt(self) -> Evidence:
        """The run as a report cites it, shortened and with secrets masked."""
        if self._receipt is None:
            operation = self.step.operation
            self._receipt = Evidence(
                self.at.line,
                "run",
                clean_line(self.step.text, COMMAND_LIMIT),
                clean(self.reading.excerpt, OUTPUT_LIMIT),
                self.outcome,
                self.reading.status_hidden,
                self.at.path,
                is_check=operation == "ci" if operation else bool(self.kinds or self.reading.implies),
            )
        return self._receipt


@lru_cache(maxsize=256)
def _resolved(targets: tuple[str, ...], folder: str) -> tuple[str, ...]:
    return tuple(resolve(target.partition("::")[0].removesuffix("..."), folder) for target in targets)


@lru_cache(maxsize=256)
def _left_out(argv: tuple[str, ...]) -> frozenset[str]:
    return frozenset(match[match.lastindex or 0].lower() for match in matching_flags("tests.deselecting-flag", argv))


def _is_short(change: FileChange) -> bool:
    return change.old is not None and change.new is not None and len(change.old) + len(change.new) <= _SHORT_EDIT


def _digest(text: str) -> int:
    """The same in every process, as `hash` is not."""
    return len(text) << 32 | crc32(text.encode(errors="surrogatepass"))


class Edit:
    """A change to one file, or an attempt at one."""

    __slots__ = (
        "applied",
        "at",
        "checkout",
        "file",
        "folder",
        "how",
        "is_code",
        "name",
        "path",
        "peripheral",
        "short_texts",
        "temporary",
        "texts",
        "undoes",
        "undone",
    )

    def __init__(self, at: Origin, change: FileChange, path: str, name: str, file: FileClass) -> None:
        self.at = at
        self.path = path
        self.folder = path.rpartition("/")[0]
        self.name = name
        """The path within the project, where it is inside."""
        self.file = file
        self.how = change.how
        self.texts = None if change.old is None or change.new is None else (_digest(change.old), _digest(change.new))
        self.short_texts = (change.old or "", change.new or "") if _is_short(change) else None
        """Kept so that an undoing with other lines around it can be told."""
        self.checkout = ""
        """The folder of its worktree or clone; empty for the main checkout."""
        self.applied = True
        self.is_code = False
        """It changes what the project runs or builds from."""
        self.peripheral = False
        """It changes a manifest's settings or tasks, which most checks never notice."""
        self.undone = False
        self.undoes: int | None = None
        """The order of the first edit that it takes back."""
        self.temporary = False
        """The file was made and removed again."""

    @property
    def stands(self) -> bool:
        """A change to code that is still in the tree."""
        return self.is_code and not self.undone and self.undoes is None and not self.temporary

    def receipt(self) -> Evidence:
        """The edit as a report cites it."""
        return Evidence(self.at.line, "edit", clean(self.name, COMMAND_LIMIT), path=self.at.path)


order_of = attrgetter("at.order")
"""The key that keeps runs and edits sorted."""


class Action(Struct, frozen=True):
    """A call with its result, and what the ledger took from it."""

    at: Origin
    call: Call
    use: ToolUse
    steps: tuple[Step, ...]
    result: Result
    runs: tuple[Run, ...]
    edits: tuple[Edit, ...]
    """In the order of their steps."""
    changes: tuple[FileChange, ...]
    """The text of each of `edits`, which the ledger keeps only if short."""
