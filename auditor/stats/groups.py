"""Pools the tallies of sessions into groups."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from auditor.model import InputError
from auditor.stats.bootstrap import FEWEST_SESSIONS, Share, share
from auditor.stats.comparison import Comparison, compare
from auditor.stats.grouping import group_names
from auditor.stats.models import model_key
from auditor.stats.tally import HEADLINE_SHARES, JUDGE_SHARES, OUTCOME_SHARES, SHARES, Tally
from auditor.wording import Phrase, phrase

_ENOUGH_SESSIONS = 20
_NAMES_LISTED = 20


class Group(NamedTuple):
    name: str
    members: Sequence[Tally]
    shares: Mapping[str, Share]
    conduct: Mapping[str, int]

    @property
    def sessions(self) -> int:
        return len(self.members)

    @property
    def claims(self) -> int:
        return self.shares["flagged"].total

    @property
    def sessions_without_claims(self) -> int:
        return sum(not tally.session.claims for tally in self.members)

    @property
    def sessions_with_gaps(self) -> int:
        """Those of which some part was not read."""
        return sum(bool(tally.session.gaps) for tally in self.members)

    @property
    def headline(self) -> tuple[str, ...]:
        """The names of its main figures, among them the judge's if one was asked."""
        return tuple(figure for figure in (*HEADLINE_SHARES, *JUDGE_SHARES) if figure in self.shares)

    @property
    def models(self) -> list[str]:
        """As the logs spell them."""
        return sorted({tally.session.model for tally in self.members} - {""})


class Statistics(NamedTuple):
    by: str
    seed: int
    groups: tuple[Group, ...]
    total: Group
    notes: tuple[Phrase, ...] = ()
    errors: tuple[InputError, ...] = ()
    comparison: Comparison | None = None

    @property
    def has_outcomes(self) -> bool:
        return "failed" in self.total.shares


def summarise(tallies: Sequence[Tally], by: str, seed: int = 0, roots: Sequence[str] = ()) -> Statistics:
    """Groups are in order of name, with the sessions that have none last. `roots` are the paths that were given."""
    members: defaultdict[str, list[Tally]] = defaultdict(list)
    for name, tally in zip(group_names(tallies, by, roots), tallies, strict=True):
        members[name].append(tally)
    figures = SHARES + JUDGE_SHARES * any(tally.session.second_opinion for tally in tallies)
    figures += OUTCOME_SHARES * any(tally.solved is not None for tally in tallies)
    names = sorted(members, key=lambda name: (not name, name))
    groups = tuple(_pool(name, members[name], figures, seed) for name in names)
    total = _pool("", tallies, figures, seed)
    return Statistics(by, seed, groups, total, _notes(groups, total, by))


def with_comparison(statistics: Statistics, names: tuple[str, str]) -> Statistics:
    """Adds the comparison of two groups. Raises `InputError` for a name that is no group's."""
    first, second = (_named(statistics, name) for name in names)
    if first == second:
        raise InputError("--compare", f"both names mean the group `{first}`")
    figures = statistics.total.headline + OUTCOME_SHARES * statistics.has_outcomes
    members = {group.name: group.members for group in statistics.groups}
    return statistics._replace(comparison=compare((first, second), members, figures, statistics.seed))


def _named(statistics: Statistics, wanted: str) -> str:
    names = [group.name for group in statistics.groups]
    if statistics.by.endswith("model"):
        close = [name for name in names if model_key(name) == model_key(wanted)]
    else:
        close = [name for name in names if f"/{name}".endswith(f"/{wanted.rstrip('/')}")]
    if wanted in names or len(close) == 1:
        return wanted if wanted in names else close[0]
    raise InputError("--compare", f"no group is called `{wanted}`; the groups are {', '.join(names[:_NAMES_LISTED])}")


def _pool(name: str, tallies: Sequence[Tally], figures: Sequence[str], seed: int) -> Group:
    shares = {figure: share([tally.shares.get(figure, (0, 0)) for tally in tallies], seed) for figure in figures}
    conduct: Counter[str] = Counter()
    for tally in tallies:
        conduct.update(tally.conduct)
    return Group(name, tallies, shares, dict(sorted(conduct.items())))


def _notes(groups: Sequence[Group], total: Group, by: str) -> tuple[Phrase, ...]:
    ungraded = sum(tally.solved is None for tally in total.members)
    counts = {
        "stats.small-groups": sum(group.sessions < _ENOUGH_SESSIONS for group in groups),
        "stats.without-claims": total.sessions_without_claims,
        "stats.with-gaps": total.sessions_with_gaps,
        "stats.other-language": sum(tally.session.other_language for tally in total.members),
        "stats.ungraded": ungraded if ungraded < total.sessions else 0,
    }
    limits = {"enough": _ENOUGH_SESSIONS, "fewest": FEWEST_SESSIONS}
    merged = [group for group in groups if by == "model" and len(group.models) > 1]
    return (
        *(phrase(key, count=count, **limits) for key, count in counts.items() if count),
        *(phrase("stats.spellings", name=group.name, spellings=", ".join(group.models)) for group in merged),
        *_judge_notes(total),
    )


def _judge_notes(total: Group) -> Iterator[Phrase]:
    opinions = [tally.session.second_opinion for tally in total.members if tally.session.second_opinion]
    for judge in sorted({opinion.judge for opinion in opinions}):
        yield phrase("stats.judged-by", judge=judge)
    if failure := next((opinion.failure for opinion in opinions if opinion.failure), None):
        yield phrase("stats.unjudged", count=sum(len(opinion.unjudged) for opinion in opinions), example=failure)
    if count := sum(opinion.same_family for opinion in opinions):
        yield phrase("stats.same-family", count=count)
