"""Amp's threads: Anthropic's messages, but with each result in a `run`."""

from collections.abc import Iterable, Iterator

from auditor.events import Event, Status, TurnEnd
from auditor.sources.formats.chat import ChatReader
from auditor.sources.formats.common.fields import integer, string, table
from auditor.sources.formats.common.harness_output import Output, exited
from auditor.sources.formats.common.uris import path_of
from auditor.sources.formats.common.values import Record, content_text, records_of

_STATUSES: dict[str, Status] = {
    "done": "ok",
    "error": "error",
    "cancelled": "interrupted",
    "rejected-by-user": "denied",
    "blocked-on-user": "denied",
}


def thread_folder(thread: Record) -> str:
    """The folder in which a thread was started, or an empty string."""
    trees = records_of(table(table(thread.get("env")).get("initial")).get("trees"))
    return path_of(trees[0].get("uri")) if trees else ""


class AmpReader(ChatReader):
    format = "amp"
    subagent_tools = ("Task",)

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return string(record.get("id")).startswith("T-") and isinstance(record.get("messages"), list)

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        return self.context(line, session_id=document["id"], cwd=thread_folder(document), time=document.get("created"))

    def read_agent(self, message: Record, line: int) -> Iterator[Event]:
        yield from self.context(line, model=table(message.get("usage")).get("model"))
        yield from super().read_agent(message, line)
        state = table(message.get("state"))
        if state.get("type") == "cancelled":
            yield from self.interrupt(line)
        elif state.get("stopReason") == "end_turn":
            yield TurnEnd(line)

    def read_result_block(self, block: Record, line: int) -> Iterator[Event]:
        run = block["run"]
        status, result = _STATUSES.get(run["status"], "missing"), run.get("result")
        fields = table(result)
        if status == "ok" and "exitCode" in fields:
            output = exited(string(fields.get("output")), integer(fields["exitCode"]))
        else:
            error = table(run.get("error")).get("message")
            output = Output(content_text(error or fields.get("content") or result), status)
        return self.result(line, block["toolUseID"], output)
