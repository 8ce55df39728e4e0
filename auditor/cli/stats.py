"""`auditor stats`."""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import Annotated, Literal

from typer import Option

from auditor.batch import audit_logs
from auditor.cli import options
from auditor.cli.figures import Seed, deliver, format_for, protect, view_for
from auditor.cli.inputs import find_logs
from auditor.config import load_config
from auditor.model import InputError, Session
from auditor.output import html
from auditor.output.view import LogResult, View
from auditor.stats import report
from auditor.stats.chart import chart
from auditor.stats.groups import Statistics, summarise
from auditor.stats.outcomes import Outcomes
from auditor.stats.tally import Grouping, tally


def stats(
    paths: options.Paths = None,
    by: Annotated[Grouping, Option(help="What to group the sessions by.")] = "model",
    outcomes: Annotated[
        str | None, Option(metavar="FILE", help="Which tasks were solved: JSON, JSON Lines, CSV or a SWE-bench report.")
    ] = None,
    every_project: options.EveryProject = False,
    since: options.Since = None,
    format: Annotated[
        Literal["terminal", "json", "csv", "html"] | None,
        Option("--format", "-f", help="Default: by the ending of --output."),
    ] = None,
    output: options.Output = None,
    language: options.Lang = None,
    config: options.ConfigFile = None,
    seed: Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Compare models, agents, projects or weeks over many sessions, with bootstrap intervals.

    Exits with 0 whatever it finds, and with 2 if an input could not be read.
    """
    protect(output, [outcomes] if outcomes else [])
    chosen = format or format_for(output, ["json", "csv", "html"])
    graded = Outcomes()
    tallies = []
    kept: list[LogResult] = []
    try:
        graded = Outcomes(outcomes)
        # One session makes no statistics, so there is no falling back on the latest.
        inputs = find_logs(paths or (None if every_project or since else []), every_project, since)
        settings = load_config(config, os.getcwd())
        timeline = chosen == "html" or graded.may_cover(inputs.paths)
        with closing(audit_logs(inputs.paths, settings, timeline=timeline, jobs=jobs, scheduler=scheduler)) as audits:
            for result in inputs.sift(audits):
                if isinstance(result, Session):
                    tallies.append(tally(result, by, graded.solved(result)))
                if isinstance(result, InputError) or chosen == "html":
                    kept.append(result)
    except InputError as error:
        kept.append(error)
    kept += graded.errors() if tallies else ()
    errors = tuple(result for result in kept if isinstance(result, InputError))
    statistics = summarise(tallies, by, seed)
    statistics = statistics._replace(notes=statistics.notes + graded.notes(), errors=errors)
    deliver(_render(chosen, statistics, kept, view_for(language, output)), chosen, output, errors)


def _render(format: str, statistics: Statistics, results: list[LogResult], view: View) -> Iterable[str]:
    match format:
        case "json":
            return [report.as_json(statistics, view)]
        case "csv":
            return [report.as_csv(statistics)]
        case "html":
            return html.render(results, view, chart(statistics, view) if statistics.groups else None)
        case _:
            return [report.as_terminal(statistics, view)]
