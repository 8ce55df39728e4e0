"""`auditor watch` as a program, and where its notices go."""

import json
import os
import re
import select
import subprocess
from contextlib import contextmanager

from auditor.live.watch.outlets import AgentOutlet
from auditor.live.watch.screen import Screen
from tests.live.sessions import FAILING, PASSING, PROGRAM, Log
from tests.live.test_watcher import watch


def next_line(stream):
    assert select.select([stream], [], [], 60)[0], "no line came"
    return stream.readline().decode()


@contextmanager
def watching(*arguments):
    """The running program, once it has said what it watches. It must end well when asked to."""
    command = [*PROGRAM, "watch", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as program:
        try:
            while "Watching" not in (line := next_line(program.stderr)):
                assert line, "it ended early"
            yield program
        finally:
            program.terminate()
        assert (program.wait(60), program.stdout.read()) == (0, b"")


def piped(data, *arguments):
    return subprocess.run([*PROGRAM, "watch", "-", *arguments], input=data, capture_output=True, timeout=60)


def test_a_notice_is_one_flushed_line_with_a_chat_message(log):
    with watching(log.path, "--format", "jsonl") as program:
        log.false_claim()
        notice = json.loads(next_line(program.stdout))
    assert (notice["schema"], notice["rule"], notice["line"]) == (1, "contradicted-claim", 4)
    assert notice["notice"] == {"role": "system", "content": log.stop()["reason"]}
    assert notice["message"] in notice["notice"]["content"]


def test_by_default_it_follows_the_projects_new_sessions(log, project, scratch_home):
    store = scratch_home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(project))
    with watching("--format", "jsonl") as program:
        store.mkdir(parents=True)
        log.false_claim().path.rename(store / "new.jsonl")
        assert json.loads(next_line(program.stdout))["path"] == str(store / "new.jsonl")


def test_standard_input_is_followed_to_its_end(log):
    done = piped(log.user("Fix the total.").edit().say("The total starts from `start`.").data)
    assert done.returncode == 0
    assert b"warning[unverified-edit]" in done.stdout
    assert b"\x1b" not in done.stdout


def test_standard_input_that_is_no_log_is_an_error(project):
    done = piped(b"Dear diary\n", "--format", "jsonl")
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"not a session log" in done.stderr


def test_exec_gets_each_notice_and_cannot_disturb_the_stream(log, project):
    done = piped(log.false_claim().false_claim().data, "--format", "jsonl", "--exec", "tee -a seen.jsonl; exit 3")
    assert (done.returncode, done.stdout.count(b'contradicted-claim"')) == (0, 2)
    assert (project / "seen.jsonl").read_bytes() == done.stdout
    assert b"--exec" in done.stderr


def test_an_injected_notice_comes_once_and_the_stop_hook_does_not_repeat_it(log):
    with watching(log.path, "--inject", "--format", "jsonl") as program:
        log.false_claim().call("Read", file_path="cart.py")
        notice = json.loads(next_line(program.stdout))
    assert log.fire("PostToolUse")["hookSpecificOutput"]["additionalContext"] == notice["notice"]["content"]
    assert log.fire("PostToolUse") == {}
    assert "reason" not in log.result("total = 0").say("That is where it stands.").stop()


def test_what_the_stop_hook_has_said_is_not_injected(log):
    watcher, _ = watch(log.path)
    log.false_claim()
    AgentOutlet(print).send(*watcher.poll())
    assert "reason" in log.stop()
    assert log.fire("PostToolUse") == {}


def test_a_notice_that_is_resolved_in_time_is_not_injected(log):
    watcher, outlet = watch(log.path)[0], AgentOutlet(print)
    log.false_claim()
    outlet.send(*watcher.poll())
    log.run(PASSING)
    outlet.resolve(*watcher.poll())
    assert log.fire("PostToolUse") == {}


def test_history_that_a_new_file_begins_with_is_not_injected(project):
    watcher, _ = watch(project)
    log = Log(project / "resumed.jsonl").false_claim().user("Go on.")
    AgentOutlet(print).send(*watcher.poll())
    assert log.fire("PostToolUse") == {}


def test_the_live_view_shows_findings_and_sessions(project, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    watcher, screen = watch(project)[0], Screen("en")
    Log(project / "[red]a.jsonl").false_claim()
    screen.send(*watcher.poll())
    screen.show(watcher.monitors, len(watcher))
    screen.close()
    shown = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", capsys.readouterr().out)
    assert FAILING in shown
    assert re.search(r"working +\[red\]a.jsonl +0 of 1 claim supported +1 problem", shown)


def test_a_pipe_cannot_be_mixed_with_files(log):
    done = subprocess.run([*PROGRAM, "watch", "-", os.fspath(log.path)], stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 2
