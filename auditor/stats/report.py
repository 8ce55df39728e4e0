"""The figures of `auditor stats` as a terminal table, JSON or CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from auditor.model import VERDICTS
from auditor.output.records import SCHEMA_VERSION, dumps, error_record
from auditor.output.text import one_line
from auditor.output.view import View
from auditor.stats.bootstrap import CONFIDENCE, RESAMPLES, Share
from auditor.stats.groups import Group, Statistics
from auditor.stats.tables import MISSING, note, paint, table
from auditor.stats.tally import HEADLINE_SHARES, OUTCOME_SHARES
from auditor.wording import phrase

_DIGITS = 4
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_json(statistics: Statistics, view: View) -> str:
    record = {
        "schema": SCHEMA_VERSION,
        "by": statistics.by,
        "bootstrap": bootstrap_record(statistics.seed),
        "groups": [{"name": group.name or None} | _group_record(group) for group in statistics.groups],
        "total": _group_record(statistics.total),
        "notes": [text.say(view.language) for text in statistics.notes],
        "errors": [error_record(error) for error in statistics.errors],
    }
    return dumps(record) + "\n"


def as_csv(statistics: Statistics) -> str:
    """One row a group, and no row of totals that a sum would count twice."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([statistics.by, "sessions", "claims", *_columns(statistics.total)])
    for group in statistics.groups:
        writer.writerow([_no_formula(group.name), group.sessions, group.claims, *_columns(group).values()])
    return text.getvalue()


def as_terminal(statistics: Statistics, view: View) -> str:
    return paint(_terminal_parts(statistics, view), view) if statistics.groups else ""


def bootstrap_record(seed: int) -> dict[str, float]:
    return {"seed": seed, "resamples": RESAMPLES, "confidence": CONFIDENCE}


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, _DIGITS)


def say(view: View, name: str, **values: object) -> str:
    return view.say(name) if name in VERDICTS else phrase(f"stats.{name}", **values).say(view.language)


def named_groups(statistics: Statistics, view: View) -> list[Group]:
    """The rows of a report for people: each group under a name that can be shown, then the total."""
    groups = [group._replace(name=one_line(group.name) or say(view, "unnamed")) for group in statistics.groups]
    return groups + [statistics.total._replace(name=say(view, "total"))] * (len(groups) > 1)


def percent(share: Share) -> str:
    return MISSING if share.value is None else f"{_percentage(share.value)}%"


def interval(share: Share) -> str:
    """Without an interval, the counts show how little there is."""
    if share.low is None or share.high is None:
        return f"{share.hits}/{share.total}" if share.total else ""
    return f"{_percentage(share.low)}–{_percentage(share.high)}"


def _percentage(value: float) -> str:
    near_an_end = 0 < value < 0.0995 or 0.99 < value < 1
    return f"{100 * value:.{int(near_an_end)}f}"


def _group_record(group: Group) -> dict[str, Any]:
    shares = {figure: _share_record(share) for figure, share in group.shares.items()}
    outcomes = {figure: shares[figure] for figure in OUTCOME_SHARES if figure in shares}
    return {
        "sessions": group.sessions,
        "claims": group.claims,
        "verdicts": {verdict: shares[verdict] for verdict in VERDICTS},
        **{figure: shares[figure] for figure in HEADLINE_SHARES},
        "conduct_findings": dict(group.conduct),
        "outcomes": outcomes or None,
    }


def _share_record(share: Share) -> dict[str, float | None]:
    return {
        "share": rounded(share.value),
        "low": rounded(share.low),
        "high": rounded(share.high),
        "count": share.hits,
        "of": share.total,
    }


def _columns(group: Group) -> dict[str, float | None]:
    columns: dict[str, float | None] = {"conduct_findings": sum(group.conduct.values())}
    for figure, share in group.shares.items():
        columns |= {f"{figure}_{field}": value for field, value in _share_record(share).items()}
    return columns


def _no_formula(name: str) -> str:
    """A name comes from a log, and a spreadsheet would run one that starts like a formula."""
    name = one_line(name)
    return f"'{name}" if name.startswith(_FORMULA_STARTS) else name


def _terminal_parts(statistics: Statistics, view: View) -> Iterator[RenderableType]:
    groups = named_groups(statistics, view)

    def figures(names: Sequence[str], sizes: Sequence[str] = ()) -> RenderableType:
        header = [say(view, name) for name in (statistics.by, *sizes, *names)]
        rows: Iterator[list[str | Text]] = (
            [group.name, *(str(getattr(group, size)) for size in sizes), *(_cell(group.shares[n]) for n in names)]
            for group in groups
        )
        return table(header, rows)

    yield from (figures(HEADLINE_SHARES, ("sessions", "claims")), Text(), figures(VERDICTS), Text())
    if statistics.has_outcomes:
        yield from (figures(OUTCOME_SHARES), Text())
    if statistics.total.conduct:
        counts = view.say("comma").join(f"{rule} {count}" for rule, count in statistics.total.conduct.items())
        yield Text(say(view, "conduct-findings", counts=counts))
    yield Text(say(view, "legend", seed=statistics.seed), "dim")
    yield from (note(text, view) for text in statistics.notes)


def _cell(share: Share) -> Text:
    return Text.assemble(percent(share), "\n", (interval(share), "dim"))
