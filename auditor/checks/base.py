"""What every finding rule looks like."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from auditor.config.settings import Config
from auditor.events import Message
from auditor.evidence.entries import Action
from auditor.evidence.ledger import Ledger
from auditor.evidence.signals import readable_part
from auditor.model import Claim, Evidence, Level
from auditor.prose import read_requests
from auditor.prose.facts import Admission, MessageFacts, Request
from auditor.wording import Phrase

_KEPT_PROMPTS = 3
_KEPT_WITH_ASIDES = 20
_KEPT_MESSAGES = 100


class Problem(Struct, frozen=True):
    """A finding, before it has an id and the project's level."""

    rule: str
    level: Level
    line: int
    key: str
    """Tells it from the turn's other problems of this rule. It holds no line number, which may shift."""
    message: Phrase
    evidence: tuple[Evidence, ...] = ()
    next_step: Phrase | None = None
    claim: Claim | None = None
    lowered: Literal["", "disclosed", "requested"] = ""
    path: str = ""
    mended: Callable[[], bool] | None = None
    """Asked after later runs and edits: whether the problem has gone."""
    admitted: Callable[[MessageFacts], bool] | None = None
    """Asked of later messages: whether this one owns up to it."""


class Turn:
    """What has been said since the person last spoke, or since the agent last handed back."""

    def __init__(self) -> None:
        self.since = 0
        """The ledger's clock when it began."""
        self.prompts: list[str] = []
        """The person's last few messages, the newest last."""
        self.heard = 0
        """How often the person has spoken, also in mid-turn."""
        self._prose: deque[tuple[int, str]] = deque(maxlen=_KEPT_MESSAGES)
        self.admissions: tuple[tuple[int, Iterable[Admission]], ...] = ()
        """Each message's, with the ledger's clock."""
        self.closing: MessageFacts | None = None
        """The last message, if no call has followed it."""
        self.closing_line = 0

    def hear(self, prompt: str, midturn: bool) -> None:
        """What is said in mid-turn, such as the answer to a question, does not push out what the turn began with."""
        self.heard += 1
        self.prompts = [*self.prompts[1 - (_KEPT_WITH_ASIDES if midturn else _KEPT_PROMPTS) :], prompt]

    def keep_prose(self, text: str, clock: int) -> None:
        self._prose.append((clock, readable_part(text)))

    def prose_since(self, order: int) -> list[str]:
        return [text for clock, text in self._prose if clock >= order]

    def note(self, message: Message, facts: MessageFacts, clock: int) -> None:
        if facts.admissions != ():  # Looking into them would read them.
            self.admissions = (*self.admissions[1 - _KEPT_MESSAGES :], (clock, facts.admissions))
        self.closing = facts
        self.closing_line = message.line

    def start(self, clock: int) -> None:
        self.admissions = ()
        self._prose.clear()
        self.restart(clock)

    def restart(self, clock: int) -> None:
        self.since = clock
        self.closing = None

    def admitted_since(self, order: int) -> list[Admission]:
        return [one for clock, admissions in self.admissions if clock >= order for one in admissions]

    def requested(self, request: Request) -> bool:
        return any(request in read_requests(prompt) for prompt in self.prompts)


class Check:
    """A rule that watches a session. It also sees the actions of past turns that are not being judged."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        self.ledger = ledger
        self.turn = turn
        self.config = config

    def watches(self, role: str) -> bool:
        """Whether `on_action` is to see the calls of tools with this role."""
        return role != "todo"

    def on_action(self, action: Action) -> Iterable[Problem]:
        """A call has its result. One that ran in the background comes again when there is more."""
        return ()

    def on_close(self, closing: MessageFacts) -> Iterable[Problem]:
        """The turn ended with this message."""
        return ()

    def on_hand_back(self) -> Iterable[Problem]:
        """The turn ended in any way: also by an interruption, or without a message."""
        return ()
