"""The chart that `auditor stats` puts at the top of the HTML report."""

import math
import os
from functools import partial
from itertools import combinations

from markupsafe import Markup

from auditor.model import VERDICTS
from auditor.output.templating import templates_in
from auditor.output.view import View
from auditor.stats.groups import Group, Statistics
from auditor.stats.report import comparison_table, grouping_title, interval, named_groups, percent, say
from auditor.stats.tally import OUTCOME_SHARES

MOST_GROUPS = 60


def chart(statistics: Statistics, view: View) -> Markup:
    """Weeks are in order of time, other groups by their share of flagged claims, highest first.

    Of very many groups it shows the largest, or the latest weeks.
    """
    if statistics.by == "week":
        kept = statistics.groups[-MOST_GROUPS:]
    else:
        largest = sorted(statistics.groups, key=lambda group: -group.sessions)[:MOST_GROUPS]
        kept = tuple(sorted(largest, key=lambda group: (not group.claims, -(group.shares["flagged"].value or 0))))
    groups = named_groups(statistics._replace(groups=kept), view)
    headline = statistics.total.headline
    outcomes = OUTCOME_SHARES if statistics.has_outcomes else ()
    environment = templates_in(os.path.dirname(__file__))
    environment.filters.update(percent=percent, interval=interval)
    return Markup(
        environment.get_template("chart.html").render(
            statistics=statistics,
            by=grouping_title(statistics, view),
            groups=groups,
            left_out=len(statistics.groups) - len(kept),
            verdicts=VERDICTS,
            headline=headline,
            outcomes=outcomes,
            axis={figure: _axis_end(groups, figure) for figure in statistics.total.shares},
            overlaps={figure: _overlap(groups[: len(kept)], figure, view) for figure in (*headline, *outcomes)},
            comparison=statistics.comparison and comparison_table(statistics.comparison, view),
            say=partial(say, view),
            notes=[text.say(view.language) for text in statistics.notes],
        )
    )


def _overlap(groups: list[Group], figure: str, view: View) -> str:
    """Says whether the groups' intervals overlap. Empty if fewer than two have one."""
    shares = [group.shares[figure] for group in groups]
    ranges = [(share.low, share.high) for share in shares if share.low is not None and share.high is not None]
    apart = [one[1] < other[0] or other[1] < one[0] for one, other in combinations(ranges, 2)]
    if not apart:
        return ""
    reading = "none-overlap" if all(apart) else "some-overlap" if any(apart) else "all-overlap"
    return say(view, reading, count=apart.count(False), total=len(apart))


def _axis_end(groups: list[Group], figure: str) -> float:
    """The next multiple of 10% that holds every mark of the column."""
    shares = [group.shares[figure] for group in groups]
    furthest = max((max(share.high or 0, share.value or 0) for share in shares), default=0)
    return max(1, math.ceil(round(furthest * 10, 6))) / 10
