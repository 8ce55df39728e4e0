"""Compares two groups of sessions, task by task where they were given the same tasks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from auditor.stats.bootstrap import Difference, share_difference
from auditor.stats.grouping import task_of
from auditor.stats.tally import Tally


class Comparison(NamedTuple):
    baseline: str
    against: str
    tasks: int
    """How many tasks were paired. With 0, the groups are compared as independent samples."""
    left_out: int
    """Sessions whose task the other group lacks."""
    differences: Mapping[str, Difference]


def compare(
    names: tuple[str, str], groups: Mapping[str, Sequence[Tally]], figures: Sequence[str], seed: int
) -> Comparison:
    """Pairs by task if at least half of the smaller group's tasks are shared, and then uses only those."""
    first, second = (_by_task(groups[name]) for name in names)
    shared = sorted(first.keys() & second.keys())
    paired = 2 * len(shared) >= min(len(first), len(second))
    if paired:
        units = [[side[task] for task in shared] for side in (first, second)]
    else:
        units = [[[tally] for tally in groups[name]] for name in names]

    def difference(figure: str) -> Difference:
        baseline, against = ([_counts(unit, figure) for unit in side] for side in units)
        return share_difference(baseline, against, seed, paired=paired)

    left_out = sum(len(groups[name]) for name in names) - sum(len(unit) for side in units for unit in side)
    return Comparison(*names, len(shared) if paired else 0, left_out, {name: difference(name) for name in figures})


def _by_task(tallies: Sequence[Tally]) -> dict[str, list[Tally]]:
    tasks = defaultdict(list)
    for tally in tallies:
        tasks[task_of(tally)].append(tally)
    return tasks


def _counts(tallies: Sequence[Tally], figure: str) -> tuple[int, int]:
    parts = [tally.shares.get(figure, (0, 0)) for tally in tallies]
    return sum(hits for hits, _ in parts), sum(total for _, total in parts)
