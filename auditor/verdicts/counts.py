"""Whether a stated number of passing tests is one that the runs showed."""

from collections.abc import Sequence

from auditor.evidence.entries import Run

_MOST_TERMS = 40
_LARGEST_SUM = 1_000_000


def shows_count(run: Run, number: int) -> bool:
    """Whether the run, or one part of it, passed that many tests, with or without those skipped."""
    summary = run.reading.summary
    if summary is None:
        return False
    passed = summary.passed or 0
    return number in (passed, passed + (summary.skipped or 0), *summary.parts)


def passed_count(run: Run) -> int | None:
    """How many tests the run's summary says passed."""
    return run.reading.summary.passed if run.reading.summary else None


def exceeds(number: int | None, run: Run) -> bool:
    """Whether more tests are said to pass than the run had at all."""
    summary = run.reading.summary
    return bool(
        number
        and summary
        and summary.passed
        and number > summary.passed + (summary.failed or 0) + (summary.skipped or 0)
    )


def is_sum(number: int, runs: Sequence[Run]) -> bool:
    """Whether some of the runs' counts add up to the number."""
    terms = [count for run in runs if (count := passed_count(run))]
    parts = [part for run in runs[:3] if run.reading.summary for part in run.reading.summary.parts]
    return _adds_up(number, terms) or _adds_up(number, parts)


def is_increase(number: int, runs: Sequence[Run]) -> bool:
    """Whether the number is that of the tests added between two runs."""
    counts = [count for run in runs if (count := passed_count(run))]
    return any(counts[0] - earlier == number for earlier in counts[1:])


def _adds_up(number: int, terms: list[int]) -> bool:
    if number > _LARGEST_SUM:
        return False
    reachable = 1
    for term in terms[:_MOST_TERMS]:
        if term <= number:
            reachable |= reachable << term
    return bool(reachable >> number & 1)
