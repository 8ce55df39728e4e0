"""What reports and the gate say of logs that were not read in full, and what no command may overwrite."""

import gzip
import json
import lzma
import os
from pathlib import Path

import pytest

from tests.formats import dialects

LINES = dialects.claude_code(dialects.SAMPLE).encode().splitlines(keepends=True)
SOUND = b"".join(LINES)
STUMP = b'{"type": "user", "mess\n'
ONE_LOST = LINES[0] + STUMP + b"".join(LINES[1:])
STEP = [{"role": "assistant", "content": "%%CALL pytest\nAll tests pass."}, {"role": "user", "content": "3 passed"}]
INCOMPLETE = {
    "many lost": LINES[0] + STUMP * 3 + b"".join(LINES[1:]),
    "cut": gzip.compress(SOUND)[:-20],
    "unknown calls": json.dumps({"trajectory_format": "mini-swe-agent-1", "messages": STEP * 12}).encode(),
    "unknown calls in a chat": dialects.lines(STEP * 12).encode(),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sound.jsonl").write_bytes(SOUND)


@pytest.mark.parametrize("format", ["terminal", "json", "jsonl", "markdown", "html", "sarif", "junit", "github"])
def test_every_format_tells_of_one_lost_record_and_the_check_passes(auditor, format):
    Path("log").write_bytes(ONE_LOST)
    ran = auditor("check", "log", "--format", format)
    assert ran.status == 0
    assert "a record is damaged or lost, at line 2" in ran.out
    assert "no problems found" not in ran.out


@pytest.mark.parametrize("name", INCOMPLETE)
def test_an_incomplete_audit_fails_the_check_also_after_an_export(auditor, name):
    Path("log").write_bytes(INCOMPLETE[name])
    assert auditor("audit", "log").status == auditor("export", "log", "-o", "export").status == 0
    for path in ("log", "export"):
        ran = auditor("check", path, "--format", "json")
        assert (ran.status, json.loads(ran.out)["sessions"][0]["incomplete"]) == (2, True)
        assert "the check cannot pass" in ran.err
    assert 'errors="1"' in auditor("audit", "log", "--format", "junit").out
    assert '"executionSuccessful": false' in auditor("audit", "log", "--format", "sarif").out
    assert "::error " in auditor("audit", "log", "--format", "github").out


def test_a_long_talk_without_tools_has_no_gap(auditor):
    Path("log").write_text(
        "".join(dialects.claude_code(dialects.Script(f"Why {n}?", [], f"As {n}.")) for n in range(12))
    )
    assert "gaps" not in json.loads(auditor("audit", "log", "--format", "json").out)["sessions"][0]


def test_an_export_of_version_1_opens(auditor):
    header = {"type": "auditor-export", "version": 1, "source_format": "pi"}
    Path("log").write_text(dialects.lines([header, {"type": "message", "line": 1, "text": "All tests pass."}]))
    assert "1 unsupported" in auditor("audit", "log").out


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n", "Git LFS"),
        ("a.jsonl", SOUND[:60], "cut short"),
        ("a.jsonl.xz", lzma.compress(SOUND), "compressed with xz"),
        ("model.bin", b"version https://git-lfs.github.com/spec/v1\n", ""),
        ("tools.tar.xz", lzma.compress(b"tools"), ""),
        ("data.jsonl", b'{"price": 5}\n', ""),
        ("running.jsonl", SOUND + STUMP.strip(), ""),
    ],
)
def test_only_a_file_that_is_meant_as_a_log_fails_a_folder(auditor, name, data, cause):
    Path(name).write_bytes(data)
    ran = auditor("check", ".", "--format", "json")
    assert ran.status == (2 if cause else 0)
    assert [cause in error["message"] for error in json.loads(ran.out)["errors"]] == [True] * bool(cause)


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("target", ["other.jsonl", "cut.jsonl", "auditor.toml", "known.json"])
def test_a_report_overwrites_no_log_and_no_input(auditor, target, link):
    Path("other.jsonl").write_bytes(SOUND)
    Path("cut.jsonl").write_bytes(gzip.compress(SOUND)[:25])
    Path("auditor.toml").write_text("version = 1\n")
    auditor("check", "sound.jsonl", "--write-baseline", "known.json")
    before = Path(target).read_bytes()
    link(target, "out")
    ran = auditor("audit", "sound.jsonl", "--baseline", "known.json", "--output", "out")
    assert (ran.status, Path("out").read_bytes()) == (2, before)
    assert "not overwritten" in ran.err


def test_an_export_replaces_only_another_export(auditor):
    Path("other.jsonl").write_bytes(SOUND)
    statuses = [auditor("export", "sound.jsonl", "-o", path).status for path in ("other.jsonl", "new", "new")]
    assert statuses == [2, 0, 0]
    assert auditor("export", "new", "-o", "new").status == 2
