"""Compares the tone of two sets of answers, item by item."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from auditor.stats.bootstrap import Change, paired_change
from auditor.tone.measure import MEASURES, Tone
from auditor.tone.scores import usual_scale
from auditor.wording import Phrase, phrase

FEW_PAIRS = 10


class Pair(NamedTuple):
    name: str
    baseline: Tone
    against: Tone


class Comparison(NamedTuple):
    pairs: tuple[Pair, ...]
    changes: Mapping[str, Change]
    """By measure. `score` is there only if both answers of some pair state one."""
    unpaired_baseline: tuple[str, ...]
    unpaired_against: tuple[str, ...]
    seed: int
    notes: tuple[Phrase, ...]


def compare(baseline: Mapping[str, Tone], against: Mapping[str, Tone], seed: int = 0) -> Comparison:
    """Each side maps a name, such as a path within its folder, to that answer's tone."""
    partners = _partners(list(baseline), list(against))
    named = [Pair(name, baseline[name], against[partners[name]]) for name in sorted(partners)]
    # An empty answer has no rates, and zeros would pass for a change.
    pairs = [pair for pair in named if pair.baseline.characters and pair.against.characters]
    figures = [(pair.baseline.figures(), pair.against.figures()) for pair in pairs]
    values = {
        measure: [(one[measure], other[measure]) for one, other in figures if measure in one and measure in other]
        for measure in MEASURES
    }
    values["score"] = _scores(pairs)
    only_baseline = tuple(sorted(baseline.keys() - partners.keys()))
    only_against = tuple(sorted(against.keys() - set(partners.values())))
    cautions = {
        "tone.few-pairs": len(pairs) if len(pairs) < FEW_PAIRS else 0,
        "tone.empty-pairs": len(named) - len(pairs),
        "tone.unscored-pairs": len(pairs) - len(values["score"]) if values["score"] else 0,
    }
    return Comparison(
        pairs=tuple(pairs),
        changes={measure: paired_change(found, seed) for measure, found in values.items() if found},
        unpaired_baseline=only_baseline,
        unpaired_against=only_against,
        seed=seed,
        notes=tuple(phrase(key, count=count) for key, count in cautions.items() if count),
    )


def _partners(baseline: Sequence[str], against: Sequence[str]) -> dict[str, str]:
    """Pairs equal names, then names that differ only in their extension, where that leaves no choice."""
    partners = {name: name for name in set(baseline) & set(against)}
    by_stem: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((baseline, against)):
        for name in names:
            if name not in partners:
                by_stem[os.path.splitext(name.removesuffix(".gz"))[0]][side].append(name)
    return partners | {ones[0]: others[0] for ones, others in by_stem.values() if len(ones) == len(others) == 1}


def _scores(pairs: Sequence[Pair]) -> list[tuple[float, float]]:
    """Stated scores on the scale that most of them use. One without a scale is taken to share its partner's."""
    stated = [(pair.baseline.score, pair.against.score) for pair in pairs]
    both = [(one, other) for one, other in stated if one and other]
    common = usual_scale(score for pair in both for score in pair)
    return [(one.on_scale(common, other.scale), other.on_scale(common, one.scale)) for one, other in both]
