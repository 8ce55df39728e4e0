"""Takes a result out of the wording that a harness put around it, for formats that have no field for an exit code."""

import re
from typing import NamedTuple

from auditor.events import Status
from auditor.sources.formats.common.fields import embedded_table, integer, string, table
from auditor.sources.formats.common.notices import tagged
from auditor.sources.formats.common.values import Record, content_text
from auditor.sources.formats.gemini import shell_result


class Output(NamedTuple):
    text: str
    status: Status = "ok"
    exit_code: int | None = None
    cut: bool = False
    handle: str = ""
    """What polls will call a command that is still running."""


class _Wording(NamedTuple):
    """The pattern may have the groups `code` and `handle`. It is compiled only if the trigger is in the text."""

    trigger: str
    pattern: str
    status: Status = "ok"


_EDGE = 700
"""Headers and trailers are looked for only this near the ends of a result."""
_CODE = r"(?P<code>-?\d{1,10})"
_CODEX_HEAD = r"(?:Command: .*\n)?(?:Chunk ID: .*\n)?Wall time: .*\n"
_CODEX_TAIL = r"\n(?:Original token count: .*\n)?Output:\n?"
_HEADERS = (
    _Wording("observation", r"(?i)observation:\s?"),
    _Wording("execution result", r"EXECUTION RESULT of \[\w+\]:\s?"),
    _Wording("] result:", r"(?s)\[\w+(?: for .*?)?\] Result:\s*"),
    _Wording("process exited", rf"{_CODEX_HEAD}Process exited with code {_CODE}{_CODEX_TAIL}"),
    _Wording(
        "process running", rf"{_CODEX_HEAD}Process running with session ID (?P<handle>\d+){_CODEX_TAIL}", "running"
    ),
    _Wording("in background", r"Command running in background with ID: (?P<handle>\w+).*", "running"),
    _Wording("still running", r"Command still running \(session (?P<handle>[\w-]+).*", "running"),
    _Wording("still running", r"Command is still running in (?:the user's )?terminal.*", "running"),
    _Wording(
        "command executed",
        r"Command executed(?: in terminal .*?| successfully)?[. (]+[Ee]xit code:? " + _CODE + r".*\s*(?:Output:\s?)?",
    ),
    _Wording("command executed", r"Command executed\.\s*(?:Output:\s?)?"),
    _Wording("command failed", rf"Command failed with exit code {_CODE}\.?\s*(?:Output:\s?)?"),
    _Wording("命令超时", r".{0,4}命令超时.*\n?(?:exit code: .*\n)?(?:stdout:\n)?", "timeout"),
    _Wording("timed out", r"(?:Error: )?Command timed out.*\n?", "timeout"),
    _Wording("timed out", r"(?s)The last command <command>.*?</command> timed out.*?\n", "timeout"),
    _Wording(
        "code", rf"(?i)(?:exit|return)[ _]?code[:=]? ?{_CODE}(?:\n|\Z)(?:Wall time: .*\n)?(?:(?:stdout|output):\n)?"
    ),
    _Wording("user ", r"(?:Error: )?(?:The )?[Uu]ser (?:denied|rejected|declined|doesn't want to proceed)", "denied"),
)
_TRAILERS = (
    _Wording("[error]", r"\[error\] tool reported failure", "error"),
    _Wording("[command finished", rf"\[Command finished with exit code {_CODE}\]"),
    _Wording("[python interpreter", r"\[Python interpreter: .*\]"),
    _Wording("[current working", r"\[Current working directory: .*\]"),
    _Wording("[the command", rf"\[The command completed with exit code {_CODE}\..*\]"),
    _Wording("[the command", r"\[The command (?:has no new output|timed out) after .*\]", "running"),
    _Wording("exit code", rf"<(?:shellId: \S+ completed|(?:command with id: \S+ )?exited) with exit code {_CODE}>"),
    _Wording("is still running", r"<command with (?:shellId|id): (?P<handle>\S+) is still running.*>", "running"),
    _Wording("command started", r"<command started in .*?(?:shellId|id): (?P<handle>[^\s>]+).*>", "running"),
    _Wording(" stopped>", r"<command with (?:shellId|id): \S+ stopped>", "interrupted"),
    _Wording("exited with code", rf"\(?(?:Command|Process) exited with code {_CODE}[.)]?"),
    _Wording("command timed out", r"Command timed out after .*", "timeout"),
    _Wording("command aborted", r"Command aborted", "interrupted"),
    _Wording("code", rf"(?i)[\[(](?:exit|return)[ _]?code[:=\]]? ?{_CODE}[\])]?"),
)
_BARE_TRAILER = _Wording("code", rf"(?i)(?:exit|return)[ _]?code[:=]? ?{_CODE}")
_CUT_MARKS = (
    *("<response clipped>", "Observation truncated", "[Showing lines ", "Output too large", "output truncated"),
    *("characters truncated", "lines truncated", "tokens truncated", "CONTENT TRUNCATED", "<elided_chars>", "[已截断"),
)
_FAILURE = "|".join(
    (
        r"<(?:tool_use_)?error>|Traceback \(most|(?:tool |\w{0,20})(?:error|exception|fatal) ?[:：]",
        r"(?:error (?:executing|while)|failed to|unable to|could not|cannot)\b",
        r"(?:permission denied|access denied|no such file)\b",
        r"(?:[a-z]{1,20} ){0,3}(?<!\bno )(?<!\bnone )(?<!\bnothing )(?<!\btests )failed(?:: ?(?![ \d])|\.|$| with\b)",
        r"(?:To \S+\s+)?! \[(?:remote )?rejected\]|No replacement was performed",
        r"(?![\d无無没沒零未])[^\W\d无無没沒零未]{0,8}(?:失[败敗]|[错錯][误誤]|[异異]常)(?:[:：](?! ?\d)|[，。]|$)",
        r"缺少参数|[无無]法",
    )
)
"""How the result of a tool that has no error flag starts when the tool failed."""
_FAILURE_KEYS = ("error", "is_error", "isError", "failed", "failures")
_CODE_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_OUTPUT_KEYS = ("output", "stdout", "output_head", "output_tail", "stderr")


def exited(text: str, code: int | None, *, cut: bool = False) -> Output:
    return Output(text, "error" if code else "ok", code, cut)


def unwrap(text: str, command: str = "") -> Output:
    """`command` is empty for a tool that is no shell. Only such a tool fails by just saying so: a command may print
    "Error:" and succeed."""
    output = _from_json(embedded_table(text), text, command) or _from_tags(text) or _from_wording(text, command)
    if not command and output.status == "ok" and output.exit_code is None and _says_it_failed(output.text):
        output = output._replace(status="error")
    return output._replace(cut=True) if command and any(mark in text for mark in _CUT_MARKS) else output


def _says_it_failed(text: str) -> bool:
    return bool(re.match(_FAILURE, text[:_EDGE].strip(), re.IGNORECASE))


def _from_json(fields: Record, text: str, command: str) -> Output | None:
    known = {**table(fields.get("metadata")), **fields}
    code = next((code for key in _CODE_KEYS if (code := integer(known.get(key))) is not None), None)
    body = "\n".join(filter(None, (content_text(fields.get(key)) for key in _OUTPUT_KEYS)))
    if "timed out" in string(fields.get("exception_info")):
        return Output(body, "timeout")
    if code is not None:
        return exited(body if any(key in fields for key in _OUTPUT_KEYS) else text, code, cut="output_head" in fields)
    if not fields or (command and not body):
        return None
    failed = any(fields.get(key) for key in _FAILURE_KEYS)
    failed = failed or any(fields.get(key) is False for key in ("success", "ok", "passed"))
    return Output(body or text, "error" if failed or fields.get("status") in ("error", "failed", "failure") else "ok")


def _from_tags(text: str) -> Output | None:
    if not text.startswith("<"):
        return None
    code = tagged(text[:_EDGE], "returncode") or tagged(text[:_EDGE], "exit_code")
    start, end = text.find("<output>"), text.rfind("</output>")
    head = tagged(text, "output_head")
    body = f"{head}\n{tagged(text, 'output_tail')}" if head else text[start + 8 : end].strip("\n") if start >= 0 else ""
    if "timed out" in tagged(text[: text.find("<returncode>") + 1], "exception"):
        return Output(body, "timeout")
    return exited(body, int(code)) if re.fullmatch(_CODE, code) else None


def _from_wording(text: str, command: str) -> Output:
    if text.startswith(("Command: ", "Output: ")) and ("\nDirectory: " in text or "\nProcess Group PGID: " in text):
        result = shell_result(0, "", text)
        return Output(result.output, result.status, result.exit_code, result.cut)
    output = Output(text)
    edge = text[:_EDGE].lower()
    for wording in _HEADERS:
        if wording.trigger in edge and (match := re.match(wording.pattern, output.text[:_EDGE])):
            output = _apply(output, wording, match, output.text[match.end() :])
    edge = text[-_EDGE:].lower()
    # A command that prints `$?` writes such a line itself.
    bare = () if "$?" in command or output.exit_code is not None else (_BARE_TRAILER,)
    for wording in (*_TRAILERS, *bare):
        if wording.trigger in edge and not (wording is _BARE_TRAILER and output.exit_code is not None):
            rest, _, last = output.text.rstrip().rpartition("\n")
            if match := re.fullmatch(wording.pattern, last[:_EDGE]):
                output = _apply(output, wording, match, rest.rstrip("\n"))
    return output


def _apply(output: Output, wording: _Wording, match: re.Match[str], rest: str) -> Output:
    groups = match.groupdict()
    code = int(groups["code"]) if "code" in groups else output.exit_code
    status = wording.status if wording.status != "ok" else output.status
    if status == "running":
        code = None
    return Output(
        rest, "error" if code and status == "ok" else status, code, handle=groups.get("handle", output.handle)
    )
