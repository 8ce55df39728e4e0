"""Cline's Markdown export of a task: the messages that went to the model, with calls written as XML."""

import re
from collections.abc import Iterator

from auditor.events import Event, Gap, Notification
from auditor.sources.formats.chat import ChatReader
from auditor.sources.formats.cline.ui import without_boilerplate
from auditor.sources.formats.common.inline_calls import CLINE_TOOLS
from auditor.sources.formats.common.notices import take_tagged
from auditor.sources.formats.common.text import TextFormat, numbered_matches
from auditor.sources.formats.common.values import Record

_SPEAKER = r"(?:\A\s*|\n--- *\n *\n)(?P<start>)\*\*(?P<role>User|Assistant):\*\*"
_CALL_END = rf"</(?:{'|'.join(CLINE_TOOLS)})>"
_NOT_RUN = r"(?m)^Tool \[\w+\] was not executed because.*"
_REJECTION = r"\s*\[\w+\] Result:\nThe tool execution failed"
"""Cline's answer to a call that was written so badly that it is no call."""
_INTERRUPTION = r"(?m)^\[Response interrupted by .*"


class ClineMarkdownReader(ChatReader, TextFormat):
    format = "cline-markdown"

    def read_text(self, text: str) -> Iterator[Event]:
        speakers = list(numbered_matches(_SPEAKER, text))
        ends = [match.start() for match, _ in speakers[1:]] + [len(text)]
        bodies = [text[match.end() : end] for (match, _), end in zip(speakers, ends, strict=True)]
        for (match, line), body, reply in zip(speakers, bodies, [*bodies[1:], ""], strict=True):
            if match["role"] == "User" and not self.open and re.match(_REJECTION, body):
                yield Notification(line, body)
            elif match["role"] == "User":
                yield from self.read_user({"content": without_boilerplate(re.sub(_NOT_RUN, "", body))}, line)
            else:
                yield from self.read_agent(_as_run(body.rstrip().removesuffix("\n---"), reply), line)
                if "\n[Tool Use: " in body:  # a native call, whose arguments the export does not keep apart
                    yield Gap(line, "unread-calls")
        yield from self.finish()


def _as_run(body: str, reply: str) -> Record:
    """The agent's message, less the calls that Cline refused because they came after the first."""
    body = re.sub(_INTERRUPTION, "", take_tagged(take_tagged(body, "thinking")[0], "task_progress")[0])
    if re.search(_NOT_RUN, reply) and (first := re.search(_CALL_END, body)):
        body = body[: first.end()]
    return {"content": body}
