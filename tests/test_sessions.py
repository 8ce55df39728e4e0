"""Several sessions in one file, and one session in several files."""

import gzip
import json

import pytest

from auditor import Config, audit_file, audit_sessions
from auditor.batch import audit_logs
from tests.formats.editor_logs import answered, lines, said, using

FAILED, PASSED = "1 failed in 0.10s", "1 passed in 0.10s"


def turn(output, number=0):
    call = f"call{number}"
    steps = [using(call, "bash", {"command": "pytest"}), answered(call, output)] if output else []
    return [said("user", f"Fix part {number}."), *steps, said("assistant", "All tests pass.")]


def run(name, *outputs):
    return {"id": name, "messages": [step for number, output in enumerate(outputs) for step in turn(output, number)]}


@pytest.fixture
def several(tmp_path):
    (tmp_path / "runs.jsonl").write_text(lines([run("a", PASSED), run("b", None), run("c", FAILED)]))
    return str(tmp_path / "runs.jsonl")


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """Audits the runs as files 0, 1, … and gives the sessions that are reported."""
    monkeypatch.chdir(tmp_path)

    def kept(*runs, jobs=1):
        for number, content in enumerate(runs):
            data = json.dumps(content).encode()
            (tmp_path / str(number)).write_bytes(gzip.compress(data) if number % 2 else data)
        return list(audit_logs([str(number) for number in range(len(runs))], Config(), jobs=jobs))

    return kept


def test_each_run_of_a_file_is_a_session_with_its_own_evidence(several):
    sessions = list(audit_logs([several], Config()))
    assert sessions == audit_sessions(several)
    assert [(s.session_id, s.counts["commands"], s.claims[0].verdict, s.claims[0].line) for s in sessions] == [
        ("a", 1, "supported", 4),
        ("b", 0, "unsupported", 6),
        ("c", 1, "contradicted", 10),
    ]


def test_audit_file_gives_them_all_under_the_same_ids(several):
    whole = audit_file(several)
    assert whole.findings == tuple(finding for session in audit_sessions(several) for finding in session.findings)
    assert (len(whole.claims), [note.key for note in whole.notes]) == (3, ["formats.several-runs"])


@pytest.mark.parametrize("jobs", [1, 2])
def test_snapshots_count_once_as_the_longest(kept, jobs):
    growing = [run("a", *[FAILED] * count) for count in (1, 3, 2, 3)]
    longest, other = kept(*growing[:2], run("b", FAILED), *growing[2:], jobs=jobs)
    assert (longest.path, len(longest.claims), other.path) == ("1", 3, "2")
    assert "3 earlier snapshots" in str(longest.notes[-1])


def test_a_snapshot_taken_while_a_command_ran(kept):
    early = run("a", FAILED)
    del early["messages"][2:]
    assert [session.path for session in kept(early, run("a", FAILED))] == ["1"]


@pytest.mark.parametrize(
    "runs",
    [
        pytest.param([run("a", PASSED), run("a", FAILED, PASSED)], id="one id, another result"),
        pytest.param([run("a", FAILED, PASSED), run("a", FAILED, FAILED)], id="one id and one beginning"),
        pytest.param([run("a", FAILED), run("b", FAILED, PASSED)], id="a fork"),
        pytest.param([run("", FAILED), run("", FAILED, PASSED)], id="no id and no time"),
        pytest.param([run("a", FAILED) | {"model": "x"}, run("a", FAILED) | {"model": "y"}], id="two models"),
        pytest.param([run("a", None), run("a", None)], id="only words"),
    ],
)
def test_different_sessions_are_not_merged(kept, runs):
    assert [session.path for session in kept(*runs)] == ["0", "1"]


def test_runs_that_went_the_same_way_in_different_projects(tmp_path):
    def editing(name):
        edit = using("e", "write_file", {"path": f"/{name}/cart.py", "content": "a = 1"})
        return [said("user", "Go."), edit, answered("e", "Written."), said("assistant", "Here it is.")]

    runs = [{"instance_id": name, "cwd": f"/{name[0]}", "messages": editing(name[0])} for name in ("a1", "a2", "b1")]
    (tmp_path / "runs").write_text(lines(runs))
    found = [(s.session_id, s.project, s.counts["unverified_edits"]) for s in audit_sessions(tmp_path / "runs")]
    assert found == [("a1", "/a", 1), ("a2", "/a", 1), ("b1", "/b", 1)]
