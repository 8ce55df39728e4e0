"""benchmarks/diff.py, on a repository whose `auditor` only prints a report that it holds."""

import json
import subprocess
import sys

import pytest

from benchmarks import diff


def report(verdict="supported", reason="the run passed", findings=()):
    claim = {"line": 7, "kind": "tests", "quote": "Tests pass", "verdict": verdict, "reason": reason}
    return {"sessions": [{"path": "a.jsonl", "counts": {}, "claims": [claim], "findings": findings}], "errors": []}


def finding(id="abc", level="warning"):
    return {"id": id, "rule": "stale-claim", "level": level, "line": 7, "message": "code changed", "resolved": False}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    for folder in ("auditor", "rules", "logs"):
        (tmp_path / folder).mkdir()
    (tmp_path / "auditor/__init__.py").write_text("")
    (tmp_path / "auditor/__main__.py").write_text(
        f"open({str(tmp_path / 'runs')!r}, 'a').write('.')\nprint(open('rules/report.json').read())"
    )
    (tmp_path / "rules/report.json").write_text(json.dumps(report()))
    monkeypatch.chdir(tmp_path)
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], check=True)
    return tmp_path


def run(*arguments):
    return subprocess.run([sys.executable, diff.__file__, "logs", *arguments], capture_output=True, text=True)


def test_the_working_tree_is_compared_with_head(repository):
    (repository / "rules/report.json").write_text(json.dumps(report("stale", findings=[finding()])))
    done = run()
    assert done.returncode == 1
    assert done.stdout.splitlines()[:5] == [
        "a.jsonl:7: claim tests 'Tests pass'",
        "  - supported  the run passed",
        "  + stale  the run passed",
        "a.jsonl:7: finding stale-claim",
        "  + warning abc  code changed",
    ]
    assert run("--new", "HEAD").returncode == 0


def test_the_same_code_is_run_once_until_the_logs_change(repository):
    assert run().stdout.startswith("no differences")
    run()
    assert (repository / "runs").read_text() == "."
    (repository / "logs/new.jsonl").write_text("{}")
    run()
    assert (repository / "runs").read_text() == ".."


def test_a_crash_is_no_result(repository):
    (repository / "auditor/__main__.py").write_text("raise RuntimeError('broken')")
    done = run()
    assert done.returncode == 2
    assert "broken" in done.stderr


@pytest.mark.parametrize("changed", [finding(id="def"), finding(level="note")])
def test_a_findings_id_and_level_count(changed):
    old, new = (list(diff.items(report(findings=[found]))) for found in (finding(), changed))
    [(before, after)] = diff.changes(old, new)
    assert (before.result, after.result) == ("warning abc", f"{changed['level']} {changed['id']}")


@pytest.mark.parametrize(("wording", "count"), [(False, 0), (True, 1)])
def test_sentences_count_only_on_request(wording, count):
    old, new = (list(diff.items(report(reason=reason), wording)) for reason in ("it passed", "it was green"))
    assert len(list(diff.changes(old, new))) == count
