"""The person's answers to an agent's question tool, which reach the log as a tool's result."""

import re

from auditor.events import Call, Result

_LIMIT = 4000
_QUOTED_ANSWER = r'"="(.{1,1000}?)"(?=[.,\s]|$)'


class Questions:
    """Follows the last open question, so that its result can be read as the person's words."""

    def __init__(self) -> None:
        self._open = ""

    def note(self, call: Call) -> None:
        """Remembers a call that asks the person something. An MCP tool's question is not for the person."""
        if "__" not in call.tool and ("questions" in call.arguments or "question" in call.arguments):
            self._open = call.id

    def answer_in(self, result: Result) -> str:
        """Without the questions, which some clients repeat and which are the agent's words."""
        if not self._open or result.id != self._open or result.status != "ok":
            return ""
        output = result.output[:_LIMIT]
        return "\n".join(re.findall(_QUOTED_ANSWER, output)) or output
