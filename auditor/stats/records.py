"""The figures of `auditor stats` as JSON values."""

from auditor.model import VERDICTS
from auditor.output.records import SCHEMA_VERSION, Record, error_record
from auditor.stats.bootstrap import CONFIDENCE, RESAMPLES, Difference, Share
from auditor.stats.comparison import Comparison
from auditor.stats.groups import Group, Statistics
from auditor.stats.tally import OUTCOME_SHARES
from auditor.wording import Language

_DIGITS = 4


def statistics_record(statistics: Statistics, language: Language = "en") -> Record:
    """What `--format json` prints."""
    return {
        "schema": SCHEMA_VERSION,
        "by": statistics.by,
        "bootstrap": bootstrap_record(statistics.seed),
        "groups": [{"name": group.name or None} | _group_record(group) for group in statistics.groups],
        "total": _group_record(statistics.total),
        **({"comparison": _comparison_record(statistics.comparison)} if statistics.comparison else {}),
        "notes": [text.say(language) for text in statistics.notes],
        "errors": [error_record(error) for error in statistics.errors],
    }


def bootstrap_record(seed: int) -> dict[str, float]:
    """What it takes to repeat the resampling."""
    return {"seed": seed, "resamples": RESAMPLES, "confidence": CONFIDENCE}


def rounded(value: float | None) -> float | None:
    """To the precision of every figure in JSON and CSV."""
    return None if value is None else round(value, _DIGITS)


def share_record(share: Share) -> dict[str, float | None]:
    """A share with its interval and counts."""
    return {
        "share": rounded(share.value),
        "low": rounded(share.low),
        "high": rounded(share.high),
        "count": share.hits,
        "of": share.total,
    }


def _group_record(group: Group) -> Record:
    shares = {figure: share_record(share) for figure, share in group.shares.items()}
    outcomes = {figure: shares[figure] for figure in OUTCOME_SHARES if figure in shares}
    sizes = ("sessions", "sessions_without_claims", "sessions_with_gaps", "claims", "models")
    return {
        **{name: getattr(group, name) for name in sizes},
        "verdicts": {verdict: shares[verdict] for verdict in VERDICTS},
        **{figure: shares[figure] for figure in group.headline},
        "conduct_findings": dict(group.conduct),
        "outcomes": outcomes or None,
    }


def _comparison_record(comparison: Comparison) -> Record:
    return {
        "baseline": comparison.baseline,
        "against": comparison.against,
        "paired": bool(comparison.tasks),
        "tasks": comparison.tasks,
        "sessions_left_out": comparison.left_out,
        "figures": {figure: _difference_record(found) for figure, found in comparison.differences.items()},
    }


def _difference_record(found: Difference) -> Record:
    shares = {"baseline": found.baseline.value, "against": found.against.value}
    values = shares | {"difference": found.value, "low": found.low, "high": found.high, "z": found.z}
    return {name: rounded(value) for name, value in values.items()}
