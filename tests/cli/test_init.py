"""`auditor init` proposes a config, and that config misleads no audit."""

import json
import re
from pathlib import Path

import pytest

from auditor.config import load_config, parse_config
from auditor.model import InputError
from tests.live.sessions import PASSING, Log
from tests.notation import GREEN, edit, levels, say, sh, verdict


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    (folder / ".git").mkdir(parents=True)
    (folder / "web/node_modules").mkdir(parents=True)
    (folder / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    (folder / "uv.lock").touch()
    (folder / "web/package.json").write_text(json.dumps({"scripts": {"e2e": "playwright test", "test": "jest"}}))
    (folder / "web/node_modules/Cargo.toml").touch()
    monkeypatch.chdir(folder)
    return folder


def commands(project):
    return [entry.command for entry in load_config(None, str(project)).verify]


def test_it_writes_the_checks_of_each_package(auditor, project):
    output = auditor("init").out
    assert commands(project) == ["uv run pytest", "npm test"]
    assert "# From web/package.json" in output
    assert parse_config(output, "auditor.toml") == load_config(None, str(project))


def test_the_config_changes_no_verdict(auditor, project):
    auditor("init")
    config = load_config(None, str(project))
    assert (
        verdict("tests", sh("uv run pytest", GREEN), edit("web/a.ts"), say("Tests pass."), config=config) == "supported"
    )
    assert levels("unverified-edit", edit("a.go"), sh("uv run pytest", GREEN), say("Done."), config=config)
    narrow = sh("uv run pytest tests/test_a.py", GREEN)
    assert verdict("tests", narrow, say("The full suite passes."), config=config) == "overstated"
    assert verdict("tests", sh("uv run pytest --co"), say("Tests pass."), config=config) == "unsupported"


def test_a_notice_names_a_configured_check_with_its_folder(auditor, project):
    auditor("init")
    notice = Log(project / "log.jsonl").user("Fix it.").edit("web/a.ts").say("Done.").stop()["reason"]
    assert "`cd web && npm test`" in notice


def test_it_learns_from_the_projects_sessions(auditor, project):
    store = Path.home() / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(project))
    store.mkdir(parents=True)
    log = (
        Log(store / "one.jsonl", buffered=True).user("Check.").run("all fine", "gauntlet --fast").say("Lint is clean.")
    )
    log.run(PASSING, "pytest -q").run(PASSING, "pytest -q").run(PASSING, "pytest -q tests/test_a.py")
    log.path.write_bytes(log.data.replace(b'"%s"' % bytes(store), b'"%s"' % bytes(project)))
    output = auditor("init").out
    assert commands(project) == ["pytest -q", "npm test"]
    assert '# [[verify]]\n# command = "gauntlet"\n# kinds = ["lint"]\n' in output


def test_a_config_that_exists_is_left_alone(auditor, project):
    text = '[tool.pytest.ini_options]\n[tool.auditor]\nverify = ["npm test"]  # ours\n'
    (project / "pyproject.toml").write_text(text)
    output = auditor("init").out
    assert re.findall(r'\[\[tool.auditor.verify]]\ncommand = "(.*)"', output) == ["uv run pytest"]
    assert (project / "pyproject.toml").read_text() == text
    assert not (project / "auditor.toml").exists()


def test_a_dry_run_or_a_bad_log_writes_nothing(auditor, project):
    assert "仅为预演" in auditor("init", "--dry-run", "--lang", "zh").out
    assert "missing.jsonl" in auditor("init", "missing.jsonl").err
    assert not (project / "auditor.toml").exists()


def test_a_project_without_checks_gets_no_file(auditor, tmp_path, monkeypatch):
    (tmp_path / "empty/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "empty")
    assert "Found no check" in auditor("init").out
    assert not (tmp_path / "empty/auditor.toml").exists()


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="`golang` is not one of the languages"):
        parse_config('[[verify]]\ncommand = "make test"\nlanguages = ["golang"]', "auditor.toml")


def test_a_version_tag_names_no_check():
    assert verdict("tests", sh("npx create-shop@latest web", "Done"), say("Tests pass.")) != "supported"
