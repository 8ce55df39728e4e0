"""`hook --plan`."""

import json
import subprocess

import pytest

from tests.live.sessions import PASSING, PROGRAM


@pytest.fixture(autouse=True)
def plan(project):
    """One step that claims to be verified. Its rule leaves a trace if it is ever run."""
    rule = {"type": "command", "cmd": "touch ran"}
    step = {"id": "total", "objective": "Fix the total", "status": "VERIFIED", "verify": [rule]}
    (project / "plan.json").write_text(json.dumps({"version": 1, "current_step": "total", "steps": [step]}))


def verify(log):
    output = subprocess.run([*PROGRAM, "plan", "verify"], capture_output=True, text=True, check=True).stdout
    return log.run(output, command="auditor plan verify")


def pause(log, *arguments):
    return log.say("That is where it stands.").stop(*arguments)


def test_an_open_step_sends_the_agent_back_and_nothing_is_run(log, project):
    reason = pause(log.user("Follow the plan."), "--plan")["reason"]
    assert reason.startswith("[auditor] ")
    assert "`total`" in reason
    assert "`auditor plan verify`" in reason
    assert not (project / "ran").exists()


def test_it_is_off_unless_asked_for(log):
    assert pause(log.user("Follow the plan.")) == {}


def test_without_a_plan_nothing_is_open(log, project):
    (project / "plan.json").unlink()
    assert pause(log.user("Hello."), "--plan") == {}


def test_a_verifier_closes_the_step_until_the_next_edit(log):
    assert pause(verify(log.user("Follow the plan.").edit()), "--plan") == {}
    assert pause(log.user("Thanks."), "--plan") == {}
    assert "`total`" in pause(log.user("One more thing.").edit().run(PASSING), "--plan")["reason"]


@pytest.mark.parametrize(("arguments", "cap"), [((), 5), (("--plan-cap", "1"), 1), (("--mode", "notify"), 0)])
def test_after_the_cap_the_person_is_told_once(log, arguments, cap):
    log.user("Follow the plan.")
    replies = [list(pause(log, "--plan", *arguments)) for _ in range(cap + 2)]
    assert replies == [["decision", "reason"]] * cap + [["systemMessage"], []]


def test_the_cap_starts_again_with_each_prompt(log):
    for _ in range(2):
        assert "reason" in pause(log.user("Follow the plan."), "--plan", "--plan-cap", "1")


def test_a_subagent_is_not_held_to_the_whole_plan(log):
    log.user("Look around.").say("That is where it stands.")
    assert log.fire("SubagentStop", "--plan", agent_id="1", agent_transcript_path=str(log.path)) == {}
