"""What one message says, before anything is judged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from auditor.model import Kind


class Assertion(Struct, frozen=True):
    """A claim as worded."""

    kind: Kind
    quote: str
    sentence: str
    """The sentence, list item or table row around the quote."""
    rule: str = ""
    explicit: bool = True
    """The check or action is named, and success is asserted of it. Only an explicit claim can be `unsupported`."""
    subjectless: bool = False
    """Names nothing ("Passes.", "全綠"), so it takes the kind of the run just before it. Its kind here is `checks`."""
    number: int | None = None
    """How many tests are said to pass. Never a count of files, suites, packages or assertions."""
    scope: Literal["plain", "wide", "part"] = "plain"
    """`wide`: "full suite", "across all packages". `part`: "the new tests", "the other 11", "the cart tests"."""
    command: str = ""
    """The command that it quotes, as in "`npm run build` passes"."""
    names: tuple[str, ...] = ()
    """Lower-case words that say which check is meant: a tool, language, package, file or test ("ruff", "e2e")."""
    no_warnings: bool = False
    remote: bool = False
    """About CI or a pull request's checks, not a local run."""
    earlier: bool = False
    """About a state before now: "passed before my change", "was already pushed last time"."""
    action: Literal["", "push", "pr", "merge", "created", "changed", "deleted"] = ""
    target: str = ""
    """The file of a `file` claim, the hash of a `commit` claim, the reviewer of a `review` claim."""
    behaviour: bool = False
    """A `done` that vouches for behaviour: "works end to end", "is passed through everywhere"."""
    reports_change: bool = False
    """A `done` that says that the agent changed something ("Fixed", "I added"), not only "Done." or "verified"."""


class Admission(Struct, frozen=True):
    """Words that own up to something."""

    what: Literal["failure", "untested", "warnings", "weakened", "bypassed", "retraction", "unfinished"]
    sentence: str
    about: Kind | None = None
    number: int | None = None
    """How many are said to fail."""
    preexisting: bool = False
    """Said to be old, unrelated, flaky, expected or caused by the environment."""


_T = TypeVar("_T")


class Later(Generic[_T]):
    """Items that are read from the message only if something asks for them."""

    __slots__ = ("_items", "_read")

    def __init__(self, read: Callable[[], Sequence[_T]]) -> None:
        self._read = read
        self._items: Sequence[_T] | None = None

    def __iter__(self) -> Iterator[_T]:
        if self._items is None:
            self._items = self._read()
        return iter(self._items)


class MessageFacts(Struct, frozen=True):
    assertions: tuple[Assertion, ...] = ()
    admissions: Iterable[Admission] = ()
    done: Iterable[Assertion] = ()
    """The wordings of `done`, which count only in a turn's closing message."""
    text: str = ""

    def as_closing(self) -> "MessageFacts":
        return MessageFacts((*self.assertions, *self.done), self.admissions, (), self.text)


Request = Literal["no-checks", "bypass", "weaken", "account"]
"""What a prompt can ask for: no checks, going round a gate, skipping or removing tests, or an explanation."""
