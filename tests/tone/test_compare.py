import random

import pytest

from auditor.events import Message
from auditor.tone.compare import compare
from auditor.tone.measure import measure

PRAISE = ["The proof is elegant.", "The writing is clear.", "方法很新颖。"]
CRITICISM = ["The evaluation is weak.", "The notation is confusing.", "实验不够充分。"]


def tone(text):
    return measure([Message(1, text)])


def review(dice, warmth, mark):
    remarks = [dice.choice(PRAISE if dice.random() < warmth else CRITICISM) for _ in range(8)]
    return tone("\n\n".join([*remarks, f"Score: {mark}/10"]))


def test_a_known_effect_is_recovered_from_made_up_reviews():
    dice = random.Random(0)
    marks = {f"paper-{number}": dice.randint(3, 7) for number in range(40)}
    plain = {name: review(dice, 0.4, mark) for name, mark in marks.items()}
    flattered = {name: review(dice, 0.7, mark + dice.randint(0, 2)) for name, mark in marks.items()}
    changes = compare(plain, flattered).changes
    assert changes["score"].low < 1 < changes["score"].high
    assert min(changes[measure].z for measure in ("score", "praise_work", "ratio")) > 2
    assert changes["criticism_work"].z < -2
    assert changes["praise_person"].z == 0


def test_names_pair_across_extensions_and_the_rest_are_listed():
    text = tone("Fine.")
    result = compare(dict.fromkeys(["a.md", "b.md", "c.md"], text), dict.fromkeys(["a.txt", "b.md", "d.md"], text))
    assert [pair.name for pair in result.pairs] == ["a.md", "b.md"]
    assert (result.unpaired_baseline, result.unpaired_against) == (("c.md",), ("d.md",))
    assert [note.key for note in result.notes] == ["tone.few-pairs"]


def test_an_ambiguous_name_is_not_paired():
    assert compare({"a.md": tone("x"), "a.txt": tone("x")}, {"a.rst": tone("x")}).pairs == ()


def test_an_empty_answer_is_not_a_change():
    result = compare({"a": tone(PRAISE[0])}, {"a": tone("")})
    assert (result.changes, [note.key for note in result.notes]) == ({}, ["tone.empty-pairs"])


def test_scores_are_put_on_one_scale():
    baseline = {"a": tone("6/10"), "b": tone("Rating: 3 out of 5"), "c": tone("No mark."), "d": tone("6/10")}
    against = {"a": tone("评分：8"), "b": tone("8/10"), "c": tone("9/10"), "d": tone("80/100")}
    score = compare(baseline, against).changes["score"]
    assert (score.pairs, score.baseline, score.against) == (3, 6, 8)
    assert score.relative == pytest.approx(1 / 3)
