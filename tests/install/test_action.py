"""The GitHub Action and the pre-commit hook, as far as they can be run without GitHub."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import yaml

from auditor.datafiles import DATA_ROOT
from tests.notation import say
from tests.review.repositories import CART, NEW_CART, PYTEST, claude_log

ROOT = Path(DATA_ROOT)
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SCRIPTS = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
ALL_OFF = 'levels = {contradicted-claim = "off", stale-claim = "off", unverified-edit = "off"}'

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@pytest.fixture
def runner(tmp_path):
    """Runs the action's steps after the installation, in the working folder. `event` gives what GitHub would."""
    temp = tmp_path / "temp"
    program = temp / "auditor-venv/bin/auditor"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m auditor "$@"\n')
    program.chmod(0o755)
    output = temp / "output"

    def run(event=(), **given):
        inputs = {name: spec.get("default") for name, spec in ACTION["inputs"].items()}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        known = {f"inputs.{name}": value for name, value in inputs.items()} | dict(event)
        files = {"RUNNER_TEMP": temp, "GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": temp / "summary"}
        fetch, check = ACTION["runs"]["steps"][-2:]
        for step in [fetch, check] if inputs["commits"] or not inputs["paths"] else [check]:
            output.write_text("")
            variables = {name: evaluate(value, known) for name, value in step["env"].items()} | files
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            ran = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
            assert step is check or ran.returncode == 0, ran.stderr
            known |= {f"steps.{step['id']}.outputs.{k}": v for k, v in re.findall("(.*?)=(.*)", output.read_text())}
        return ran

    return run


def evaluate(expression, known):
    """GitHub's expressions, as far as names, `||` and `&&` go."""
    choices = [[known.get(name.strip(), "") for name in part.split("&&")] for part in expression[3:-2].split("||")]
    return next((values[-1] for values in choices if all(values)), "")


@pytest.fixture
def run_action(repo, runner):
    """In a shallow clone of a pull request that adds a bad log and switches the rules off."""
    log = (ROOT / "fixtures/demo/session.jsonl").read_text(encoding="utf-8")
    repo.commit("Change", {"my logs/session.jsonl": log, "auditor.toml": ALL_OFF})
    repo.clone("--depth=1")
    return partial(runner, base_ref=repo.git("rev-parse", "main"))


def pull_request(repo):
    base, head = repo.git("rev-parse", "main", "work").split()
    event = {"github.event.pull_request.base.sha": base, "github.event.pull_request.head.sha": head}
    return {"event": event, "base_ref": base}


@pytest.mark.parametrize("store", ["branch", "ref", "attach", "fork"])
def test_by_default_it_fetches_and_reviews_the_pull_request(repo, runner, tmp_path, store):
    repo.add_remote()
    if store in ("branch", "ref"):
        repo.checkpointed(NEW_CART, claude_log(CART, say("Done.")), own_ref=store == "ref")
    else:
        repo.commit("Limit", NEW_CART)
        repo.session(CART, say("Done."))
        repo.auditor("attach")
    repo.commit("Docs", {"README.md": "A shop\n"})
    repo.git("push", "-q", "origin", "work" if store == "fork" else "refs/*:refs/*")
    given = pull_request(repo)
    fork = "github.event.pull_request.head.repo"
    given["event"] |= {f"{fork}.fork": store == "fork", f"{fork}.clone_url": repo.folder.as_uri()}
    repo.clone("--depth=1")
    ran = runner(**given)
    assert ran.returncode == 1, ran.stderr
    assert "::warning file=src/cart.py,line=1," in ran.stdout
    assert "| `src/cart.py` | ⚠️ nothing ran |" in (tmp_path / "temp/summary").read_text()


def test_the_first_push_of_a_branch_is_compared_with_the_default_branch(repo, runner):
    head = repo.checkpointed(NEW_CART, claude_log(CART, PYTEST))
    repo.clone("--depth=1")
    event = {"github.event.before": "0" * 40, "github.sha": head, "github.event.repository.default_branch": "main"}
    ran = runner(event, base_ref=head)
    assert (ran.returncode, ran.stdout.split(" · ")[:2]) == (0, ["1 commit", "1 file (tested: 1)"])


def test_the_judge_is_called_once_for_all_reports(repo, runner, tmp_path):
    repo.checkpointed(NEW_CART, claude_log(CART, PYTEST, say("Done.")))
    judge = tmp_path / "judge.sh"
    judge.write_text(f"cat > /dev/null; echo call >> {tmp_path}/calls; echo '{{\"objections\": []}}'")
    repo.clone("--depth=1")
    assert runner(**pull_request(repo), judge=f"command:sh {judge}", max_calls="0").returncode == 2
    assert runner(**pull_request(repo), judge=f"command:sh {judge}").returncode == 0
    assert (tmp_path / "calls").read_text() == "call\n"
    assert "no problems found" in (tmp_path / "temp/summary").read_text()


def test_the_gitlab_recipe(repo, runner, tmp_path):
    (job,) = yaml.safe_load((ROOT / "docs/examples/gitlab-ci.yml").read_text()).values()
    head = repo.checkpointed(NEW_CART, claude_log(CART, say("Done.")), own_ref=True)
    clone = repo.clone("--single-branch")  # The job asks for the whole history.
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": repo.git("rev-parse", "main"),
        "CI_COMMIT_SHA": head,
        "PATH": f"{tmp_path}/temp/auditor-venv/bin{os.pathsep}{os.environ['PATH']}",
    }
    script = "\n".join(job["script"][1:])
    ran = subprocess.run(["bash", "-ec", script], env=os.environ | variables, capture_output=True, text=True)
    assert ran.returncode == 1, ran.stderr
    assert "nothing ran" in ran.stdout
    assert all((clone.folder / name).exists() for name in ("audit.xml", "audit.html"))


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
