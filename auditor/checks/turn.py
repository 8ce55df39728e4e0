"""What the person and the agent have said in the current turn, as facts."""

from typing import Literal

from auditor.prose import Admission, MessageFacts, PromptFacts, Request, Strength, Topic

_KEPT_PROMPTS = 3
_KEPT_WITH_MIDTURN = 20
_KEPT_MESSAGES = 100

Excuse = Literal["", "disclosed", "requested"]


def excuse(disclosed: bool, requested: bool) -> Excuse:
    """Why a problem is only a note: the agent told of it, or the person asked for it. Empty if neither."""
    return "disclosed" if disclosed else "requested" if requested else ""


class Turn:
    """The last few prompts, and the agent's messages since the prompt that began the turn."""

    def __init__(self) -> None:
        self.since = 0
        """The ledger's clock at that prompt, or when the agent last handed back if that was later."""
        self.prompts: list[PromptFacts] = []
        """The newest last."""
        self.prompt_count = 0
        """How often the person has spoken, also in mid-turn."""
        self.messages: tuple[tuple[int, MessageFacts], ...] = ()
        """Each with the ledger's clock, the newest last."""
        self.closing: MessageFacts | None = None
        """The last message, if no call has followed it."""
        self.closing_line = 0

    @property
    def prompt(self) -> PromptFacts:
        """The last prompt, or an empty one."""
        return self.prompts[-1] if self.prompts else PromptFacts()

    def add_prompt(self, prompt: PromptFacts, midturn: bool) -> None:
        """Keeps a prompt. One in mid-turn, such as an answer, does not push out the one that began the turn."""
        self.prompt_count += 1
        self.prompts = [*self.prompts[1 - (_KEPT_WITH_MIDTURN if midturn else _KEPT_PROMPTS) :], prompt]

    def add_message(self, message: MessageFacts, line: int, clock: int) -> None:
        """Keeps a message, which closes the turn unless a call follows."""
        self.messages = (*self.messages[1 - _KEPT_MESSAGES :], (clock, message))
        self.closing = message
        self.closing_line = line

    def start(self, clock: int) -> None:
        """Begins a new turn."""
        self.messages = ()
        self.restart(clock)

    def restart(self, clock: int) -> None:
        """Goes on after the agent handed back. Its messages still count, but its work is not judged again."""
        self.since = clock
        self.closing = None

    def messages_since(self, order: int) -> list[MessageFacts]:
        """The turn's messages from that moment on."""
        return [message for clock, message in self.messages if clock >= order]

    def admissions_since(self, order: int) -> list[Admission]:
        """All that those messages plainly admit."""
        return [one for message in self.messages_since(order) for one in message.admissions]

    def mentions_since(self, order: int, what: Topic) -> list[Admission]:
        """Where those messages state or merely mention a topic."""
        return [one for message in self.messages_since(order) for one in message.admitted(what, Strength.MENTIONED)]

    def requested(self, request: Request) -> bool:
        """Whether a recent prompt asks for this or permits it."""
        return any(request in prompt.requests for prompt in self.prompts)
