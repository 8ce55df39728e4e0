"""What `audit`, `check` and `demo` do once their arguments are known."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from auditor import output
from auditor.batch import audit_logs
from auditor.checks import misleading_report
from auditor.cli import options
from auditor.cli.errors import BAD_INPUT, complain
from auditor.cli.inputs import find_logs
from auditor.cli.judging import Judging
from auditor.cli.overwriting import refuse_overwrite
from auditor.cli.writing import write_stdout
from auditor.config import Config, load_config
from auditor.config.baseline import baseline_text, read_baseline
from auditor.config.loader import find_config
from auditor.config.selection import Selection, rules_named
from auditor.files import write_file
from auditor.gaps import why_unfinished
from auditor.model import InputError, Session
from auditor.output import Format, receipts
from auditor.output.text import defuse, one_line
from auditor.output.view import LogResult, Threshold, Totals, View
from auditor.wording import Language
from auditor.wording.language import choose_language

FINDINGS = 1
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_FORMAT_BY_SUFFIX: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".html": "html",
    ".sarif": "sarif",
    ".xml": "junit",
}


class Job(NamedTuple):
    """The options of one audit, under the names of the commands' parameters."""

    paths: list[str] | None = None
    """None for the sessions that agents keep on this machine."""
    commits: str | None = None
    every_project: bool = False
    since: str | None = None
    format: Format | None = None
    output: str | None = None
    verbose: bool = False
    language: Language | None = None
    config: str | None = None
    select: list[str] | None = None
    ignore: list[str] | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    base_ref: str | None = None
    fail_on: Threshold = "never"
    allow_empty: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    judge: str | None = None
    dry_run: bool = False
    write_prompts: str | None = None
    max_calls: int | None = None
    judge_jobs: int = options.JUDGE_JOBS
    judge_timeout: float = options.JUDGE_TIMEOUT
    is_gate: bool = False
    """An incomplete audit ends with the status of bad input."""


def run(job: Job) -> int:
    """Audits the logs, writes the report and any baseline, and returns the exit status."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # An audit makes many objects and almost no cycles.
    format = job.format or _FORMAT_BY_SUFFIX.get(os.path.splitext(job.output or "")[1].lower(), "terminal")
    file = None if job.output == "-" else job.output
    view = View(
        choose_language(job.language),
        job.verbose,
        "never" if job.write_baseline else job.fail_on,
        on_terminal=not file and sys.stdout.isatty(),
    )
    _protect_inputs(job)
    judging = Judging(job.judge, job.dry_run, job.write_prompts, job.max_calls, job.judge_jobs, job.judge_timeout)
    if judging.only_rehearses:
        config, _ = _policy(job)
        with _audits(job, config, timeline=False) as audits:
            return judging.rehearse(audits, config, format in ("json", "jsonl"), view.language)
    gate = _Gate(view, keep_findings=bool(job.write_baseline))
    with _results(job, judging, timeline=format == "html") as results:
        report = output.render(format, gate.watch(results), view)
        if file:
            write_file(file, report)
        else:
            write_stdout(report, utf8=format != "terminal")
    errors = gate.errors + (gate.incomplete if job.is_gate else [])
    for error in errors:
        complain(str(error))
    if gate.waivers and (format != "terminal" or file):
        _tell(gate.totals.summary(), view.say("how-to-waive"), *(f"  {line}" for line in gate.waivers.values()))
    if errors:
        return BAD_INPUT
    if job.write_baseline:
        write_file(job.write_baseline, [baseline_text(gate.findings)])
        _tell(view.say("baseline-written", count=len(gate.findings), path=one_line(job.write_baseline)))
    return FINDINGS if gate.waivers else 0


@contextmanager
def _results(job: Job, judging: Judging, timeline: bool) -> Iterator[Iterable[LogResult]]:
    """A bad config or flag is a result too, so that a report in any format tells of it."""
    with ExitStack() as stack:
        try:
            config, baseline = _policy(job)
            selection = Selection(rules_named(job.select, "--select"), rules_named(job.ignore, "--ignore"), baseline)
            audits = stack.enter_context(_audits(job, config, timeline))
        except InputError as error:
            yield [error]
            return
        # No call is paid for whose findings would be left out.
        judged = judging.apply(audits, config, lambda _: selection.keeps(misleading_report.RULE))
        yield _selected(judged, selection)


@contextmanager
def _audits(job: Job, config: Config, timeline: bool) -> Iterator[Iterable[LogResult]]:
    if job.commits is not None:
        yield _range_audits(job, job.commits, config, timeline)
        return
    inputs = find_logs(job.paths, job.every_project, job.since, allow_empty=job.allow_empty)
    audits = audit_logs(
        inputs.paths, config, timeline=timeline, keep_events=bool(job.judge), jobs=job.jobs, scheduler=job.scheduler
    )
    with closing(audits):
        yield inputs.sift(audits)


def _range_audits(job: Job, commits: str, config: Config, timeline: bool) -> list[LogResult]:
    from auditor.review.ranges import review_range
    from auditor.review.reading import Options

    for flag, value in (("--all", job.every_project), ("--since", job.since), ("--scheduler", job.scheduler)):
        if value:
            raise InputError(flag, "it cannot be combined with --commits")
    return review_range(commits, config, job.paths, Options(timeline, bool(job.judge), job.jobs))


def _selected(results: Iterable[LogResult], selection: Selection) -> Iterator[LogResult]:
    try:
        for result in results:
            yield selection.apply(result) if isinstance(result, Session) else result
    except InputError as error:
        yield error  # the pool or the cluster failed


def _policy(job: Job) -> tuple[Config, frozenset[str]]:
    if job.base_ref is None:
        return load_config(job.config, os.getcwd()), read_baseline(job.baseline) if job.baseline else frozenset()

    from auditor.config.commit import Commit

    base = Commit(job.base_ref)
    policy = base.config(job.config), base.baseline(job.baseline)
    for path in base.missing:
        complain(f"{job.base_ref} has no {path}, so the check runs without it")
    return policy


def _protect_inputs(job: Job) -> None:
    """`--output logs/*.jsonl`, or a forgotten file name, would put a report in an input's place."""
    if job.output or job.write_baseline:
        inputs = [*(job.paths or ()), job.config or find_config(os.getcwd())]
        refuse_overwrite(job.output, [*inputs, job.baseline])
        refuse_overwrite(job.write_baseline, inputs)  # Writing the baseline that was read is how it is renewed.
    if job.output and job.write_baseline and os.path.realpath(job.output) == os.path.realpath(job.write_baseline):
        raise InputError(job.output, "the report and the baseline need a file each")


class _Gate:
    """Notes what decides the exit status as the results go by, so that no format can change it."""

    def __init__(self, view: View, keep_findings: bool) -> None:
        self.view = view
        self.keep_findings = keep_findings
        self.totals = Totals(view)
        self.errors: list[InputError] = []
        self.incomplete: list[InputError] = []
        self.waivers: dict[str, str] = {}
        self.findings: dict[str, str] = {}

    def watch(self, results: Iterable[LogResult]) -> Iterator[LogResult]:
        for result in results:
            self.totals.add(result)
            if isinstance(result, InputError):
                self.errors.append(result)
            else:
                if cause := why_unfinished(result):
                    self.incomplete.append(InputError(result.path, self.view.say("gate-incomplete", sentence=cause)))
                self.waivers |= receipts.waiver_lines(result, self.view)
                if self.keep_findings:
                    self.findings |= {found.id: found.rule for found in result.findings if found.lowered != "waived"}
            yield result


def _tell(*lines: str) -> None:
    print(defuse("\n".join(lines)), file=sys.stderr)
