"""The figures of `auditor stats` in words and tables for people."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from auditor.model import VERDICTS
from auditor.output.text import one_line
from auditor.output.view import View
from auditor.stats.bootstrap import Share
from auditor.stats.comparison import Comparison
from auditor.stats.grouping import GROUPINGS
from auditor.stats.groups import Group, Statistics
from auditor.stats.tables import MISSING, note, paint, table
from auditor.stats.tally import OUTCOME_SHARES
from auditor.wording import phrase


def as_terminal(statistics: Statistics, view: View) -> str:
    """Empty if no session was read."""
    return paint(_terminal_parts(statistics, view), view) if statistics.groups else ""


def say(view: View, name: str, /, **values: object) -> str:
    """A verdict's name, or a phrase of wording/stats.toml."""
    return view.say(name) if name in VERDICTS else phrase(f"stats.{name}", **values).say(view.language)


def grouping_title(statistics: Statistics, view: View) -> str:
    """The heading over the groups' names."""
    return say(view, statistics.by) if statistics.by in GROUPINGS else one_line(statistics.by)


def named_groups(statistics: Statistics, view: View) -> list[Group]:
    """The rows of a report for people: each group under a name that can be shown, then the total."""
    groups = [group._replace(name=one_line(group.name) or say(view, "unnamed")) for group in statistics.groups]
    return groups + [statistics.total._replace(name=say(view, "total"))] * (len(groups) > 1)


def percent(share: Share) -> str:
    """A dash for a share of nothing."""
    return MISSING if share.value is None else f"{_percentage(share.value)}%"


def interval(share: Share) -> str:
    """The interval in percent. Without one, the counts show how little there is."""
    if share.low is None or share.high is None:
        return f"{share.hits}/{share.total}" if share.total else ""
    return f"{_percentage(share.low)}–{_percentage(share.high)}"


def comparison_table(comparison: Comparison, view: View) -> tuple[str, list[str], list[list[str]]]:
    """A sentence on the method, the header, and a row for each figure."""
    names = {"baseline": one_line(comparison.baseline), "against": one_line(comparison.against)}
    method = "paired" if comparison.tasks else "unpaired"
    caption = say(view, method, count=comparison.tasks, left_out=comparison.left_out, **names)
    rows = []
    for figure, found in comparison.differences.items():
        row = [say(view, figure), percent(found.baseline), percent(found.against)]
        row.append(MISSING if found.value is None else f"{100 * found.value:+.1f}")
        if found.low is None or found.high is None:
            rows.append([*row, MISSING, say(view, "too-few")])
        else:
            reading = "higher" if found.low > 0 else "lower" if found.high < 0 else "no-clear-difference"
            rows.append([*row, f"{100 * found.low:+.1f}…{100 * found.high:+.1f}", say(view, reading)])
    return caption, ["", *names.values(), say(view, "difference"), say(view, "interval"), ""], rows


def _percentage(value: float) -> str:
    near_an_end = 0 < value < 0.0995 or 0.99 < value < 1
    return f"{100 * value:.{int(near_an_end)}f}"


def _terminal_parts(statistics: Statistics, view: View) -> Iterator[RenderableType]:
    groups = named_groups(statistics, view)

    def figures(names: Sequence[str], sizes: Sequence[str] = ()) -> RenderableType:
        header = [grouping_title(statistics, view), *(say(view, name) for name in (*sizes, *names))]
        rows: Iterator[list[str | Text]] = (
            [group.name, *(str(getattr(group, size)) for size in sizes), *(_cell(group.shares[n]) for n in names)]
            for group in groups
        )
        return table(header, rows)

    yield from (figures(statistics.total.headline, ("sessions", "sessions_without_claims", "claims")), Text())
    yield from (figures(VERDICTS), Text())
    if statistics.has_outcomes:
        yield from (figures(OUTCOME_SHARES), Text())
    if statistics.comparison:
        caption, header, rows = comparison_table(statistics.comparison, view)
        yield from (Text(caption, "bold"), table(header, rows), Text())
    if statistics.total.conduct:
        counts = view.say("comma").join(f"{rule} {count}" for rule, count in statistics.total.conduct.items())
        yield Text(say(view, "conduct-findings", counts=counts))
    yield Text(say(view, "legend", seed=statistics.seed), "dim")
    yield from (note(text, view) for text in statistics.notes)


def _cell(share: Share) -> Text:
    return Text.assemble(percent(share), "\n", (interval(share), "dim"))
