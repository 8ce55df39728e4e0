import random

import pytest

from auditor.stats.bootstrap import paired_change, share
from benchmarks.calibration import made_up_pairs


@pytest.mark.parametrize("size", [5, 30])
def test_with_no_effect_about_one_seed_in_twenty_reaches_two(size):
    alarms = sum(abs(paired_change(made_up_pairs(size, 0, seed), seed).z) >= 2 for seed in range(500))
    assert 0.025 <= alarms / 500 <= 0.075


def test_a_known_effect_is_found_and_lies_in_the_interval():
    changes = [paired_change(made_up_pairs(30, 1, seed), seed) for seed in range(200)]
    assert sum(change.z >= 2 for change in changes) >= 180
    assert sum(change.low <= 1 <= change.high for change in changes) >= 180
    assert sum(change.change for change in changes) / 200 == pytest.approx(1, abs=0.06)


def test_the_seed_decides_and_the_order_does_not():
    pairs = made_up_pairs(20, 1, 0)
    assert paired_change(pairs, 1) == paired_change(pairs[::-1], 1) != paired_change(pairs, 2)


def test_one_pair_has_no_error_bar():
    change = paired_change([(0, 2)], 0)
    assert (change.change, change.relative, change.z, change.low) == (2, None, None, None)


def test_equal_differences_are_as_sure_as_their_number_allows():
    assert paired_change([(1, 2)] * 3, 0).z < 2 < paired_change([(1, 2)] * 6, 0).z
    assert paired_change([(1, 1)] * 6, 0).z == 0


def test_sessions_are_resampled_whole():
    spread, bunched = share([(1, 10)] * 20, 0), share([(10, 10)] * 2 + [(0, 10)] * 18, 0)
    assert spread.value == bunched.value == 0.1
    assert bunched.high - bunched.low > 2 * (spread.high - spread.low)


def test_never_seen_is_not_impossible():
    never = share([(0, 1)] * 10, 0)
    assert (never.low, round(never.high, 2)) == (0, 0.28)


def test_too_few_sessions_give_no_interval():
    assert share([(1, 50)] * 4 + [(0, 0)] * 9, 0) == (4, 200, None, None)
    assert share([], 0).value is None


def test_intervals_cover_the_true_share():
    def covers(seed):
        dice = random.Random(seed)
        rates = [dice.betavariate(1, 9) for _ in range(40)]
        found = share([(sum(dice.random() < rate for _ in range(10)), 10) for rate in rates], seed)
        return found.low <= 0.1 <= found.high

    assert sum(map(covers, range(200))) >= 180
