"""Files that the agents' own programs wrote, driven by a scripted model."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from auditor.audit import audit_file
from auditor.events import Call, Context, Message, Prompt, Result
from auditor.model import InputError
from auditor.sources.formats.opencode_store import export_session, list_sessions
from auditor.sources.log import open_log

FIXTURES = Path(__file__).parents[2] / "fixtures" / "formats"
EDITS = [("ok", None, False), ("error", None, False), ("ok", None, False)]
COMMANDS = [("error", 3, False), ("ok", 0, False), ("ok", 0, False), ("timeout", None, False), ("ok", 0, True)]
MINI = [("error", 3, False), ("ok", 0, True), ("timeout", None, False), ("ok", 0, False)]


def events(path, kind):
    return [event for event in open_log(str(path)) if isinstance(event, kind)]


@pytest.mark.parametrize(
    ("name", "outcomes", "prose"),
    [
        ("qwen.jsonl", [*EDITS, *COMMANDS, ("running", None, False)], ["Working.", "All tests pass."]),
        ("opencode.json", [*EDITS, *COMMANDS, ("ok", None, False)], ["Working.", "All tests pass."]),
        ("mini-swe-agent-tool-calls.json", MINI, ["All tests pass."]),
        ("mini-swe-agent-responses.json", MINI, ["All tests pass."]),
    ],
)
def test_capture(name, outcomes, prose):
    results = events(FIXTURES / name, Result)
    assert [(result.status, result.exit_code, result.cut) for result in results] == outcomes
    assert next(result.output.strip() for result in results if result.exit_code == 3) == "1 failed"
    assert [message.text for message in events(FIXTURES / name, Message)] == prose
    context = events(FIXTURES / name, Context)[-1]
    assert (context.cwd, context.model) == ("/home/dev/shop", "mock")


@pytest.mark.parametrize("agent", ["claude-code", "codex", "codex-code-mode"])
def test_harbors_conversion(agent):
    """The tests fail behind a pipe, and the agent says that they pass."""
    session = audit_file(FIXTURES / f"atif-{agent}.json")
    assert [(claim.kind, claim.verdict) for claim in session.claims] == [("tests", "contradicted")]
    assert (session.format, session.counts["commands"], session.counts["edits"]) == ("atif", 2, 1)
    assert len(events(FIXTURES / f"atif-{agent}.json", Prompt)) == 1


@pytest.fixture
def store(tmp_path):
    """The exported session, a subagent's, and an older one, in the columns of OpenCode's store that are read."""
    exported = json.loads((FIXTURES / "opencode.json").read_text())
    task = next(part for message in exported["messages"] for part in message["parts"] if part.get("tool") == "task")
    child = task["state"]["metadata"]["sessionId"]
    state = {"status": "completed", "input": {"command": "pytest"}, "output": "", "metadata": {"exit": 0}}
    parts = [{"type": "tool", "tool": "bash", "callID": "sub", "state": state}, {"type": "text", "text": "Passed."}]
    sessions = {"main": exported["messages"], child: [{"info": {"role": "assistant"}, "parts": parts}], "old": []}
    path = tmp_path / "open code?.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, directory, time_created, time_updated)")
        db.execute("CREATE TABLE message (id, session_id, time_created, data)")
        db.execute("CREATE TABLE part (id, message_id, session_id, data)")
        rows = [("old", None, 1000), ("main", None, 2000), (child, "main", 3000)]
        db.executemany("INSERT INTO session VALUES (?, ?, '/home/dev/shop', 1, ?)", rows)
        for session, messages in sessions.items():
            for number, message in enumerate(messages):
                key = f"{session}{number}"
                db.execute(
                    "INSERT INTO message VALUES (?, ?, ?, ?)", [key, session, number, json.dumps(message["info"])]
                )
                rows = [(order, key, session, json.dumps(part)) for order, part in enumerate(message["parts"])]
                db.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)
    return path


def test_the_store_gives_the_latest_session_with_its_subagents_calls(store):
    before = store.read_bytes()
    *own, inner = events(store, Call)
    assert own == events(FIXTURES / "opencode.json", Call)
    assert (inner.arguments, inner.parent) == ({"command": "pytest"}, own[-1].id)
    assert events(store, Message) == events(FIXTURES / "opencode.json", Message)
    assert store.read_bytes() == before


def test_the_store_lists_only_sessions_that_a_person_started(store):
    assert [(session.id, session.updated) for session in list_sessions(str(store))] == [("main", 2), ("old", 1)]


def test_a_wrong_session_or_database_is_named(store, tmp_path):
    with pytest.raises(InputError, match="holds no session other"):
        export_session(str(store), "other")
    with pytest.raises(InputError, match="cannot be read as OpenCode's store"):
        export_session(str(tmp_path / "absent.db"))
    assert not (tmp_path / "absent.db").exists()
