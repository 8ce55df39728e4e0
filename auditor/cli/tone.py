"""`auditor tone`."""

import os
from collections.abc import Sequence
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from auditor.cli import options
from auditor.cli.figures import Seed, deliver, format_for, view_for
from auditor.cli.judging import Judging
from auditor.cli.overwriting import refuse_overwrite
from auditor.cli.tone_inputs import ToneReader
from auditor.model import InputError
from auditor.output.records import dumps
from auditor.output.view import View
from auditor.tone.compare import Comparison
from auditor.tone.judged import prompt_for
from auditor.tone.own_words import read_own_words
from auditor.tone.records import tone_record
from auditor.tone.study.answers import Answer, Design, measure_answers, read_study
from auditor.tone.study.effects import Study
from auditor.tone.study.report import study_csv, study_page, study_record, study_terminal
from auditor.tone.study.run import run_study
from auditor.tone.terminal import as_terminal

_BASELINE = "A folder of answers, or one answer. With --study, the condition to compare the others with."
_AGAINST = "The answers to compare, under the same names. May be given more than once."
_STUDY = "CSV or JSON Lines with a row for each answer: item, condition, and text or path."
_FORMAT = "Default: by the ending of --output. csv and html need --study."


def tone(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", help="Logs, text files, folders of them, or -.", show_default=False),
    ] = None,
    baseline: Annotated[list[str] | None, Option(metavar="PATH|CONDITION", help=_BASELINE)] = None,
    against: Annotated[list[str] | None, Option(metavar="PATH", help=_AGAINST)] = None,
    study: Annotated[str | None, Option(metavar="TABLE", help=_STUDY)] = None,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN...", help="Columns that divide a study into groups.")
    ] = None,
    score: Annotated[str, Option(metavar="COLUMN", help="Take a study's scores from this column.")] = "",
    lexicon: Annotated[str | None, Option(metavar="FILE", help="Your own words: a table of word and score.")] = None,
    format: Annotated[Literal["terminal", "json", "csv", "html"] | None, Option("--format", "-f", help=_FORMAT)] = None,
    output: options.Output = None,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show every sentence that counts.")] = False,
    language: options.Lang = None,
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
    """Measure praise, criticism and empty agreement, compare sets of answers, or run a whole study.

    With no path, reads this project's latest session. Exits with 0 whatever it finds, and with 2 on bad input.
    """
    view = view_for(language, output, verbose)
    chosen = format or format_for(output, ["json", "csv", "html"] if study else ["json"])
    own_words = read_own_words(lexicon)
    refuse_overwrite(output, [study, lexicon])
    if baseline and len(baseline) > 1:
        raise InputError("--baseline", "there can be only one")
    judging = Judging(judge, dry_run, write_prompts, max_calls, judge_jobs, judge_timeout)
    asked = judging.judge() if judge and not judging.only_rehearses else None
    if study:
        if not baseline or against or (paths and not by):
            raise InputError("--study", "a study takes --baseline CONDITION, and neither --against nor a path")
        design = Design(baseline[0], _columns([*(by or ()), *(paths or ())]), score, is_judged=bool(judge))
        try:
            rows = read_study(study, design)
        except InputError as error:
            result = Study(design, seed, errors=(error,))
        else:
            refuse_overwrite(output, [row.cells.get("path") for row in rows])
            answers = measure_answers(rows, design, own_words, jobs, scheduler)
            if judging.only_rehearses:
                prompts = ((one.item, one.prompt) if isinstance(one, Answer) else one for one in answers)
                raise Exit(judging.rehearse_prompts(prompts, chosen == "json", view.language))
            result = run_study(study, answers, design, seed, asked)
        deliver([_study_report(result, chosen, view)], chosen, output, result.errors)
        return
    if by or score or chosen in ("csv", "html"):
        raise InputError("--by" if by else "--score" if score else f"--format {chosen}", "it needs --study")
    reader = ToneReader(own_words, jobs, scheduler, asked)
    comparisons = _read(reader, paths, baseline, against, seed)
    refuse_overwrite(output, (measured.path for measured in reader.tones))
    if judging.only_rehearses:
        named = ((os.path.basename(one.path), prompt_for(one.prose)) for one in reader.tones)
        raise Exit(judging.rehearse_prompts([*named, *reader.errors], chosen == "json", view.language))
    if chosen == "json":
        report = dumps(tone_record(reader.tones, comparisons, reader.errors, view.language)) + "\n"
    else:
        report = as_terminal(reader.tones, comparisons, view)
    deliver([report], chosen, output, reader.errors)


def _columns(words: Sequence[str]) -> tuple[str, ...]:
    """`--by a b`, `--by a,b` and `--by a --by b` mean the same."""
    return tuple(dict.fromkeys(column.strip() for word in words for column in word.split(",") if column.strip()))


def _read(
    reader: ToneReader, paths: list[str] | None, baseline: list[str] | None, against: list[str] | None, seed: int
) -> dict[str, Comparison]:
    try:
        if not baseline and not against:
            reader.read(paths or None)
        elif not baseline or not against or paths:
            raise InputError("--baseline", "a comparison takes both --baseline and --against, and no other path")
        else:
            return reader.compare(baseline[0], against, seed)
    except InputError as error:
        reader.errors.append(error)
    return {}


def _study_report(study: Study, format: str, view: View) -> str:
    match format:
        case "json":
            return dumps(study_record(study, view.language)) + "\n"
        case "csv":
            return study_csv(study)
        case "html":
            return study_page(study, view)
        case _:
            return study_terminal(study, view)
