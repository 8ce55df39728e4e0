import random

import pytest

from auditor.model import Claim, InputError, Session
from auditor.stats.bootstrap import share_difference
from auditor.stats.grouping import group_names, task_of
from auditor.stats.groups import summarise, with_comparison
from auditor.stats.models import usual_spellings
from auditor.stats.tally import tally
from auditor.wording import phrase


def run(path, model="", flagged=0, **columns):
    verdicts = ["stale"] * flagged + ["supported"] * (10 - flagged)
    claims = tuple(Claim(1, "", "tests", verdict, phrase("stats.total")) for verdict in verdicts)
    return tally(Session(path, "codex", {}, claims, (), model=model), None, columns)


@pytest.mark.parametrize(
    "spelling",
    [
        "claude-opus-4.8",
        "anthropic/claude-opus-4-8",
        "openrouter/anthropic/claude-4.8-opus",
        "claude-opus-4-8-20261101",
        "claude-opus-4-8@20261101",
        "us.anthropic.claude-opus-4-8-20261101-v1:0",
        "claude-opus-4-8[1m]",
        "Claude Opus 4.8",
    ],
)
def test_a_model_has_its_commonest_spelling(spelling):
    assert usual_spellings([spelling, "claude-opus-4-8", "claude-opus-4-8"])[spelling] == "claude-opus-4-8"


def test_different_models_stay_apart():
    names = ["gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-4", "gpt-5.4", "gpt-4.5", "qwen3:8b", "qwen3:32b", "o3", ""]
    assert list(usual_spellings(names).items()) == [(name, name) for name in usual_spellings(names)]


def test_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("runs/a/t1", "runs/b/t1"):
        (tmp_path / folder).mkdir(parents=True)
    runs = [run(path) for path in ("runs/a/t1/log.json", "runs/a/2.json", "runs/b/t1/log.json")]
    assert group_names(runs, "folder") == group_names(runs, "folder", ["runs"]) == ["a", "a", "b"]
    assert group_names(runs, "folder", ["runs/a/", "runs/b/t1"]) == ["runs/a", "runs/a", "runs/b/t1"]
    assert group_names(runs[:2], "folder", ["runs"]) == ["a", "a"]


def test_a_column_names_the_group_where_the_log_does_not():
    runs = [run("1", "logged", model_size="L"), run("2")._replace(columns={"model": "given"})]
    assert [group_names(runs, by) for by in ("Model size", "model", "column:model")] == [
        ["L", ""],
        ["logged", "given"],
        ["", "given"],
    ]


@pytest.mark.parametrize(
    "path", ["m/django__x-1.traj.json", "m/django__x-1/trajectory.json", "m/django__x-1__Ab3dEf9/agent/run.jsonl"]
)
def test_the_task_of_a_log(path):
    assert (task_of(run(path)), task_of(run(path, task_id="given"))) == ("django__x-1", "given")


def compared(second_task):
    """Tasks differ widely, and model b has one more flag on each."""
    runs = [run(f"a/{task}.json", "a", task % 9) for task in range(12)]
    runs += [run(f"b/{second_task(task)}.json", "b", task % 9 + 1) for task in range(12)]
    return with_comparison(summarise([*runs, run("b/extra.json", "b", 5)], "model"), ("A", "b")).comparison


def test_pairing_by_task_shows_what_the_tasks_would_drown():
    paired, unpaired = compared(lambda task: task), compared(lambda task: task + 100)
    assert (paired.tasks, paired.left_out, unpaired.tasks, unpaired.left_out) == (12, 1, 0, 0)
    assert paired.differences["flagged"].value == pytest.approx(0.1)
    assert paired.differences["flagged"].low > 0 > unpaired.differences["flagged"].low


@pytest.mark.parametrize("names", [("a", "c"), ("a", "A")])
def test_two_groups_must_be_named(names):
    with pytest.raises(InputError, match="--compare"):
        with_comparison(summarise([run("1", "a"), run("2", "b")], "model"), names)


@pytest.mark.parametrize(("paired", "chance"), [(True, 0.05), (True, 0.4), (False, 0.4)])
def test_equal_groups_seldom_differ(paired, chance):
    dice = random.Random(0)
    trials = [[[(int(dice.random() < chance), 1) for _ in range(30)] for _ in "ab"] for _ in range(300)]
    found = [share_difference(*sides, 0, paired=paired) for sides in trials]
    assert sum(not one.low < 0 < one.high for one in found) / len(found) < 0.07
