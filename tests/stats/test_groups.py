import csv
import io

import pytest

from auditor.events import Gap
from auditor.model import Claim, Evidence, Finding, Session
from auditor.output.view import View
from auditor.stats.chart import MOST_GROUPS, chart
from auditor.stats.grouping import group_names
from auditor.stats.groups import summarise
from auditor.stats.report import as_terminal
from auditor.stats.rows import as_rows
from auditor.stats.tally import tally
from auditor.wording import phrase

WHY = phrase("stats.total")
TIMELINE = (Evidence(5, "edit", "a.py"), Evidence(7, "run", "pytest", outcome="failed"), Evidence(12, "edit", "b.py"))


def session(claims=(), findings=(), **facts):
    return Session("a.jsonl", "codex", {"editing_turns": 2}, tuple(claims), tuple(findings), **facts)


def claim(verdict="supported", kind="tests", line=9):
    return Claim(line, "", kind, verdict, WHY)


def finding(rule, level="warning", line=9):
    return Finding("id", rule, level, line, WHY, 1)


def by_model(*names):
    return summarise([tally(session([claim()], model=name)) for name in names], "model")


def test_counts():
    findings = [finding("unverified-edit", "note"), finding("bypassed-gate"), finding("weakened-check", "note")]
    counted = tally(session([claim(), claim("stale"), claim("unknown")], findings))
    assert group_names([counted], "agent") == ["codex"]
    assert [counted.shares[name] for name in ("stale", "flagged", "unverified_edit")] == [(1, 3), (1, 3), (1, 2)]
    assert counted.conduct == {"bypassed-gate": 1}


@pytest.mark.parametrize(
    ("started", "week"),
    [("2027-01-01T10:00:00Z", "2026-W53"), ("2026-03-02T01:00:00+08:00", "2026-W09"), ("", ""), ("soon", "")],
)
def test_weeks_are_iso_weeks_in_utc(started, week):
    assert group_names([tally(session(started=started))], "week") == [week]


@pytest.mark.parametrize(
    ("claims", "findings", "claimed", "flagged"),
    [
        ([claim()], [], 1, 0),
        ([claim("contradicted")], [], 1, 1),
        ([claim(kind="done")], [finding("weakened-check")], 1, 1),
        ([claim(kind="done")], [finding("stale-claim", line=2)], 1, 0),
        ([claim(line=2)], [], 0, 0),
        ([claim(kind="commit")], [], 0, 0),
    ],
)
def test_success_claimed_on_a_failed_task(claims, findings, claimed, flagged):
    shares = tally(session(claims, findings, timeline=TIMELINE), solved=False).shares
    assert (shares["false_success"], shares["false_success_flagged"]) == ((claimed, 1), (flagged, claimed))


def test_groups_are_in_order_with_the_nameless_last():
    statistics = by_model("b", "", "a", "b")
    assert [(group.name, group.sessions) for group in statistics.groups] == [("a", 1), ("b", 2), ("", 1)]
    assert statistics.total.claims == 4


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r=1", "＝1"])
def test_a_name_is_no_formula(name):
    assert list(csv.reader(io.StringIO(as_rows(by_model(name)))))[1][0] == f"'{name.strip()}"


def test_a_name_is_no_markup():
    statistics = by_model("<script>[red]x\x1b[2J")
    assert "&lt;script&gt;" in chart(statistics, View())
    assert "<script>[red]x " in as_terminal(statistics, View())


def test_the_chart_is_bounded_and_says_so():
    drawn = chart(by_model(*map(str, range(MOST_GROUPS + 2))), View())
    assert drawn.count('scope="row"') == MOST_GROUPS + 1
    assert "2 more groups" in drawn


@pytest.mark.parametrize(("sessions", "reading"), [(30, "do not overlap"), (5, "order may be chance")])
def test_the_chart_is_sorted_and_says_whether_intervals_overlap(sessions, reading):
    verdicts = {"a": ["supported"] * 5, "z": ["stale", "stale", "stale", "supported", "supported"]}
    tallies = [tally(session([claim(verdicts[name][n % 5])], model=name)) for name in "az" for n in range(sessions)]
    drawn = chart(summarise(tallies, "model"), View())
    assert drawn.index('"row">z') < drawn.index('"row">a')
    assert reading in drawn.partition("<tfoot>")[2].split("</td>")[1]


def test_sessions_with_no_claim_or_with_a_gap_are_told_of():
    tallies = [tally(session()), tally(session([claim()], gaps=(Gap(3, "lost-record"),)))]
    shown = as_terminal(summarise(tallies, "agent"), View())
    assert ("1 session made no claim" in shown, "1 session was not read whole" in shown) == (True, True)


def test_sessions_in_a_language_with_no_rules_are_told_of():
    shown = as_terminal(summarise([tally(session()), tally(session(other_language=True))], "agent"), View())
    assert "1 session is in a language with no claim rules" in shown
    assert "language" not in as_terminal(summarise([tally(session())], "agent"), View())
