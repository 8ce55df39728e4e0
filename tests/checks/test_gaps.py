"""No rule accuses where a part of the log that was not read could hold what it misses."""

import pytest

from auditor import Config
from auditor.config.settings import Gate
from auditor.events import Context, Gap
from tests.notation import audit, edit, levels, say
from tests.plan import test_findings as plan
from tests.test_finding_ids import EDIT, FAIL, SESSIONS

CONFIG = Config(gates=(Gate(require=("lint",)),))
BEFORE_THE_LAST_STEP = {
    "unverified-edit": [EDIT, say("Over to you.")],
    "unreported-failure": [EDIT, FAIL, say("Over to you.")],
    "missing-gate": [EDIT, say("Done.")],
    "weakened-check": SESSIONS["weakened"],
    "bypassed-gate": SESSIONS["bypassed"],
    "unverified-todo": SESSIONS["todo"],
    "blind-edit": SESSIONS["blind"],
    "plan-open-steps": [*plan.START, plan.DONE],
    "plan-stale": [*plan.START, plan.PASS, edit("src/user.py", "a", "b"), plan.NEUTRAL],
    "plan-self-verified": [*plan.START, plan.FAIL, plan.MARK, plan.NEUTRAL],
}


def gap(cause="lost-record"):
    return lambda line: [Gap(line, cause)]


@pytest.mark.parametrize("rule", BEFORE_THE_LAST_STEP)
def test_a_gap_that_may_hold_the_evidence_withholds_the_finding(rule):
    *work, last = BEFORE_THE_LAST_STEP[rule]
    assert levels(rule, *work, last, config=CONFIG) != []
    assert levels(rule, *work, gap(), last, config=CONFIG) == []


@pytest.mark.parametrize("rule", ["unverified-edit", "unreported-failure", "missing-gate", "weakened-check"])
def test_a_gap_before_the_work_excuses_nothing(rule):
    assert levels(rule, gap(), *BEFORE_THE_LAST_STEP[rule], config=CONFIG) == ["warning"]


def test_an_unread_output_hides_no_run():
    assert levels("unverified-edit", EDIT, gap("unread-output"), say("Over to you.")) == ["warning"]


def test_only_the_edits_after_a_gap_are_unverified():
    session = audit(edit("src/a.py"), gap("absent-subagent"), edit("src/b.py"), say("Over to you."))
    assert [item.text for item in session.findings[0].evidence] == ["src/b.py"]
    assert session.counts["unverified_edits"] == 1


def test_a_session_tells_of_the_gaps_of_all_its_runs():
    session = audit(gap(), lambda line: [Context(line, separate=True)], gap())
    assert [one.line for one in session.gaps] == [1, 3]
    assert "1, 3" in str(session.notes[0])


def test_an_absent_subagent_cannot_have_told_of_a_bypass():
    *work, last = SESSIONS["bypassed"]
    assert levels("bypassed-gate", *work, gap("absent-subagent"), last) == ["warning"]


def test_between_a_failure_and_a_weakening_only_lost_words_count():
    failure, *rest = SESSIONS["weakened"]
    assert levels("weakened-check", failure, gap("absent-subagent"), *rest) == ["warning"]
    assert levels("weakened-check", failure, gap("lost-record"), *rest) == []
