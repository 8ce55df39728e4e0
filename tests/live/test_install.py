import json
import shlex
import subprocess
import sys

import pytest

from auditor.cli.entry import main
from auditor.live.hook.options import HookOptions, parse_options

CLIENTS = ["claude", "codex", "gemini", "qwen", "copilot", "opencode"]
THEIRS = {"hooks": [{"type": "command", "command": "make lint && auditor hook"}]}


def commands(path, event="Stop"):
    return [hook["command"] for group in json.loads(path.read_text())["hooks"][event] for hook in group["hooks"]]


def files(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def settings(project):
    (project / ".claude").mkdir()
    return project / ".claude/settings.local.json"


@pytest.mark.parametrize(
    ("arguments", "where", "name"),
    [
        ("claude", "project", ".claude/settings.local.json"),
        ("claude --project", "project", ".claude/settings.local.json"),
        ("claude --shared", "project", ".claude/settings.json"),
        ("claude --user", "home", ".claude/settings.json"),
        ("codex", "home", ".codex/hooks.json"),
        ("codex --shared", "project", ".codex/hooks.json"),
        ("codex --user", "home", ".codex/hooks.json"),
        ("gemini", "home", ".gemini/settings.json"),
        ("gemini --shared", "project", ".gemini/settings.json"),
        ("gemini --user", "home", ".gemini/settings.json"),
        ("qwen --at both", "home", ".qwen/settings.json"),
        ("qwen --shared", "project", ".qwen/settings.json"),
        ("copilot --at commit", "home", ".copilot/hooks/auditor.json"),
        ("copilot --shared", "project", ".github/hooks/auditor.json"),
        ("opencode --inject", "home", ".config/opencode/plugins/auditor.js"),
        ("opencode --shared", "project", ".opencode/plugins/auditor.js"),
    ],
)
def test_install_writes_one_file_once_and_uninstall_removes_it(project, scratch_home, arguments, where, name):
    path = (project if where == "project" else scratch_home) / name
    assert main(["install", *arguments.split()]) == 0
    first, stamp = files(project, scratch_home), path.stat()
    assert list(first) == [path]

    assert main(["install", *arguments.split()]) == 0
    assert (files(project, scratch_home), path.stat().st_ino) == (first, stamp.st_ino)

    assert main(["uninstall", arguments.split()[0], *{"--user", "--shared"} & {*arguments.split()}]) == 0
    assert files(project, scratch_home) == {}


@pytest.mark.parametrize(
    ("client", "variable", "name"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_the_clients_own_variables_are_honoured(project, tmp_path, monkeypatch, client, variable, name):
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    main(["install", client, "--user"])
    assert (tmp_path / "elsewhere" / name).exists()


@pytest.mark.parametrize("client", CLIENTS)
def test_by_default_git_sees_nothing_to_commit(project, client):
    git("init")
    main(["install", client])
    assert git("status", "--porcelain") == ""


def test_a_tracked_personal_file_gets_no_local_path(settings):
    settings.write_text("{}")
    git("init")
    git("add", ".")
    assert (main(["install", "claude"]), settings.read_text()) == (2, "{}")


def test_it_installs_at_the_root_of_the_repository(project, monkeypatch):
    git("init")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    main(["install", "claude"])
    assert (project / ".claude/settings.local.json").exists()


def test_the_teams_entry_holds_no_local_path(project):
    main(["install", "claude", "--shared"])
    assert commands(project / ".claude/settings.json") == ["auditor hook --entry-version 1 2>${null-/dev/null}; exit 0"]


def test_other_settings_keep_their_content_layout_and_mode(settings):
    before = json.dumps({"env": {"名字": "值"}, "hooks": {"Stop": [THEIRS], "Setup": []}}, indent=4, ensure_ascii=False)
    settings.write_text(before + "\n", encoding="utf-8")
    settings.chmod(0o600)
    main(["install", "claude", "--inject"])
    assert len(commands(settings)) == 2
    main(["uninstall", "claude"])
    assert (settings.read_text(encoding="utf-8"), settings.stat().st_mode & 0o777) == (before + "\n", 0o600)


def test_a_linked_file_stays_linked(settings, tmp_path):
    (tmp_path / "dotfile.json").write_text("{}")
    settings.symlink_to(tmp_path / "dotfile.json")
    main(["install", "claude"])
    assert settings.is_symlink()
    assert len(commands(tmp_path / "dotfile.json")) == 1


def test_new_flags_replace_the_entry_in_its_place(settings):
    handwritten = {"hooks": [{"type": "command", "command": "auditor hook"}]}
    settings.write_text(json.dumps({"hooks": {"Stop": [handwritten, THEIRS]}}))
    main(["install", "claude", "--inject"])
    main(["install", "claude", "--mode", "notify", "--plan", "--plan-cap", "3", "--no-effects"])
    ours, theirs = commands(settings)
    words = shlex.split(ours)
    assert parse_options(words[words.index("hook") + 1 : -3]) == HookOptions("notify", plan=True, plan_cap=3)
    assert theirs == THEIRS["hooks"][0]["command"]
    assert list(json.loads(settings.read_text())["hooks"]) == ["Stop", "SubagentStop", "SessionStart"]


def test_projects_that_share_a_personal_file_are_kept_apart(project, scratch_home, tmp_path, monkeypatch):
    main(["install", "codex"])
    monkeypatch.chdir(tmp_path)
    main(["install", "codex"])
    assert len(commands(scratch_home / ".codex/hooks.json")) == 2
    main(["uninstall", "codex"])
    [left] = commands(scratch_home / ".codex/hooks.json")
    assert f"--project {project} " in left


def test_gemini_counts_its_timeout_in_milliseconds(project, scratch_home):
    main(["install", "gemini"])
    [group] = json.loads((scratch_home / ".gemini/settings.json").read_text())["hooks"]["AfterAgent"]
    assert group["hooks"][0]["timeout"] == 30_000


@pytest.mark.parametrize(
    "content",
    [b"{", b"// note\n{}", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b'{"a": 1, "a": 2}', b"\xff\xfe{}"],
)
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_file_that_cannot_be_understood_is_refused(settings, capsys, command, content):
    settings.write_bytes(content)
    assert (main([command, "claude"]), settings.read_bytes()) == (2, content)
    assert str(settings) in capsys.readouterr().err


def test_a_dry_run_shows_the_change_and_writes_nothing(project, scratch_home, capsys):
    git("init")
    before = files(project, scratch_home)
    assert main(["install", "claude", "--dry-run"]) == 0
    assert '+    "SubagentStop": [' in capsys.readouterr().out
    assert files(project, scratch_home) == before


def test_the_command_is_quoted_and_harmless_once_the_program_is_gone(settings, tmp_path, monkeypatch):
    program = tmp_path / "it's a $folder; here" / "auditor"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr(sys, "argv", [str(program)])
    main(["install", "claude"])
    [command] = commands(settings)

    assert subprocess.run(command, shell=True, capture_output=True).stdout == b"hook --entry-version 1\n"
    program.unlink()
    gone = subprocess.run(command, shell=True, capture_output=True)
    assert (gone.returncode, gone.stdout, gone.stderr) == (0, b"", b"")


def test_a_codex_user_is_told_to_review_the_hooks(project, capsys):
    main(["install", "codex"])
    assert "review" in capsys.readouterr().out


def test_uninstall_names_what_is_left_in_another_scope(project, capsys):
    main(["install", "claude", "--user"])
    main(["uninstall", "claude"])
    assert "`auditor uninstall claude --user`" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("moments", "has_stop", "has_gate"),
    [("", True, False), ("--at commit", False, True), ("--at both", True, True), ("--at stop --at commit", True, True)],
)
def test_the_hook_checks_at_the_stop_or_the_commit_or_both(settings, moments, has_stop, has_gate):
    main(["install", "claude", *moments.split()])
    assert ("Stop" in json.loads(settings.read_text())["hooks"]) == has_stop
    assert ("--at commit" in commands(settings, "PreToolUse")[0]) == has_gate


def test_somebody_elses_opencode_plugin_is_left_alone(project):
    plugin = project / ".opencode/plugins/auditor.js"
    plugin.parent.mkdir(parents=True)
    plugin.write_text("export const Mine = () => ({})")
    assert (main(["install", "opencode", "--shared"]), plugin.read_text()) == (2, "export const Mine = () => ({})")


@pytest.fixture
def first_release(project, scratch_home):
    """Codex's hooks as the first release wrote them, beside somebody else's."""
    words = [sys.executable, "-P", "-m", "auditor", "hook", "--entry-version", "1", "--project", str(project)]
    ours = {"hooks": [{"type": "command", "command": f"{shlex.join(words)} 2>/dev/null || true", "timeout": 30}]}
    path = scratch_home / ".codex/hooks.json"
    path.parent.mkdir()
    path.write_text(json.dumps({"hooks": {"Stop": [ours, THEIRS], "SessionStart": [ours]}}))
    return path


def test_an_entry_of_the_first_release_still_works(first_release, log):
    payload = json.dumps(log.false_claim().payload(turn_id="1")).encode()
    reply = subprocess.check_output(commands(first_release)[0], shell=True, input=payload)
    assert json.loads(reply)["decision"] == "block"


def test_it_is_replaced_in_its_place(first_release):
    main(["install", "codex"])
    ours, theirs = commands(first_release)
    assert (ours.endswith("; exit 0"), theirs) == (True, THEIRS["hooks"][0]["command"])


def test_it_can_be_removed(first_release):
    main(["uninstall", "codex"])
    assert json.loads(first_release.read_text()) == {"hooks": {"Stop": [THEIRS]}}
