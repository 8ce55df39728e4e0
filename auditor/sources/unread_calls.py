"""Notices a log in which an agent takes step after step, and none of its tool calls is recognised."""

from auditor.events import Call, Event, Gap, Message, Prompt, TurnEnd

MANY_STEPS = 8


class UnreadCalls:
    """Counts a log's steps until its first call. A step is a message that the agent goes on from by itself."""

    def __init__(self, *, prompts_may_be_output: bool) -> None:
        """`prompts_may_be_output`: the format does not tell a tool's reply from the words of a person."""
        self.saw_call = False
        self._prompts_may_be_output = prompts_may_be_output
        self._steps = 0
        self._after_message = False

    def mark(self, events: list[Event]) -> list[Event]:
        """The next events of the log, with a gap before each message once there are many steps and no call."""
        self.saw_call = self.saw_call or any(isinstance(event, Call) for event in events)
        if self.saw_call:
            return events
        for event in events:
            if isinstance(event, Message):
                self._steps += self._after_message
                self._after_message = True
            elif isinstance(event, Prompt | TurnEnd) and not self._prompts_may_be_output:
                self._after_message = False
        if self._steps < MANY_STEPS:
            return events
        marked: list[Event] = []
        for event in events:
            marked += (Gap(event.line, "unread-calls"), event) if isinstance(event, Message) else (event,)
        return marked
