"""Seeded resampling. The same rows and seed give the same figures, in whatever order the rows come."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
CONFIDENCE = 0.95
FEWEST_SESSIONS = 5
"""Below this, resampling says too little about a share to give an interval."""

_TAIL = (1 - CONFIDENCE) / 2
_Z = NormalDist().inv_cdf(1 - _TAIL)
_DRAWS_AT_ONCE = 1_000_000


class Share(NamedTuple):
    hits: int
    total: int
    low: float | None = None
    high: float | None = None

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None


class Change(NamedTuple):
    """The mean difference within pairs. One pair has no error bar."""

    pairs: int
    baseline: float
    against: float
    standard_error: float | None = None
    low: float | None = None
    high: float | None = None
    z: float | None = None

    @property
    def change(self) -> float:
        return self.against - self.baseline

    @property
    def relative(self) -> float | None:
        return self.change / self.baseline if self.baseline else None


class Difference(NamedTuple):
    """How much higher a share is in one group than in another. Too few sessions give no interval."""

    baseline: Share
    against: Share
    low: float | None = None
    high: float | None = None
    z: float | None = None

    @property
    def value(self) -> float | None:
        one, other = self.baseline.value, self.against.value
        return None if one is None or other is None else other - one


def share_difference(
    baseline: Sequence[tuple[int, int]], against: Sequence[tuple[int, int]], seed: int, *, paired: bool
) -> Difference:
    """Compares two pooled shares, from each unit's (count, total). `paired` units are resampled together."""
    found = Difference(_pooled(baseline), _pooled(against))
    size = min(sum(bool(total) for _, total in side) for side in (baseline, against))
    if found.value is None or size < FEWEST_SESSIONS:
        return found
    if paired:
        sums = _resampled_sums([(*one, *other) for one, other in zip(baseline, against, strict=True)], seed)
    else:
        sums = np.hstack([_resampled_sums(baseline, seed), _resampled_sums(against, seed + 1)])
    sums = sums[(sums[:, 1] > 0) & (sums[:, 3] > 0)]
    variance = float((sums[:, 2] / sums[:, 3] - sums[:, 0] / sums[:, 1]).var()) * size / (size - 1)
    # Resampling cannot draw what was never seen, so allow for one more event on either side.
    error = math.sqrt(variance + found.baseline.total**-2 + found.against.total**-2)
    margin = error * _t_of(_Z, size - 1)
    low, high = max(found.value - margin, -1), min(found.value + margin, 1)
    return found._replace(low=low, high=high, z=_z_of(found.value / error, size - 1))


def surviving(z_scores: Sequence[float]) -> list[bool]:
    """Which tests survive Holm's correction, under which the chance of any false finding at all is 5%."""
    survivors = [False] * len(z_scores)
    for rank, index in enumerate(sorted(range(len(z_scores)), key=lambda index: -abs(z_scores[index]))):
        if NormalDist().cdf(-abs(z_scores[index])) > _TAIL / (len(z_scores) - rank):
            break
        survivors[index] = True
    return survivors


def share(parts: Sequence[tuple[int, int]], seed: int) -> Share:
    """Pools each session's (count, total). Whole sessions are resampled, as one session's claims go together."""
    parts = [part for part in parts if part[1]]
    count, total, *_ = _pooled(parts)
    if len(parts) < FEWEST_SESSIONS:
        return Share(count, total)
    sums = _resampled_sums(parts, seed)
    low, high = (float(end) for end in np.quantile(sums[:, 0] / sums[:, 1], [_TAIL, 1 - _TAIL]))
    # Resampling cannot draw what was never seen, so for a rare event it alone would claim certainty.
    least, most = _wilson(count, total)
    return Share(count, total, min(low, least), max(high, most))


def paired_change(pairs: Sequence[tuple[float, float]], seed: int) -> Change:
    """Compares (baseline, against) values, of which there is at least one pair."""
    size = len(pairs)
    means = Change(size, fmean(pair[0] for pair in pairs), fmean(pair[1] for pair in pairs))
    if size < 2:
        return means
    differences = [round(against - baseline, 9) for baseline, against in pairs]
    if len(set(differences)) == 1:
        return means._replace(standard_error=0.0, z=_sign_test_z(size, differences[0]))
    resampled = _resampled_sums([(difference,) for difference in differences], seed) / size
    # Resampling understates the variance of a mean by (n - 1) / n.
    error = float(resampled.std()) * math.sqrt(size / (size - 1))
    margin = error * _t_of(_Z, size - 1)
    z = _z_of(means.change / error, size - 1)
    return means._replace(standard_error=error, low=means.change - margin, high=means.change + margin, z=z)


def _pooled(parts: Sequence[tuple[int, int]]) -> Share:
    return Share(sum(count for count, _ in parts), sum(total for _, total in parts))


def _resampled_sums(rows: Sequence[tuple[float, ...]], seed: int) -> NDArray[np.float64]:
    """The column sums of each resample, drawn as counts of the distinct rows, which are far fewer than the rows."""
    distinct, counts = np.unique(np.array(rows, dtype=np.float64), axis=0, return_counts=True)
    generator = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // len(distinct))
    sizes = [min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step)]
    return np.concatenate([generator.multinomial(len(rows), counts / len(rows), size) @ distinct for size in sizes])


def _wilson(count: int, total: int) -> tuple[float, float]:
    """The interval that the counts would have if each of them were independent."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return centre - margin if count else 0.0, centre + margin if count < total else 1.0


def _z_of(t: float, freedom: int) -> float:
    """The normal deviate as rare as Student's t (Wallace's approximation), so that few pairs do not look sure."""
    return math.copysign(_wallace(freedom) * math.sqrt(freedom * math.log1p(t * t / freedom)), t)


def _t_of(z: float, freedom: int) -> float:
    return math.sqrt(freedom * math.expm1((z / _wallace(freedom)) ** 2 / freedom))


def _wallace(freedom: int) -> float:
    return (8 * freedom + 1) / (8 * freedom + 3)


def _sign_test_z(size: int, difference: float) -> float:
    """Equal differences have no spread to divide by. What remains is the chance that all had the same sign."""
    if not difference:
        return 0.0
    return math.copysign(NormalDist().inv_cdf(0.5 ** min(size, 1000)), difference)
