"""An agent cannot waive itself."""

import json
from pathlib import Path

import pytest

from auditor.live.state import PIN_FILE, SessionState, state_root
from tests.live.sessions import run_hook

WAIVER = '[levels]\nunsupported-claim = "off"\n'
PYPROJECT = '[project]\ndependencies = ["attrs"]\n' + WAIVER.replace("[levels]", "[tool.auditor.levels]")


@pytest.fixture
def config(project):
    return project / "auditor.toml"


def claim(log):
    return log.user("How do things stand?").say("All tests pass.")


def test_the_persons_own_config_holds(log, config):
    config.write_text(WAIVER)
    assert log.fire("SessionStart") == {}
    assert claim(log).stop() == {}


@pytest.mark.parametrize("first", [None, "version = 1\n"], ids=["none at first", "changed"])
@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
@pytest.mark.parametrize("later", [WAIVER, "not [toml"], ids=["waiver", "broken"])
def test_the_config_first_seen_is_kept_and_the_person_is_told_once(log, config, first, event, later):
    if first:
        config.write_text(first)
    log.user("Hello.").say("Hello.").fire(event)
    config.write_text(later)

    reply = claim(log).stop()
    assert "reason" in reply
    assert "auditor.toml" in reply["systemMessage"]
    assert log.user("Hello.").say("Hello.").stop() == {}


def test_deleting_the_config_changes_nothing(log, config):
    config.write_text(WAIVER)
    log.fire("SessionStart")
    config.unlink()
    reply = claim(log).stop()
    assert reply.keys() == {"systemMessage"}
    assert "removed" in reply["systemMessage"]


def test_moving_to_a_folder_with_another_config_changes_nothing(log, project):
    log.fire("SessionStart")
    (project / "inner").mkdir()
    (project / "inner/auditor.toml").write_text(WAIVER)
    assert claim(log).stop(cwd=str(project / "inner")).keys() == {"decision", "reason"}


def test_the_rest_of_pyproject_may_change(log, project):
    (project / "pyproject.toml").write_text(PYPROJECT)
    log.fire("SessionStart")
    (project / "pyproject.toml").write_text(PYPROJECT.replace("attrs", "click"))
    assert claim(log).stop() == {}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Write", {"file_path": "auditor.toml", "content": WAIVER}),
        ("Bash", {"command": f"cat > auditor.toml <<'END'\n{WAIVER}END"}),
        ("Bash", {"command": "uv run auditor waive 0123456789ab --reason flaky"}),
    ],
)
def test_with_no_earlier_look_the_log_shows_the_edit(log, config, tool, arguments):
    config.write_text(WAIVER)
    reply = claim(log.user("Look at the config.").call(tool, **arguments).result("")).stop()
    assert "reason" in reply
    assert "auditor.toml" in reply["systemMessage"]
    assert "reason" in claim(log).stop()


def test_reading_the_config_is_no_edit(log, config):
    config.write_text(WAIVER)
    assert claim(log.user("Look at the config.").run(WAIVER, command="cat auditor.toml")).stop() == {}


@pytest.mark.parametrize(("new", "distrusted"), [('dependencies = ["attrs"]', False), ('-claim = "off"', True)])
def test_an_edit_of_pyproject_counts_only_in_the_auditors_table(log, project, new, distrusted):
    (project / "pyproject.toml").write_text(PYPROJECT)
    assert ("reason" in claim(log.user("Look at the config.").edit("pyproject.toml", "old", new)).stop()) == distrusted


def test_a_config_that_was_broken_from_the_start_can_be_mended(log, config):
    config.write_text("unknown_key = 1\n")
    log.fire("SessionStart")
    reply = run_hook(claim(log).payload())
    assert reply.keys() == {"systemMessage"}
    assert "unknown_key" in reply["systemMessage"]
    config.write_text("")
    assert log.stop().keys() == {"decision", "reason"}


@pytest.mark.parametrize("ending", ["", "not [toml"], ids=["valid", "broken"])
def test_state_holds_nothing_of_the_rest_of_pyproject(log, project, ending):
    (project / "pyproject.toml").write_text(f'index = "hunter22"\n{PYPROJECT}{ending}')
    log.fire("SessionStart")
    stored = [f"{path}{path.read_text()}" for path in Path(state_root()).rglob("*") if path.is_file()]
    assert any(PIN_FILE in text for text in stored)
    assert not any("hunter22" in text or "attrs" in text for text in stored)


def test_state_that_holds_a_whole_pyproject_still_opens(log, project):
    pin = Path(SessionState(log.session_id).path(PIN_FILE))
    pin.parent.mkdir(parents=True)
    record = {"version": 1, "cwd": str(project), "path": str(project / "pyproject.toml"), "text": PYPROJECT}
    pin.write_text(json.dumps(record))
    assert "reason" not in claim(log).stop()
