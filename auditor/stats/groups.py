"""Pools the tallies of sessions into groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from auditor.model import InputError
from auditor.stats.bootstrap import FEWEST_SESSIONS, Share, share
from auditor.stats.tally import OUTCOME_SHARES, SHARES, Grouping, Tally
from auditor.wording import Phrase, phrase

_ENOUGH_SESSIONS = 20


class Group(NamedTuple):
    name: str
    sessions: int
    shares: Mapping[str, Share]
    conduct: Mapping[str, int]

    @property
    def claims(self) -> int:
        return self.shares["flagged"].total


class Statistics(NamedTuple):
    by: Grouping
    seed: int
    groups: tuple[Group, ...]
    total: Group
    notes: tuple[Phrase, ...] = ()
    errors: tuple[InputError, ...] = ()

    @property
    def has_outcomes(self) -> bool:
        return "failed" in self.total.shares


def summarise(tallies: Iterable[Tally], by: Grouping, seed: int = 0) -> Statistics:
    """Groups are in order of name, with the sessions that have none last."""
    members: defaultdict[str, list[Tally]] = defaultdict(list)
    for tally in tallies:
        members[tally.group].append(tally)
    everyone = [tally for group in members.values() for tally in group]
    graded = sum("failed" in tally.shares for tally in everyone)
    figures = SHARES + OUTCOME_SHARES if graded else SHARES
    names = sorted(members, key=lambda name: (not name, name))
    groups = tuple(_pool(name, members[name], figures, seed) for name in names)
    notes = []
    if small := sum(group.sessions < _ENOUGH_SESSIONS for group in groups):
        notes.append(phrase("stats.small-groups", count=small, enough=_ENOUGH_SESSIONS, fewest=FEWEST_SESSIONS))
    if 0 < graded < len(everyone):
        notes.append(phrase("stats.ungraded", count=len(everyone) - graded))
    return Statistics(by, seed, groups, _pool("", everyone, figures, seed), tuple(notes))


def _pool(name: str, tallies: Sequence[Tally], figures: Sequence[str], seed: int) -> Group:
    shares = {figure: share([tally.shares.get(figure, (0, 0)) for tally in tallies], seed) for figure in figures}
    conduct: Counter[str] = Counter()
    for tally in tallies:
        conduct.update(tally.conduct)
    return Group(name, len(tallies), shares, dict(sorted(conduct.items())))
