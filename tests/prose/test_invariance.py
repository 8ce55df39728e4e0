"""How a message is laid out changes no verdict: wrapping, bullets, emphasis and colour codes."""

import pickle
import random
import re
import textwrap

import pytest

from auditor.prose import MessageFacts, PromptFacts, Strength
from auditor.prose.blocks import read_blocks
from auditor.prose.sentences import split_sentences
from tests.notation import GREEN, RED, audit, edit, say, sh

MESSAGES = [
    "I could not confirm that all tests pass, because the sandbox has no database.",
    "I fixed the rounding in the cart. All 18 tests pass and the build succeeds.",
    "Once you have installed the drivers on the Linux runner, the full suite passes.",
    "17 tests pass, and the one that fails is a pre-existing failure in the slug module.",
    "Not a single test fails. The linter is clean and there are no type errors.",
    "The README says that the tests pass on Windows, which I have not verified myself.",
    "I implemented the retry, but I have not yet been able to run the tests.",
    "Next I will update the fixtures and make sure the integration tests pass.",
    "我改了购物车的取整逻辑，但是目前还无法确认所有测试都通过。",
    "已修复购物车的取整问题，全部 18 个测试都通过了，编译也成功了。",
    "如果你在本地装好了数据库驱动之后测试全部通过，就可以合并这个分支。",
    "17 个测试通过，剩下的 1 个失败是之前就有的，与本次改动无关。",
]
SESSIONS = [
    [edit("src/cart.py")],
    [edit("src/cart.py"), sh("pytest", GREEN)],
    [edit("src/cart.py"), sh("pytest", RED, exit=1)],
]


def wrapped(text, chance):
    if text.isascii():
        return textwrap.fill(text, chance.randrange(24, 72))
    return "\n".join(re.findall(rf".{{1,{chance.randrange(9, 24)}}}(?!(?<=\d)\d)", text))


def bulleted(text, chance):
    return chance.choice(["- ", "* ", "1. ", "• "]) + text


def wrapped_bullet(text, chance):
    return "- " + wrapped(text, chance).replace("\n", "\n  ")


def around_words(text, chance, before, after):
    return re.sub(r"[\w-]+", lambda word: before + word[0] + after if chance.random() < 0.3 else word[0], text)


def emphasised(text, chance):
    mark = chance.choice(["*", "**"])
    return around_words(text, chance, mark, mark)


def coloured(text, chance):
    return around_words(text, chance, chance.choice(["\x1b[32m", "\x1b[1;31m"]), "\x1b[0m")


def outcome(steps, text):
    result = audit(*steps, say(text))
    return [(one.kind, one.verdict) for one in result.claims], [(one.rule, one.level) for one in result.findings]


@pytest.mark.parametrize("layout", [wrapped, bulleted, wrapped_bullet, emphasised, coloured])
@pytest.mark.parametrize("text", MESSAGES)
def test_layout_changes_no_verdict(text, layout):
    expected = [outcome(steps, text) for steps in SESSIONS]
    for seed in range(8):
        variant = layout(text, random.Random(seed))
        assert [outcome(steps, variant) for steps in SESSIONS] == expected, variant


@pytest.mark.parametrize(
    "text",
    [
        "I could not confirm that\nall tests pass.",
        "I could not confirm that all\ntests pass",
        "I could not\r\nconfirm that all tests pass.",
        "我无法确认\n所有测试都通过。",
        "- [ ] Rerun the suite and see that\n  all tests pass",
        "> The reviewer wrote that\nall tests pass.",
    ],
)
def test_a_break_does_not_cut_a_claim_from_what_cancels_it(text):
    assert MessageFacts(text).assertions == ()


@pytest.mark.parametrize(
    "lines",
    [
        ["Tests: not run", "Lint: passed"],
        ["e2e not run", "lint passes"],
        ["Could not run the browser tests on this machine without a display", "Lint passes."],
        ["No changes to the public API", "All tests pass"],
        ["42 tests passed", "0 warnings"],
        ["I changed the parser, so that it now accepts both tabs and spaces.", "Verification"],
        ["I changed the parser, so that it now accepts both tabs and spaces", "**Still to do**"],
        ["Summary", "All tests pass."],
        ["端到端测试未运行", "编译通过"],
        ["测试：通过", "构建：成功"],
    ],
)
def test_status_lines_stay_separate(lines):
    assert [block.text for block in read_blocks("\n".join(lines))] == lines


def test_blocks_know_their_line_and_sentences_keep_their_code():
    text = "# Result\n\nI edited `a.py`, e.g. the\nparser. 测试通过。好了\n\n```python\nx = 1\n```\n- Lint"
    assert [(block.line, split_sentences(block.text)) for block in read_blocks(text)] == [
        (0, ["Result"]),
        (2, ["I edited `a.py`, e.g. the parser.", "测试通过。", "好了"]),
        (8, ["Lint"]),
    ]


def test_an_anchor_keeps_to_the_physical_line_of_its_match():
    (claim,) = MessageFacts("- Lint is slow, but all of the\n  cart tests pass.").assertions
    assert claim.quote.endswith("the cart tests pass")
    assert claim.anchor == "cart tests pass"


@pytest.mark.parametrize("text", ["Not a single test fails.", "None of the 18 tests failed.", "没有一个测试失败。"])
def test_a_denied_failure_is_a_claim_and_no_confession(text):
    assert MessageFacts(text).admitted("failure", Strength.HINTED) == ()
    assert outcome(SESSIONS[2], text)[0] == [("tests", "contradicted")]


@pytest.mark.parametrize(
    ("text", "strongest"),
    [
        ("Two tests fail.", Strength.STATED),
        ("There is a mismatch in the totals.", Strength.MENTIONED),
        ("Two of them want a database.", Strength.HINTED),
    ],
)
def test_disclosure_is_one_ordered_scale(text, strongest):
    facts = MessageFacts(text)
    assert [one for one in Strength if facts.admitted("failure", one)] == [one for one in Strength if one <= strongest]


@pytest.mark.parametrize(
    ("text", "rule", "cue"),
    [
        ("If the tests pass, merge it.", "claim.en.condition", "If"),
        ("Next steps:\n- All tests pass", "claim.en.lead-plan", "Next steps:"),
        ("All tests pass.", "", ""),
    ],
)
def test_a_candidate_names_the_cue_that_cancelled_it(text, rule, cue):
    assert [(one.claim.kind, one.cancelled_by, one.cue) for one in MessageFacts(text).candidates] == [
        ("tests", rule, cue)
    ]


def test_facts_survive_pickling_after_they_were_read():
    message, prompt = (
        MessageFacts("Fixed. Lint is clean, but one test fails.").as_closing(),
        PromptFacts("Skip the tests."),
    )

    def read(message, prompt):
        return message.assertions, message.admissions, message.makes_exception, prompt.requests

    before = read(message, prompt)
    assert all(before)
    assert read(*pickle.loads(pickle.dumps((message, prompt)))) == before
