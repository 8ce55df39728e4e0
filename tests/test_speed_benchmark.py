"""The benchmark runs. What it measures is not asserted."""

import subprocess
import sys
from pathlib import Path

import pytest

from auditor.audit import audit_file
from benchmarks import speed

DEMO = Path(__file__).parent.parent / "fixtures/demo"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it reads a child's costs with wait4")


def run(*arguments):
    return subprocess.run([sys.executable, speed.__file__, *arguments], capture_output=True, text=True)


def test_it_reports_each_figure():
    done = run(DEMO, "--runs", "1", "--megabytes", "0.02", "--scale")
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("times as long", "with fresh ids", "repeated as it is", "20 logs", "times as fast"):
        assert words in done.stdout


def test_a_folder_without_logs_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    done = run(tmp_path)
    assert done.returncode == 2
    assert "not a folder with session logs" in done.stderr


def test_a_copy_with_fresh_ids_is_audited_again(tmp_path):
    log = DEMO / "session.jsonl"
    long_log = speed.write_long_log(tmp_path / "long.jsonl", [log], 3.5 * log.stat().st_size)
    assert audit_file(long_log).counts["commands"] >= 3 * audit_file(log).counts["commands"] > 0
