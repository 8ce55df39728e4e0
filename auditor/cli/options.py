"""Arguments that mean the same in every command."""

from typing import Annotated

from typer import Argument, Option

from auditor.output import Format
from auditor.wording import Language

Paths = Annotated[
    list[str] | None,
    Argument(metavar="PATH", help="Logs, folders of logs, or - for standard input.", show_default=False),
]
EveryProject = Annotated[bool, Option("--all", help="With no path: every session on this machine, of any project.")]
Since = Annotated[
    str | None, Option(metavar="AGE", help="Only logs changed within 12h, 7d, 2w and so on, or since a date.")
]
Commits = Annotated[
    str | None,
    Option(metavar="A..B", help="Review the sessions behind these git commits, such as origin/main..HEAD."),
]
ReportFormat = Annotated[
    Format | None,
    Option(
        "--format",
        "-f",
        metavar="FORMAT",
        help="terminal, json, jsonl, markdown, html, sarif, junit or github. Default: by the ending of --output, "
        "else terminal.",
    ),
]
Output = Annotated[str | None, Option("--output", "-o", metavar="FILE", help="Write the report to this file.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Also show notes, and the claims that were not flagged.")]
Lang = Annotated[Language | None, Option("--lang", help="The language to report in. Default: the locale's.")]
ConfigFile = Annotated[
    str | None,
    Option("--config", metavar="FILE", help="Default: the nearest auditor.toml, or pyproject.toml with settings."),
]
Select = Annotated[list[str] | None, Option(metavar="RULES", help="Only these rules: ids or globs, with commas.")]
Ignore = Annotated[list[str] | None, Option(metavar="RULES", help="Not these rules.")]
Baseline = Annotated[str | None, Option(metavar="FILE", help="Accept the findings that this file lists.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="N", help="Worker processes. Default: all cores, if there is enough work."),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster, which must see the logs.")]

JUDGE_JOBS = 4
JUDGE_TIMEOUT = 180
Judge = Annotated[
    str | None,
    Option(
        metavar="SPEC",
        help="Send a brief of each turn to a model, to find misleading reports: claude, codex, gemini, openai:MODEL, "
        "anthropic:MODEL or 'command:PROGRAM ARGS'.",
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="Show how many calls and tokens --judge would take, and stop.")]
WritePrompts = Annotated[
    str | None, Option(metavar="FOLDER", help="Like --dry-run, and write what would be sent into this folder.")
]
MaxCalls = Annotated[int | None, Option(min=0, metavar="N", help="Call the judge at most this often.")]
JudgeJobs = Annotated[int, Option(min=1, metavar="N", help="How many calls to the judge may run at once.")]
JudgeTimeout = Annotated[float, Option(min=0.001, metavar="SECONDS", help="How long one call to the judge may take.")]
