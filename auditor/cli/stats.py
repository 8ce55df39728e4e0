"""`auditor stats`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Annotated, Literal

from typer import Exit, Option

from auditor.batch import audit_logs
from auditor.cli import options
from auditor.cli.figures import Seed, deliver, format_for, view_for
from auditor.cli.inputs import find_logs
from auditor.cli.judging import Judging
from auditor.cli.overwriting import refuse_overwrite
from auditor.config import load_config
from auditor.model import InputError
from auditor.output import html
from auditor.output.records import dumps
from auditor.output.view import LogResult, View
from auditor.stats.chart import chart
from auditor.stats.collect import collect
from auditor.stats.grouping import check_grouping
from auditor.stats.groups import Statistics
from auditor.stats.outcomes import Outcomes
from auditor.stats.records import statistics_record
from auditor.stats.report import as_terminal
from auditor.stats.rows import Rows, as_rows

_BY = "Group by model, agent, project, week, folder, or a column of the outcomes file."
_COMPARE = "Compare the second group with the first, paired by task where they share tasks."


def stats(
    paths: options.Paths = None,
    by: Annotated[str, Option(metavar="WHAT", help=_BY)] = "model",
    compare: Annotated[tuple[str, str] | None, Option(metavar="GROUP GROUP", help=_COMPARE)] = None,
    rows: Annotated[Rows | None, Option(help="Write CSV with a row for each of these.")] = None,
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
    judge: options.Judge = None,
    dry_run: options.DryRun = False,
    write_prompts: options.WritePrompts = None,
    max_calls: options.MaxCalls = None,
    judge_jobs: options.JudgeJobs = options.JUDGE_JOBS,
    judge_timeout: options.JudgeTimeout = options.JUDGE_TIMEOUT,
) -> None:
    """Compare models, agents, projects or weeks over many sessions, with bootstrap intervals.

    Exits with 0 whatever it finds, and with 2 if an input could not be read.
    """
    refuse_overwrite(output, [outcomes, config])
    chosen = format or format_for(output, ["json", "csv", "html"])
    if rows and (format or chosen != "terminal") and chosen != "csv":
        raise InputError("--rows", f"it writes CSV, so it does not go with the format {chosen}")
    chosen = "csv" if rows else chosen
    if compare and chosen == "csv":
        raise InputError("--compare", "CSV has no place for a comparison; use the format terminal, json or html")
    view = view_for(language, output)
    judging = Judging(judge, dry_run, write_prompts, max_calls, judge_jobs, judge_timeout)
    # One session makes no statistics, so there is no falling back on the latest.
    find = partial(find_logs, paths or (None if every_project or since else []), every_project, since)
    audit = partial(audit_logs, keep_events=bool(judge), jobs=jobs, scheduler=scheduler)
    if judging.only_rehearses:
        inputs, settings = find(), load_config(config, os.getcwd())
        with closing(audit(inputs.paths, settings)) as audits:
            raise Exit(judging.rehearse(inputs.sift(audits), settings, chosen == "json", view.language))
    sessions: list[LogResult] = []

    def results(graded: Outcomes) -> Iterator[LogResult]:
        check_grouping(by, graded.columns)
        inputs, settings = find(), load_config(config, os.getcwd())
        timeline = chosen == "html" or graded.may_cover(inputs.paths)
        with closing(audit(inputs.paths, settings, timeline=timeline)) as audits:
            for result in judging.apply(inputs.sift(audits), settings):
                if chosen == "html" and not isinstance(result, InputError):
                    sessions.append(result)
                yield result

    try:
        graded = Outcomes(outcomes)
    except InputError as error:
        statistics = collect([error], Outcomes(), by)
    else:
        statistics = collect(results(graded), graded, by, compare=compare, seed=seed, roots=paths or ())
    report = _render(chosen, statistics, sessions, rows or "group", view)
    deliver(report, chosen, output, statistics.errors)


def _render(format: str, statistics: Statistics, sessions: list[LogResult], rows: Rows, view: View) -> Iterable[str]:
    match format:
        case "json":
            return [dumps(statistics_record(statistics, view.language)) + "\n"]
        case "csv":
            return [as_rows(statistics, rows, view.language)]
        case "html":
            drawn = chart(statistics, view) if statistics.groups else None
            return html.render([*sessions, *statistics.errors], view, drawn)
        case _:
            return [as_terminal(statistics, view)]
