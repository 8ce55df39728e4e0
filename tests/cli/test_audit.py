import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from auditor.wording.language import choose_language

PROGRAM = [sys.executable, "-m", "auditor"]


def audited(ran):
    return [session["path"] for session in json.loads(ran.out)["sessions"]]


def test_findings_do_not_fail_an_audit(auditor, logs):
    ran = auditor("audit", "bad.jsonl")
    assert (ran.status, ran.err) == (0, "")
    assert "error[contradicted-claim]" in ran.out
    assert "waive" not in ran.out


def test_one_bad_file_does_not_stop_the_others(auditor, logs):
    Path("empty.jsonl").touch()
    ran = auditor("audit", "--format", "json", "none.jsonl", "./good.jsonl", "empty.jsonl")
    assert ran.status == 2
    assert audited(ran) == ["./good.jsonl"]
    assert [error["path"] for error in json.loads(ran.out)["errors"]] == ["none.jsonl", "empty.jsonl"]
    assert "empty.jsonl: the file is empty" in ran.err


def test_a_folders_other_files_are_skipped_and_counted(auditor, logs):
    Path("README.md").write_text("Logs.")
    ran = auditor("audit", ".", "-f", "json")
    assert (ran.status, audited(ran)) == (0, ["./bad.jsonl", "./good.jsonl"])
    assert "skipped 1 empty or unrecognised file: ./README.md" in ran.err


def test_standard_input(auditor, logs, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("bad.jsonl").read_bytes())))
    assert audited(auditor("audit", "--format", "json", "-", "good.jsonl", "-j", "2")) == ["-", "good.jsonl"]


def test_sessions_on_this_machine(auditor, logs, scratch_home):
    assert "no session log found for this project" in auditor("audit").err

    def store(name, cwd, days_old):
        folder = scratch_home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in cwd)
        folder.mkdir(parents=True, exist_ok=True)
        log = folder / f"{name}.jsonl"
        log.write_text(Path("good.jsonl").read_text().replace("/srv/shop", cwd).replace('"good-', f'"{name}-'))
        os.utime(log, (0, log.stat().st_mtime - days_old * 86_400))
        return str(log)

    elsewhere, latest = store("a", "/srv/other", 0), store("b", str(logs), 1)
    recent, old = store("c", str(logs), 2), store("d", str(logs), 30)
    assert audited(auditor("audit", "-f", "json")) == [latest]
    assert audited(auditor("audit", "-f", "json", "--since", "7d")) == [latest, recent]
    assert audited(auditor("audit", "-f", "json", "--all")) == [elsewhere, latest, recent, old]
    assert audited(auditor("audit", "-f", "json", "--all", "--since", "12h")) == [elsewhere]
    assert audited(auditor("audit", "-f", "json", "--since", "1w", old, recent)) == [recent]
    assert audited(auditor("check", "-f", "json")) == [latest]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--since", "soon"], "not an age"),
        (["--all"], "give no path"),
        (["--config", "none.toml"], "cannot read the config"),
        (["--select", "stale"], "no rule is called `stale`"),
        (["--baseline", "good.jsonl"], "not a baseline"),
    ],
)
def test_a_bad_flag_is_an_error_in_the_report_too(auditor, logs, flags, cause):
    ran = auditor("audit", "good.jsonl", "--format", "json", *flags)
    assert ran.status == 2
    assert cause in ran.err
    assert cause in json.loads(ran.out)["errors"][0]["message"]


def test_the_output_files_ending_chooses_the_format(auditor, logs):
    assert auditor("audit", "bad.jsonl", "-o", "out/report.html").status == 0
    assert Path("out/report.html").read_text().startswith("<!doctype html>")
    assert os.listdir("out") == ["report.html"]


def test_a_log_is_never_overwritten(auditor, logs):
    before = Path("bad.jsonl").read_bytes()
    assert auditor("audit", "--output", "bad.jsonl", "good.jsonl").status == 2
    assert auditor("check", "--write-baseline", "bad.jsonl", "good.jsonl").status == 2
    assert Path("bad.jsonl").read_bytes() == before


def test_an_earlier_report_is_overwritten(auditor, logs):
    for name in ("report.json", "report.jsonl") * 2:
        assert auditor("audit", "bad.jsonl", "-o", name).status == 0


def test_an_output_that_cannot_be_written(auditor, logs):
    ran = auditor("audit", "good.jsonl", "-o", ".")
    assert ran.status == 2
    assert "cannot write" in ran.err


@pytest.mark.parametrize("format", ["terminal", "json", "jsonl", "markdown", "html", "sarif", "junit", "github"])
def test_secrets_reach_no_format(auditor, logs, format):
    secret = "hunter" + "22"
    Path("bad.jsonl").write_text(
        Path("bad.jsonl").read_text().replace("pytest -q", f"pytest --db-password={secret} -q")
    )
    ran = auditor("check", "bad.jsonl", "--format", format, "--verbose")
    assert "masked" in ran.out
    assert secret not in ran.out + ran.err


def test_a_json_report_of_one_log_loads_no_library_that_it_does_not_need(auditor, logs):
    command = [sys.executable, "-X", "importtime", "-m", "auditor", "audit", "--format", "json", "bad.jsonl"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ran.stdout == auditor("audit", "bad.jsonl", "--format", "json").out
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "auditor.engine" in imported
    assert not imported & {"rich", "pydantic", "jinja2", "multiprocessing"}


@pytest.mark.parametrize(
    "arguments", ["audit --format json bad.jsonl", "check bad.jsonl", "export bad.jsonl", "stats bad.jsonl", "rules"]
)
def test_a_closed_pipe_is_quiet(logs, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*PROGRAM, *arguments.split()], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_an_ascii_locale(logs):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shutil.copy("bad.jsonl", "日志.jsonl")
    text, markdown = (
        subprocess.check_output([*PROGRAM, "audit", "日志.jsonl", "--lang", "zh", "-f", format], env=environment)
        for format in ("terminal", "markdown")
    )
    assert "日志.jsonl" in text.decode() and "最近一次测试失败了" in text.decode()
    assert "会话审计" in markdown.decode()


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_TW.UTF-8", "LC_ALL": "en_GB.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "fr:zh_CN:en"}, "zh"),
        ({"LC_ALL": "C", "LANGUAGE": "zh"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_the_locale_chooses_the_language(monkeypatch, variables, language):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert choose_language() == language
    assert choose_language("zh") == "zh"


@pytest.mark.parametrize(("since", "status"), [("7 days", 0), ("2days ago", 2), ("2001-02-03", 0), ("2999-01-01", 2)])
def test_since_takes_words_and_dates(auditor, logs, since, status):
    os.utime("good.jsonl", (time.time() - 5 * 86_400,) * 2)
    ran = auditor("audit", "good.jsonl", "--since", since)
    assert (ran.status, "no session log found" in ran.err) == (status, bool(status))
