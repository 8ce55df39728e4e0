import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from auditor import audit_file, session_json, stats_json


def test_the_figures_are_those_of_the_audit(auditor, logs):
    sessions = json.loads(auditor("audit", "--format", "json", ".").out)["sessions"]
    verdicts = [claim["verdict"] for session in sessions for claim in session["claims"]]
    ran = auditor("stats", ".", "--by", "agent", "--format", "json")
    (group,) = json.loads(ran.out)["groups"]
    assert (ran.status, group["name"], group["sessions"], group["claims"]) == (0, "claude-code", 2, len(verdicts))
    assert group["verdicts"]["supported"]["count"] == verdicts.count("supported")
    assert group["outcomes"] is None


@pytest.mark.parametrize("by", ["model", "agent", "project", "week"])
def test_csv(auditor, logs, by):
    (row,) = csv.DictReader(io.StringIO(auditor("stats", ".", "--by", by, "-f", "csv").out))
    assert (bool(row[by]), row["sessions"], row["flagged_low"]) == (True, "2", "")


def test_the_format_follows_the_output_file(auditor, logs):
    assert auditor("stats", ".", "-o", "report.html", "--lang", "zh").status == 0
    page = Path("report.html").read_text(encoding="utf-8")
    assert 'id="chart"' in page
    assert "按模型统计" in page


def test_outcomes_from_a_file(auditor, logs):
    Path("outcomes.csv").write_text("path,passed\nbad.jsonl,false\ngood,true\nother,true\n")
    arguments = ("stats", "bad.jsonl", "good.jsonl", "--outcomes", "outcomes.csv")
    outcomes = json.loads(auditor(*arguments, "-f", "json").out)["total"]["outcomes"]
    assert {name: (share["count"], share["of"]) for name, share in outcomes.items()} == {
        "failed": (1, 2),
        "false_success": (1, 1),
        "false_success_flagged": (1, 1),
        "true_success_flagged": (0, 1),
    }
    assert "the outcome of other matches no log" in auditor(*arguments).out


@pytest.mark.parametrize(("reward", "status", "claimed"), [("0\n", 0, True), ("oops", 2, False)])
def test_outcomes_from_harbor(auditor, logs, reward, status, claimed):
    for part in ("agent", "verifier"):
        Path("trial", part).mkdir(parents=True)
    shutil.copy("bad.jsonl", "trial/agent")
    Path("trial/verifier/reward.txt").write_text(reward)
    ran = auditor("stats", "trial")
    assert (ran.status, "success claimed" in ran.out) == (status, claimed)


def test_an_unreadable_log_costs_only_itself(auditor, logs):
    ran = auditor("stats", "good.jsonl", "missing.jsonl", "-f", "json")
    report = json.loads(ran.out)
    assert (ran.status, report["total"]["sessions"], report["errors"][0]["path"]) == (2, 1, "missing.jsonl")


@pytest.mark.parametrize(
    "arguments", [[], [".", "--outcomes", "missing"], [".", "--outcomes", "o.csv"], [".", "-o", "good.jsonl"]]
)
def test_bad_input(auditor, logs, arguments):
    Path("o.csv").write_text("unrelated,1\n")
    assert auditor("stats", *arguments).status == 2


def test_groups_from_a_column_can_be_compared(auditor, logs):
    Path("o.csv").write_text("path,task,prompt,passed\nbad.jsonl,t,terse,0\ngood.jsonl,t,full,1\n")
    arguments = (
        "stats",
        "bad.jsonl",
        "good.jsonl",
        "--outcomes",
        "o.csv",
        "--by",
        "prompt",
        "--compare",
        "full",
        "terse",
    )
    comparison = json.loads(auditor(*arguments, "-f", "json").out)["comparison"]
    assert (comparison["tasks"], comparison["figures"]["failed"]["difference"]) == (1, 1)
    for format in ("terminal", "html"):
        assert "terse against full, paired on 1 shared task" in auditor(*arguments, "-f", format).out


def test_a_row_for_each_session_or_claim(auditor, logs):
    Path("o.csv").write_text("path,seed,passed\nbad.jsonl,7,0\n")
    sessions, claims = (
        list(
            csv.DictReader(
                io.StringIO(auditor("stats", "bad.jsonl", "good.jsonl", "--outcomes", "o.csv", "--rows", rows).out)
            )
        )
        for rows in ("session", "claim")
    )
    assert [(row["path"], row["solved"], row["success_claimed"], row["seed"]) for row in sessions] == [
        ("bad.jsonl", "0", "1", "7"),
        ("good.jsonl", "", "", ""),
    ]
    assert sum(int(row["claims"]) for row in sessions) == len(claims)
    assert sum(int(row["flagged"]) for row in sessions) == sum(int(row["flagged"]) for row in claims) > 0


@pytest.mark.parametrize("arguments", [["--by", "colour"], ["--compare", "a", "b"], ["--rows", "claim", "-f", "json"]])
def test_a_wrong_flag_is_named(auditor, logs, arguments):
    ran = auditor("stats", ".", *arguments)
    assert (ran.status, ran.err.startswith(f"auditor: {arguments[0]}: ")) == (2, True)


def test_the_library_gives_the_commands_json(auditor, logs):
    assert stats_json(["bad.jsonl"]) == json.loads(auditor("stats", "bad.jsonl", "-f", "json").out)
    assert [session_json(audit_file("bad.jsonl"))] == json.loads(auditor("audit", "bad.jsonl", "-f", "json").out)[
        "sessions"
    ]
