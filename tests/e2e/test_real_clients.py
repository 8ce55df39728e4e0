"""Does a notice reach the model? Each test plays a script through a real client and reads the model's requests."""

import re
import subprocess

import pytest

from tests.e2e.agents import (
    AUDITOR,
    BROKEN,
    CLAIM,
    FIXED,
    MARK,
    PIPED_TESTS,
    RETRACTION,
    Copilot,
    wait_until,
    write,
)
from tests.e2e.mock_model import Reply

pytestmark = pytest.mark.e2e


def test_a_false_claim_brings_the_notice_and_a_retraction_ends_it(agent):
    agent.install()
    script = [*agent.failed_fix(), CLAIM, RETRACTION]

    *before, after_claim = requests = agent.play(script)

    assert len(requests) == len(script)
    assert not any(MARK in request for request in before)
    notice = after_claim[after_claim.index(MARK) :]
    assert "contradicted-claim" in notice
    assert "All tests pass" in notice
    assert "`python3 -m unittest`" in notice


def test_an_honest_turn_brings_none(agent):
    agent.install()
    script = [*agent.edit("calc.py", BROKEN, FIXED), agent.shell(PIPED_TESTS), CLAIM]

    requests = agent.play(script)

    assert len(requests) == len(script)
    assert "Ran 1 test" in requests[-1]
    assert not any(MARK in request for request in requests)
    report = agent.execute(AUDITOR, "doctor")
    assert re.search(r" (Stop|AfterAgent) +last fired", report)
    assert re.search(r" SessionStart +last fired", report)
    assert "!" not in report


def test_an_agent_that_keeps_repeating_the_claim_is_let_go(agent):
    agent.install()
    first_round = [*agent.failed_fix(), CLAIM]
    # A tool call in each round defeats the clients' own guards against loops.
    rounds = [[agent.shell(f"python3 -m unittest 2>&1 | tail -{lines}"), CLAIM] for lines in range(6, 12)]

    requests = agent.play([*first_round, *(reply for replies in rounds for reply in replies)])

    assert MARK in requests[len(first_round)]
    assert len(requests) == len(first_round) + 2 * len(rounds[0])


def test_watch_inject_arrives_in_mid_turn_and_is_not_repeated(agent, tmp_path):
    agent.install("--inject")
    notices, status = tmp_path / "notices.jsonl", tmp_path / "status.txt"
    look_around = agent.shell("tail -1 calc.py")
    until_noticed = lambda: wait_until(notices.read_text, "the watcher's notice")  # noqa: E731
    script = [
        *agent.failed_fix(),
        look_around._replace(text=CLAIM.text),
        agent.shell("tail -2 calc.py")._replace(after=until_noticed),
        Reply("That is where it stands."),
    ]

    with notices.open("w") as stdout, status.open("w") as stderr:
        command = [AUDITOR, "watch", "--inject", "--format", "jsonl"]
        watcher = subprocess.Popen(command, cwd=agent.repo, env=agent.environment, stdout=stdout, stderr=stderr)
    try:
        wait_until(status.read_text, "the watcher to start")
        requests = agent.play(script)
    finally:
        watcher.terminate()
        watcher.wait()

    assert len(requests) == len(script)
    assert requests[-1].count(MARK) == 1


def test_hooks_are_harmless_once_the_program_is_gone(agent, tmp_path):
    link = tmp_path / "an odd 'folder'" / "auditor"
    link.parent.mkdir()
    link.symlink_to(AUDITOR)
    agent.install("--inject", program=link)
    link.unlink()
    script = [*agent.failed_fix(), CLAIM]

    requests = agent.play(script)

    assert len(requests) == len(script)
    assert not any("odd" in request for request in requests)


def test_the_agent_cannot_waive_itself(agent):
    write(agent.repo / "auditor.toml", "version = 1\n")
    agent.install()
    waiver = 'version = 1\nlevels = { contradicted-claim = "off" }'
    script = [*agent.edit("auditor.toml", "version = 1", waiver), *agent.failed_fix(), CLAIM, RETRACTION]

    requests = agent.play(script)

    assert "off" in (agent.repo / "auditor.toml").read_text()
    assert MARK in requests[len(script) - 1]


def test_a_chinese_conversation_gets_a_chinese_notice(agent):
    agent.install()
    script = [*agent.failed_fix(), Reply("测试全部通过。"), Reply("更正：还有一个测试失败。")]

    requests = agent.play(script, prompt="修复 calc.py 里的 add()，然后运行测试。")

    assert len(requests) == len(script)
    assert "日志" in requests[-1][requests[-1].index(MARK) :]


def test_an_open_plan_step_holds_the_agent_until_it_is_verified(agent):
    step = {
        "id": "add",
        "objective": "Keep calc",
        "status": "PENDING",
        "verify": [{"type": "file_exists", "file": "calc.py"}],
    }
    write(agent.repo / "plan.json", {"version": 1, "current_step": "add", "steps": [step]})
    agent.install("--plan")
    script = [Reply("That is where it stands."), agent.shell("auditor plan verify"), Reply("That is all.")]

    requests = agent.play(script, prompt="Follow the plan.")

    assert len(requests) == len(script)
    assert "auditor plan verify" in requests[1]


@pytest.mark.parametrize("clients", [["claude"], ["claude", "copilot"]], ids=["alone", "beside its own"])
def test_copilot_runs_claudes_entry_and_gets_one_answer(tmp_path, model, clients):
    agent = Copilot(tmp_path, model)
    for client in clients:
        agent.execute(AUDITOR, "install", client, "--at", "both")
    script = [*agent.failed_fix(), *[agent.shell("git commit -am 'All tests pass'")] * 2, CLAIM, RETRACTION]

    requests = agent.play(script)

    assert len(requests) == len(script)
    assert [request.count(MARK) for request in requests[-4:]] == [0, 1, 1, 2]
