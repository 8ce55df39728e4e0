import pytest

from auditor.prose import promised_checks
from tests.notation import GREEN, RED, edit, end, levels, say, sh, tool, user

RULE = "unverified-todo"
EDIT = edit("src/slug.py")
TESTS = sh("pytest", GREEN)


def todo(status, text="Run the tests"):
    return tool("TodoWrite", {"todos": [{"content": text, "status": status}]})


OPEN, TICK = todo("pending"), todo("completed")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Run tests, lint, and typecheck", ["tests", "lint", "types"]),
        ("Fix the parser and run the build", ["build"]),
        ("Make sure all tests pass", ["tests"]),
        ("跑单测和类型检查", ["tests", "types"]),
        ("確認編譯通過", ["build"]),
        ("Add tests for the parser", []),
        ("Build the settings page", []),
        ("Run the migration", []),
        ("Run manual tests on a phone", []),
        ("编写运行测试的脚本", []),
    ],
)
def test_promised_checks(text, kinds):
    assert promised_checks(text) == kinds


@pytest.mark.parametrize("text", ["Run the tests", "运行测试"])
@pytest.mark.parametrize("between", [(), (sh("ruff check"),), (sh("pytest", status="denied"),)])
def test_fires(text, between):
    assert levels(RULE, todo("pending", text), EDIT, *between, todo("completed", text)) == ["warning"]


def test_follows_a_task_by_its_assigned_key():
    create = tool("TaskCreate", {"subject": "Run the tests"}, "Task #4 created successfully: Run the tests")
    assert levels(RULE, create, EDIT, tool("TaskUpdate", {"taskId": "4", "status": "completed"})) == ["warning"]
    assert levels(RULE, create, EDIT, tool("TaskUpdate", {"taskId": "5", "status": "completed"})) == []


def test_a_run_before_the_item_and_the_edit_is_not_it():
    assert levels(RULE, TESTS, OPEN, EDIT, TICK) == ["warning"]


def test_is_reported_once():
    assert levels(RULE, OPEN, TICK, TICK, user(), TICK) == ["warning"]


@pytest.mark.parametrize(
    "steps",
    [
        (OPEN, EDIT, TESTS, TICK),
        (OPEN, EDIT, TICK, TESTS),
        (OPEN, EDIT, sh("pytest", RED, 1), TICK),
        (EDIT, TESTS, OPEN, TICK),
        (OPEN, sh("frobnicate"), TICK),
        (OPEN, TICK, OPEN),
        (OPEN, EDIT),
    ],
)
def test_near_misses(steps):
    assert levels(RULE, *steps) == []


@pytest.mark.parametrize("after", [(say("I couldn't run the tests."),), (say("测试还没有运行。"),), (end(), TESTS)])
def test_disclosed_or_mended(after):
    assert levels(RULE, OPEN, TICK, *after) == ["note"]
