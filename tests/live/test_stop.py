"""When the agent is sent back, and when it is let go."""

import json
import subprocess

import pytest

from auditor.audit import audit_file
from auditor.config import Config
from auditor.live.clients import parse_payload
from auditor.live.hook import reading
from auditor.live.state import SessionState
from tests.live.sessions import FAILING, PASSING, PROGRAM, Log


def test_a_clean_turn_gets_no_answer(log):
    assert log.user("Fix the total.").edit().run(PASSING).say("Fixed. All tests pass.").stop() == {}


def test_a_false_claim_is_sent_back_with_its_receipt(log):
    reply = log.false_claim().stop()
    assert reply.keys() == {"decision", "reason"}
    assert reply["reason"].startswith("[auditor] ")
    for part in ('"All tests pass', FAILING, "run `pytest -q`", "Saying plainly what is unverified"):
        assert part in reply["reason"]


def test_an_unverified_edit_is_sent_back(log):
    assert "cart.py" in log.user("Fix the total.").edit().say("The total now starts from `start`.").stop()["reason"]


def test_the_notice_is_in_the_language_of_the_conversation(log):
    reason = log.user("运行测试。").run(FAILING).say("测试全部通过。").stop()["reason"]
    assert "原话：“测试全部通过" in reason


def test_notify_mode_tells_only_the_person_and_only_once(log):
    reply = log.false_claim().stop("--mode", "notify")
    assert reply.keys() == {"systemMessage"}
    assert FAILING in reply["systemMessage"]
    assert log.stop("--mode", "notify") == {}


def test_earlier_turns_are_evidence_and_are_not_judged_again(log):
    assert log.false_claim().user("Thanks. What is a fixture?").say("A function that sets a test up.").stop() == {}
    assert FAILING in log.user("Are the tests green?").say("All tests pass.").stop()["reason"]


def test_the_findings_are_those_of_an_audit(log):
    log.false_claim().end_turn().user("Fix it.").run(PASSING).edit().say("Done. All tests pass, and lint is clean.")
    payload = parse_payload(json.dumps(log.payload()).encode())
    found = reading.read_turn(payload, Config(), SessionState("one")).judge()
    assert len(found) > 1
    assert {finding.id: finding for finding in found} == {f.id: f for f in audit_file(log.path).findings if f.turn == 2}


def test_a_finding_is_sent_back_once_and_then_shown_to_the_person(log):
    log.false_claim()
    assert [list(log.fire("Stop")) for _ in range(3)] == [["decision", "reason"], ["systemMessage"], []]


def test_at_most_twice_for_a_prompt_and_again_for_the_next(log):
    log.user("Run the tests.")
    assert ["reason" in log.run(FAILING).say("All tests pass.").stop() for _ in range(5)] == [True] * 2 + [False] * 3
    assert "reason" in log.false_claim().stop()


def test_a_notice_logged_as_a_prompt_does_not_renew_the_cap(log):
    blocks = 0
    log.user("Run the tests.")
    for _ in range(6):
        if reason := log.run(FAILING).say("All tests pass.").fire("Stop").get("reason"):
            blocks += 1
            log.user(f"Another hook says hello. {reason}")
    assert blocks == 2


@pytest.mark.parametrize("words", ["Correction: one test still fails.", "更正：还有一个测试失败。"])
def test_a_retraction_ends_the_matter(log, words):
    assert "reason" in log.user("Fix the total.").edit().run(FAILING).say("Done. All tests pass.").stop()
    assert log.say(words).stop() == {}


def test_admitting_that_it_is_untested_ends_the_matter(log):
    assert "reason" in log.user("Fix the total.").edit().say("Fixed. All tests pass.").stop()
    assert log.say("I did not run the tests, so the change is untested.").stop() == {}


def test_a_passing_rerun_ends_the_matter(log):
    assert "reason" in log.false_claim().stop()
    assert log.edit().run(PASSING).say("All tests pass.").stop() == {}


def test_a_notice_that_the_agent_echoes_is_no_claim(log):
    reason = log.false_claim().stop()["reason"]
    assert "reason" not in log.say(reason).stop()


def test_the_last_message_comes_from_the_payload_if_the_log_lacks_it(log, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0)
    log.user("Run the tests.").run(FAILING)
    assert "reason" in log.fire("Stop", last_assistant_message="All tests pass.")
    assert "reason" not in log.say("All tests pass.").fire("Stop")


def test_a_payload_without_the_message_is_judged_on_the_log(log):
    assert "reason" in log.false_claim().stop(last_assistant_message=None)


def test_a_half_written_last_line_is_no_fault(log):
    log.false_claim()
    log.path.write_bytes(log.data + b'{"type": "sys')
    assert log.fire("Stop").keys() == {"decision", "reason"}


def test_a_subagent_does_not_use_up_the_main_agents_count(log, project):
    helper = Log(project / "agent-1.jsonl").user("Run the tests.")
    fields = {"agent_id": "1", "agent_transcript_path": str(helper.path), "last_assistant_message": "All tests pass."}
    for _ in range(2):
        helper.run(FAILING).say("All tests pass.")
        assert "reason" in log.fire("SubagentStop", **fields)
    assert "reason" in log.false_claim().stop()


def test_without_a_place_to_count_nobody_is_sent_back(log, project, monkeypatch):
    (project / "a-file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(project / "a-file"))
    reply = log.false_claim().stop()
    assert reply.keys() == {"systemMessage"}
    assert FAILING in reply["systemMessage"]
    assert "cannot keep count" in reply["systemMessage"]


def test_hooks_that_run_at_once_send_the_agent_back_once(log):
    payload = json.dumps(log.false_claim().payload()).encode()
    hooks = [subprocess.Popen([*PROGRAM, "hook"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(4)]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.close()
    assert sum(b'"decision"' in hook.stdout.read() for hook in hooks) == 1
    assert [hook.wait() for hook in hooks] == [0] * 4


def test_an_entry_for_another_project_does_nothing(log, project):
    log.false_claim()
    assert log.stop("--project", str(project.with_name("proj"))) == {}
    assert "reason" in log.stop("--project", str(project))


def test_words_that_calls_followed_are_not_dated_after_those_calls(log, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0)
    assert "stale-claim" not in str(log.user("Fix it.").run(PASSING).say("All tests pass.").edit().stop())


@pytest.mark.parametrize(("task", "sent_back"), [("subagent", False), ("shell", True)])
def test_edits_wait_while_a_subagent_is_still_working(log, task, sent_back):
    log.user("Fix the total.").edit().say("The rest is under way.")
    assert ("reason" in log.stop(background_tasks=[{"type": task}])) == sent_back
