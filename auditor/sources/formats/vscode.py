"""VS Code's Copilot Chat: an exported session, or a stored one whose later lines patch the first."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from typing import Any

from auditor.events import Event, Gap, TurnEnd
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.uris import path_of
from auditor.sources.formats.common.values import Record, content_text, records_of
from auditor.sources.reader import MALFORMED

_WHOLE, _SET, _APPEND, _DELETE = range(4)
_DENIED, _SKIPPED = 0, 5
_CANCELLED = 2
_EDITS = ("textEditGroup", "notebookEditGroup")
_CALL = "toolInvocationSerialized"
_EDIT_TOOL = r"(?i)(?:copilot|vscode)_\w*(?:replaceString|applyPatch|edit(?:File|Notebook)|insertEdit|createFile)\w*"
"""The edits of these tools follow as parts of their own."""


class VsCodeReader(TranscriptReader):
    """Any line may change any request, so the events come only when the file has ended."""

    format = "vscode"

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._sessions: list[Record] = []
        self._positions = count(1)

    @classmethod
    def recognises(cls, record: Record) -> bool:
        session = table(record.get("v")) if record.get("kind") == _WHOLE else record
        return isinstance(session.get("requests"), list) and bool({"responderUsername", "sessionId"} & session.keys())

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        if "requests" in record:
            self._sessions.append(record)
        elif record["kind"] == _WHOLE:
            self._sessions.append(dict(record["v"]))
        else:
            _patch(self._sessions[-1], record)
        return ()

    def finish(self) -> Iterator[Event]:
        for number, session in enumerate(self._sessions):
            line = next(self._positions)
            if number:
                yield from self.next_run(line)
            yield from self.context(line, session_id=session.get("sessionId"), time=session.get("creationDate"))
            requests = session.get("requests")
            listed: list[Any] = requests if isinstance(requests, list) else [requests]
            for request in listed:
                try:
                    yield from self.read_message(request, line)
                except MALFORMED:
                    yield Gap(line, "lost-record")
                line = next(self._positions)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        """One request with its response, which is a turn."""
        yield from self.context(line, model=message.get("modelId"), time=message.get("timestamp"))
        yield from user_events(message["message"]["text"], line)
        parts = records_of(message.get("response"))
        for is_step, group in groupby(parts, lambda part: part.get("kind") in (_CALL, *_EDITS)):
            if is_step:
                for part in group:
                    yield from self._read_step(part, line := next(self._positions))
            elif text := _prose(group):
                yield from agent_events(text, line := next(self._positions))
        stopped = message.get("isCanceled") or table(message.get("modelState")).get("value") == _CANCELLED
        yield TurnEnd(line, interrupted=bool(stopped or table(message.get("result")).get("errorDetails")))

    def _read_step(self, part: Record, line: int) -> Iterator[Event]:
        details = table(part.get("toolSpecificData"))
        parent = string(part.get("subAgentInvocationId")) or ("subagent" if part.get("fromSubAgent") else "")
        if part["kind"] in _EDITS:
            tool, arguments, output = "edit_file", {"path": path_of(part["uri"])}, Output("")
        elif details.get("kind") == "terminal":
            tool, arguments, output = "run_in_terminal", _command(details), _terminal_output(details)
        elif re.fullmatch(_EDIT_TOOL, part["toolId"]):
            return
        else:
            tool, arguments, output = part["toolId"].removeprefix("copilot_"), {}, _tool_output(part)
        confirmed = part.get("isConfirmed")
        if confirmed is False or table(confirmed).get("type") in (_DENIED, _SKIPPED):
            output = Output("", "denied")
        yield from self.call(line, part.get("toolCallId"), tool, arguments, parent=parent)
        yield from self.result(line, None, output)


def _patch(session: Record, patch: Record) -> None:
    """Applies one line. An append first cuts the list at `i`, if that is given."""
    *parents, key = patch["k"]
    holder: Any = session
    for step in parents:
        holder = holder[step]
    if patch["kind"] == _APPEND:
        items = holder.setdefault(key, []) if isinstance(holder, dict) else holder[key]
        items[patch.get("i", len(items)) :] = patch.get("v") or []
    elif patch["kind"] in (_SET, _DELETE):
        holder[key] = patch.get("v")
    else:
        raise ValueError(patch["kind"])


def _prose(parts: Iterable[Record]) -> str:
    """Joins the sentences that references to files split, and drops the fences that stood around an edit."""
    pieces = []
    for part in parts:
        if part.get("kind") == "inlineReference":
            target = table(part.get("inlineReference"))
            name = part.get("name") or target.get("name") or path_of(target.get("uri") or target).rpartition("/")[2]
            pieces.append(f"`{name}`")
        elif part.get("kind") in (None, "markdownContent", "markdownVuln"):
            text = string(table(part.get("content")).get("value") or part.get("value"))
            pieces.append("\n" if re.fullmatch(r"\n`{3,}\n", text) and not part.get("baseUri") else text)
    return "".join(pieces).strip()


def _command(details: Record) -> Record:
    line = table(details.get("commandLine"))
    command = line.get("userEdited") or line.get("original") or details["command"]
    shell = {"shell": "powershell"} if details.get("language") in ("pwsh", "powershell") else {}
    return {"command": command, "cwd": path_of(details.get("cwd")), **shell}


def _terminal_output(details: Record) -> Output:
    shown = table(details.get("terminalCommandOutput"))
    text, cut = string(shown.get("text")).replace("\r\n", "\n"), bool(shown.get("truncated"))
    code = integer(table(details.get("terminalCommandState")).get("exitCode"))
    if code is None:
        return Output(text, "ok" if text.strip() else "missing", cut=cut)
    return exited(text, code, cut=cut or not shown)


def _tool_output(part: Record) -> Output:
    """Most tools' results are not stored."""
    details = table(part.get("resultDetails"))
    if "output" not in details:
        return Output("", "missing")
    text = "\n".join(string(item.get("value")) for item in records_of(details["output"]))
    return Output(text or content_text(details["output"]), "error" if details.get("isError") else "ok")
