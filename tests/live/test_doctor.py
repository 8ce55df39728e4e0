import json
import re
import sys

import pytest

from auditor.cli.entry import main
from tests.live.sessions import Log, run_hook


@pytest.fixture
def doctor(project, capsys):
    def run(*arguments):
        capsys.readouterr()
        assert main(["doctor", *arguments]) == 0
        return re.sub(r" +", " ", capsys.readouterr().out)

    return run


def test_a_fresh_project_is_told_how_to_begin_and_nothing_is_written(doctor, scratch_home):
    report = doctor()
    assert "none found" in report
    assert "Codex not installed (`auditor install codex`)" in report
    assert list(scratch_home.iterdir()) == []


def test_it_shows_the_projects_logs(doctor, log, project, scratch_home):
    store = scratch_home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(project))
    store.mkdir(parents=True)
    log.false_claim().path.rename(store / "session.jsonl")
    assert re.search(rf"claude-code 1 log, \d+ s ago\n {store}/session.jsonl", doctor())


def test_it_shows_when_each_hook_last_fired_in_this_project(doctor, log, tmp_path):
    main(["install", "claude"])
    Log(tmp_path / "elsewhere.jsonl").false_claim().stop()
    assert " Stop never fired" in doctor()
    log.false_claim().stop()
    assert re.search(r" Stop last fired \d+ s ago\n SubagentStop never fired", doctor())
    assert "上次触发于" in doctor("--lang", "zh")


def test_it_shows_the_hooks_last_fault_until_a_run_goes_well(doctor, log):
    main(["install", "claude"])
    run_hook(log.payload(transcript_path=None))
    assert "! [auditor] This turn was not checked" in doctor()
    log.false_claim().stop()
    assert "!" not in doctor()


def test_it_knows_whether_codex_has_reviewed_the_hooks(doctor, scratch_home):
    main(["install", "codex"])
    assert "until you review them" in doctor()
    hooks = scratch_home / ".codex/hooks.json"
    events = ("stop", "subagent_stop", "session_start", "pre_tool_use", "post_tool_use")
    reviews = [f'[hooks.state."{hooks}:{event}:0:0"]\ntrusted_hash = "x"\n' for event in events]
    hooks.with_name("config.toml").write_text("".join(reviews))
    assert "until you review them" not in doctor()


def test_it_names_whatever_keeps_a_hook_from_working(doctor, project, scratch_home, monkeypatch):
    (project / "auditor").touch()
    monkeypatch.setattr(sys, "argv", [str(project / "auditor")])
    (project / ".claude").mkdir()
    (project / ".claude/settings.local.json").write_text(json.dumps({"disableAllHooks": True}))
    main(["install", "claude"])
    (project / "auditor").unlink()
    (project / ".claude/settings.json").write_text("{")
    (project / "auditor.toml").write_text("unknown_key = 1")
    (scratch_home / ".local").touch()
    monkeypatch.setenv("AUDITOR_DISABLE", "1")

    problems = [line for line in doctor().splitlines() if line.startswith(" ! ")]
    causes = [
        "was not found",
        "turns all hooks off",
        "not plain JSON",
        "unknown_key",
        "cannot write",
        "AUDITOR_DISABLE",
    ]
    assert [cause in line for cause, line in zip(causes, problems, strict=True)] == [True] * 6
