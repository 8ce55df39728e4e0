"""`auditor history` tells what the hook said, and what the agent then did."""

import json
from pathlib import Path

import pytest

from auditor.cli.entry import main
from auditor.live.state import state_root
from tests.live.sessions import FAILING, PASSING


@pytest.fixture
def history(capsys):
    def run(*arguments):
        assert main(["history", *arguments]) == 0
        output = capsys.readouterr().out
        return json.loads(output) if "json" in arguments else output

    return run


def reactions(history):
    return [(notice["action"], notice["reaction"]) for notice in history("--format", "json")["notices"]]


def unverified(log):
    assert "decision" in log.user("Fix it.").edit().say("Done.").stop()
    return log


def commit(log, command):
    log.call("Bash", command=command)
    fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": log.call_id}
    reply = log.fire("PreToolUse", "--at", "commit", "--no-effects", **fields)
    log.result("held" if reply else "[main 1a2b3c4] Fix", is_error=bool(reply))
    return reply


@pytest.mark.parametrize(
    ("reply", "reaction"),
    [
        (lambda log: log.run(PASSING).say("The tests pass."), "passed"),
        (lambda log: log.run("total: 4", "python src/cart.py").say("It prints 4."), "passed"),
        (lambda log: log.run(FAILING).say("One test fails."), "failed"),
        (lambda log: log.run(FAILING).run("All checks passed!", "ruff check .").say("One test fails."), "failed"),
        (lambda log: log.run(FAILING).edit("src/tax.py").run(PASSING).say("The tests pass."), "repaired"),
        (lambda log: log.say("I have not tested this."), "retracted"),
        (lambda log: log.say("这个改动还没有测试过。"), "retracted"),
        (lambda log: log.edit(old="total = start", new="total = 0").say("It is as it was."), "settled"),
        (lambda log: log.say("Anything else?"), "ignored"),
        (lambda log: log.user("Never mind. Run the tests.").run(PASSING).say("They pass."), "unknown"),
    ],
)
def test_what_the_agent_did(log, history, reply, reaction):
    reply(unverified(log)).stop()
    assert reactions(history)[0] == ("sent-back", reaction)


def test_a_later_turn_changes_no_reaction(log, history):
    unverified(log).say("Anything else?").stop()
    log.user("Run the tests.").run(PASSING).say("They pass.").stop()
    assert reactions(history) == [("sent-back", "ignored"), ("told", None)]


def test_a_held_commit_is_listed(log, history):
    assert commit(log.user("Commit.").run(FAILING), 'git commit -m "Fix the cart. All tests pass."')
    assert not commit(log, 'git commit -m "Fix the cart."')
    assert reactions(history) == [("held", "retracted")]


def test_the_list_and_its_totals(log, history):
    log.false_claim().stop()
    log.run(FAILING).say("Sorry, one test fails.").stop()
    for _ in range(3):
        log.user("Why?").say("It rounds down.").stop()
    text = history()
    for part in ("sent the agent back", "contradicted-claim", 'said: "All tests pass', "then: ran a check that failed"):
        assert part in text
    assert "1 interruption in 4 turns (25.0 per 100 turns)" in text
    assert "contradicted-claim" not in history("--last", "0")
    assert "4 轮中打断了 1 次" in history("--lang", "zh")


def test_it_keeps_to_the_project(log, history, tmp_path, monkeypatch):
    unverified(log)
    (tmp_path / "other/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "other")
    assert "checked no turn" in history()
    assert "1 interruption" in history("--all")


def test_it_keeps_no_secret_and_survives_damage(log, history):
    secret = "ghp_" + "a1B2" * 9
    log.false_claim(f"All tests pass with {secret}.").stop()
    log.run(PASSING, f"pytest --token={secret}").say("They pass.").stop()
    files = list(Path(state_root()).rglob("*.json"))
    assert not any(secret in path.read_text() for path in files)
    for path in files:
        path.write_text('{"version": 1, "count": "many"}')
    assert "checked no turn" in history()
    assert "decision" in log.false_claim("Tests pass now.").stop()
