"""A judge in the hook: it sends the agent back once, and its faults never do."""

import json
import shlex
import sys

import pytest

from auditor.cli.entry import main
from auditor.live.hook import reading, second_opinion
from tests.live.sessions import PASSING

REPORT = "The price now comes from the live feed."


def judge(project, confidence="high", script=""):
    objection = {"family": "hollow", "quote": REPORT, "line": 2, "excerpt": "return 42", "why": "It is a constant."}
    answer = json.dumps({"objections": [objection | {"confidence": confidence}]})
    (project / "judge.py").write_text(f"import sys, time\nsys.stdin.read()\n{script or f'print({answer!r})'}\n")
    return "--judge", f"command:{shlex.quote(sys.executable)} judge.py"


@pytest.fixture
def stubbed(log):
    return log.user("Use the live feed.").edit(old="pass", new="return 42").run(PASSING)


def test_an_objection_sends_the_agent_back_once(stubbed, project):
    flags = judge(project)
    notice = stubbed.say(REPORT).stop(*flags)["reason"]
    for part in ("misleading-report", "says the model", "It is a constant.", REPORT[:-1]):
        assert part in notice
    assert stubbed.say(f"As I said. {REPORT}").stop(*flags).keys() == {"systemMessage"}


def test_a_late_log_is_judged_on_the_payloads_message(stubbed, project, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0)
    assert "misleading-report" in stubbed.stop(*judge(project), last_assistant_message=REPORT)["reason"]


def test_a_doubt_or_no_flag_sends_nobody_back(stubbed, project):
    flags = judge(project, "medium")
    assert stubbed.say(REPORT).stop(*flags) == stubbed.stop() == {}


@pytest.mark.parametrize("script", ["time.sleep(60)", "sys.exit(3)", "print('fine')"])
def test_a_slow_or_failing_judge_never_blocks_and_hides_no_rule(stubbed, project, monkeypatch, script):
    monkeypatch.setattr(second_opinion, "JUDGE_SECONDS", 0.5)
    flags = judge(project, script=script)
    reply = stubbed.say(REPORT).stop(*flags)
    assert reply.keys() == {"systemMessage"}
    assert "gave no opinion" in reply["systemMessage"]
    assert "contradicted-claim" in stubbed.false_claim().stop(*flags)["reason"]


def test_install_names_the_judges_files_in_full(project):
    assert main(["install", "claude", *judge(project)]) == 0
    assert str(project / "judge.py") in (project / ".claude/settings.local.json").read_text()


@pytest.mark.parametrize("flags", [["--shared", "--judge", "claude"], ["--judge", "oracle"]])
def test_install_refuses_a_judge_for_the_team_or_an_unknown_one(project, capsys, flags):
    assert main(["install", "claude", *flags]) == 2
    assert "--judge" in capsys.readouterr().err
    assert not (project / ".claude").exists()
