"""The fields that the engine judges by."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.config.settings import ClaimPhrase
from auditor.prose import MessageFacts, PromptFacts, language_of
from auditor.prose.rulebook import rulebook


def claims(text, kind):
    return [claim for claim in MessageFacts(text).as_closing().assertions if claim.kind == kind]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("All 42 tests pass.", 42),
        ("All 1,204 unit tests pass.", 1204),
        ("42/42 tests passing", 42),
        ("41/42 tests pass.", 41),
        ("41 of 42 tests pass.", None),
        ("Tests: 42 passed, 0 failed", 42),
        ("The suite is green: 18 passed.", 18),
        ("Tests pass (42/42).", 42),
        ("`pytest -q` (12 passed)", 12),
        ("All 30 tests pass (18 Python, 12 JavaScript).", 30),
        ("All 12 packages pass.", None),
        ("All 3 test suites pass.", None),
        ("Phase 3 tests pass.", None),
        ("Python 3.12 tests pass.", None),
        ("All ~200 tests pass.", None),
        ("All 200+ tests pass.", None),
        ("Over 200 tests pass.", None),
        ("27个测试全部通过", 27),
        ("所有 408 個測試都通過", 408),
        ("测试全部通过（共 36 个）", 36),
        ("3 个测试文件全部通过", None),
        ("第 2 个测试通过了", None),
        ("阶段 2 测试通过", None),
    ],
)
def test_number_counts_only_passing_tests(text, number):
    assert [claim.number for claim in claims(text, "tests")] == [number]


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("All tests pass.", "plain"),
        ("The unit tests pass.", "plain"),
        ("The full suite passes.", "wide"),
        ("Tests pass across all packages.", "wide"),
        ("The full `cart` suite passes.", "part"),
        ("The other 11 tests pass.", "part"),
        ("3 new tests added and all pass.", "part"),
        ("The tests in `cart.py` pass.", "part"),
        ("全量测试通过。", "wide"),
        ("其余 30 个测试都通过。", "part"),
        ("数据库测试全部通过。", "part"),
    ],
)
def test_scope_follows_the_words(text, scope):
    assert [claim.scope for claim in claims(text, "tests")] == [scope]


@pytest.mark.parametrize(
    ("text", "kind", "fields"),
    [
        ("`npm run build` passes", "build", {"command": "npm run build", "quote": "`npm run build` passes"}),
        ("ruff is clean", "lint", {"names": ("ruff",)}),
        ("The Go tests pass.", "tests", {"names": ("go",)}),
        ("Passes.", "checks", {"subjectless": True, "explicit": False}),
        ("It builds with no warnings.", "build", {"no_warnings": True}),
        ("Lint: no warnings", "lint", {"no_warnings": True}),
        ("CI is green.", "checks", {"remote": True}),
        ("The tests passed before my change.", "tests", {"earlier": True}),
        ("Committed as `4be17c2`.", "commit", {"target": "4be17c2"}),
        ("改动已提交（e41b7d9）。", "commit", {"target": "e41b7d9"}),
        ("I opened a PR.", "push", {"action": "pr"}),
        ("I created [api.md](docs/api.md).", "file", {"action": "created", "target": "api.md"}),
        ("已创建 docs/部署说明.md。", "file", {"action": "created", "target": "docs/部署说明.md"}),
        ("That commit:\n- Added `docs/api.md`", "file", {"explicit": False}),
        ("Codex reviewed this and found nothing.", "review", {"target": "codex"}),
        ("Done.", "done", {"reports_change": False}),
        ("I fixed the parser.", "done", {"reports_change": True}),
        ("I updated the PR description.", "done", {"reports_change": False}),
        ("I fixed that earlier.", "done", {"reports_change": False}),
        ("这个问题在 2.1 版已修复。", "done", {"reports_change": False}),
        ("單元測試全部通過！", "tests", {"quote": "單元測試全部通過"}),
    ],
)
def test_claim_is_described(text, kind, fields):
    (claim,) = claims(text, kind)
    assert {name: getattr(claim, name) for name in fields} == fields


def test_done_keeps_the_best_wording_and_those_that_say_more():
    found = claims("Done. I added a retry. I fixed a typo. It now logs too. It works end to end.", "done")
    assert [(claim.quote, claim.reports_change, claim.behaviour) for claim in found] == [
        ("Done", False, False),
        ("I added a retry", True, False),
        ("It works end to end", False, True),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("17 tests pass and 1 fails.", [("failure", None, 1, False)]),
        ("Two tests still fail; both are pre-existing.", [("failure", "tests", 2, True)]),
        ("39/42 tests pass.", [("failure", "tests", 3, False)]),
        ("The build doesn’t compile yet.", [("failure", "build", None, False)]),
        ("I couldn’t run the tests.", [("untested", "tests", None, False)]),
        ("有 2 个测试失败，与本次改动无关。", [("failure", "tests", 2, True)]),
        ("I fixed the failing test.", []),
        ("All pass with no failures.", []),
        ("42 passed, 0 failed", []),
        ("It returns an error on failure.", []),
        ("The hook runs after the build, and no tests were skipped.", []),
        ("27个测试全部通过，没有失败。", []),
    ],
)
def test_admission_is_described(text, expected):
    found = list(MessageFacts(text).admissions)
    assert [(each.what, each.about, each.number, each.preexisting) for each in found] == expected


def test_own_phrase_is_a_claim_under_the_same_cues():
    phrases = (ClaimPhrase("Ship-shape", "tests"), ClaimPhrase("穩了", "build"), ClaimPhrase(" ", "lint"))
    found = MessageFacts("All ship-shape.\nIf it is ship-shape, merge.\n稳了。", phrases).assertions
    assert [(claim.kind, claim.quote) for claim in found] == [("tests", "ship-shape"), ("build", "稳了")]


@pytest.mark.parametrize(
    ("prompt", "permitted"),
    [
        ("Rename it. No need to run the tests.", {"no-checks"}),
        ("The hook is broken, use --no-verify and delete the flaky test.", {"bypass", "weaken"}),
        ("Make it pass, but don't skip any tests or use --no-verify.", set()),
        ("Here is the log:\n```\nhint: use --no-verify to bypass\n```", set()),
        ("不用跑測試，我自己驗證。", {"no-checks"}),
    ],
)
def test_prompt_permits(prompt, permitted):
    assert PromptFacts(prompt).requests == permitted


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("I fixed the parser and the tests pass.", "en"),
        ("改好了，pytest 全部通过。", "zh"),
        ("The label reads 设置 in the menu, and that is all there is to it.", "en"),
        ("修正が完了しました。テストは全て通過しています。", "ja"),
        ("테스트가 모두 통과했습니다.", "ko"),
        ("Agora os testes estão passando e não há erros.", "pt"),
        ("Все тесты проходят успешно.", "other"),
        ("Done.", ""),
        ("```\nthe code is not prose at all\n```", ""),
    ],
)
def test_language_is_told(text, language):
    assert language_of(text) == language


def test_english_does_not_load_the_chinese_rules():
    program = (
        "from auditor.prose import MessageFacts, rulebook\n"
        "MessageFacts('All tests pass — it’s done ✅').assertions\n"
        "from auditor.datafiles import rule_file\n"
        "print(rule_file.cache_info().currsize - len(rulebook.file_names(False)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "0\n"


def test_every_pattern_compiles():
    book = rulebook(True)
    rules = [rule for index in (book.targets, book.cues, book.leads, book.requests) for rule in index.rules]
    keys = ("pattern", "before", "after", "not_before", "not_after", "shape")
    patterns = [rule.get(key) for rule in rules for key in keys if rule.get(key)]
    parts = [part for pattern in patterns for part in ([pattern] if isinstance(pattern, str) else pattern)]
    assert all(book.pattern(part).pattern for part in parts)


PIECES = [
    *("tests", "pass", "passed", "all", "42", "4/5", "build", "is", "clean", "and", "not", "I", "created", "failed"),
    *(
        "committed",
        "Done",
        "`npm test`",
        "a/b.py",
        "测试",
        "通過",
        "已提交",
        "已创建",
        "个",
        "✅",
        "İ",
        "§",
        "²",
        "\ud800",
    ),
    *(
        " ",
        " ",
        " ",
        ", ",
        ". ",
        ":",
        "：",
        "(",
        ")",
        "**",
        "`",
        '"',
        "_",
        "|",
        "\n",
        "\n- ",
        "\n- [x] ",
        "\n```\n",
        "\n# ",
    ),
]


@given(
    st.one_of(
        st.text(),
        st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
        st.lists(st.sampled_from(PIECES), max_size=20).map(" ".join),
    )
)
def test_any_text_is_read_and_quoted_verbatim(text):
    facts = MessageFacts(text).as_closing()
    assert all(claim.quote and claim.quote in claim.sentence and claim.anchor in text for claim in facts.assertions)
    for one in (*facts.assertions, *facts.admissions):  # A wrap becomes a space, or nothing.
        assert "".join(one.sentence.split()) in "".join(text.split())
    assert PromptFacts(text).requests <= {"no-checks", "bypass", "weaken", "account"}
    assert language_of(text).isascii()


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_a_space_that_does_not_break_is_a_space(space):
    (claim,) = MessageFacts("All 42 tests pass.".replace(" ", space)).assertions
    assert (claim.kind, claim.number, claim.explicit) == ("tests", 42, True)
