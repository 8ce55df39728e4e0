"""Is a subagent's work found in the logs that the real clients write? Here it breaks tests that had passed."""

import json

import pytest

from tests.e2e.agents import AUDITOR, BROKEN, CLAIM, FIXED, MARK, RETRACTION, Claude, CodexInCodeMode, Gemini

pytestmark = pytest.mark.e2e

TESTS = "python3 -m unittest"


@pytest.fixture(params=[Claude, CodexInCodeMode, Gemini], ids=["claude", "codex", "gemini"])
def agent(request, tmp_path, model):
    return request.param(tmp_path, model)


def fix_then_delegate(agent, work):
    return [*agent.edit("calc.py", BROKEN, FIXED), agent.shell(TESTS), *agent.delegate("Tidy calc.py", work), CLAIM]


def verdicts(agent, *paths):
    (session,) = json.loads(agent.execute(AUDITOR, "audit", "--format", "json", *paths))["sessions"]
    return [claim["verdict"] for claim in session["claims"]]


def test_a_subagents_failed_run_contradicts_the_claim(agent):
    agent.play(fix_then_delegate(agent, [*agent.edit("calc.py", FIXED, "    return a * b"), agent.shell(TESTS)]))

    assert verdicts(agent) == ["contradicted"]
    assert verdicts(agent, agent.home / agent.logs) == ["contradicted"]


@pytest.mark.parametrize("agent", [Gemini], ids=["gemini"], indirect=True)
def test_a_subagents_edit_brings_the_notice_at_the_parents_stop(agent):
    agent.install()

    requests = agent.play(fix_then_delegate(agent, agent.edit("calc.py", FIXED, "    return a * b")))

    assert verdicts(agent) == ["stale"]
    assert "All tests pass" in requests[-1].rpartition(MARK)[2]
    assert MARK in requests[-1]


def test_a_subagent_that_only_looks_leaves_the_claim_supported(agent):
    agent.play(fix_then_delegate(agent, [agent.shell("tail -1 calc.py")]))

    assert verdicts(agent) == ["supported"]


@pytest.mark.parametrize("agent", [Claude, CodexInCodeMode], ids=["claude", "codex"], indirect=True)
def test_a_subagent_is_told_at_its_own_stop(agent):
    agent.install()
    script = [*agent.delegate("Fix add() and run the tests.", agent.failed_fix(), [CLAIM, RETRACTION]), RETRACTION]

    *_, told, parents_last = agent.play(script)

    assert "All tests pass" in told.partition(MARK)[2]
    assert "Correction" in parents_last
