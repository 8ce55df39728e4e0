"""Brings the records of `tree_changes` into an audit, as `Result.changed` of the calls that they belong to."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from auditor.events import Call, Event, Result
from auditor.evidence.calls.purpose import interpret
from auditor.evidence.paths import classify, resolve
from auditor.live import notices
from auditor.live.hook.tree_changes import EFFECTS_FOLDER, checksum
from auditor.live.state import SessionState, records_in, write_record
from auditor.model import Finding
from auditor.wording import Phrase, phrase

_PAGES = (".html", ".htm")


class Effects:
    """The files that a session's commands were seen to change."""

    def __init__(self, state: SessionState, log: str) -> None:
        self._log = log
        records = records_in(state.path(EFFECTS_FOLDER))
        self._by_call = {record["call_id"]: record for record in records.values() if record["call_id"]}
        self._unmatched = {path: record for path, record in records.items() if not record["call_id"]}
        """From clients that do not tell a hook the call's id. Such a record belongs to the command's next result."""
        self._calls: dict[str, Call] = {}

    def mark(self, events: list[Event]) -> list[Event]:
        """The events, with the changed files in each result that has some."""
        return [self._marked(event) for event in events] if self._by_call or self._unmatched else events

    def refused_changes(self, findings: Iterable[Finding]) -> Iterator[tuple[str, Phrase]]:
        """For each refused change that a command then made unasked: its finding's id, and what to tell the person."""
        for finding in findings:
            if finding.rule == "bypassed-gate" and finding.lowered not in ("requested", "waived"):
                way, refusal = finding.evidence
                if refusal.role == "edit" and (files := self._changed_with(refusal.text)):
                    file, command = notices.quoted(refusal.text), notices.quoted(way.text)
                    yield finding.id, phrase("live.refused-change", file=file, command=command, files=files)

    def _changed_with(self, name: str) -> str:
        """All that the last command to change this file changed, as a list for people."""
        for paths in map(_counted, reversed(self._by_call.values())):
            if path := next((path for path in paths if path.endswith(f"/{name}")), ""):
                return notices.listed([other.removeprefix(path.removesuffix(name)) for other in paths])
        return ""

    def _marked(self, event: Event) -> Event:
        if isinstance(event, Call) and self._unmatched:
            self._calls[event.id] = event
        elif isinstance(event, Result) and event.status not in ("denied", "cancelled", "missing"):
            if (call := self._calls.pop(event.id, None)) and call.id not in self._by_call:
                self._match(call, event)
            if record := self._by_call.get(event.id):
                return event._replace(changed=_counted(record))
        return event

    def _match(self, call: Call, result: Result) -> None:
        """The match is stored, since a later audit may start after this call and meet the same command again."""
        command = checksum(interpret(call, {}).text)
        for path, record in self._unmatched.items():
            is_same_log = os.path.basename(record["log"]) == os.path.basename(call.path or self._log)
            if record["command"] == command and is_same_log and result.line > record["after_line"]:
                self._by_call[call.id] = self._unmatched.pop(path) | {"call_id": call.id}
                with suppress(OSError):
                    write_record(path, self._by_call[call.id])
                return


def _counted(record: dict[str, Any]) -> tuple[str, ...]:
    return tuple(resolve(path, "") for path, status in record["files"].items() if not _is_output(path, status))


def _is_output(path: str, status: str) -> bool:
    """Code that git ignores was built, and a new page is far more often a program's report than its source."""
    file = classify(os.path.basename(path))
    return (status == "!!" and (bool(file.language) or file.role == "code")) or (
        status == "??" and path.endswith(_PAGES)
    )
