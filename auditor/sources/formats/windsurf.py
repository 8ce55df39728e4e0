"""Windsurf's transcripts. Each line is one step, and holds a call together with its result."""

from collections.abc import Iterator

from auditor.events import Event
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.notices import agent_events, user_events
from auditor.sources.formats.common.transcript import TranscriptReader
from auditor.sources.formats.common.uris import path_of
from auditor.sources.formats.common.values import Record


class WindsurfReader(TranscriptReader):
    format = "windsurf"

    @classmethod
    def recognises(cls, record: Record) -> bool:
        kind = record.get("type")
        return kind in ("user_input", "planner_response") and "status" in record and isinstance(record[kind], dict)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        kind = message["type"]
        step = table(message.get(kind))
        if kind == "user_input":
            yield from user_events(string(step.get("user_response")), line)
        elif kind == "planner_response":
            yield from agent_events(string(step.get("response")), line)
        else:
            yield from self.call(line, None, *_call(kind, step))
            yield from self.result(line, None, _output(string(message.get("status")), kind, step))


def _call(kind: str, step: Record) -> tuple[str, Record]:
    if kind == "run_command":
        return kind, {"command": step["command"], "cwd": step.get("cwd")}
    path = {"path": path_of(step["path"])} if "path" in step else {}
    if kind != "code_action":
        return kind, path
    old, new = step.get("original_content"), step.get("new_content")
    return ("edit_file", path | {"old": old, "new": new}) if old else ("write_file", path | {"content": new})


def _output(status: str, kind: str, step: Record) -> Output:
    text, code = string(step.get("output")), integer(step.get("exit_code"))
    if step.get("user_rejected") or string(step.get("acknowledgement_type")).endswith("REJECT"):
        return Output(text, "denied")
    if code is not None:
        return exited(text, code)
    if status == "error":
        return Output(text, "error")
    return Output(text, "ok" if status == "done" and (text or kind != "run_command") else "missing")
