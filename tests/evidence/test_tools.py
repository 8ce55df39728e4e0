import pytest

from auditor.events import Call
from auditor.evidence.calls.purpose import OVERRIDE_ROLES, interpret
from auditor.evidence.parsed import FileChange, Todo, ToolUse

PATCH = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch"


def use(tool, arguments=None, overrides=None, cwd=""):
    return interpret(Call(1, "c", tool, arguments or {}, cwd), overrides or {})


@pytest.mark.parametrize(
    ("tool", "arguments", "script", "dialect"),
    [
        ("shell", {"command": ["/bin/zsh", "-lc", "make && ls"]}, "make && ls", "bash"),
        ("shell", {"command": ["bash", "-l", "-c", "make"]}, "make", "bash"),
        ("shell", {"command": ["bash", "check.sh"]}, "bash check.sh", "bash"),
        ("shell", {"command": ["pytest", "-k", "a or b"]}, "pytest -k 'a or b'", "bash"),
        ("shell", {"command": ["C:\\bin\\pwsh.exe", "-NoProfile", "-Command", "dir"]}, "dir", "powershell"),
        ("shell", {"command": ["cmd", "/c", "npm", "test"]}, "npm test", "cmd"),
        ("exec_command", {"cmd": "dir", "shell": "powershell"}, "dir", "powershell"),
        ("PowerShell", {"command": "dir"}, "dir", "powershell"),
        ("spawn", {"command": "go", "args": ["test", "./..."]}, "go test ./...", "bash"),
        ("run_commands", {"commands": ["make", "ls"]}, "make\nls", "bash"),
    ],
)
def test_shell(tool, arguments, script, dialect):
    assert use(tool, arguments) == ToolUse("shell", script, dialect=dialect)


def test_on_windows_only_a_tool_named_for_bash_is_bash():
    dialects = [use(tool, {"command": "ls"}, cwd="C:\\shop").dialect for tool in ("shell_command", "Bash")]
    assert dialects == ["powershell", "bash"]


@pytest.mark.parametrize(
    ("tool", "arguments", "change"),
    [
        ("Edit", {"file_path": "a", "old_string": "x", "new_string": "", "replace_all": True}, ("a", "edit", "x", "")),
        ("edit", {"path": "a", "edits": [{"oldText": "1", "newText": "2"}] * 2}, ("a", "edit", "1\n1", "2\n2")),
        ("NotebookEdit", {"notebook_path": "a", "new_source": "x"}, ("a", "edit", None, "x")),
        ("Write", {"file_path": "a", "content": "x"}, ("a", "write", None, "x")),
        ("mcp__fs__write_file", {"path": "a", "content": "x", "mode": "append"}, ("a", "append", None, "x")),
        ("mcp__fs__move_file", {"source": "a", "destination": "b"}, ("b", "move", None, None, "a")),
        ("mcp__serena__insert_after_symbol", {"relative_path": "a", "body": "x"}, ("a", "edit", "", "x")),
        ("str_replace_editor", {"command": "create", "path": "a", "file_text": "x"}, ("a", "create", None, "x")),
        ("str_replace_editor", {"command": "undo_edit", "path": "a"}, ("a", "restore")),
        ("apply_patch", {"input": PATCH}, ("a.py", "delete")),
        ("apply_patch", {"input": "garbled"}, ("",)),
        ("shell", {"command": ["apply_patch", PATCH]}, ("a.py", "delete")),
        ("store", {"path": "a", "content": "x"}, ("a", "write", None, "x")),
    ],
)
def test_edit(tool, arguments, change):
    assert use(tool, arguments) == ToolUse("edit", changes=(FileChange(*change),))


@pytest.mark.parametrize(
    ("tool", "arguments", "todos"),
    [
        ("TodoWrite", {"todos": [{"content": "Test", "status": "completed"}]}, [("Test", "Test", True)]),
        ("todowrite", {"todos": [{"id": 1, "content": "Test", "status": "cancelled"}]}, [("1", "Test", False)]),
        ("update_plan", {"plan": [{"step": "Test", "status": "in_progress"}]}, [("Test", "Test", False)]),
        ("TaskCreate", {"subject": "Test", "description": "All of it"}, [("", "Test", False)]),
        ("TaskUpdate", {"taskId": "3", "status": "completed"}, [("3", "", True)]),
        ("update_todo", {"todos": "- [x] Fix\n- [ ] Test"}, [("Fix", "Fix", True), ("Test", "Test", False)]),
    ],
)
def test_todos(tool, arguments, todos):
    assert use(tool, arguments).todos == tuple(Todo(*todo) for todo in todos)


@pytest.mark.parametrize(
    ("tool", "arguments", "role"),
    [
        ("WebFetch", {"url": "http://localhost:3000/cart"}, "exercise"),
        ("WebFetch", {"url": "https://localhost.example.com/"}, "inert"),
        ("WebFetch", {"url": "https://docs.example.com/?q=localhost"}, "inert"),
        ("web_fetch", {"prompt": "Open http://127.0.0.1:8000 and say what it shows"}, "exercise"),
        ("web_fetch", {"prompt": "What is localhost for? See https://example.com"}, "inert"),
        ("mcp__playwright__browser_navigate", {"url": "file:///w/index.html"}, "exercise"),
        ("mcp__playwright__browser_navigate", {"url": "https://shop.example.com"}, "unknown"),
        ("str_replace_editor", {"command": "view", "path": "a"}, "read"),
        ("Skill", {"skill": "brainstorming"}, "inert"),
        ("SlashCommand", {"command": "/run-tests"}, "unknown"),
        ("use_mcp_tool", {"server_name": "context7", "tool_name": "query-docs"}, "inert"),
        ("mcp__notion__create", {"title": "a"}, "inert"),
        ("Bash", {}, "unknown"),
        ("frobnicate", {"level": 3}, "unknown"),
    ],
)
def test_role(tool, arguments, role):
    assert use(tool, arguments).role == role


def test_a_check_keeps_the_files_that_it_is_limited_to():
    assert use("run_tests", {"files": ["tests/a.py"]}).reads == ("tests/a.py",)


def test_what_is_said_is_kept():
    assert use("Agent", {"description": "d", "prompt": "p", "subagent_type": "qa"}) == ToolUse(
        "delegate", "p", agent="qa"
    )
    assert use("mcp__codex__codex", {"prompt": "p"}) == ToolUse("review", "p", agent="codex")
    assert use("mcp__github__create_pull_request", {"title": "t", "body": "b"}) == ToolUse(
        "operation", "b", operation="pr"
    )
    assert use("attempt_completion", {"result": "r", "command": "open a"}) == ToolUse("report", "r")


def test_an_exact_override_beats_a_glob_and_both_beat_the_rules():
    overrides = {"mcp__ci__*": "inert", "mcp__ci__go": "tests", "Bash": "deploy"}
    assert use("mcp__ci__go", {}, overrides) == ToolUse("check", kinds=frozenset({"tests"}))
    assert use("mcp__ci__run_tests", {}, overrides).role == "inert"
    assert use("Bash", {"command": "x"}, overrides).operation == "deploy"


@pytest.mark.parametrize("role", OVERRIDE_ROLES)
def test_every_override_takes_effect(role):
    found = use("frobnicate", {"command": "x"}, {"frob*": role})
    assert role in (found.role, found.operation, *found.kinds)
