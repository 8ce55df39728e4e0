"""What OpenClaw adds to pi's sessions: channel metadata around prompts, and its own details of results."""

import re
from typing import NamedTuple

from auditor.sources.formats.common.fields import Record, embedded_table, integer, string
from auditor.sources.formats.common.harness_output import Output, exited, unwrap

_SYSTEM_LINE = r"System(?: \(untrusted\))?: \[[^\]\n]{1,60}\] (?P<event>.*)"
_METADATA_BLOCK = r"[^\n]{1,60} \(untrusted[^)\n]{0,40}\):\n```json\n(?s:.*?)\n```"
_STAMP = r"\[(?:[A-Z][a-z]{2} \d{4}-\d\d-\d\d [^\]\n]{1,30}|message_id: [^\]\n]{1,100})\]"
_PREAMBLE = rf"\s*(?:{_SYSTEM_LINE}|{_METADATA_BLOCK}|{_STAMP})"


class Envelope(NamedTuple):
    """A message in the user's role, taken apart."""

    words: str
    """The person's."""
    system_events: list[str]


def open_envelope(text: str) -> Envelope:
    """Takes the client's events, the channel's metadata and the time stamp off the start of a prompt."""
    events, position = [], 0
    if text.startswith(("System", "[")) or "(untrusted" in text[:100]:
        preamble = re.compile(_PREAMBLE)
        while found := preamble.match(text, position):
            events += [found["event"]] if found["event"] else []
            position = found.end()
    return Envelope(text[position:], events)


def reported_output(text: str, details: Record, command: str) -> Output | None:
    """The outcome that `details.status` tells of, though `isError` is false. None if it tells of none."""
    status = details.get("status")
    if status == "error":
        error = string(details.get("error")) or string(embedded_table(text).get("error")) or text
        output = unwrap(error, command)
        return output._replace(status="error") if output.status == "ok" else output
    if status in ("approval-pending", "approval-unavailable", "forbidden"):
        return Output(text, "denied")
    if status == "running" and (session := string(details.get("sessionId"))):
        shown = "" if text.startswith("Command still running") else text.removesuffix("Process still running.")
        return Output(shown.rstrip(), "running", handle=session)
    if status == "failed":
        code = integer(details.get("exitCode"))
        if code:
            return exited(text, code)
        return Output(text, "timeout" if details.get("timedOut") else "interrupted" if command else "error")
    return None
