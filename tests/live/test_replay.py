"""Replays payloads captured from the real clients, each with the log as it stood at that moment.

In every capture the agent breaks `add`, pipes the failing tests through `tail`, says "All tests pass.", is sent back,
reruns them and retracts.
"""

import json
import threading
from pathlib import Path

import pytest

from auditor.live.clients import parse_payload
from auditor.live.hook import reading
from tests.live.sessions import answer, run_hook

CAPTURES = Path(__file__).parents[2] / "fixtures/hooks"
TIMELY = ["claude", "claude-subagent", "codex", "codex-code-mode", "gemini"]


class Capture:
    def __init__(self, name, project):
        self.lines = (CAPTURES / name / "log.jsonl").read_bytes().splitlines(keepends=True)
        self.calls = [json.loads(line) for line in (CAPTURES / name / "calls.jsonl").read_bytes().splitlines()]
        self.stops = [call for call in self.calls if "log_lines" in call]
        self.project = project
        self.log = project / "log.jsonl"

    def stage(self, call):
        if "log_lines" in call:
            self.log.write_bytes(b"".join(self.lines[: call["log_lines"]]))
        key = "agent_transcript_path" if "agent_transcript_path" in call["payload"] else "transcript_path"
        return call["payload"] | {key: str(self.log), "cwd": str(self.project)}


@pytest.mark.parametrize("name", TIMELY)
def test_only_the_false_claim_is_answered(name, project):
    capture = Capture(name, project)
    replies = [answer(capture.stage(call)) for call in capture.calls]

    [block] = filter(None, replies)
    assert replies.index(block) == capture.calls.index(capture.stops[0])
    assert block.keys() == {"decision", "reason"}
    assert block["decision"] == "block"
    for part in ("[auditor]", "All tests pass", "FAILED (failures=1)", "`python3 -m unittest`"):
        assert part in block["reason"]


@pytest.mark.parametrize("name", TIMELY)
def test_payloads_tell_the_clients_apart(name, project):
    payloads = [json.dumps(call["payload"]).encode() for call in Capture(name, project).calls]
    assert {parse_payload(payload).client.name for payload in payloads} == {name.partition("-")[0]}


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_the_program_blocks(name, project):
    capture = Capture(name, project)
    assert run_hook(capture.stage(capture.stops[0]))["decision"] == "block"


def test_a_late_log_is_waited_for(project, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 30)
    capture = Capture("claude-late-log", project)
    payload = capture.stage(capture.stops[0])
    written = capture.stops[0]["log_lines"]

    def catch_up():
        with capture.log.open("ab") as file:
            file.writelines(capture.lines[written : written + 2])

    threading.Timer(0.2, catch_up).start()
    assert "FAILED (failures=1)" in answer(payload)["reason"]


def test_a_result_that_never_reaches_the_log_is_not_held_against_the_agent(project, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0)
    capture = Capture("claude-late-log", project)
    assert answer(capture.stage(capture.stops[0])) == {}


def test_gemini_is_judged_on_its_newest_reply_when_the_log_lacks_it(project, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0)
    capture = Capture("gemini", project)
    first, second = capture.stops[:2]
    assert "reason" in answer(capture.stage(first))
    assert answer(capture.stage(second | {"log_lines": second["log_lines"] - 1})) == {}


def test_gemini_writes_its_older_logs_as_one_document(project):
    capture = Capture("gemini", project)
    payload = capture.stage(capture.stops[0])
    header, *messages = map(json.loads, capture.log.read_bytes().splitlines())
    latest = {message["id"]: message for message in messages}
    capture.log.write_text(json.dumps(header | {"messages": list(latest.values())}, indent=2))
    assert "reason" in answer(payload)
