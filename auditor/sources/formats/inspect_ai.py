"""Inspect AI's logs. Each sample is a session. A `.eval` is a zip of them, and a `.json` log lists them."""

import re
from collections.abc import Iterator
from typing import Any

from auditor.events import Event, Gap
from auditor.sources.formats.chat import ChatReader
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output
from auditor.sources.formats.common.transcript import command_in
from auditor.sources.formats.common.values import Record, content_text, records_of
from auditor.sources.reader import MALFORMED

_ATTACHMENT = "attachment://"
_CUT = r"The output of your call to \S+ was too long to be displayed"


class InspectReader(ChatReader):
    """Messages are numbered through all the samples of a file."""

    format = "inspect"
    _position = 0

    @classmethod
    def recognises(cls, record: Record) -> bool:
        is_sample = "epoch" in record and "target" in record and "messages" in record
        return is_sample or ("task" in table(record.get("eval")) and "samples" in record)

    def feed(self, record: Record, line: int) -> Iterator[Event]:
        for sample in record["samples"] if "eval" in record else [record]:
            yield from self._read_sample(sample)

    def _read_sample(self, sample: Record) -> Iterator[Event]:
        messages = _resolved(list(sample["messages"]), table(sample.get("attachments")))
        name = f"{sample['id']}" + (f"_epoch_{sample['epoch']}" if sample["epoch"] != 1 else "")
        if self._position:
            yield from self.next_run(self._position + 1)
        yield from self.context(self._position + 1, session_id=name, time=sample.get("started_at"))
        for message in messages or [{"role": "system"}]:
            self._position += 1
            try:
                yield from self.read_message(message, self._position)
            except MALFORMED:
                yield Gap(self._position, "lost-record")
        if sample.get("error") or sample.get("limit"):
            yield from self.interrupt(self._position)

    def read_message(self, message: Record, line: int) -> Iterator[Event]:
        call = self.awaited(message.get("tool_call_id")) if message["role"] == "tool" else None
        if call is None:
            yield from super().read_message(message, line)
            return
        text, error = content_text(message.get("content")), table(message.get("error"))
        if error:
            reason = string(error.get("message"))
            kind = error.get("type")
            output = Output(
                text or reason, "timeout" if kind == "timeout" else "denied" if kind == "approval" else "error"
            )
        elif command_in(call.arguments):  # the shell tool does not report the exit status
            output = Output(text, cut=bool(re.search(_CUT, text[:200])))
        else:
            output = Output(text)
        yield from self.result(line, call.id, output)

    @staticmethod
    def native_calls(message: Record) -> Iterator[tuple[object, object, object]]:
        for call in records_of(message.get("tool_calls")):
            yield call.get("id"), call["function"], call.get("arguments")


def _resolved(value: Any, attachments: Record) -> Any:
    """The value with each reference to an attachment replaced by its text."""
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    return value
