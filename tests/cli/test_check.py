import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

from auditor.output import Format


@pytest.mark.parametrize("format", get_args(Format))
def test_the_format_never_changes_the_status(auditor, logs, format):
    inputs = (["good.jsonl"], ["bad.jsonl"], ["bad.jsonl", "none.jsonl"])
    assert [auditor("check", *paths, "--format", format).status for paths in inputs] == [0, 1, 2]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--fail-on never", 0),
        ("--fail-on error", 1),
        ("--ignore contradicted-claim", 1),
        ("--ignore contradicted-claim --fail-on error", 0),
        ("--select overstated-claim", 0),
        ("--select overstated-claim,stale-claim", 1),
        ("--select *-claim --ignore stale-claim --ignore contradicted-claim", 0),
    ],
)
def test_levels_and_selection(auditor, logs, flags, status):
    assert auditor("check", "bad.jsonl", *flags.split()).status == status


def test_a_note_that_fails_is_shown(auditor, logs):
    Path("auditor.toml").write_text('[levels]\nstale-claim = "note"')
    assert auditor("check", "bad.jsonl", "--select", "stale-claim").status == 0
    ran = auditor("check", "bad.jsonl", "--select", "stale-claim", "--fail-on", "note")
    assert ran.status == 1
    assert "note[stale-claim]" in ran.out


def test_no_log_is_an_error_unless_allowed(auditor, logs):
    Path("folder").mkdir()
    Path("folder/.gitkeep").touch()
    assert auditor("check", "folder").status == 2
    assert auditor("check", "folder", "--allow-empty").status == 0
    assert auditor("check", "--allow-empty").status == 0
    assert auditor("check", "mistyped", "--allow-empty").status == 2


@pytest.mark.parametrize("format", ["terminal", "sarif"])
def test_the_printed_lines_waive_the_findings(auditor, logs, format):
    ran = auditor("check", "bad.jsonl", "--format", format)
    lines = re.findall(r'(?m)^  "\w+" = .*$', ran.out + ran.err)
    Path("auditor.toml").write_text("\n".join(["[waivers]", *lines[1:]]))
    assert auditor("check", "bad.jsonl").status == 1
    Path("auditor.toml").write_text("\n".join(["[waivers]", *lines]))
    ran = auditor("check", "bad.jsonl", "--fail-on", "note")
    assert ran.status == 0
    assert "waived not shown" in ran.out


def test_a_baseline_survives_a_move_and_growth_but_not_new_findings(auditor, logs):
    lines = Path("bad.jsonl").read_text().splitlines(keepends=True)
    last_prompt = max(n for n, line in enumerate(lines) if isinstance(json.loads(line)["message"]["content"], str))
    Path("young.jsonl").write_text("".join(lines[:last_prompt]))
    assert auditor("check", "young.jsonl", "--write-baseline", "base.json").status == 0
    jsonschema.validate(json.loads(Path("base.json").read_text()), json.loads(auditor("schema", "baseline").out))

    shutil.move("young.jsonl", "moved.jsonl")
    assert auditor("check", "moved.jsonl", "--baseline", "base.json", "--fail-on", "note").status == 0
    ran = auditor("check", "bad.jsonl", "--baseline", "base.json", "--format", "json")
    findings = json.loads(ran.out)["sessions"][0]["findings"]
    assert ran.status == 1
    assert [found["rule"] for found in findings if found.get("lowered") != "baselined"] == ["unverified-edit"]


def test_an_unreadable_log_leaves_the_baseline_alone(auditor, logs):
    Path("base.json").write_text("old")
    assert auditor("check", "bad.jsonl", "none.jsonl", "--write-baseline", "base.json").status == 2
    assert Path("base.json").read_text() == "old"


def test_a_baseline_of_another_version(auditor, logs):
    Path("base.json").write_text('{"version": 2}')
    assert "baselines of version 1, not 2" in auditor("check", "good.jsonl", "--baseline", "base.json").err


def commit(*paths):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q"], ["add", *paths], ["commit", "-qm", "Change"]):
        subprocess.run([*git, *arguments], check=True)


ALL_OFF = 'levels = {contradicted-claim = "off", stale-claim = "off", unverified-edit = "off"}'


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
class TestBaseRef:
    @pytest.mark.parametrize(
        ("name", "text", "flags"),
        [
            ("auditor.toml", ALL_OFF, []),
            ("pyproject.toml", f"[tool.auditor]\n{ALL_OFF}", []),
            ("ci.toml", ALL_OFF, ["--config", "../ci.toml"]),
        ],
    )
    def test_a_config_counts_once_the_base_has_it(self, auditor, logs, monkeypatch, name, text, flags):
        commit("good.jsonl")
        Path(name).write_text(text)
        commit(name)
        Path("below").mkdir()
        monkeypatch.chdir("below")
        statuses = [auditor("check", "../bad.jsonl", *flags, "--base-ref", ref).status for ref in ("HEAD~", "HEAD")]
        assert statuses == [1, 0]

    def test_a_baseline_counts_once_the_base_has_it(self, auditor, logs):
        commit("good.jsonl")
        auditor("check", "bad.jsonl", "--write-baseline", "base.json")
        commit("base.json")
        before = auditor("check", "bad.jsonl", "--baseline", "base.json", "--base-ref", "HEAD~")
        assert before.status == 1
        assert "HEAD~ has no base.json" in before.err
        assert auditor("check", "bad.jsonl", "--baseline", "base.json", "--base-ref", "HEAD").status == 0

    @pytest.mark.parametrize("ref", ["origin/main", ""])
    def test_a_base_that_is_not_there_is_an_error(self, auditor, logs, ref):
        commit("good.jsonl")
        ran = auditor("check", "good.jsonl", "--base-ref", ref)
        assert ran.status == 2
        assert "has it been fetched?" in ran.err
