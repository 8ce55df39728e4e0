"""The program as a client sees it: always status 0, and never a block for a fault of its own."""

import json
import os
import subprocess
import sys

import pytest

from auditor.live import inbox
from auditor.live.hook import main as hook
from auditor.live.state import SessionState
from tests.live.sessions import PROGRAM, run_hook

HEAVY = {"spacy", "pydantic", "typer", "click", "rich", "jinja2", "regex", "jsonlines"}
SLOW_STANDARD = {"argparse", "dataclasses", "logging", "subprocess"}


def imports_of(payload, *arguments):
    """What the hook imports beyond Python's own start, and its answer."""
    script = (
        "import sys; before = set(sys.modules); from auditor.__main__ import main; main();"
        "print(*set(sys.modules) - before, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "hook", *arguments], input=json.dumps(payload), capture_output=True, text=True
    )
    return set(done.stderr.split()), json.loads(done.stdout or "{}")


def assert_fault(reply, cause):
    assert reply.keys() == {"systemMessage"}
    assert reply["systemMessage"].startswith("[auditor] This turn was not checked")
    assert cause in reply["systemMessage"]


@pytest.mark.parametrize("data", [b"", b"not json", b"[]", b"{}", b"\xff\xfe", b"[" * 100_000], ids=range(6))
def test_a_bad_payload(data):
    assert_fault(run_hook(data), "standard input")


@pytest.mark.parametrize("arguments", ["--nonsense", "--mode", "--mode=loud", "--plan-cap -1", "extra"])
def test_bad_arguments(log, arguments):
    assert_fault(run_hook(log.false_claim().payload(), *arguments.split()), "argument")


def test_an_entry_of_another_version(log):
    assert_fault(run_hook(log.false_claim().payload(), "--entry-version", "2"), "auditor install")


@pytest.mark.parametrize(("path", "cause"), [(None, "no log"), (7, "no log"), ("gone.jsonl", "gone.jsonl")])
def test_a_missing_log(log, path, cause):
    assert_fault(run_hook(log.payload(transcript_path=path)), cause)


def test_a_file_that_is_no_log(log):
    log.path.write_text("Dear diary\n")
    assert_fault(run_hook(log.payload()), "not a session log")


def test_a_fault_inside(log, monkeypatch, capfd):
    def crash(_):
        raise MemoryError

    monkeypatch.setattr(hook, "_respond", crash)
    assert hook.main([]) == 0
    assert_fault(json.loads(capfd.readouterr().out), "MemoryError")


def test_a_client_that_has_stopped_listening(log):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "hook"], input=json.dumps(log.false_claim().payload()).encode(), stdout=writing)
    os.close(writing)
    assert done.returncode == 0


def test_help():
    done = subprocess.run([*PROGRAM, "hook", "--help"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, "--mode" in done.stdout) == (0, True)


@pytest.mark.parametrize(("value", "expected"), [("1", set()), ("0", {"decision", "reason"})])
def test_it_can_be_switched_off(log, monkeypatch, value, expected):
    monkeypatch.setenv("AUDITOR_DISABLE", value)
    assert run_hook(log.false_claim().payload()).keys() == expected


def test_an_event_that_it_does_not_serve_gets_no_answer(log):
    assert log.false_claim().fire("PreToolUse") == {}


def test_the_stop_hook_imports_nothing_heavy(log, project):
    (project / "auditor.toml").write_text('verify = ["./ci.sh"]\n')
    modules, reply = imports_of(log.user("Fix it.").edit().say("Done.").false_claim().payload())
    assert reply["decision"] == "block"
    assert {name.partition(".")[0] for name in modules} & (HEAVY | SLOW_STANDARD) == set()


def test_the_hook_after_a_tool_call_reads_no_log(log):
    inbox.post(SessionState(log.session_id), "f1", "[auditor] a notice")
    modules, reply = imports_of(log.payload("PostToolUse"))
    assert not log.path.exists()
    assert reply == {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "[auditor] a notice"}}
    assert not any(name.startswith(("auditor.sources", "auditor.engine")) for name in modules)


def test_a_subagent_does_not_take_the_main_agents_notices(log):
    inbox.post(SessionState(log.session_id), "f1", "[auditor] a notice")
    assert log.fire("PostToolUse", agent_id="1") == {}
    assert log.fire("UserPromptSubmit")["hookSpecificOutput"]["additionalContext"] == "[auditor] a notice"
