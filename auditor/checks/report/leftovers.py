"""`leftover-match`: something is said to be gone everywhere, and a search listed it in a file that is unchanged."""

from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.verdicts.leftovers import leftovers_in

RULE = "leftover-match"


def problems(report: Report) -> Iterator[Problem]:
    """At most one."""
    if found := leftovers_in(report.message, report.ledger, report.turn.since):
        yield report.objection(RULE, found.said, found.reason, [found.search], since=found.search.at.order)
