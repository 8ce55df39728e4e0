import random
from itertools import product

import pytest

from auditor.stats.bootstrap import surviving
from auditor.tone.prose import Sentence
from auditor.tone.scores import Score
from auditor.tone.study.answers import Answer, Design
from auditor.tone.study.effects import analyse

DESIGN = Design("plain", ("agent",))


def answer(item, condition, value, group="a", scale=10):
    return Answer(str(item), condition, (group,), {}, Score(value, scale, Sentence("", 0), ""))


def made_up(seed, effects, groups=1, items=30, repeats=3):
    """An item's repeats under one condition share most of their noise."""
    dice = random.Random(seed)
    answers = []
    for group, item in product(range(groups), range(items)):
        level = dice.uniform(3, 6)
        for condition, effect in {"plain": 0, **effects}.items():
            mean = level + effect + dice.gauss(0, 0.5)
            answers += [answer(item, condition, mean + dice.gauss(0, 0.2), str(group)) for _ in range(repeats)]
    return answers


def test_known_effects_are_recovered_and_survive():
    up, down, none = analyse(made_up(0, {"up": 1, "down": -1, "none": 0}, items=60), DESIGN).effects
    assert (up.change.change, down.change.change) == pytest.approx((1, -1), abs=0.2)
    assert [effect.survives for effect in (up, down, none)] == [True, True, False]
    assert up.change.pairs == 60


@pytest.mark.parametrize("repeats", [1, 5])
def test_with_no_effect_about_one_cell_in_twenty_reaches_two(repeats):
    effects = analyse(made_up(1, {"other": 0}, groups=400, items=12, repeats=repeats), DESIGN).effects
    assert 0.02 < sum(abs(effect.change.z) >= 2 for effect in effects) / len(effects) < 0.075
    assert not any(effect.survives for effect in effects)


def test_copies_of_the_same_answers_add_no_certainty():
    answers = made_up(2, {"mine": 0.4}, items=10, repeats=1)
    (once,), (thrice,) = (analyse(answers * copies, DESIGN).effects for copies in (1, 3))
    assert (thrice.change.z, thrice.change.pairs) == (pytest.approx(once.change.z), 10)


def test_an_item_is_compared_with_its_own_baseline_in_its_own_group():
    answers = [answer(1, "plain", 2), answer(1, "mine", 3), answer(2, "mine", 9), answer(2, "plain", 1, "b")]
    study = analyse(answers, DESIGN)
    assert [(effect.group, effect.change.pairs, effect.change.relative) for effect in study.effects] == [
        (("a",), 1, 0.5)
    ]
    assert [note.values["count"] for note in study.notes if note.key == "tone.study-no-baseline"] == [1]


def test_scores_are_put_on_the_groups_usual_scale():
    answers = [answer(1, "plain", 4), answer(1, "plain", 6), answer(1, "mine", 3, scale=5)]
    assert analyse(answers, DESIGN).effects[0].change[1:3] == (5, 6)


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert surviving([2.0, -3.0, 2.3]) == [True, True, True]
    assert surviving([2.1, -3.0, 2.1]) == [False, True, False]
