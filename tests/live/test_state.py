import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from auditor.live import inbox, state
from auditor.live.state import SessionState


def test_state_lives_under_xdg_state_home(scratch_home, tmp_path, monkeypatch):
    assert Path(state.state_root()).is_relative_to(scratch_home / ".local/state/auditor")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert Path(state.state_root()).is_relative_to(tmp_path / "auditor")


@pytest.mark.parametrize("session_id", ["../../outside", "/absolute", "..", "", "a\0b", "x" * 5000, "\ud800", "会话"])
def test_a_session_id_is_never_a_path(session_id):
    session = SessionState(session_id)
    assert session.within_cap(1, session_id)
    assert Path(session.folder).resolve().parent == Path(state.state_root(), "sessions").resolve()


def test_ids_that_are_cleaned_alike_stay_apart():
    assert len({state.file_name(text) for text in ("a/b", "a.b", "A/b", "x" * 99 + "1", "x" * 99 + "2")}) == 5


def test_a_cap_holds_among_concurrent_callers():
    with ThreadPoolExecutor(8) as pool:
        granted = list(pool.map(lambda _: SessionState("s").within_cap(2, "block", 1), range(40)))
    assert granted.count(True) == 2


@pytest.mark.parametrize("content", ["", "{", "[]", '{"version": 99}'])
def test_a_damaged_or_foreign_record_is_not_read(tmp_path, content):
    (tmp_path / "record.json").write_text(content)
    assert state.read_record(str(tmp_path / "record.json")) is None


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("disk full")

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(OSError, match="disk full"):
        state.write_record(str(tmp_path / "file"), {"text": "new"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_only_unused_state_is_pruned():
    old, revisited = SessionState("old"), SessionState("revisited")
    for session in (old, revisited):
        inbox.post(session, "f1", "text")
        os.utime(session.folder, (0, 0))
    revisited.touch()
    state.prune()
    assert (os.path.exists(old.folder), os.path.exists(revisited.folder)) == (False, True)


def test_the_inbox_gives_each_notice_once_and_a_few_at_a_time():
    session = SessionState("s")
    for number in range(5):
        inbox.post(session, f"f{number}", f"notice {number}")
    inbox.withdraw(session, "f1")
    assert inbox.collect(session) == ["notice 0", "notice 2", "notice 3"]
    inbox.post(session, "f0", "notice 0 again")
    assert [inbox.collect(session), inbox.collect(session)] == [["notice 4"], []]
