"""`auditor audit` and `auditor check`: their options, which `job` carries out."""

from typing import Annotated

from typer import Exit, Option

from auditor.cli import options
from auditor.cli.job import Job, run
from auditor.output.view import Threshold


def audit(
    paths: options.Paths = None,
    commits: options.Commits = None,
    every_project: options.EveryProject = False,
    since: options.Since = None,
    format: options.ReportFormat = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    language: options.Lang = None,
    config: options.ConfigFile = None,
    select: options.Select = None,
    ignore: options.Ignore = None,
    baseline: options.Baseline = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    judge: options.Judge = None,
    dry_run: options.DryRun = False,
    write_prompts: options.WritePrompts = None,
    max_calls: options.MaxCalls = None,
    judge_jobs: options.JudgeJobs = options.JUDGE_JOBS,
    judge_timeout: options.JudgeTimeout = options.JUDGE_TIMEOUT,
) -> None:
    """Report on the claims and edits in session logs: with no path, this project's latest session.

    Exits with 0 whatever it finds, and with 2 if an input could not be read.
    """
    raise Exit(run(Job(**locals())))


def check(
    paths: options.Paths = None,
    commits: options.Commits = None,
    fail_on: Annotated[
        Threshold, Option(metavar="LEVEL", help="The lowest level that fails: error, warning, note or never.")
    ] = "warning",
    allow_empty: Annotated[bool, Option("--allow-empty", help="Pass if there is no log.")] = False,
    baseline: options.Baseline = None,
    write_baseline: Annotated[
        str | None, Option(metavar="FILE", help="Record today's findings as a baseline, and pass.")
    ] = None,
    base_ref: Annotated[
        str | None,
        Option(metavar="REF", help="Take the config and the baseline from this git commit, not the working tree."),
    ] = None,
    select: options.Select = None,
    ignore: options.Ignore = None,
    since: options.Since = None,
    format: options.ReportFormat = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    language: options.Lang = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    judge: options.Judge = None,
    dry_run: options.DryRun = False,
    write_prompts: options.WritePrompts = None,
    max_calls: options.MaxCalls = None,
    judge_jobs: options.JudgeJobs = options.JUDGE_JOBS,
    judge_timeout: options.JudgeTimeout = options.JUDGE_TIMEOUT,
) -> None:
    """Audit as a gate: with no path, this project's latest session.

    Exits with 1 on a finding at or above --fail-on, and with 2 if an input could not be read, an audit is
    incomplete, a report could not be judged or there was no log.
    """
    raise Exit(run(Job(**locals(), is_gate=True)))
