"""SpecStory's Markdown copies of other agents' sessions."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from auditor.events import Context, Event, Gap, Notification
from auditor.sources.formats.common.harness_output import Output, unwrap
from auditor.sources.formats.common.notices import agent_events, tagged, take_tagged, user_events
from auditor.sources.formats.common.text import TextFormat, numbered_matches
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.values import Record

_SPEAKER = r"_\*\*(?P<role>User|Agent|Assistant)(?P<side> - sidechain)?(?: \((?P<about>.*)\))?\*\*_[ \t]*$"
_OPENING = r'<tool-use data-tool-type="(?P<type>\w+)" data-tool-name="(?P<tool>[^"\n]+)"[^>\n]*>'
_CLOSING = r"(?:</details>)?</tool-use>[ \t]*$"
_MARK = rf"(?m)^(?P<start>)(?:{_SPEAKER}|{_OPENING}|{_CLOSING})"
_SESSION = r"<!-- [\w ]{1,40} Session (\S{1,100}) \((\d{4}-\d\d-\d\d) ([\d:]+Z?)"
_FENCE = r"(?m)^(`{3,})(\w*)[ \t]*$"
_PATHS = (
    r"(?m)^The file (.+?) has been (?:updated|overwritten)",
    r"(?m)^File created successfully at: (.+?)(?: \(file state .*)?$",
    r"(?i)• (?:edit|write|create|delete)\w* file: ([^<\n]+)",
    r'(?i)"(?:file_?path|target_file|path)": ?"([^"\n]+)"',
)
_INJECTED = ("<local-command-", "<task-notification>", "<ide_", "<bash-", "Caveat: The", "Base directory for this")
_HEADER_LINES = 10
_SUBAGENTS = ("Task", "Agent")
_CONTINUATION = "This session is being continued from a previous conversation"


class _Block(NamedTuple):
    """The text that follows a speaker's heading, a call's opening tag or its closing tag."""

    mark: re.Match[str]
    line: int
    text: str


class SpecStoryReader(TranscriptReader, TextFormat):
    format = "specstory"
    _has_spoken = False

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        """A message of the person, or one that the client wrote in their name."""
        text = message["content"]
        if text.startswith("[Request interrupted by user"):
            yield from self.interrupt(line)
        elif text.startswith(_CONTINUATION):
            yield Context(line, resumed=not self._has_spoken)
        elif text.startswith(_INJECTED):
            yield Notification(line, text)
        elif command := tagged(text, "command-name"):
            yield from user_events(f"{command} {tagged(text, 'command-args')}", line)
        else:
            yield from user_events(text, line)

    def read_text(self, text: str) -> Iterator[Event]:
        if session := re.search(_SESSION, text[:2000]):
            yield from self.context(1, session_id=session[1], time=f"{session[2]}T{session[3]}")
        marks_calls = "Markdown v2" in text[:100] or "\n<tool-use " in text
        self.subagent_tools = () if "- sidechain" in text else _SUBAGENTS
        role, parent, launch = "", "", "subagent"
        for block in _blocks(text):
            mark, line = block.mark, block.line
            if mark["role"]:
                role, parent = mark["role"], launch if mark["side"] else ""
                if (
                    role != "User"
                    and not parent
                    and (model := re.match(r"(?:model )?([a-z][^ ,]*)", mark["about"] or ""))
                ):
                    yield from self.context(line, model=model[1])
            if mark["tool"]:
                launch = f"line-{line}" if mark["tool"] in _SUBAGENTS and not parent else launch
                yield from self._read_call(block, parent)
            elif role == "User" and not parent:
                yield from self.read_message({"content": _plain(block.text)}, line)
            elif not parent:
                self._has_spoken = True
                if not marks_calls:
                    yield Gap(line, "unread-calls")
                yield from agent_events(_plain(take_tagged(take_tagged(block.text, "think")[0], "details")[0]), line)
        if not role and text.count("\n") > _HEADER_LINES:
            yield Gap(1, "unread-calls")  # a layout in which no speaker was recognised

    def _read_call(self, block: _Block, parent: str) -> Iterator[Event]:
        kind, tool, line = block.mark["type"], block.mark["tool"], block.line
        head, given, result = _parts(block.text)
        command = _command(head, given) if kind == "shell" else ""
        output = unwrap(result or "", command)
        arguments: Record = {}
        if command:
            output = _command_output(output, tool, recorded=result is not None)
            tool, arguments = tool if tool == "Bash" else "shell", {"command": command}
        elif kind == "write" and "*** Begin Patch" in block.text:
            tool, arguments = "apply_patch", {"input": block.text[block.text.index("*** Begin Patch") :]}
        elif kind == "write" and (path := _path(head, result or "")):
            is_whole = tool in ("Write", "Create") and given
            tool, arguments = "write_file" if is_whole else "edit_file", {"path": path}
            arguments |= {"content": given} if is_whole else {}
        elif kind == "write" and output.status == "ok":
            yield Gap(line, "unread-calls")
        elif kind in ("read", "search"):
            url = re.search(r"https?://[^\s`<]+", head)
            arguments, output = {"url": url[0]} if url else {"path": _path(head, "")}, output._replace(cut=True)
        yield from self.call(line, f"line-{line}", tool, arguments, parent=parent)
        yield from self.result(line, None, output)


def _blocks(text: str) -> Iterator[_Block]:
    """A call's output may quote a transcript, so the marks between its own two tags do not count."""
    marks = list(numbered_matches(_MARK, text))
    closed_at: dict[int, int] = {}
    unclosed: list[int] = []
    fresh = 0  # from here on, `unclosed` has met no closing tag
    for index, (mark, _) in enumerate(marks):
        if mark["type"]:
            unclosed.append(index)
        elif not mark["role"]:
            # A quotation that was cut short takes the closing tag of the call around it, which then ends there too.
            closed_at |= dict.fromkeys(unclosed[fresh:], index)
            if unclosed:
                closed_at[unclosed.pop()] = index
            fresh = len(unclosed)
    index = 0
    while index < len(marks):
        (mark, line), index = marks[index], closed_at.get(index, index + 1)
        yield _Block(mark, line, text[mark.end() : marks[index][0].start() if index < len(marks) else len(text)])


def _plain(text: str) -> str:
    return text.strip().removesuffix("---").removeprefix("---").strip()


def _parts(body: str) -> tuple[str, str, str | None]:
    """What stands before a call's fences, the code that the call was given, and its result if there is one."""
    fences = list(re.finditer(_FENCE, body))
    if len(fences) < 2:
        return body, "", None
    head, first, last = body[: fences[0].start()], fences[0], fences[-1]
    if first[2] in ("", "text", "plaintext"):
        return head, "", body[first.end() : last.start()].strip("\n")
    # The code ends at the fence before the one that opens the result.
    second = next((i for i in range(2, len(fences) - 1) if fences[i][2] in ("", "text") and not fences[i - 1][2]), 0)
    given = body[first.end() : fences[second - 1].start()].strip("\n")
    return head, given, body[fences[second].end() : last.start()].strip("\n") if second else None


def _command(head: str, given: str) -> str:
    if given:
        return given
    quoted = re.search(r"(?ms)^ ?`(.+)`\s*\Z", head) or re.search(r"\*\* `(.+)`</summary>", head)
    titled = re.search(r"Run command: (.+)</summary>", head)
    return quoted[1] if quoted else html.unescape(titled[1]) if titled else ""


def _command_output(output: Output, tool: str, *, recorded: bool) -> Output:
    if output.status == "running" or not recorded:  # polls are saved without the id of what they ask about
        return output._replace(status="missing")
    # Claude Code starts the result of every failed command with its exit code.
    return output._replace(exit_code=0) if tool == "Bash" and output.status == "ok" else output


def _path(head: str, result: str) -> str:
    named = (re.search(pattern, text) for text in (result, head) for pattern in _PATHS)
    found = next(filter(None, named), None) or re.search(r"`([^`\n]+)`", head)
    return found[1].strip() if found else ""
