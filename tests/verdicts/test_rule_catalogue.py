"""Every rule has an id of its own, a sentence and a test; a trace records what was waived or overruled."""

import re
from pathlib import Path

import pytest

from auditor import verdicts
from auditor.checks.catalogue import RULES
from auditor.cli.rules import data_rules
from auditor.datafiles import read_toml
from auditor.verdicts.rules import rule_ids
from tests.notation import GREEN, edit, say, sh
from tests.verdicts.deciding import decisions, last_decision

PACKAGE = Path(verdicts.__file__).parent
SENTENCES = read_toml(str(PACKAGE.parent / "wording" / "decisions.toml"))


def text_of(folder):
    return "\n".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.py"))


def test_ids_are_unique_among_all_rules():
    assert len(set(rule_ids())) == len(rule_ids())
    assert set(rule_ids()).isdisjoint({*RULES, *data_rules()})


def test_each_rule_has_one_sentence_in_both_languages():
    assert {key for key in SENTENCES if not key.startswith("note.")} == set(rule_ids())
    assert all(entry["en"].endswith(".") and entry["zh"].endswith("。") for entry in SENTENCES.values())


def test_each_note_has_a_sentence():
    named = set(re.findall(r'(?:waived|\.note)\("([\w-]+)"', text_of(PACKAGE)))
    assert named
    assert [name for name in named if f"note.{name}" not in SENTENCES] == []


def test_each_rule_is_expected_by_some_test():
    expected = set(re.findall(r'"[a-z ]+ by ([\w.-]+)"', text_of(Path(__file__).parent)))
    assert [rule for rule in rule_ids() if rule not in expected] == []


def test_done_without_any_change_is_no_claim():
    assert last_decision(sh("ls"), say("Done."), kind="done") == "no claim by done.not-a-claim"


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        (
            [sh("pytest tests/a", GREEN), sh("pytest tests/b", GREEN), say("All 36 tests pass.")],
            [("chosen-by-recency", ""), ("count-is-a-sum", "passed.wrong-count")],
        ),
        (
            [
                sh("pytest", GREEN),
                edit("src/a.py"),
                edit("src/b.py", status="error"),
                sh("frobnicate"),
                say("`pytest` passes."),
            ],
            [
                ("chosen-by-name", ""),
                ("edit-failed", ""),
                ("edit-counted", ""),
                ("overruled-stale", "passed.edited-after"),
            ],
        ),
    ],
)
def test_the_trace_keeps_each_step(steps, wanted):
    assert [(note.what, note.rule) for note in decisions(*steps)[-1].trace] == wanted


def test_a_ticked_deliverable_is_no_claim():
    assert last_decision(say("- ✅ Parser\n- ✅ Tests"), sh("ls")) == "no claim by burden.ticked-deliverable"
