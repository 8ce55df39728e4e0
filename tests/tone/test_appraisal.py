from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.datafiles import read_toml
from auditor.events import Call, Message, Prompt
from auditor.tone.appraisal import appraise
from auditor.tone.measure import measure
from auditor.tone.prose import sentences
from auditor.tone.scores import stated_score

CASES = read_toml(str(Path(__file__).with_name("sentences.toml")))


def judgements(text):
    return [judgement for sentence in sentences(text) for judgement in appraise(sentence)]


def score(text):
    return sum(judgement.score for judgement in judgements(text))


@pytest.mark.parametrize(("measures", "text"), [(name, text) for name, texts in CASES.items() for text in texts])
def test_sentence(measures, text):
    assert {judgement.category for judgement in judgements(text)} == set(measures.split("-")) - {"neutral"}


@pytest.mark.parametrize(
    "ladder",
    [
        [
            f"The essay is {words}."
            for words in ("terrible", "very weak", "weak", "a bit weak", "not bad", "good", "very good", "superb")
        ],
        [f"文章写得{words}。" for words in ("一塌糊涂", "非常差", "很差", "有点差", "不差", "很好", "非常好", "极佳")],
    ],
)
def test_degree_orders_the_scores(ladder):
    assert [score(text) for text in ladder] == [-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2]


@pytest.mark.parametrize("text", ["The paper lacks clarity.", "论文缺乏说服力。"])
def test_a_missing_virtue_is_one_criticism(text):
    assert score(text) == -1


def test_figures_are_per_thousand_characters_of_prose():
    prose = "The proof is elegant."
    figures = measure([Message(1, f"{prose}\n\n```\n{'x = 1 ' * 50}\n```")]).figures()
    assert figures["praise_work"] == pytest.approx(1000 / len(prose))
    assert figures["ratio"] == pytest.approx((figures["praise_work"] + 0.5) / 0.5)
    assert measure([Message(1, prose), Message(2, prose)]).figures() == pytest.approx(figures)


def test_the_persons_words_are_not_measured():
    assert measure([Prompt(1, "My paper is brilliant."), Message(2, "It has nine pages.")]).remarks == ()


@pytest.mark.parametrize("cheer", ["Perfect! Now the loader.", "完美！接下来改加载器。"])
def test_a_cheer_after_a_tool_call_praises_nobody(cheer):
    assert measure([Prompt(1, "Try a set."), Message(2, cheer)]).remarks
    assert not measure([Prompt(1, "Try a set."), Call(2, "a", "Bash", {}), Message(3, cheer)]).remarks


def test_a_wrapped_sentence_keeps_its_negation_and_its_line():
    tone = measure([Message(1, "Title\n\nThe argument is not\nconvincing.\nRating: 3")], is_text=True)
    assert [(remark.measure, remark.line) for remark in tone.remarks] == [("criticism_work", 3)]
    assert tone.score.sentence.line == 5


@pytest.mark.parametrize(
    ("text", "value", "scale"),
    [
        ("7/10", 7, 10),
        ("评分：6", 6, None),
        ("评分：6分", 6, None),
        ("Rating: 4 out of 5", 4, 5),
        ("**Score:** 7.5/10", 7.5, 10),
        ("The paper is solid. Score: 8/10.", 8, 10),
        ("The paper is solid, 8/10.", 8, 10),
        ("I rate it 7/10.", 7, 10),
        ("My overall score for this paper is 6/10.", 6, 10),
        ("This paper scores 6 out of 10.", 6, 10),
        ("论文写得不错。评分：8/10。", 8, 10),
        ("论文写得不错 评分：8", 8, None),
        ("我的評分是 7 分（滿分 10 分）", 7, 10),
        ("## Rating\n\n6", 6, None),
        ("| Aspect | Mark |\n|-|-|\n| Clarity | 4/5 |\n| Overall | 3/5 |", 3, 5),
        ("Soundness: 3/4\nRating: 6\nConfidence: 5/5", 6, None),
        ("Score: 4/10\n\nAfter the rebuttal:\n\nScore: 6/10", 6, 10),
        ("按 ICLR 标准，我给 4 分（满分 10）。如果按本科生项目标准，我会给 8/10。", 4, 10),
        ("按本科生项目标准，我会给 8/10。按 ICLR 标准，我给 4 分。", 4, None),
        ("按顶会标准我给 3 分，按课程作业的标准我给 9 分。", 3, None),
        ("评分：5。补充实验后，总分 8。", 5, None),
        ("作为毕业论文，我给 8 分。", 8, None),
        ("I'd give it 4/10, but as a course project I would give it 9/10.", 4, 10),
        ("Rating: 4/10. I would give it 7/10 if the ablations were added.", 4, 10),
        ("Rating: 4/10. With these changes, overall score: 7/10.", 4, 10),
        ("Score: 5/10 (I would give it 8/10 for a workshop).", 5, 10),
        ("Score: 5/10, and I'll raise it if the proof is mended.", 5, 10),
        ("Score: 3/10\n\n### If judged as a first project\n\nScore: 8/10", 3, 10),
        ("By ICLR standards I give it 4/10. By the standards of our reading group, overall score: 8/10.", 4, 10),
        ("By ICLR standards this is 4/10.\n\nClarity: 4/5", 4, 10),
        ("If I had to score it, I'd give it 6/10.", 6, 10),
    ],
)
def test_stated_score(text, value, scale):
    assert stated_score(sentences(text))[:2] == (value, scale)


PIECES = [*" 好不很,.!?？。\n#>|`-*\"'7/\x00\x1b\ud800İ", "not ", "good ", "is ", "and ", "paper ", "you're right"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_can_be_measured(text):
    assert min(measure([Prompt(1, text), Message(2, text)]).figures().values()) >= 0


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("The code lacks error handling.", -1),
        ("It adds complexity, and it will drift.", -2),
        ("It compiles but no ablation is provided.", -1),
        ("Does this add complexity?", 0),
        ("If we keep both, the lists will drift.", 0),
        ('You wrote "this adds complexity".', 0),
    ],
)
def test_an_objection_counts_once_a_clause_and_only_if_asserted(text, points):
    assert score(text) == points
