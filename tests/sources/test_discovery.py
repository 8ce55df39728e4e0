import hashlib
import json
import os
import re

import pytest

from auditor.sources.discovery import all_sessions, expand_paths, project_sessions
from tests.sources.logs import codex, save, user

THREAD = "01234567-0000-7000-8000-000000000000"


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "my.app/.git").mkdir(parents=True)
    (tmp_path / "my.app/ui").mkdir()
    return tmp_path / "my.app"


def slug(folder):
    return re.sub(r"[^a-zA-Z0-9]", "-", str(folder))


def claude_log(home, cwd, name="s", modified=100):
    path = save(home / "projects" / slug(cwd) / f"{name}.jsonl", [user("Go", cwd=str(cwd))])
    os.utime(path, (modified, modified))
    return path


def paths(found):
    return [item.path for item in found]


def test_a_repositorys_sessions_newest_first_from_any_of_its_folders(scratch_home, repo):
    home = scratch_home / ".claude"
    old, new = claude_log(home, repo, "old", 100), claude_log(home, repo / "ui", "new", 200)
    neighbour = claude_log(home, f"{repo}-two", modified=300)
    assert paths(project_sessions(str(repo))) == paths(project_sessions(str(repo / "ui"))) == [new, old]
    assert paths(project_sessions(str(repo), since=150)) == [new]
    assert paths(all_sessions(since=150)) == [neighbour, new]


def test_without_a_repository_the_nearest_folder_above_counts_but_not_home(scratch_home):
    claude_log(scratch_home / ".claude", scratch_home)
    log = claude_log(scratch_home / ".claude", scratch_home / "notes")
    assert paths(project_sessions(str(scratch_home / "notes/2026"))) == [log]
    assert project_sessions(str(scratch_home / "other")) == []


def test_chinese_folder_names_that_share_a_slug(scratch_home):
    mine = claude_log(scratch_home / ".claude", scratch_home / "商店", "mine")
    claude_log(scratch_home / ".claude", scratch_home / "博客", "other")
    assert paths(project_sessions(str(scratch_home / "商店"))) == [mine]


def test_subagents_and_logs_without_messages_are_no_sessions(scratch_home, repo):
    claude_log(scratch_home / ".claude", repo, "agent-a1")
    save(scratch_home / ".claude/projects" / slug(repo) / "titles.jsonl", [{"type": "summary"}])
    subagent = codex("session_meta", cwd=str(repo), source={"subagent": "review"})
    save(scratch_home / ".codex/sessions/2026/01/02/rollout-a.jsonl", [subagent])
    assert project_sessions(str(repo)) == []


def test_the_clients_variables_are_honoured(monkeypatch, tmp_path, repo):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    older = claude_log(tmp_path / "claude", repo)
    newer = save(tmp_path / "codex/sessions/2026/01/02/rollout-a.jsonl", [codex("session_meta", cwd=str(repo))])
    assert paths(project_sessions(str(repo))) == [newer, older]


@pytest.mark.parametrize(
    ("format", "place"),
    [
        ("gemini", ".gemini/tmp/{hash}/chats/session-1.json"),
        ("gemini", ".gemini/tmp/my-app/chats/session-1.jsonl"),
        ("qwen", ".qwen/projects/{slug}/chats/1.jsonl"),
        ("copilot", ".copilot/session-state/1/events.jsonl"),
        ("pi", ".pi/agent/sessions/--any--/1.jsonl"),
        ("cursor", ".cursor/projects/{bare_slug}/agent-transcripts/1/1.jsonl"),
    ],
)
def test_each_agents_store(scratch_home, repo, format, place):
    place = place.format(hash=hashlib.sha256(bytes(repo)).hexdigest(), slug=slug(repo), bare_slug=slug(repo)[1:])
    log = save(scratch_home / place, [{"cwd": str(repo)}])
    (scratch_home / ".gemini").mkdir(exist_ok=True)
    (scratch_home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(repo): "my-app"}}))
    assert [(found.path, found.format) for found in project_sessions(str(repo))] == [(log, format)]
    assert project_sessions(str(scratch_home / "other")) == []


def test_cjh_sessions_belong_to_no_project(scratch_home, repo):
    log = save(scratch_home / ".cjh/sessions/1.json", [{"messages": []}])
    assert (paths(all_sessions()), project_sessions(str(repo))) == ([log], [])


def test_folders_are_walked_in_order_and_each_file_comes_once(tmp_path):
    second, first = save(tmp_path / "b.jsonl", []), save(tmp_path / "a/z.txt", [])
    save(tmp_path / ".git/config", [])
    (tmp_path / "loop").symlink_to(tmp_path)
    found = expand_paths([str(tmp_path), second, "-", "absent"])
    assert found == [(first, False), (second, True), ("-", True), ("absent", True)]


def test_side_files_are_left_to_their_session(tmp_path):
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}}
    side_files = [
        save(tmp_path / "agent-a1.jsonl", [user("Go", sessionId="s1")]),
        save(tmp_path / "rollout-kid.jsonl", [codex("session_meta", cwd="/repo", source=spawned)]),
        save(tmp_path / "s1/subagents/agent-a2.jsonl", []),
        save(tmp_path / "s1/subagents/workflows/wf_1/agent-a3.jsonl", []),
        save(tmp_path / "s1/tool-results/b1.txt", []),
    ]
    assert paths(expand_paths([str(tmp_path)])) == side_files
    sessions = [save(tmp_path / f"rollout-x-{THREAD}.jsonl", []), save(tmp_path / "s1.jsonl", [])]
    assert paths(expand_paths([str(tmp_path)])) == sessions
