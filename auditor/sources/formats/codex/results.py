"""Reads the output of a Codex call, in each of the wrappers that its versions use."""

import re
from typing import Any, NamedTuple

from auditor.events import Result, Status
from auditor.sources.formats.common.fields import embedded_table, integer, string, text_parts

_HEADER_STARTS = ("Exit code: ", "Chunk ID: ", "Wall time", "Command: ", "Process exited", "Process running")
_TIMEOUT = 124
_DENIED = (
    *("exec command rejected", "patch rejected", "rejected by user", "rejected: ", "approval policy is"),
    *("Command blocked by", "Tool call blocked by", "This action was rejected"),
)
_NEVER_RAN = ("failed to parse function arguments", "unsupported call", "unsupported custom tool call")
_FAILED = (
    *("apply_patch verification failed", "failed in sandbox", "execution error", "exec_command failed"),
    *("write_stdin failed", "collab spawn failed", "tool call error", "tool call failed"),
)


class Output(NamedTuple):
    """What became of a call, without the client's wrapper."""

    text: str
    status: Status = "ok"
    exit_code: int | None = None
    session: str = ""
    """The id by which a process that still runs is polled."""
    cut: bool = False

    def result(self, line: int, call_id: str) -> Result:
        warning = re.match(r"(?:Warning: truncated output .*\n)?(?:Total output lines: \d+\n\n?)?", self.text)
        text = self.text[warning.end() :] if warning else self.text
        return Result(line, call_id, text, self.status, self.exit_code, self.cut or is_cut(self.text))


def is_cut(text: str) -> bool:
    """Whether the client left a part of this output out."""
    return " truncated…" in text or "[... omitted " in text or text.startswith(("Warning: truncated", "Total output l"))


def exited(text: str, exit_code: int | None) -> Output:
    """The output of a command that has ended, or timed out."""
    if text.startswith("command timed out after"):
        return Output(text.partition("\n")[2], "timeout", exit_code)
    if exit_code == _TIMEOUT:
        return Output(text, "timeout", exit_code)
    return Output(text, "error" if exit_code else "ok", exit_code)


def read_output(output: Any) -> Output:
    """Reads the `output` of a call, whichever wrapper it is in."""
    if isinstance(output, dict):  # the oldest rollouts
        read = read_output(string(output.get("content")))
        return read._replace(status="error") if output.get("success") is False and read.status == "ok" else read
    text = "\n".join(text_parts(output))
    return structured(text) or _after_header(text) or _bare(text)


def structured(text: str) -> Output | None:
    """The JSON that `shell` returns, or that a script prints of a command's result."""
    fields = embedded_table(text) if '"output"' in text else {}
    if not isinstance(body := fields.get("output"), str):
        return None
    if isinstance(metadata := fields.get("metadata"), dict):
        return exited(body, integer(metadata.get("exit_code")))
    if fields.get("exit_code") is None and fields.get("session_id") is not None:
        return Output(body, "running", session=str(fields["session_id"]))
    return exited(body, integer(fields.get("exit_code")))


def _after_header(text: str) -> Output | None:
    if not text.startswith(_HEADER_STARTS):
        return None
    # A header can start with the command, which can hold any line.
    start = max(0, text.find("\nChunk ID: ")) if text.startswith("Command: ") else 0
    header, _, body = text[start:].partition("\nOutput:")
    body = body.removeprefix("\n")
    if running := re.search(r"Process running with session ID (\w{1,40})", header):
        return Output(body, "running", session=running[1])
    code = re.search(r"(?:Exit code:|Process exited with code) (-?\d{1,10})", header)
    return exited(body, int(code[1]) if code else None)


def _bare(text: str) -> Output:
    """The client's own words about a call that gave no result of its own."""
    head = text[:400]
    if head.startswith("aborted") or "\naborted by user" in head[:60]:
        return Output("", "interrupted")
    if head.startswith(_DENIED) or (head.startswith(_FAILED) and "Rejected(" in text):
        return Output(text, "denied")
    if head.startswith(_NEVER_RAN):
        return Output(text, "cancelled")
    if head.startswith("command timed out") or (head.startswith(_FAILED) and "command timed out" in head):
        return Output(text, "timeout")
    return Output(text, "error" if head.startswith(_FAILED) else "ok")
