"""From audited sessions to their statistics: what the command and the library share."""

from collections.abc import Iterable, Sequence

from auditor.model import InputError, Session
from auditor.stats.groups import Statistics, summarise, with_comparison
from auditor.stats.outcomes import Outcomes
from auditor.stats.tally import tally


def collect(
    results: Iterable[Session | InputError],
    outcomes: Outcomes,
    by: str,
    *,
    compare: tuple[str, str] | None = None,
    seed: int = 0,
    roots: Sequence[str] = (),
) -> Statistics:
    """Pools the sessions. Every error, also one that `results` raises, ends up in the result and costs only itself."""
    tallies, errors = [], []
    try:
        for result in results:
            if isinstance(result, Session):
                tallies.append(tally(result, *outcomes.of(result)))
            else:
                errors.append(result)
    except InputError as error:
        errors.append(error)
    statistics = summarise(tallies, by, seed, roots)
    if tallies:
        errors += outcomes.errors()
        try:
            statistics = with_comparison(statistics, compare) if compare else statistics
        except InputError as error:
            errors.append(error)
    return statistics._replace(notes=statistics.notes + outcomes.notes(), errors=tuple(errors))
