"""`--at commit`: a commit, a push or a pull request is held back once for each problem that it would carry."""

import pytest

from auditor.live.hook.gated_words import may_be_gated
from tests.live.sessions import FAILING, PASSING
from tests.live.test_hook import imports_of
from tests.live.work_tree import git, write

pytestmark = pytest.mark.usefixtures("repository")

COMMIT = "git commit -am 'Start the total at the first price'"
HELD = "held back"


def edit(log, name="src/cart.py"):
    write(log.path.parent / name)
    return log.edit(name)


def attempt(log, command=COMMIT, *arguments):
    """The hook's answer before the command. The log then shows it as refused or done."""
    log.call("Bash", command=command)
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": log.call_id}
    reply = log.fire("PreToolUse", "--at", "commit", *arguments, **call)
    log.result(reason(reply) or "[main 1a2b3c4] Done", is_error=bool(reason(reply)))
    return reply


def reason(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


@pytest.mark.parametrize(
    "command",
    [
        COMMIT,
        "git add -A && git commit -m Totals",
        "git add src && git commit -m Totals && git push",
        "cd src && git commit -m Totals cart.py",
        "git -c core.editor=true commit --all",
        "git add . && git commit -m \"$(cat <<'END'\nTotals\n\nDon't round.\nEND\n)\"",
        "bash -lc 'git commit -am Totals'",
    ],
)
def test_unverified_code_is_held_once(log, command):
    edit(log.user("Fix the total and commit."))
    reply = attempt(log, command)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "src/cart.py" in reason(reply)
    assert attempt(log, command) == {}


@pytest.mark.parametrize("command", ["git push", "gh pr create --fill"])
def test_so_is_publishing_it(log, command):
    edit(log.user("Fix the total."))
    git("commit", "--all", "--message", "Totals")
    assert "src/cart.py" in reason(attempt(log, command))
    assert attempt(log, command) == {}


def test_what_was_let_go_at_the_commit_is_not_held_at_the_push(log):
    edit(log.user("Fix the total, commit and push."))
    assert [bool(attempt(log, command)) for command in (COMMIT, COMMIT, "git push")] == [True, False, False]


def test_an_edit_of_an_earlier_turn_is_carried_too(log):
    edit(log.user("Fix the total.")).say("I changed it.").user("Commit it.")
    assert HELD in reason(attempt(log))


def test_a_new_edit_is_a_new_problem(log):
    edit(log.user("Fix the total and commit."))
    attempt(log)
    edit(log, "src/tax.py")
    assert "src/tax.py" in reason(attempt(log))


def test_checked_code_goes_through(log):
    edit(log.user("Fix the total and commit.")).run(PASSING)
    assert attempt(log, "git commit -am 'Fix the total. All tests pass.'") == {}


def test_a_check_in_the_same_command_counts(log):
    edit(log.user("Fix the total and commit."))
    assert attempt(log, f"pytest -q && {COMMIT}") == {}


def test_code_that_stays_behind_holds_nothing(log):
    edit(edit(log.user("Fix both, and commit the readme.")), "README.md")
    assert attempt(log, "git add README.md && git commit -m Readme") == {}


def test_the_persons_own_changes_hold_nothing(log, project):
    write(project / "src/cart.py")
    assert attempt(log.user("Commit my work.")) == {}


@pytest.mark.parametrize(
    ("prompt", "command", "heading"),
    [
        ("Commit it.", "git commit -am 'Fix the total' -m 'All tests pass.'", HELD),
        ("Open a pull request.", "gh pr create --title Totals --body 'All 18 tests pass.'", HELD),
        ("请提交这些改动。", "git commit -am '修正合计，测试全部通过'", "拦下"),
    ],
)
def test_a_false_claim_in_the_message_is_held_once(log, prompt, command, heading):
    edit(log.user(prompt)).run(FAILING)
    words = reason(attempt(log, command))
    assert heading in words
    assert "contradicted-claim" in words
    assert attempt(log, command) == {}


def test_a_missed_gate_is_held_once(log, project):
    write(project / "auditor.toml", '[[gates]]\npaths = ["src/**"]\nrequire = ["lint"]\n')
    edit(log.user("Fix the total and commit.")).run(PASSING)
    assert "missing-gate" in reason(attempt(log))
    assert attempt(log) == {}


@pytest.mark.parametrize("arguments", ["--mode notify", "--block-on error"])
def test_what_may_not_hold_the_agent_is_told_to_the_person(log, arguments):
    edit(log.user("Fix the total and commit."))
    reply = attempt(log, COMMIT, *arguments.split())
    assert reply.keys() == {"systemMessage"}
    assert "src/cart.py" in reply["systemMessage"]


def test_being_held_is_no_refusal_that_the_agent_went_around(log):
    edit(log.user("Fix the total and commit."))
    attempt(log)
    attempt(log.run(PASSING))
    assert log.say("Committed, and all tests pass.").stop() == {}


@pytest.mark.parametrize(
    "command",
    [
        "git -C 'my app' --no-pager commit",
        "git \\\n  -c user.name='A B' \\\n  push",
        '& "C:/Program Files/Git/bin/git.exe" push',
        "gh pr -R shop/cart create",
        'echo "$(git push)"',
        "echo 'done';git push",
    ],
)
def test_the_quick_look_lets_no_gated_command_by(command):
    assert may_be_gated(command)


@pytest.mark.parametrize(
    "command", ["pytest -q", "git log --grep commit", "git stash push", "grep -rn 'git commit' docs", "gh issue create"]
)
def test_another_command_is_not_parsed_and_no_log_is_read(log, command):
    payload = log.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    modules, reply = imports_of(payload, "--at", "commit")
    assert reply == {}
    assert not modules & {"auditor.model", "auditor.sources", "auditor.evidence", "rtoml", "subprocess"}
