import hashlib
import json
import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from auditor.sources.discovery import all_sessions, expand_paths, project_sessions
from auditor.sources.heads import opening_of

EDITOR = "~/.config/Code/User"
TASK = f"{EDITOR}/globalStorage/saoudrizwan.claude-dev/tasks/1"
ROLLOUT = {"type": "session_meta", "payload": {"cwd": "CWD"}}
STORED = {
    "codex archive": {"~/.codex/archived_sessions/rollout-1.jsonl": ROLLOUT},
    "gemini under Seatbelt": {"~/.cache/.gemini/tmp/SHA/chats/session-1.jsonl": {}},
    "cjh": {"$CJH_CONFIG_DIR/sessions/1.json": {"cwd": "CWD"}},
    "amp": {"~/.local/share/amp/threads/T-1.json": {"env": {"initial": {"trees": [{"uri": "URI"}]}}}},
    "droid": {"~/.factory/sessions/-my.app/1.jsonl": {"type": "session_start", "cwd": "CWD"}},
    "cline": {"$CLINE_DATA_DIR/sessions/1/1.messages.json": {}, "$CLINE_DATA_DIR/sessions/1/1.json": {"cwd": "CWD"}},
    "cline extension": {f"{TASK}/ui_messages.json": ["# Current Working Directory (CWD) Files"]},
    "kimi": {"~/.kimi/sessions/MD5/1/wire.jsonl": {}, "~/.kimi/sessions/MD5/1/context.jsonl": {}},
    "kimi code": {
        "~/.kimi-code/sessions/w/1/agents/main/wire.jsonl": {},
        "~/.kimi-code/sessions/w/1/state.json": {"workDir": "CWD"},
    },
    "vscode": {
        f"{EDITOR}/workspaceStorage/h/chatSessions/1.jsonl": {"requests": [{"requestId": "r"}]},
        f"{EDITOR}/workspaceStorage/h/chatSessions/unused.jsonl": {"requests": []},
        f"{EDITOR}/workspaceStorage/h/workspace.json": {"folder": "URI"},
    },
}


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "my app/.git").mkdir(parents=True)
    return tmp_path / "my app"


def write(path, text="{}"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return str(path)


def paths(found):
    return [item.path for item in found]


@pytest.mark.parametrize("store", STORED)
def test_a_store_gives_a_log_to_its_own_project_alone(store, repo, scratch_home, tmp_path, monkeypatch):
    values = {"~": str(scratch_home), "CWD": str(repo), "URI": repo.as_uri()}
    values |= {"MD5": hashlib.md5(bytes(repo)).hexdigest(), "SHA": hashlib.sha256(bytes(repo)).hexdigest()}
    for variable in ("CJH_CONFIG_DIR", "CLINE_DATA_DIR"):
        monkeypatch.setenv(variable, values.setdefault(f"${variable}", str(tmp_path / variable)))

    def filled(text):
        for name, value in values.items():
            text = text.replace(name, value)
        return text

    log, *_ = [write(filled(name), filled(json.dumps(content))) for name, content in STORED[store].items()]
    assert paths(project_sessions(str(repo))) == paths(all_sessions()) == [log]
    (tmp_path / "other/.git").mkdir(parents=True)
    assert project_sessions(str(tmp_path / "other")) == []


def test_specstorys_copies_are_used_only_when_no_agent_has_a_log(repo):
    copy = write(repo / ".specstory/history/1.md")
    assert paths(project_sessions(str(repo))) == [copy]
    history = write(repo / ".aider.chat.history.md")
    assert paths(project_sessions(str(repo))) == [history]


@pytest.mark.parametrize(
    ("read", "left_out"),
    [
        ("wire.jsonl", "context.jsonl"),
        ("api_conversation_history.json", "ui_messages.json"),
        ("transcript_full.jsonl", "transcript.jsonl"),
        ("session-2026-01-01T10-00-01234567.jsonl", "01234567-89ab/child.jsonl"),
    ],
)
def test_a_file_that_belongs_to_another_is_left_out_only_beside_it(read, left_out, tmp_path):
    side = write(tmp_path / left_out)
    assert paths(expand_paths([str(tmp_path)])) == [side]
    main = write(tmp_path / read)
    assert paths(expand_paths([str(tmp_path)])) == [main]


def test_a_compressed_codex_log_is_found(repo, scratch_home):
    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    log = Path(write(scratch_home / ".codex/sessions/2026/01/01/rollout-1.jsonl.zst"))
    records = json.dumps({"payload": {"cwd": str(repo)}}) + "\n" + random.Random(0).randbytes(200_000).hex()
    log.write_bytes(zstd.compress(records.encode()))
    assert paths(project_sessions(str(repo))) == [str(log)]
    assert opening_of(str(log)).startswith(b'{"payload"')


def test_opencodes_database_can_be_moved(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(tmp_path / "moved.db"))
    with closing(sqlite3.connect(tmp_path / "moved.db")) as store, store:
        store.execute("CREATE TABLE session (id, directory, time_updated, parent_id)")
        store.execute("INSERT INTO session VALUES ('s', ?, 1000, NULL)", [str(repo)])
    assert paths(project_sessions(str(repo))) == [f"{tmp_path / 'moved.db'}#s"]
