import os

import pytest

from auditor.live.watch.follower import RESTART, Follower


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.jsonl"


@pytest.fixture
def follower(path):
    path.write_bytes(b"one\ntwo\n")
    follower = Follower(str(path))
    assert list(follower.read()) == [b"one\ntwo\n"]
    yield follower
    follower.close()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_it_reads_only_what_was_appended(path, follower):
    assert list(follower.read()) == []
    append(path, b"thr")
    assert list(follower.read()) == [b"thr"]


@pytest.mark.parametrize("content", [b"1\n", b"ONE\nTWO\n", b"one\nTWO\nthree\n"], ids=["shorter", "same", "longer"])
def test_a_rewrite_restarts(path, follower, content):
    path.write_bytes(content)
    assert list(follower.read()) == [RESTART, content]


def test_a_change_in_the_middle_of_a_long_file_restarts(path, follower):
    path.write_bytes(b"a" * 2000 + b"old" + b"z" * 2000)
    list(follower.read())
    path.write_bytes(b"a" * 2000 + b"new" + b"z" * 2000)
    os.utime(path, (1, 1))
    assert list(follower.read()) == [RESTART, path.read_bytes()]


def test_a_rotation_loses_no_line_of_the_old_file(path, follower):
    append(path, b"three\n")
    path.rename(path.with_suffix(".1"))
    path.write_bytes(b"four\n")
    assert list(follower.read()) == [b"three\n", RESTART, b"four\n"]


def test_a_file_may_vanish_and_come_back(path, follower):
    path.unlink()
    assert list(follower.read()) == []
    path.write_bytes(b"again\n")
    assert list(follower.read()) == [RESTART, b"again\n"]


def test_reading_can_stop_at_an_offset(path):
    path.write_bytes(b"past\nnew\n")
    follower = Follower(str(path))
    assert [list(follower.read(up_to=5)), list(follower.read())] == [[b"past\n"], [b"new\n"]]
    follower.close()


def test_a_named_pipe_is_not_waited_on(path):
    os.mkfifo(path)
    assert list(Follower(str(path)).read()) == []
