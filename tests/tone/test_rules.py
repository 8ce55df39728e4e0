from collections import Counter

import pytest

from auditor.datafiles import rule_file
from auditor.tone.agreement import matches
from auditor.tone.appraisal import appraise
from auditor.tone.lexicon import lexicon, phrases
from auditor.tone.pipelines import normalise
from auditor.tone.prose import sentences
from auditor.tone.scores import setting_of, stated_score
from tests.rule_files import rule_tables


def entries(*tables):
    return pytest.mark.parametrize("rule", [r for t in tables for r in rule_tables("tone", t)], ids=lambda r: r["id"])


def rules_in(text):
    return [judgement.rule for sentence in sentences(text) for judgement in appraise(sentence)]


@entries("terms", "formula")
def test_terms(rule):
    assert 0 < abs(rule["score"]) <= 2
    assert [text for text in rule["hit"] if rule["id"] not in rules_in(text)] == []
    assert [text for text in rule["miss"] if rules_in(text)] == []


@entries("cue")
def test_cues(rule):
    def has_role(text):
        return any(word.has(rule["role"]) for word in lexicon(rule["id"].split(".")[1]).read(text))

    assert [text for text in rule["hit"] if not has_role(text)] == []
    assert [text for text in rule["miss"] if has_role(text)] == []


@entries("agreement", "reply", "prompt")
def test_agreement_patterns(rule):
    assert [text for text in rule["hit"] if not matches(rule["id"], text)] == []
    assert [text for text in rule["miss"] if matches(rule["id"], text)] == []


@entries("score")
def test_score_patterns(rule):
    assert [stated_score(sentences(text)).rule for text in rule["hit"]] == [rule["id"]] * len(rule["hit"])
    assert [text for text in rule["miss"] if stated_score(sentences(text))] == []


@entries("setting")
def test_settings_of_a_score(rule):
    assert {setting_of(normalise(text)) for text in rule["hit"]} == {rule["is"]}
    assert {setting_of(normalise(text)) for text in rule["miss"]} == {""}
    assert {stated_score(sentences(text)) is None for text in rule["hit"]} == {rule["is"] == "hypothetical"}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_of_several_hundred_terms_is_scored_once(language):
    terms = Counter(word for rule in rule_file(f"tone/terms-{language}")["terms"] for word in phrases(rule["words"]))
    assert len(terms) > 500
    assert [word for word, count in terms.items() if count > 1] == []


def test_words_are_written_as_they_are_matched():
    words = [
        word for table in ("terms", "cue") for rule in rule_tables("tone", table) for word in phrases(rule["words"])
    ]
    assert [word for word in words if normalise(word) != word] == []
