import json
from pathlib import Path

import pytest

from auditor.checks.catalogue import RULES
from auditor.cli import job
from auditor.cli.app import COMMANDS
from auditor.cli.rules import data_rules
from auditor.cli.schema import SCHEMAS
from auditor.datafiles import DATA_ROOT


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_loads(auditor, command):
    ran = auditor(command, "--help")
    assert ran.status == 0
    assert f"auditor {command}" in ran.out


def test_version(auditor):
    assert auditor("--version").out.startswith("auditor 0.")


def test_a_mistyped_command(auditor):
    ran = auditor("audti")
    assert ran.status == 2
    assert "audit" in ran.err


@pytest.mark.parametrize(("fault", "status"), [(KeyError("x"), 2), (KeyboardInterrupt(), 130)])
def test_a_crash_is_no_traceback_and_no_finding(auditor, logs, monkeypatch, fault, status):
    def crash(*arguments):
        raise fault

    monkeypatch.setattr(job.output, "render", crash)
    ran = auditor("check", "good.jsonl")
    assert ran.status == status
    assert "Traceback" not in ran.err


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_demo_shows_each_kind_of_result_whatever_the_projects_config(auditor, logs, language):
    Path("auditor.toml").write_text("broken [")
    (session,) = json.loads(auditor("demo", "--lang", language, "--format", "json").out)["sessions"]
    assert {claim["verdict"] for claim in session["claims"]} == {"supported", "contradicted", "stale", "unsupported"}
    problems = {found["rule"] for found in session["findings"] if found["level"] != "note"}
    assert problems == {"contradicted-claim", "stale-claim", "unverified-edit"}
    assert "[contradicted-claim]" in auditor("demo", "--lang", language).out


def test_the_demo_writes_where_it_was_called(auditor, logs):
    assert auditor("demo", "--output", "demo.html").status == 0
    assert "All 42 tests pass" in (logs / "demo.html").read_text()


def test_rules_lists_every_rule(auditor):
    assert {*RULES, *data_rules()} <= set(auditor("rules").out.split())


def test_rules_explains_one(auditor):
    assert RULES["stale-claim"].doc.strip() in auditor("rules", "stale-claim").out
    assert "Does not match" in auditor("rules", "runner.pytest").out


def test_rules_suggests_the_nearest(auditor):
    ran = auditor("rules", "stale-clam")
    assert ran.status == 2
    assert "did you mean `stale-claim`?" in ran.err


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_schema_is_current(auditor, name):
    published = Path(DATA_ROOT, "docs", "schemas", f"{name}.json").read_text()
    assert json.loads(auditor("schema", name).out) == json.loads(published), f"auditor schema {name} > docs/schemas/…"


@pytest.mark.parametrize("rule", RULES)
def test_every_finding_is_explained_in_chinese(auditor, rule):
    assert "处理：" in auditor("rules", rule, "--lang", "zh").out


def test_watch_says_that_standard_input_is_closed(auditor, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert auditor("watch", "-") == (2, "", "auditor: -: standard input is closed\n")


def test_a_closed_standard_output_is_named(auditor, monkeypatch):
    monkeypatch.setattr("sys.stdout", None)
    assert auditor("demo") == (2, "", "auditor: standard output is closed\n")
