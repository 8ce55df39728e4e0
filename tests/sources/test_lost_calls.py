"""A call that is lost may have been any edit, so it leaves a gap."""

import pytest

from auditor.events import Context, Gap, Message
from tests.sources.logs import bash, calls, exits, gets, meta, only, read, says, speaks, user

GEMINI = {"sessionId": "s1", "projectHash": "0"}
RESPONSE = {"functionResponse": {"id": "c", "response": {"output": "ok"}}}
LOST = {
    "claude": [user("Go"), gets("c", "ok"), says("Done.")],
    "codex": [meta(), exits("c", 0), speaks("assistant", "Done.")],
    "gemini": [GEMINI, {"type": "user", "content": [RESPONSE]}, {"type": "gemini", "content": "Done."}],
}
LATE = {
    "claude": [user("Go"), gets("c", "ok"), bash("c", "make"), says("Done.")],
    "codex": [meta(), exits("c", 0), calls("c", "exec_command", cmd="make"), speaks("assistant", "Done.")],
}


@pytest.mark.parametrize("client", LOST)
def test_a_result_without_its_call_is_a_gap_before_the_agent_speaks(client):
    assert only(Gap | Message, read(*LOST[client])) == [Gap(2, "lost-record", "c"), Message(3, "Done.")]


@pytest.mark.parametrize("client", LOST)
def test_it_is_a_gap_at_the_end_of_a_log_too(client):
    assert only(Gap, read(*LOST[client][:2])) == [Gap(2, "lost-record", "c")]


@pytest.mark.parametrize("client", LATE)
def test_a_call_that_comes_after_its_result_leaves_none(client):
    assert only(Gap, read(*LATE[client])) == []


def test_a_result_may_be_written_ahead_of_the_words_before_its_call():
    words, call, result = says("Let me look."), bash("c", "make"), gets("c", "ok")
    assert only(Gap, read(user("Go"), result, words, call)) == []


def test_a_log_that_starts_with_a_result_continues_earlier_work():
    events = read(gets("c", "ok"), says("Done."))
    assert only(Gap, events) == []
    assert any(context.resumed for context in only(Context, events))
