"""The GitHub Action and the pre-commit hook, as far as they can be run without GitHub."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from auditor.datafiles import DATA_ROOT

ROOT = Path(DATA_ROOT)
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SCRIPTS = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
ALL_OFF = 'levels = {contradicted-claim = "off", stale-claim = "off", unverified-edit = "off"}'

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@pytest.fixture
def run_action(tmp_path):
    """Runs the check step in a shallow clone of a pull request that adds a bad log and switches the rules off."""
    origin, checkout, temp = (tmp_path / name for name in ("origin", "checkout", "temp"))
    (origin / "my logs").mkdir(parents=True)
    git(origin, "init", "-q")
    git(origin, "commit", "-qm", "Base", "--allow-empty")
    base = git(origin, "rev-parse", "HEAD")
    shutil.copy(ROOT / "fixtures/demo/session.jsonl", origin / "my logs")
    (origin / "auditor.toml").write_text(ALL_OFF)
    git(origin, "add", ".")
    git(origin, "commit", "-qm", "Change")
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), checkout)

    program = temp / "auditor-venv/bin/auditor"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m auditor "$@"\n')
    program.chmod(0o755)

    def run(**given):
        inputs = {name: spec.get("default") for name, spec in ACTION["inputs"].items()} | {"base-ref": base}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        step = ACTION["runs"]["steps"][-1]
        variables = {name: inputs[re.search(r"inputs\.([\w-]+)", value)[1]] for name, value in step["env"].items()}
        variables |= {"RUNNER_TEMP": temp, "GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, cwd=checkout, env=os.environ | variables, capture_output=True, text=True)

    return run


def test_a_pull_request_cannot_waive_itself(run_action, tmp_path):
    ran = run_action(paths="my logs/*.jsonl\n", baseline="base.json")
    assert ran.returncode == 1, ran.stderr
    assert "::error file=my logs/session.jsonl," in ran.stdout
    assert "All 42 tests pass" in (tmp_path / "temp/summary").read_text()
    reports = (tmp_path / "temp/output").read_text().strip().removeprefix("reports=")
    assert sorted(os.listdir(reports)) == ["report.html", "report.md", "report.sarif"]


def test_the_bases_config_counts(run_action):
    assert run_action(paths="my logs", base_ref="HEAD").returncode == 0


@pytest.mark.parametrize(("allow_empty", "status"), [("false", 2), ("true", 0)])
def test_no_log(run_action, allow_empty, status):
    assert run_action(paths="none/*.jsonl", allow_empty=allow_empty).returncode == status


def test_no_input_is_pasted_into_a_script():
    assert not any("${{" in script for script in SCRIPTS)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_example_workflow(tmp_path):
    git(tmp_path, "init", "-q")
    for folder, file in ((".github/workflows", "docs/examples/github-workflow.yml"), (".auditor-action", "action.yml")):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(ROOT / file, tmp_path / folder)
    ran = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
@pytest.mark.parametrize("script", SCRIPTS)
def test_shellcheck_accepts_the_scripts(script):
    ran = subprocess.run(["shellcheck", "--shell=bash", "-"], input=script, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


def test_the_pre_commit_hook_takes_transcripts_only():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    logs = ["transcripts/a.jsonl", "x/.transcripts/b/c.json.gz", "transcripts/d.jsonl.zst"]
    side_files = ["transcripts/s/subagents/agent-a.meta.json", "transcripts/s/tool-results/b.json"]
    names = [*logs, *side_files, "data/a.jsonl", "transcripts/README.md"]
    assert [name for name in names if re.search(hook["files"], name) and not re.search(hook["exclude"], name)] == logs
