import os
import stat

import pytest

from auditor.files import PRIVATE, write_file


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_private_file_is_private_while_it_is_rewritten(tmp_path):
    report = tmp_path / "report.json"
    report.touch(PRIVATE)

    def chunks():
        yield "new"
        assert [mode_of(path) for path in tmp_path.iterdir()] == [PRIVATE, PRIVATE]

    write_file(str(report), chunks())
    assert (report.read_text(), mode_of(report)) == ("new", PRIVATE)


def test_a_fault_leaves_the_old_file_and_no_draft(tmp_path):
    report = tmp_path / "report.json"
    report.write_text("old")

    def chunks():
        yield "new"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_file(str(report), chunks())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_draft_of_a_killed_process_is_no_obstacle(tmp_path):
    (tmp_path / f".report.json.{os.getpid()}.tmp").write_text("half")
    write_file(str(tmp_path / "report.json"), ["new"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_the_draft_of_another_process_goes_only_once_that_has_ended(tmp_path):
    running = tmp_path / f".report.json.{os.getppid()}.tmp"
    for draft in (running, tmp_path / ".report.json.99999999.tmp"):
        draft.touch()
    write_file(str(tmp_path / "report.json"), ["new"])
    assert sorted(tmp_path.iterdir()) == [running, tmp_path / "report.json"]
