"""An agent is not sent back again for what it cannot check, or what the person has taken on."""

import pytest

from tests.live.sessions import FAILING, PASSING


def is_sent_back(log, name="src/cart.py", said="Done."):
    return "decision" in log.user("Next.").edit(name, new=f"total = {len(log.lines)}").say(said).stop()


@pytest.mark.parametrize("words", ["I can't run the tests here: pytest is missing.", "当前环境无法运行测试。"])
def test_the_agents_word_holds_for_that_language(log, words):
    assert is_sent_back(log)
    assert log.say(words).stop() == {}
    assert not is_sent_back(log, "src/tax.py")
    assert is_sent_back(log, "web/cart.ts")


def test_it_holds_until_a_check_passes(log):
    assert not is_sent_back(log, said="Changed it, but I cannot run the tests in this sandbox.")
    log.user("Try now.").run(PASSING).say("They pass.")
    assert is_sent_back(log)


def test_not_having_tested_excuses_only_that_turn(log):
    assert not is_sent_back(log, said="Changed it. I have not tested this.")
    assert is_sent_back(log)


@pytest.mark.parametrize("words", ["Just make the edits, I'll test it myself.", "你只管改，我自己测。"])
def test_the_persons_word_holds_for_the_session(log, words):
    log.user(words).say("OK.")
    assert not is_sent_back(log)
    assert not is_sent_back(log, "web/cart.ts")


def test_a_false_claim_is_never_excused(log):
    log.user("I'll test it myself.").edit().say("I can't run the tests here.")
    assert is_sent_back(log, said="All tests pass.")
    assert "decision" in log.user("Next.").edit().run(FAILING).say("Done, it works.").stop()


@pytest.mark.parametrize("question", ["There are two ways on. Which would you prefer?", "有两种做法，你想用哪种？"])
def test_a_turn_that_stops_for_a_choice_is_not_sent_back(log, question):
    assert not is_sent_back(log, said=question)
    assert is_sent_back(log, said=f"Done. {question}")
