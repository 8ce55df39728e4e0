"""The chart that `auditor stats` puts at the top of the HTML report."""

import math
import os
from functools import partial

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from auditor.model import VERDICTS
from auditor.output.view import View
from auditor.stats.groups import Group, Statistics
from auditor.stats.report import interval, named_groups, percent, say
from auditor.stats.tally import HEADLINE_SHARES, OUTCOME_SHARES

MOST_GROUPS = 60


def chart(statistics: Statistics, view: View) -> Markup:
    """Of very many groups it shows the largest, or the latest weeks."""
    ranked = sorted(statistics.groups, key=lambda group: group.name if statistics.by == "week" else group.sessions)
    kept = {group.name for group in ranked[-MOST_GROUPS:]}
    groups = named_groups(statistics._replace(groups=tuple(g for g in statistics.groups if g.name in kept)), view)
    environment = Environment(
        loader=FileSystemLoader(os.path.dirname(__file__)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, interval=interval)
    return Markup(
        environment.get_template("chart.html").render(
            statistics=statistics,
            groups=groups,
            left_out=len(statistics.groups) - len(kept),
            verdicts=VERDICTS,
            headline=HEADLINE_SHARES,
            outcomes=OUTCOME_SHARES if statistics.has_outcomes else (),
            axis={figure: _axis_end(groups, figure) for figure in statistics.total.shares},
            say=partial(say, view),
            notes=[text.say(view.language) for text in statistics.notes],
        )
    )


def _axis_end(groups: list[Group], figure: str) -> float:
    """The next multiple of 10% that holds every mark of the column."""
    shares = [group.shares[figure] for group in groups]
    furthest = max((max(share.high or 0, share.value or 0) for share in shares), default=0)
    return max(1, math.ceil(round(furthest * 10, 6))) / 10
