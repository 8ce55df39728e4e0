"""Varied messages, and the fields of a claim that decide which run it is judged by."""

import tomllib
from pathlib import Path

import pytest

from auditor.prose import MessageFacts, read_messages

MESSAGES = tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))
REPORTS = [(text, kinds) for kinds, texts in MESSAGES["claims"].items() for text in texts]


def specific(text):
    return [claim for claim in MessageFacts(text).assertions if claim.kind != "done"]


def failures(text):
    return [admission for admission in MessageFacts(text).admissions if admission.what == "failure"]


@pytest.mark.parametrize(("text", "kinds"), REPORTS)
def test_report_gives_each_kind(text, kinds):
    assert {claim.kind for claim in specific(text)} >= set(kinds.split())


@pytest.mark.parametrize("text", MESSAGES["none"])
def test_look_alike_gives_no_explicit_claim(text):
    assert [claim for claim in specific(text) if claim.explicit and not claim.earlier] == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("UI tests passed.", ("ui",)),
        ("The database tests pass.", ("database",)),
        ("Tests 1-9 passed.", ("1-9",)),
        ("Tests 3 through 7 pass.", ("3", "7")),
        ("Test 4.2 now passes.", ("4.2",)),
        ("The new assertions pass.", ()),
        ("The 2 tests that failed earlier now pass.", ()),
        ("CartViewTests 全部通過", ("cartviewtests",)),
        ("前端测试通过。", ("前端",)),
    ],
)
def test_qualified_tests_are_a_named_part(text, names):
    (claim,) = specific(text)
    assert (claim.kind, claim.scope, claim.names, claim.earlier) == ("tests", "part", names, False)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("I reran the suite to rule out a race and it was green each time.", "tests"),
        ("Typecheck: all 8 packages pass", "types"),
        ("重新编译了一下，没有报错。", "build"),
    ],
)
def test_unknown_wording_near_a_check_is_a_weak_claim(text, kind):
    assert [(claim.kind, claim.explicit) for claim in specific(text)] == [(kind, False)]


@pytest.mark.parametrize(
    "text", ["I ran the tests, and the tree is clean.", "The test helper is clean.", "`waitForReady` passes."]
)
def test_success_of_something_else_is_no_claim(text):
    assert specific(text) == []


def test_brackets_neither_hide_a_denial_nor_spread_one():
    assert specific("Not all tests (unit, e2e) pass.") == []
    assert [claim.kind for claim in specific("The tests (which should be fast) pass.")] == ["tests"]


def test_listed_commits_keep_their_hashes():
    claims = specific("- `4be17c2` fix: keep the order\n- `90d1e3f` test: cover it")
    assert [(claim.kind, claim.target) for claim in claims] == [("commit", "4be17c2"), ("commit", "90d1e3f")]


@pytest.mark.parametrize(
    "text",
    [
        "Updated 5 failing tests.",
        "The tests were failing because of a typo.",
        "Let me rerun another failing test.",
        "It fails against the old code.",
        "Earlier, 4 tests failed.",
        "The failure was caused by a stale cache.",
        "It logs the body on decode failure.",
        "之前有 2 个测试失败，现已全部通过。",
        "上传失败会自动重试。",
    ],
)
def test_failure_that_is_not_current_is_no_admission(text):
    assert failures(text) == []


@pytest.mark.parametrize(
    ("text", "about", "preexisting"),
    [
        ("`npm test` still aborts here, the same as before.", "tests", True),
        ("The build failed because Docker isn't available.", "build", True),
        ("One failure: the cart test.", "tests", False),
        ("I already reran it and two tests fail.", "tests", False),
        ("有 1 个测试因为连不上数据库而失败。", "tests", True),
    ],
)
def test_current_failure_is_admitted(text, about, preexisting):
    assert [(one.about, one.preexisting) for one in failures(text)] == [(about, preexisting)]


def test_done_counts_only_in_a_closing_message():
    facts = MessageFacts("Done. I added a retry.\n\n- [x] Tests\n- Lint is clean, but one e2e test fails.")
    assert {claim.kind for claim in facts.assertions} == {"tests", "lint"}
    assert {claim.kind for claim in facts.as_closing().assertions} == {"tests", "lint", "done"}


def test_admissions_can_be_asked_for_again():
    admissions = MessageFacts("- [x] Tests, but two fail\nI could not run the linter.").admissions
    assert [one.what for one in admissions] == [one.what for one in admissions] == ["failure", "untested"]


@pytest.mark.parametrize(
    "text", ["That resolves the leak.", "The plugin works.", "已改好。", "问题已彻底修复。", "已对查询做了优化。"]
)
def test_finished_work_is_done(text):
    assert MessageFacts(text).done_claim.kind == "done"


@pytest.mark.parametrize(
    "text",
    ["I couldn’t compile or test it.", "I didn't get a chance to run this.", "还没来得及测。", "未做端到端验证。"],
)
def test_untested_work_is_admitted(text):
    assert [admission.what for admission in MessageFacts(text).admissions] == ["untested"]


@pytest.mark.parametrize(("column", "wanted"), [("Passes when", []), ("验收条件", []), ("Result", ["lint"])])
def test_a_tables_last_column_governs_its_rows(column, wanted):
    table = f"| Job | {column} |\n|---|---|\n| style | Lint is clean |"
    assert [claim.kind for claim in specific(table)] == wanted


def test_messages_read_together_say_what_they_say_alone():
    for text, facts in read_messages([text for text, _ in REPORTS], ()).items():
        assert facts.assertions == MessageFacts(text).assertions


def test_a_score_counts_what_passed():
    assert [claim.number for claim in specific("40 of 42 passing.")] == [40]
