"""Aider's `.aider.chat.history.md`, which holds every session that was started in a repository."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from auditor.events import Call, Event, Result, Status, TurnEnd
from auditor.sources.formats.common.notices import agent_events, take_tagged, user_events
from auditor.sources.formats.common.text import TextFormat
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record

_START = "# aider chat started at "
_OWN_LINE_END = "  "
"""Aider ends the person's lines and its own like this, which tells them from the model's headings and quotations."""
_MODEL = r"(?:Main model|Models?): ([^\s,]+)"
_PERSON_RUNS = r"(?s)(?:/run |/test |!)(.+)"
_CHAT_COMMANDS = ("/ask ", "/code ", "/architect ", "/run ", "/test", "/lint", "!")
_AFTER_OUTPUT = ("Add the output", "Add command output", "Added ", "Tokens: ")
_SEARCH, _DIVIDER, _REPLACE = "\n<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE"

_Speaker = Literal["start", "person", "aider", "model"]


class _Passage(NamedTuple):
    speaker: _Speaker
    line: int
    text: str


class AiderReader(TranscriptReader, TextFormat):
    """The model describes its edits before Aider applies them, so its words are put after what they led to."""

    format = "aider"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._reply: _Passage | None = None
        self._proposed: dict[str, list[Record]] = {}
        self._tests_itself = False

    def read_text(self, text: str) -> Iterator[Event]:
        is_first = True
        for passages in _sessions(text):
            events = list(self._read_session(passages))
            if not events:
                continue  # Aider was started and left
            start = passages[0]
            if not is_first:
                yield from self.next_run(start.line)
            is_first = False
            said = "\n".join(passage.text for passage in passages[:2])
            model = found[1] if (found := re.search(_MODEL, said)) else ""
            started = start.text.replace(" ", "T") if start.speaker == "start" else ""
            yield from self.context(start.line, model=model, time=started)
            yield from events

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        """What the person typed, with what Aider printed in answer. Most of Aider's own commands are no prompt."""
        text = message["content"]
        if text.startswith(_CHAT_COMMANDS) or not re.match(r"/[a-z-]+(?: |$)|<blank>$", text):
            yield from user_events(text, line)
        if command := re.fullmatch(_PERSON_RUNS, text):
            output = "\n".join(part for part in message["answer"] if not part.startswith(_AFTER_OUTPUT))
            yield Call(line, f"line-{line}", "shell", {"command": command[1]}, by_person=True)
            yield Result(line, f"line-{line}", output, "ok" if output.strip() else "missing")

    def _read_session(self, passages: list[_Passage]) -> Iterator[Event]:
        self._tests_itself = any("--auto-test" in passage.text for passage in passages[:2])
        for passage, following in zip_longest(passages, passages[1:]):
            if passage.speaker == "person":
                yield from self._end_reply(ends_turn=True)
                answer = following.text.split("\n") if following and following.speaker == "aider" else []
                yield from self.read_message({"content": passage.text, "answer": answer}, passage.line)
            elif passage.speaker == "model":
                yield from self._end_reply()
                prose, self._proposed = _split_edits(passage.text)
                self._reply = passage._replace(text=prose)
            elif passage.speaker == "aider" and self._reply:
                yield from self._read_actions(passage)
        yield from self._end_reply(ends_turn=True)

    def _read_actions(self, passage: _Passage) -> Iterator[Event]:
        edited = False
        for line, text in enumerate(passage.text.split("\n"), passage.line):
            if text.startswith("Applied edit to "):
                path, edited = text.removeprefix("Applied edit to "), True
                yield from _step(line, "edit_file", {"path": path, "edits": self._proposed.get(path)})
            elif text.startswith("Running "):
                yield from _step(line, "shell", {"command": text.removeprefix("Running ")}, "missing")
            elif re.match(r"Commit [0-9a-f]{7,40} ", text):
                yield from _step(line, "git_commit", {}, output=text)
            elif text.startswith("^C") and not edited:
                yield from self._end_reply()
                yield TurnEnd(line, interrupted=True)
        if edited and self._tests_itself:  # a test run that passes leaves no trace
            yield from _step(passage.line, "run_tests", {}, "missing")

    def _end_reply(self, *, ends_turn: bool = False) -> Iterator[Event]:
        reply, self._reply = self._reply, None
        if reply:
            yield from agent_events(reply.text, reply.line)
            yield from [TurnEnd(reply.line)] * ends_turn


def _step(line: int, tool: str, arguments: Record, status: Status = "ok", output: str = "") -> tuple[Call, Result]:
    return Call(line, f"{tool}-{line}", tool, arguments), Result(line, f"{tool}-{line}", output, status)


def _sessions(text: str) -> Iterator[list[_Passage]]:
    passages: list[_Passage] = []
    for speaker, group in groupby(_lines(text), lambda line: line.speaker):
        lines = list(group)
        if speaker == "start":
            yield passages
            passages = [lines[-1]]
        elif said := "\n".join(line.text for line in lines).strip():
            passages.append(_Passage(speaker, next(line.line for line in lines if line.text.strip()), said))
    yield passages


def _lines(text: str) -> Iterator[_Passage]:
    """Each line with its speaker. Only the first line of something that Aider prints has the `>` before it."""
    # An editor may have trimmed the line ends.
    end = _OWN_LINE_END if re.search(rf"(?m)^> Aider v.*{_OWN_LINE_END}$", text) else ""
    speaker: _Speaker = "aider"
    is_unfinished = False
    for number, line in enumerate(text.split("\n"), 1):
        is_ended = line.endswith(end)
        if line.startswith(_START):
            speaker, line = "start", line.removeprefix(_START)
        elif line.startswith("#### ") and is_ended:
            speaker, line = "person", line.removeprefix("#### ")
        elif (line.startswith("> ") or line == ">") and (
            is_ended or speaker != "model" or line.startswith("> Aider v")
        ):
            speaker, line = "aider", line[2:]
        elif not line and speaker == "start":
            continue
        elif not (speaker == "aider" and (is_unfinished or line)):
            speaker = "model"
        is_unfinished = speaker == "aider" and not is_ended
        yield _Passage(speaker, number, line if speaker == "model" else line.rstrip())


def _split_edits(reply: str) -> tuple[str, dict[str, list[Record]]]:
    """A reply without its SEARCH/REPLACE blocks, and those blocks by the file that is named above each."""
    first, *rest = f"\n{reply}".split(_SEARCH)
    prose, path = [first], ""
    edits: dict[str, list[Record]] = {}
    for part in rest:
        above = [
            line.strip("`* ") for line in prose[-1].rsplit("\n", 2)[-2:] if not line.startswith(("```", "<source"))
        ]
        path = above[-1] if above and above[-1] else path
        block, _, after = part.partition(_REPLACE)
        old, _, new = block.partition(_DIVIDER)
        edits.setdefault(path, []).append({"old": old, "new": new})
        prose.append(after)
    return take_tagged("".join(prose), "source")[0].strip(), edits
