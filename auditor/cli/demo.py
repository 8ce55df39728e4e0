"""`auditor demo`: audits the example session that ships with the program."""

import os
from contextlib import chdir

from typer import Exit

from auditor.cli import options
from auditor.cli.job import Job, run
from auditor.datafiles import DATA_ROOT
from auditor.output.view import View
from auditor.wording.language import choose_language

FOLDER = os.path.join(DATA_ROOT, "fixtures", "demo")
LOGS = {"en": "session.jsonl", "zh": "session-zh.jsonl"}


def demo(
    format: options.ReportFormat = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    language: options.Lang = None,
) -> None:
    """Audit a small example session."""
    view = View(choose_language(language))
    job = Job(
        [LOGS[view.language]],
        format=format,
        output=os.path.abspath(output) if output and output != "-" else output,
        verbose=verbose,
        language=view.language,
        config=os.devnull,
    )
    # From its own folder, the log has a short name in the report.
    with chdir(FOLDER):
        if output or format not in (None, "terminal"):
            raise Exit(run(job))
        print(view.say("demo-intro"), end="\n\n")
        if status := run(job):
            raise Exit(status)
        print(f"\n{view.say('demo-outro')}")
