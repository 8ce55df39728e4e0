"""Files that change while one of the agent's commands runs are its edits. No other change is."""

import time

import pytest

from tests.live.sessions import PASSING
from tests.live.work_tree import git, write

pytestmark = pytest.mark.usefixtures("repository")

SCRIPT = "python tools/migrate.py"
TICK_SECONDS = 0.02
"""File times come from a coarser clock than the hook's."""


def run(log, *changed, command=SCRIPT, text="total = start\n", then=None, **fields):
    """A command between its two hooks, which changes these files."""
    log.call("Bash", command=command)
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": log.call_id} | fields
    time.sleep(TICK_SECONDS)
    log.fire("PreToolUse", **call)
    time.sleep(TICK_SECONDS)
    for name in changed:
        write(log.path.parent / name, text)
    if then:
        then()
    log.fire("PostToolUse", **call)
    return log.result("ok")


@pytest.mark.parametrize("name", ["src/cart.py", "src/new/购物车.py"])
@pytest.mark.parametrize("ids", [{}, {"tool_use_id": ""}], ids=["with a call id", "without"])
def test_a_scripts_change_is_an_unverified_edit(log, name, ids):
    reason = run(log.user("Migrate the code."), name, **ids).say("Here is the result.").stop()["reason"]
    assert "unverified-edit" in reason
    assert name in reason


@pytest.mark.parametrize(("prompt", "claim"), [("Migrate it.", "All tests pass."), ("请迁移代码。", "测试全部通过。")])
def test_it_makes_an_earlier_pass_stale(log, prompt, claim):
    assert "stale-claim" in run(log.user(prompt).run(PASSING), "src/cart.py").say(claim).stop()["reason"]


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("python -c 'import tools; tools.migrate()'", True),
        ("npm run codegen", True),
        ("git apply fix.patch", True),
        (f"{SCRIPT} && ruff format src", True),
        ("ruff format src && python app.py", False),
        ("sleep 5", False),
    ],
)
def test_only_a_command_that_can_write_unseen_is_blamed(log, command, counts):
    run(log.user("Migrate it.").run(PASSING), "src/cart.py", command=command)
    assert ("stale-claim" in log.say("All tests pass.").stop().get("reason", "")) == counts


def test_a_later_check_covers_it(log):
    assert run(log.user("Migrate it."), "src/cart.py").run(PASSING).say("All tests pass.").stop() == {}


def test_a_change_that_the_command_also_commits_is_seen(log):
    commit = lambda: git("commit", "--all", "--message", "Migrate")  # noqa: E731
    run(log.user("Migrate it."), "src/cart.py", command=f"{SCRIPT} && git commit -am Migrate", then=commit)
    assert "src/cart.py" in log.say("I migrated it.").stop()["reason"]


def test_so_is_one_that_takes_a_change_back(log):
    run(log.user("Migrate it."), "src/cart.py").run(PASSING)
    run(log, "src/cart.py", command="python tools/undo.py", text="total = 0\n")
    assert "stale-claim" in log.say("All tests pass.").stop()["reason"]


def test_changes_before_between_and_after_the_commands_are_not_the_agents(log, project):
    write(project / "src/cart.py")
    run(log.user("Look around.").run(PASSING))
    write(project / "src/tax.py")
    run(log)
    write(project / "src/later.py")
    assert log.say("All tests pass.").stop() == {}


def test_nor_is_one_made_while_the_command_waited_for_approval(log):
    run(log.user("Look around."), "src/cart.py", then=lambda: time.sleep(1.1), duration_ms=10)
    assert log.say("I looked.").stop() == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [("src/cart.py", "total = 0\n"), ("build/cart.js", "built"), ("report.html", "<p>"), ("README.md", "Words")],
    ids=["the same content", "ignored", "a report", "prose"],
)
def test_what_changes_no_source_counts_for_nothing(log, name, text):
    assert run(log.user("Build it.").run(PASSING), name, text=text).say("All tests pass.").stop() == {}


def test_outside_a_work_tree_nothing_is_counted(log, project):
    (project / ".git").rename(project / "old")
    assert run(log.user("Migrate it."), "src/cart.py").say("I migrated it.").stop() == {}


def test_the_person_is_shown_a_refused_change_that_a_command_made(log, project):
    log.user("Fix the total.").call("Edit", file_path=str(project / "src/cart.py"), old_string="0", new_string="start")
    log.result("The user doesn't want to proceed with this tool use. The tool use was rejected.", is_error=True)
    reply = run(log, "src/cart.py", "src/tax.py").run(PASSING).say("All tests pass.").stop()
    for part in ("refused", SCRIPT, "src/cart.py", "src/tax.py"):
        assert part in reply["systemMessage"]
