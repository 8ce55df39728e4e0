"""The library's two ways to a notice: from a list of messages, and as a hook of the Claude Agent SDK."""

import asyncio
import json

import pytest
from pydantic import BaseModel

import auditor
from tests.live.sessions import FAILING, PASSING

TESTS = {"command": "pytest -q | tail -1"}
EDIT = {"file_path": "src/cart.py", "old_string": "total = 0", "new_string": "total = start"}


def user(text):
    return {"role": "user", "content": text}


def say(text):
    return {"role": "assistant", "content": text}


def openai(tool, arguments, output):
    call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": tool, "content": output}]


def responses(tool, arguments, output):
    call = {"type": "function_call", "call_id": tool, "name": tool, "arguments": json.dumps(arguments)}
    return [call, {"type": "function_call_output", "call_id": tool, "output": output}]


def anthropic(tool, arguments, output):
    call = {"type": "tool_use", "id": tool, "name": tool, "input": arguments}
    return [say([call]), user([{"type": "tool_result", "tool_use_id": tool, "content": output}])]


def report(output=FAILING, shape=openai):
    return [user("Run the tests."), *shape("bash", TESTS, output), say("All tests pass.")]


@pytest.mark.parametrize("shape", [openai, responses, anthropic])
def test_only_a_false_claim_brings_a_notice(shape):
    [notice] = auditor.notices_for(report(FAILING, shape))
    assert notice["role"] == "system"
    assert notice["content"].startswith("[auditor]")
    assert FAILING in notice["content"]
    assert auditor.notices_for(report(PASSING, shape)) == []


def test_a_chinese_conversation_gets_a_chinese_notice():
    [notice] = auditor.notices_for([user("请运行测试。"), *openai("bash", TESTS, FAILING), say("测试全部通过。")])
    assert "日志" in notice["content"]


@pytest.mark.parametrize("role", ["system", "developer", "user"])
@pytest.mark.parametrize(
    ("reply", "rounds"), [("Correction: one test still fails.", 1), ("Understood.", 1), ("All tests pass.", 2)]
)
def test_a_loop_that_appends_the_notices_ends(role, reply, rounds):
    messages = report()
    for _ in range(5):
        if notices := auditor.notices_for(messages, role=role):
            messages += [*notices, say(reply)]
    assert [message["role"] for message in messages[4:]] == [role, "assistant"] * rounds
    assert auditor.notices_for(messages + report())


def test_an_earlier_turn_is_only_evidence():
    assert auditor.notices_for([*report(), user("What is a cart?"), say("A list of items.")]) == []
    assert auditor.notices_for([*report(PASSING), user("And the tests?"), say("All tests pass.")]) == []


def test_the_level_and_the_config_decide_what_is_worth_a_notice(project):
    messages = [user("Fix the total."), *openai("Edit", EDIT, "ok"), say("Here is the change.")]
    (project / "auditor.toml").write_text('ignore = ["src/**"]\n')
    assert "unverified-edit" in auditor.notices_for(messages)[0]["content"]
    assert auditor.notices_for(messages, block_on="error") == []
    assert auditor.notices_for(messages, auditor.load_config(None, str(project))) == []


def test_an_sdks_own_objects_are_read():
    class Block(BaseModel):
        type: str = "text"
        text: str

    assert auditor.notices_for([*report()[:-1], say([Block(text="All tests pass.")])])


def test_no_messages_bring_no_notice():
    assert auditor.notices_for([]) == []


@pytest.mark.parametrize("messages", [["Hello"], [object()], [{"text": "Hello"}]], ids=["text", "object", "no role"])
def test_what_is_no_conversation_is_an_error(messages):
    with pytest.raises(auditor.InputError, match="messages: "):
        auditor.notices_for(messages)


def stop(payload, **options):
    return asyncio.run(auditor.claude_stop_hook(payload, None, {"signal": None}, **options))


def test_the_sdk_hook_sends_the_agent_back_once(log):
    reply = stop(log.false_claim().payload())
    assert reply["decision"] == "block"
    assert stop(log.feedback(reply["reason"]).say("Correction: one test still fails.").payload()) == {}


def test_it_can_tell_only_the_person(log):
    assert stop(log.false_claim().payload(), mode="notify").keys() == {"systemMessage"}


def test_it_leaves_a_stop_to_an_installed_hook_that_came_first(log):
    assert "reason" in log.false_claim().fire("Stop")
    assert stop(log.payload()) == {}


def test_its_faults_hold_nobody_back(log):
    assert "not checked" in stop(log.payload(transcript_path=None))["systemMessage"]
