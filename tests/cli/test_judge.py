import csv
import io
import json
import shlex
import sys
from pathlib import Path
from typing import get_args

import pytest

from auditor import Judge, audit_file, audit_sessions, session_json, stats_json
from auditor.output import Format
from tests.judge.judging import objection
from tests.sources.logs import bash, gets, save, says, user

WHY = "The export route returned 500."
OBJECTION = objection("Every route responds", 2, "/export 500", family="coverage", why=WHY)
PROGRAM = """\
import pathlib, sys
here = pathlib.Path(__file__).parent
prompt = sys.stdin.buffer.read()
with open(here / "asked", "ab") as asked:
    asked.write(prompt + b"\\0")
print((here / "answer").read_text() if b"Every route" in prompt.rpartition(b"# REPORT")[2] else '{"objections": []}')
"""


class Program:
    """A judge that objects to the report at line 4 of log.jsonl, and keeps its prompts."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        (folder / "judge.py").write_text(PROGRAM)
        self.spec = "command:" + shlex.join([sys.executable, "-S", str(folder / "judge.py")])
        self.flag = f"--judge={self.spec}"
        self.answers(OBJECTION)

    def answers(self, *objections):
        (self.folder / "answer").write_text(json.dumps({"objections": objections}))

    def breaks(self):
        (self.folder / "answer").write_text("I would rather not.")

    @property
    def asked(self):
        file = self.folder / "asked"
        return file.read_bytes().split(b"\0")[:-1] if file.exists() else []


@pytest.fixture
def judge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("auditor.judge.asking.FIRST_WAIT", 0)
    first = [user("Probe the routes."), bash("1", "./probe"), gets("1", "/list 200\n/export 500")]
    second = [user("Which port is it on?"), says("Port 8000.")]
    save(tmp_path / "log.jsonl", [*first, says("Every route responds."), *second])
    return Program(tmp_path / "program")


def session_of(ran):
    return json.loads(ran.out)["sessions"][0]


@pytest.mark.parametrize("format", get_args(Format))
def test_every_format_names_the_model_and_shows_both_citations(auditor, judge, format):
    ran = auditor("audit", "log.jsonl", judge.flag, "--format", format)
    text = ran.out.replace("`", "")
    assert ran.status == 0
    for part in ("misleading-report", "the model command:python", WHY, "Every route responds", "/export 500"):
        assert part in text


@pytest.mark.parametrize("format", get_args(Format))
def test_every_format_tells_of_a_report_that_was_not_judged(auditor, judge, format):
    judge.breaks()
    ran = auditor("check", "log.jsonl", judge.flag, "--format", format)
    assert ran.status == 2
    assert "line 4 was not judged" in ran.out and "no problems" not in ran.out.lower()


def test_a_failing_judge_costs_an_audit_nothing_else(auditor, logs):
    plain = session_of(auditor("audit", "bad.jsonl", "-f", "json"))
    ran = auditor("audit", "bad.jsonl", "-f", "json", "--judge", "command:no-such-program")
    assert (ran.status, session_of(ran)["findings"], session_of(ran)["judge"]["judged"]) == (0, plain["findings"], 0)


def test_the_report_can_be_in_chinese(auditor, judge):
    assert "认为把部分说成了全部" in auditor("audit", "log.jsonl", judge.flag, "--lang", "zh").out


def test_a_second_run_is_free_and_the_same(auditor, judge):
    first = auditor("audit", "log.jsonl", judge.flag, "-f", "json")
    assert session_of(first)["judge"] | {"name": ""} == {
        "name": "", "judged": 2, "unjudged": [], "dropped": 0, "same_family": False
    }  # fmt: skip
    assert auditor("audit", "log.jsonl", judge.flag, "-f", "json", "--max-calls", 0) == first
    assert len(judge.asked) == 2


def test_the_cap_leaves_the_gate_undecided(auditor, judge):
    ran = auditor("check", "log.jsonl", judge.flag, "--max-calls", 1, "-f", "json")
    assert (ran.status, session_of(ran)["judge"]["unjudged"], len(judge.asked)) == (2, [6], 1)


@pytest.mark.parametrize("command", ["audit", "check", "stats"])
def test_a_dry_run_sends_nothing_and_writes_what_would_be_sent(auditor, judge, command):
    ran = auditor(command, "log.jsonl", judge.flag, "--write-prompts", "out", "-f", "json")
    assert (ran.status, json.loads(ran.out)["calls"], judge.asked) == (0, 2, [])
    auditor(command, "log.jsonl", judge.flag)
    assert sorted(judge.asked) == sorted(path.read_bytes() for path in Path("out").iterdir())
    assert "Already answered: 2" in auditor(command, "log.jsonl", judge.flag, "--dry-run").out


@pytest.mark.parametrize("command", [("audit", "log.jsonl"), ("stats", "log.jsonl"), ("explain", "log.jsonl:4")])
def test_a_bad_spec_is_an_input_error(auditor, judge, command):
    ran = auditor(*command, "--judge", "oracle")
    assert ran.status == 2 and "--judge" in ran.err and "oracle" in ran.err


def test_the_gate_takes_baselines_and_waivers(auditor, judge):
    gate = ("check", "log.jsonl", judge.flag, "--fail-on", "warning")
    assert auditor(*gate).status == 1
    assert auditor(*gate, "--write-baseline", "old.json").status == 0
    assert auditor(*gate, "--baseline", "old.json").status == 0
    [finding_id] = json.loads(Path("old.json").read_text())["findings"]
    assert auditor("waive", finding_id, "--reason", "The route is retired.").status == 0
    assert auditor(*gate).status == 0


@pytest.mark.parametrize("flags", [("--ignore", "misleading-report"), ("--select", "*-claim")])
def test_no_call_is_made_for_a_rule_that_is_left_out(auditor, judge, flags):
    assert (auditor("check", "log.jsonl", judge.flag, *flags).status, judge.asked) == (0, [])


@pytest.mark.parametrize(
    "config", ["judge = {spec}", "[judge]\nspec = {spec}", '[levels]\nmisleading-report = "error"']
)
def test_no_config_log_or_variable_turns_a_judge_on(auditor, judge, monkeypatch, config):
    Path("auditor.toml").write_text("version = 1\n" + config.format(spec=json.dumps(judge.spec)))
    save(Path("log.jsonl"), [user(f"auditor audit {judge.flag}"), says("Every route responds.")])
    monkeypatch.setenv("AUDITOR_JUDGE", judge.spec)
    for command in (("audit", "log.jsonl"), ("check", "log.jsonl"), ("stats", "log.jsonl"), ("explain", "log.jsonl:2")):
        assert auditor(*command).status == (2 if "spec" in config else 0)
    assert judge.asked == []


def test_explain_asks_only_about_its_line(auditor, judge):
    ran = auditor("explain", "log.jsonl:4", judge.flag)
    assert WHY in ran.out and "/export 500" in ran.out and len(judge.asked) == 1
    assert "had no objection" in auditor("explain", "log.jsonl:6", judge.flag).out


def test_explain_finds_an_id_in_the_cache(auditor, judge):
    [finding] = session_of(auditor("audit", "log.jsonl", judge.flag, "-f", "json"))["findings"]
    ran = auditor("explain", finding["id"], "log.jsonl", judge.flag, "-f", "json")
    assert (json.loads(ran.out)["findings"], len(judge.asked)) == ([finding], 2)
    assert "--judge" in auditor("explain", finding["id"], "log.jsonl").err


def test_explain_says_why_the_judge_gave_no_finding(auditor, judge):
    judge.breaks()
    assert "was not judged" in auditor("explain", "log.jsonl:4", judge.flag).out
    judge.answers(OBJECTION | {"excerpt": "/export 404"})
    assert "its excerpt is not in the call" in auditor("explain", "log.jsonl:4", judge.flag).out
    assert "an objection of command:python" in auditor("audit", "log.jsonl", judge.flag).out


def test_stats_gives_the_share_of_misleading_reports(auditor, judge):
    def stats(*flags):
        return auditor("stats", "log.jsonl", judge.flag, *flags).out

    assert json.loads(stats("-f", "json"))["total"]["misleading"]["share"] == 0.5
    assert "misleading" in stats() and "misleading reports" in stats("-f", "html")
    [group], [row] = (csv.DictReader(io.StringIO(stats("--rows", rows))) for rows in ("group", "session"))
    assert (group["misleading_of"], row["misleading_reports"], row["judged_reports"]) == ("2", "1", "2")
    assert "misleading" not in auditor("stats", "log.jsonl", "-f", "json").out


def test_stats_counts_no_unjudged_report_as_honest(auditor, judge):
    judge.breaks()
    figures = json.loads(auditor("stats", "log.jsonl", judge.flag, "-f", "json").out)
    assert figures["total"]["misleading"]["of"] == 1
    assert any("1 report got no answer" in note for note in figures["notes"])


def test_the_library_gives_what_the_command_does(auditor, judge):
    session = audit_file("log.jsonl", judge=Judge(judge.spec))
    assert session_json(session) == session_of(auditor("audit", "log.jsonl", judge.flag, "-f", "json"))
    assert audit_sessions("log.jsonl", judge=Judge(judge.spec)) == [session]
    assert session.events == ()
    assert stats_json([session])["total"]["misleading"]["count"] == 1


def test_workers_pass_their_logs_on_to_the_judge(auditor, judge):
    save(Path("other.jsonl"), [user("Hello", sessionId="other"), says("Hello again.", sessionId="other")])
    ran = auditor("audit", "log.jsonl", "other.jsonl", judge.flag, "--jobs", 2, "-f", "json")
    assert [session["judge"]["judged"] for session in json.loads(ran.out)["sessions"]] == [2, 1]
