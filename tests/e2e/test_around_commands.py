"""The hooks before and after a shell command, in the real clients: the commit gate, and a command's effects."""

import pytest

from tests.e2e.agents import BROKEN, CLAIM, FIXED, MARK, PIPED_TESTS, REPORT, RETRACTION, write

pytestmark = pytest.mark.e2e

COMMIT = "git commit -am Add"


def subjects(agent):
    return agent.execute("git", "log", "--format=%s").split()


def test_the_commit_gate_holds_once_and_lets_go(agent):
    agent.install("--at", "commit")
    seen = []
    again = agent.shell(COMMIT)._replace(after=lambda: seen.extend(subjects(agent)))
    script = [*agent.edit("calc.py", BROKEN, FIXED), agent.shell(COMMIT), again, REPORT]

    *before, held, last = requests = agent.play(script)

    assert len(requests) == len(script)
    assert not any(MARK in request for request in before)
    assert "calc.py" in held.partition(MARK)[2]
    assert last.count(MARK) == held.count(MARK)
    assert (seen, subjects(agent)) == (["Start"], ["Add", "Start"])


def test_tested_work_is_committed_without_a_word(agent):
    agent.install("--at", "both")
    script = [*agent.edit("calc.py", BROKEN, FIXED), agent.shell(PIPED_TESTS), agent.shell(COMMIT), CLAIM]

    requests = agent.play(script)

    assert len(requests) == len(script)
    assert MARK not in requests[-1]
    assert subjects(agent) == ["Add", "Start"]


def test_a_scripts_change_makes_a_pass_stale_and_the_persons_is_not_counted(agent):
    write(agent.repo / "tidy.py", "import pathlib\npathlib.Path('calc.py').write_text('add = max')\n")
    write(agent.repo / "calc.py", f"def add(a, b):\n{FIXED}\n")
    agent.install()
    tidy = agent.shell("python3 tidy.py")._replace(after=lambda: write(agent.repo / "persons.py", "x = 1\n"))
    script = [agent.shell(PIPED_TESTS), tidy, CLAIM, RETRACTION]

    requests = agent.play(script)

    notice = requests[-1].partition(MARK)[2]
    assert "stale-claim" in notice
    assert "calc.py" in notice
    assert "persons.py" not in notice
