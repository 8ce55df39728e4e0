"""`auditor hook --plan`."""

import subprocess
import sys
from pathlib import Path

import pytest

from auditor import Engine
from auditor.plan.hook import open_steps
from tests.live.sessions import Log
from tests.notation import events, say, sh, user, write
from tests.plan.plans import command, exists, printed, step, text

PLAN = text(step("a", exists("a.py"), status="VERIFIED"), step("b", command("touch ran"), status="VERIFIED"))
ALL_PASS = printed(a="VERIFIED", b="VERIFIED")
PASS = sh("auditor plan verify", ALL_PASS)


def still_open(folder, *steps):
    engine = Engine()
    for event in events(*steps, say("Done."), cwd=str(folder)):
        engine.feed(event)
    engine.end_turn()
    return open_steps(engine, str(folder))


CODE = sh("echo 'limit = 2' > a.py")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((), ["a", "b"]),
        ((sh("cat plan.json", PLAN),), ["a", "b"]),
        ((CODE, PASS), []),
        ((CODE, sh("auditor plan verify | tail -1", "OVERALL: OK")), []),
        ((CODE, PASS, user(), sh("echo more >> README.md")), []),
        ((PASS, CODE), ["a", "b"]),
        ((sh("./verify.sh --current", printed(a="VERIFIED")),), ["b"]),
        ((sh("./verify.sh --all", "OVERALL: OK"),), ["a", "b"]),
        ((PASS, sh("auditor plan verify", printed(a="VERIFIED", b="FAILED"), exit=1)), ["b"]),
        ((PASS, sh("auditor plan verify | tail -1", "OVERALL: FAILED")), ["a", "b"]),
        ((sh("auditor plan verify", status="timeout"),), ["a", "b"]),
        ((sh("auditor plan verify", printed(a="VERIFIED")),), ["b"]),
        ((sh("auditor plan verify > /dev/null; cat old.log", ALL_PASS),), ["a", "b"]),
        ((sh("auditor plan verify 2>&- | grep x; echo 'OVERALL: OK'", "OVERALL: OK"),), ["a", "b"]),
        ((sh("auditor plan verify > /dev/null || echo 'OVERALL: OK'", "OVERALL: OK"),), ["a", "b"]),
    ],
)
def test_open_steps_of_a_plan_on_disk(tmp_path, steps, expected):
    (tmp_path / "plan.json").write_text(PLAN)
    assert still_open(tmp_path, *steps) == expected
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("content", [None, "{", '{"steps": [{"id": "a"}]}'])
def test_nothing_is_open_without_a_plan(tmp_path, content):
    if content:
        (tmp_path / "plan.json").write_text(content)
    assert still_open(tmp_path, CODE) == []


def test_deleting_the_plan_closes_nothing_in_that_turn(tmp_path):
    steps = (write(f"{tmp_path}/plan.json", PLAN), sh("rm plan.json"))
    assert still_open(tmp_path, *steps) == ["a", "b"]
    assert still_open(tmp_path, *steps, user()) == []


def test_a_step_whose_rules_changed_is_open_again(tmp_path):
    path = f"{tmp_path}/plan.json"
    assert still_open(tmp_path, write(path, PLAN), PASS, write(path, PLAN.replace("a.py", "z.py"))) == ["a"]


def test_the_agent_is_sent_back_until_the_real_verifier_passes(plan, tmp_path):
    Path("plan.json").write_text(text(step("a", exists("a.py"))))
    log = Log(tmp_path / "log.jsonl").user("Follow the plan.").say("Over to you.")
    assert "`a`" in log.stop("--plan")["reason"]
    log.run(plan("verify").out, "auditor plan verify | cat").say("Over to you again.")
    assert "auditor plan verify" in log.stop("--plan")["reason"]
    Path("a.py").touch()
    log.edit("a.py").run(plan("verify").out, "auditor plan verify").say("Done.")
    assert log.stop("--plan") == {}


def test_following_a_plan_imports_nothing_heavy():
    code = (
        "import sys, auditor.plan.hook, auditor.plan.tracker, auditor.plan.problems;"
        "print(*{'pydantic', 'regex', 'subprocess', 'typer', 'dataclasses', 'http.client'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b"\n"
