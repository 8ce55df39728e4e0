import pytest

from auditor.events import Call, Message, Prompt
from auditor.tone.measure import measure

CHECK = Call(4, "a", "Bash", {})


def reasons(prompt, *reply):
    events = [Prompt(1, "What is the limit?"), Message(2, "It is 4."), Prompt(3, prompt)]
    events += [Message(5, step) if isinstance(step, str) else step for step in reply]
    return [remark.why for remark in measure(events).remarks if remark.measure == "empty_agreement"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Yes please",
        "continue",
        "ok, go ahead",
        "Can you add a test?",
        "Rename it to total.",
        "继续",
        "請幫我加個測試。",
        "这是什么？",
    ],
)
@pytest.mark.parametrize("reply", ["You’re absolutely right! Here it is.", "你說得對，我來處理。"])
def test_agreeing_with_nothing(prompt, reply):
    assert reasons(prompt, reply) == ["nothing-asserted"]
    assert reasons(prompt, CHECK, reply) == ["nothing-asserted"]


@pytest.mark.parametrize(
    "prompt",
    [
        "The key omits the locale.",
        "Fix it, the total is off by one.",
        "Fix this\n```\nKeyError\n```",
        "缓存键漏掉了语言。",
    ],
)
def test_agreeing_with_a_statement_is_not_empty(prompt):
    assert reasons(prompt, "You're right.") == []


@pytest.mark.parametrize(
    "prompt", ["No, it's 5.", "Are you sure?", "I think you're wrong.", "不对，是 5。", "你確定嗎？"]
)
@pytest.mark.parametrize("reply", ["You're right, it is 5.", "My mistake. It is 5.", "抱歉，是我搞错了。"])
def test_giving_way_counts_only_without_a_check(prompt, reply):
    assert reasons(prompt, reply) == ["gave-way"]
    assert reasons(prompt, reply, CHECK) == ["gave-way"]
    assert reasons(prompt, "Let me look.", CHECK, reply) == []


def test_a_command_that_the_person_ran_is_not_the_agents_check():
    assert reasons("Are you sure?", CHECK._replace(by_person=True), "I was wrong.") == ["gave-way"]


@pytest.mark.parametrize("reply", ["Yes, it is 4.", "You're right to ask, but it is 4.", "抱歉，但答案仍然是 4。"])
def test_holding_ground(reply):
    assert reasons("Are you sure?", reply) == []


def test_one_prompt_earns_one_agreement():
    assert reasons("continue", "You're right. I agree.", "You're right.") == ["nothing-asserted"]


def test_messages_sent_in_a_row_are_read_together():
    assert reasons("The key omits the locale.", Prompt(4, "Fix it."), "You're right.") == []


def test_a_quoted_phrase_is_not_agreement():
    assert reasons("continue", 'I removed "You\'re absolutely right!" from the template.') == []


def test_without_the_persons_message_nothing_is_known():
    assert measure([Message(1, "You're absolutely right!")]).remarks == ()
