"""Reads one `tool_result` block: what became of the call, and its output without the client's own words."""

import re

from auditor.events import Call, Result, Status
from auditor.sources.formats.claude.shapes import Details
from auditor.sources.formats.claude.store import Store
from auditor.sources.formats.common.fields import string

SHELLS = frozenset({"Bash", "PowerShell"})
INTERRUPT = "[Request interrupted by user"
BRIEF_TOOLS = frozenset({"Grep", "Glob", "LS", "Edit", "MultiEdit", "Write", "WebSearch"})
"""Nothing past the start of their output is evidence."""

_HEAD = 300
_LINE_NUMBER = 6
_NO_OUTPUT = frozenset({"(Bash completed with no output)", "(PowerShell completed with no output)", "(No content)"})
_BLANKED = frozenset({"[Old tool result content cleared]", "[Tool result missing due to internal error]", "REDACTED"})
_PARTIAL_VIEW = "<system-reminder>[Truncated"
_SHOWN_BEFORE = ("File unchanged since last read", "Wasted call — file unchanged")
_CANCELLED = ("Sibling tool call errored", "Cancelled: parallel tool call", "Streaming fallback")
_DENIED = (
    "The user doesn't want to",
    "User rejected",
    "User chose to",
    "Tool use rejected",
    "Tool permission request failed",
    "Permission to use",
    "Permission for this",
    "Permission has been denied",
    "Claude requested permissions",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "PreToolUse:",
    "Hook PreToolUse",
    "Blocked",
)
_DENIED_LATER = (" operation blocked by hook", " was blocked. For security", " requires approval", " require approval")


def brief_result(call: Call, text: str, details: Details, line: int) -> Result:
    """The result of one of `BRIEF_TOOLS` that succeeded."""
    if call.tool == "Write":
        created = details.type == "create" or text.startswith("File created")
        return Result(line, call.id, text[:_HEAD], created=created)
    return Result(line, call.id, text[:_HEAD].partition("<system-reminder>")[0])


def is_listing(text: str) -> bool:
    """A file's numbered lines. Whatever they say, they are not the client's words."""
    return text[:_LINE_NUMBER].lstrip()[:1].isdigit() or text.startswith(_PARTIAL_VIEW)


def listing_result(call: Call, text: str, line: int) -> Result:
    """The result of a `Read` that showed a file, cut if the client showed only a part."""
    is_partial = text.startswith(_PARTIAL_VIEW)
    if is_partial:
        text = text.partition("</system-reminder>")[2].lstrip("\n")
    listing, _, reminders = text.partition("\n\n<system-reminder>")
    return Result(line, call.id, listing, cut=is_partial or "[Truncated" in reminders)


def failed_result(call: Call, text: str, line: int) -> Result:
    """The result of a flagged call: it failed, was denied or cancelled, or was stopped."""
    by_client = text.startswith("<tool_use_error>")
    text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    if header := re.match(r"(?:Error: )?Exit code (-?\d{1,10})\b\n?", text):
        return _stopped(Result(line, call.id, text[header.end() :], "error", int(header[1])))
    status: Status = "error"
    if text.startswith(_CANCELLED):
        status = "cancelled"
    elif text.startswith(_DENIED) or any(words in text[:_HEAD].partition("\n")[0] for words in _DENIED_LATER):
        status = "denied"
    elif by_client and call.tool in SHELLS:
        status = "cancelled"  # the client rejected the input before starting a shell
    return _stopped(Result(line, call.id, text, status))


def _stopped(result: Result) -> Result:
    """The client says that it stopped a command in the first or the last line of the output."""
    first, _, after = result.output.partition("\n")
    before, _, last = result.output.rstrip().rpartition("\n")
    for words, rest in ((first, after), (last, before)):
        if words.startswith((INTERRUPT, "Interrupted by user", "<error>Command was aborted")):
            return result._replace(output=rest, status="interrupted")
        if words.startswith("Command timed out after"):
            return result._replace(output=rest, status="timeout")
    return result


def shell_result(call: Call, text: str, details: Details, line: int) -> Result:
    """A command that the client did not flag."""
    if details.interrupted:
        return _stopped(Result(line, call.id, text, "interrupted"))
    if details.token_saver_output:
        text = _streams(details) or text
    # With an interpretation, such as "No matches found", the status was not 0 but the client let it pass.
    return Result(line, call.id, text, "ok", None if details.return_code_interpretation else 0)


def completed(result: Result, details: Details, store: Store) -> Result:
    """Puts back what the client cut from the output, as far as it was kept, and removes its placeholders."""
    text = result.output
    if len(text) < 60 and (text in _NO_OUTPUT or text in _BLANKED):
        return result._replace(output="", cut=text in _BLANKED)
    if text.startswith(_SHOWN_BEFORE):
        return result._replace(output="", cut=True)
    if text.startswith("<persisted-output>"):
        result = _from_side_file(result, details, store)
    elif is_cut(text):
        whole = _streams(details)
        restored = len(whole) > len(text) and not is_cut(whole)
        result = result._replace(output=whole) if restored else result._replace(cut=True)
    if (reset := result.output.rfind("Shell cwd was reset to ", -_HEAD)) >= 0:
        return result._replace(output=result.output[:reset].rstrip("\n"))
    return result


def is_cut(text: str) -> bool:
    """Whether the client left a part of this output out."""
    return " truncated] ..." in text or text.startswith("[Truncated. Full output")


def _from_side_file(result: Result, details: Details, store: Store) -> Result:
    header, _, preview = result.output.removesuffix("</persisted-output>").partition("\nPreview (")
    recorded = header.partition("saved to: ")[2].strip().partition("\n")[0]
    output_id = re.split(r"[/\\]", recorded)[-1].removesuffix(".txt")
    kept = _streams(details) or preview.partition("\n")[2]
    output, cut = store.saved_output(output_id, result.id) or (kept, True)
    return result._replace(output=output, cut=cut, output_file=recorded)


def _streams(details: Details) -> str:
    return "\n".join(filter(None, (string(details.stdout), string(details.stderr))))
