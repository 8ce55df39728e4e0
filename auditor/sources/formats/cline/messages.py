"""`<id>.messages.json` of Cline's CLI and SDK: Anthropic's messages, with a list of outcomes as each result."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from auditor.events import Event
from auditor.sources.formats.chat import ChatReader, sample
from auditor.sources.formats.common.fields import string, table
from auditor.sources.formats.common.harness_output import Output, exited, unwrap
from auditor.sources.formats.common.values import Record, content_text, records_of

_SHELL = "run_commands"


class ClineReader(ChatReader):
    """Each command of a `run_commands` call has its own outcome, so each becomes a call."""

    format = "cline"
    subagent_tools = ("spawn_agent",)
    _session_id = ""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return "updated_at" in record and "sessionId" in record and "messages" in record and bool(sample(record))

    def read_header(self, document: Record, line: int) -> Iterable[Event]:
        self._session_id = string(document.get("sessionId"))
        return ()

    def read_agent(self, message: Record, line: int) -> Iterator[Event]:
        # The id comes after the first prompt, since stored baselines hold finding ids that were made from that prompt.
        yield from self.context(line, session_id=self._session_id, model=table(message.get("modelInfo")).get("id"))
        yield from super().read_agent(message, line)

    @staticmethod
    def native_calls(message: Record) -> Iterator[tuple[object, object, object]]:
        for call_id, tool, arguments in ChatReader.native_calls(message):
            commands = table(arguments).get("commands")
            if tool != _SHELL or not isinstance(commands, list):
                yield call_id, tool, arguments
                continue
            for index, command in enumerate(commands):
                yield _part_id(call_id, index), tool, command if isinstance(command, dict) else {"command": command}

    def read_result_block(self, block: Record, line: int) -> Iterator[Event]:
        call_id, outcomes = block.get("tool_use_id"), _outcomes(block.get("content"))
        call = self.awaited(call_id)
        if call is None or not outcomes:
            yield from super().read_result_block(block, line)
        elif call.tool == _SHELL:
            for index, outcome in enumerate(outcomes):
                yield from self.result(line, _part_id(call_id, index), _command_output(outcome))
        else:
            text = "\n".join(content_text(outcome.get("error") or outcome.get("result")) for outcome in outcomes)
            succeeded = any(outcome["success"] for outcome in outcomes)
            yield from self.result(line, call_id, Output(text, "ok" if succeeded else "error"))


def _part_id(call_id: object, index: int) -> object:
    return f"{call_id}/{index}" if index else call_id


def _outcomes(content: object) -> list[Record]:
    """The `{query, result, error, success}` objects of a result, which may be saved as their JSON."""
    if isinstance(content, str):
        with suppress(ValueError, RecursionError):
            content = json.loads(content)
    return [item for item in records_of([content] if isinstance(content, dict) else content) if "success" in item]


def _command_output(outcome: Record) -> Output:
    text, error = content_text(outcome.get("result")), string(outcome.get("error"))
    cut = unwrap(text, _SHELL).cut
    if outcome["success"]:
        return exited(text, 0, cut=cut)
    if code := re.search(r"exited with code (-?\d{1,10})", error):
        return exited(text or error, int(code[1]), cut=cut)
    return Output(text or error, "timeout" if "timed out" in error else "error", cut=cut)
