"""Each ecosystem's usual commands with their output, whole or cut, from the command line to the outcome."""

from pathlib import Path

import pytest

from auditor.datafiles import read_toml
from auditor.events import Result
from auditor.evidence.results.attribution import attribute
from auditor.evidence.shell import analyse

RUNS = read_toml(str(Path(__file__).with_name("everyday_runs.toml")))["run"]


def readings(run):
    code = run.get("exit", 0)
    result = Result(1, "call", output=run.get("output", ""), status="error" if code else "ok", exit_code=code)
    for step in attribute(analyse(run["command"], run.get("dialect", "bash")), result):
        for reading in step.readings:
            count = f" {reading.summary.passed}" if reading.summary and reading.summary.passed else ""
            yield from (f"{kind} {reading.outcome}{count}" for kind in reading.kinds or [reading.operation])


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run["command"][:60])
def test_run_is_read(run):
    kinds = {expected.split()[0] for expected in run["reads"]}
    assert sorted(found for found in readings(run) if found.split()[0] in kinds) == run["reads"]


@pytest.mark.parametrize(("label", "whole"), [("", True), ("packages/cart test: ", False)])
def test_one_package_left_by_tail_is_not_the_whole_count(label, whole):
    result = Result(1, "call", output=f"{label}Tests: 4 passed, 4 total", status="ok", exit_code=0)
    [step] = attribute(analyse("pnpm test | tail -1"), result)
    assert step.readings[0].counts_whole == whole


def test_the_tail_of_a_pull_is_no_commit():
    run = {"command": "git pull | tail -1; git log -1", "output": " create mode 100644 cart.py\n"}
    assert "commit passed" not in list(readings(run))
