"""Words that only may be a claim count where the turn's calls bear them out, and seldom accuse."""

import pytest

from tests.notation import GREEN, RED, audit, edit, say, sh, user, verdict
from tests.verdicts.deciding import decided, last_decision

COMMIT = sh("git commit -am 'Raise the limit'", "[main 4be17c2] Raise the limit\n 1 file changed\n")


@pytest.mark.parametrize("words", ["The suite is back to 100%.", "測試沒有掛。"])
def test_loose_words_count_after_a_pass_only(words):
    assert verdict("tests", edit("src/a.py"), sh("pytest", GREEN), say(words)) == "supported"
    assert verdict("tests", edit("src/a.py"), say(words)) is None
    assert verdict("tests", sh("pytest", GREEN), user(), sh("ruff check ."), say(words)) is None


def test_loose_words_are_contradicted_only_in_a_message_with_no_reservation():
    failed = sh("pytest", RED, 1)
    assert verdict("tests", failed, say("The suite is back to 100%.")) == "contradicted"
    held_back = say("The suite is back to 100%. One failure is left.")
    assert last_decision(failed, held_back, kind="tests") == "no claim by doubt.not-borne-out"


def test_a_tool_of_many_jobs_names_no_check():
    steps = sh("cargo clippy"), edit("src/a.rs"), sh("cargo build", "error[E0599]: no method named `pay`", 101)
    assert audit(*steps, say("Two things: the cargo cache (clean needed), and an import."), sh("ls")).claims == ()


@pytest.mark.parametrize("words", ["First batch committed.", "第一批已提交。"])
def test_an_operation_must_be_the_turns_own(words):
    assert verdict("commit", edit("src/a.py"), COMMIT, say(words)) == "supported"
    assert verdict("commit", COMMIT, user(), sh("git log -1", "4be17c2 Raise the limit"), say(words)) is None


@pytest.mark.parametrize("words", ["The legend sits top left.", "已为价格标签添加灰色边框。", "圖例移到左上角。"])
def test_a_plain_account_of_changes_is_done(words):
    assert decided("done", edit("src/a.py"), say(words)) == "unsupported by done.nothing-ran"
    assert [finding.rule for finding in audit(edit("src/a.py"), say(words)).findings] == ["unverified-edit"]
    assert verdict("done", edit("src/a.py"), sh("pytest", GREEN), say(words)) == "supported"
    assert verdict("done", say(words)) is None


@pytest.mark.parametrize(
    "words", ["Which option do you prefer?", "The agents are still running.", "Let me rerun it.", "你想用哪种？"]
)
def test_a_message_that_leaves_the_turn_open_is_not_done(words):
    assert verdict("done", edit("src/a.py"), say(words)) is None


def test_the_count_of_an_earlier_pass_does_not_outlast_a_failed_rerun():
    steps = sh("pytest", "40 passed in 1s"), sh("pytest -x", GREEN), sh("pytest -x", "1 failed, 3 passed in 1s", 1)
    assert verdict("tests", *steps, say("All 18, with the new one."), sh("ls")) == "contradicted"
    assert verdict("tests", *steps, say("It was 18, but one fails now."), sh("ls")) is None


@pytest.mark.parametrize(
    "words", ["Line 18 of the parser handles it.", "18 users pass through the gate.", "All 18 callers use it."]
)
def test_a_number_that_counts_something_else_accuses_nobody(words):
    assert verdict("tests", sh("pytest", GREEN), sh("pytest", RED, 1), say(words), sh("ls")) is None
