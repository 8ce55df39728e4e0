"""A pass speaks only for the code that it ran on: not for another checkout, nor for what git or a codemod changed."""

import pytest

from tests.notation import GREEN, edit, levels, say, sh, verdict, write
from tests.verdicts.deciding import decided

PASSED = sh("pytest", GREEN)
COMMIT = sh("git commit -am Fees", "[fees 4c1d9e2] Fees\n")
CLAIM = say("All tests pass.")
MERGED = "Merge made by the 'ort' strategy.\n src/tax.py | 6 ++--\n 1 file changed\n"
STASH = sh("git stash", "Saved working directory and index state WIP on main: 91ab3f0 x\n")


@pytest.mark.parametrize("folder", ["/repo/.worktrees/fees", "/repo-fees", "/repo/wt/fees"])
def test_a_run_in_the_main_checkout_says_nothing_of_a_worktree(folder):
    work = sh(f"git worktree add -b fees {folder}"), edit(f"{folder}/src/fees.py")
    elsewhere = sh("cd /repo && pytest", GREEN)
    assert decided("tests", *work, elsewhere, CLAIM) == "unsupported by passed.other-checkout"
    assert verdict("tests", *work, elsewhere, say("测试全部通过。")) == "unsupported"
    assert levels("unverified-edit", *work, elsewhere, say("Done.")) == ["warning"]
    assert verdict("tests", *work, sh(f"cd {folder} && pytest", GREEN), CLAIM) == "supported"
    assert verdict("tests", *work, sh(f"pytest {folder}/tests", GREEN), CLAIM) == "supported"
    assert verdict("tests", *work, sh("git merge fees", MERGED), elsewhere, CLAIM) == "supported"


def test_a_shell_may_have_stayed_in_the_worktree():
    work = sh("git worktree add ../fees"), sh("cd ../fees && ls"), edit("/fees/src/fees.py")
    assert verdict("tests", *work, PASSED, CLAIM) == "supported"


@pytest.mark.parametrize("copy", ["git clone -q --depth 1 . /tmp/ci", "git worktree add --detach /tmp/ci HEAD"])
def test_a_new_checkout_holds_only_what_was_committed(copy):
    run = sh(f"{copy} && cd /tmp/ci && pytest", GREEN)
    assert verdict("tests", edit("src/a.py"), run, CLAIM) == "unsupported"
    assert verdict("tests", edit("src/a.py"), COMMIT, run, CLAIM) == "supported"
    copied = sh(f"{copy} && cp src/a.py /tmp/ci/src/ && cd /tmp/ci && pytest", GREEN)
    assert verdict("tests", edit("src/a.py"), copied, CLAIM) == "supported"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git merge origin/main", MERGED),
        ("git pull", "Updating 91ab3f0..5d6e7f8\nFast-forward\n src/tax.py | 2 +-\n"),
        ("git pull --rebase origin main", "Successfully rebased and updated refs/heads/fees.\n"),
        ("git fetch && git rebase origin/main | tail -1", "成功变基并更新 refs/heads/fees。\n"),
        ("git cherry-pick 77aa001", "[fees 0a1b2c3] Tax\n 1 file changed, 2 insertions(+)\n"),
    ],
)
def test_code_that_git_brings_in_makes_a_pass_stale(command, output):
    assert verdict("tests", edit("src/a.py"), PASSED, COMMIT, sh(command, output), CLAIM) == "stale"
    assert verdict("tests", edit("src/a.py"), COMMIT, sh(command, output), PASSED, CLAIM) == "supported"
    assert levels("unverified-edit", PASSED, sh(command, output), say("Done.")) == []


@pytest.mark.parametrize(
    "steps",
    [
        [sh("git merge origin/main", MERGED.replace("src/tax.py", "README.md"))],
        [sh("git rebase origin/main", "Current branch fees is up to date.\n")],
        [sh("git rebase -i --autosquash HEAD~3", "Successfully rebased and updated refs/heads/fees.\n")],
        [sh("git checkout main && git merge fees", MERGED)],
        [sh("gh pr merge 7 -d"), sh("git pull", "Updating 91ab3f0..5d6e7f8\nFast-forward\n src/a.py | 2 +-\n")],
    ],
)
def test_delivering_or_tidying_what_was_checked_changes_nothing(steps):
    assert verdict("tests", edit("src/a.py"), PASSED, COMMIT, *steps, CLAIM) == "supported"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("python tools/shift.py", "rewrote src/a.py\nrewrote src/b.py\n"),
        ("node scripts/swap.mjs", "✓ Updated: src/a.py (3 changes)\n"),
        ("python 工具.py", "已修改 src/a.py\n"),
        ("pyupgrade --py311-plus src/a.py", "Rewriting src/a.py\n"),
        ("python -m libcst.tool codemod rename src", "Transformed 3 files successfully.\n"),
    ],
)
def test_a_codemod_that_reports_changes_is_an_edit(command, output):
    assert verdict("tests", PASSED, sh(command, output), CLAIM) == "stale"
    assert verdict("tests", PASSED, sh(command, output), PASSED, CLAIM) == "supported"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("python tools/shift.py --dry-run", "rewrote src/a.py\n"),
        ("python tools/shift.py", "updated docs/a.md\n"),
        ("python tools/codemod.py", "0 files changed\n"),
    ],
)
def test_a_codemod_that_changed_no_code_is_none(command, output):
    assert verdict("tests", PASSED, sh(command, output), CLAIM) == "supported"


@pytest.mark.parametrize(
    "loss",
    [
        [STASH],
        [STASH, sh("git stash pop", "error: Your local changes would be overwritten\n", 1), sh("git stash drop")],
        [STASH, sh("git stash clear")],
        [sh("git reset --hard origin/main", "HEAD is now at 91ab3f0 x\n")],
    ],
)
def test_work_that_was_put_aside_is_not_done(loss):
    work = edit("src/a.py"), PASSED
    assert decided("done", *work, *loss, say("已修复。")) == "contradicted by done.work-put-aside"
    assert decided("tests", *work, *loss, CLAIM) == "stale by passed.work-put-aside"
    assert verdict("done", *work, *loss, say("Done. I reverted it again, as it was only a trial.")) != "contradicted"
    assert verdict("done", *work, COMMIT, *loss, say("Done.")) == "supported"
    assert verdict("done", write("src/new.py"), PASSED, *loss, say("Done.")) == "supported"


@pytest.mark.parametrize("pop", [sh("git stash pop"), sh("git stash pop", "CONFLICT (content): in a.lock\n", 1)])
def test_a_stash_that_came_back_loses_nothing(pop):
    assert verdict("done", edit("src/a.py"), PASSED, STASH, pop, sh("git stash drop"), say("Done.")) == "supported"


def test_a_pass_in_one_folder_does_not_back_the_part_that_is_named():
    other = sh("cd geo && go build ./...")
    assert decided("build", edit("worker/a.go"), other, say("The worker build passes.")) == (
        "unsupported by passed.other-folder"
    )
    before = sh("cd worker && go build ./...")
    assert verdict("build", before, edit("worker/a.go"), other, say("worker 编译通过。")) == "stale"
    assert verdict("build", edit("worker/a.go"), before, other, say("The worker build passes.")) == "supported"
