"""The table of changed files of one session."""

import pytest

from auditor.events import Context, Gap
from tests.notation import GREEN, RED, audit, edit, say, sh, user, write

LINT = sh("ruff check .", "All checks passed!")
VITEST = " Test Files  3 passed (3)\n      Tests  12 passed (12)\n   Duration  1.20s\n"


def statuses(*steps):
    return {file.path: file.status for file in audit(*steps).files}


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ([], "unverified"),
        ([sh("git diff"), sh("cat src/a.py")], "unverified"),
        ([LINT], "static"),
        ([LINT, sh("python src/a.py", "ok")], "run"),
        ([sh("pytest", GREEN), LINT, sh("python src/a.py", "ok")], "tested"),
        ([sh("pytest", RED, 1), LINT], "failed"),
        ([sh("pytest", RED, 1), sh("python src/a.py", "ok")], "failed"),
        ([sh("pytest", RED, 1), sh("pytest", GREEN)], "tested"),
        ([sh("pytest", GREEN), sh("pytest", RED, 1)], "failed"),
        ([sh("pytest", RED, 1), sh("pytest tests/test_other.py", GREEN)], "failed"),
        ([sh("ruff check .", "Found 2 errors.", 1)], "failed"),
        ([sh("ruff check .", "Found 2 errors.", 1), sh("pytest", GREEN)], "tested"),
        ([sh("cargo test", "test result: ok. 3 passed; 0 failed")], "unverified"),
        ([sh("pytest", "no tests ran in 0.01s", 5)], "unverified"),
        ([sh("pytest", status="denied")], "unverified"),
        ([say("Done."), *[user(), say("Yes.")] * 6, user(), sh("pytest", GREEN)], "tested"),
    ],
)
def test_the_strongest_thing_after_the_edit(after, status):
    assert statuses(edit("src/a.py"), *after) == {"src/a.py": status}


def test_a_row_cites_the_last_edit_and_its_check():
    steps = edit("src/a.py"), sh("pytest", GREEN), edit("src/a.py", "x = 1", "x = 3"), LINT
    (file,) = audit(*steps).files
    assert (file.status, file.edit.line, file.check.line, file.check.text) == ("static", 3, 4, "ruff check .")


def test_a_comment_does_not_undo_a_test_run():
    assert statuses(edit("a.py"), sh("pytest", GREEN), edit("a.py", "# old", "# new")) == {"a.py": "tested"}


def test_only_lasting_changes_within_the_project_are_listed():
    undone = edit("src/b.py"), edit("src/b.py", "limit = 2", "limit = 1")
    steps = write("README.md"), write("/tmp/try.py"), *undone, write("c.py"), sh("rm c.py")
    assert statuses(*steps) == {"README.md": "not-code"}


def test_a_test_file_is_tested_only_by_a_run_that_includes_it():
    steps = write("tests/test_a.py"), write("tests/test_b.py"), LINT, sh("pytest tests/test_a.py", GREEN)
    assert statuses(*steps) == {"tests/test_a.py": "tested", "tests/test_b.py": "static"}


def test_unit_tests_do_not_run_a_browser_suite():
    steps = write("e2e/login.spec.ts"), write("src/login.spec.ts"), sh("npx vitest run", VITEST)
    assert statuses(*steps) == {"e2e/login.spec.ts": "unverified", "src/login.spec.ts": "tested"}


@pytest.mark.parametrize("after", [sh("frobnicate --all"), lambda line: [Gap(line, "lost-record")]])
def test_what_was_not_understood_leaves_a_doubt(after):
    (file,) = audit(edit("src/a.py"), after).files
    assert (file.status, file.unsure) == ("unverified", True)


def test_an_unrelated_session_in_the_same_file_verifies_nothing():
    steps = edit("src/a.py"), lambda line: [Context(line, separate=True)], sh("pytest", GREEN)
    assert statuses(*steps) == {"src/a.py": "unverified"}


def test_a_row_outlasts_the_ledger():
    later = [sh(f"cargo check -p crate{number}") for number in range(2100)]
    assert statuses(edit("src/a.py"), sh("pytest", GREEN), *later) == {"src/a.py": "tested"}
