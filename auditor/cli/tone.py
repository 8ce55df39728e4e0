"""`auditor tone`."""

import os
from contextlib import closing
from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from auditor.batch import map_logs
from auditor.cli import options
from auditor.cli.figures import Seed, deliver, format_for, protect, view_for
from auditor.cli.inputs import find_logs
from auditor.model import InputError
from auditor.tone.compare import Comparison, compare
from auditor.tone.measure import Tone, measure_file
from auditor.tone.records import as_json
from auditor.tone.terminal import as_terminal


def tone(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", help="Logs, text files, folders of them, or -.", show_default=False),
    ] = None,
    baseline: Annotated[str | None, Option(metavar="PATH", help="A folder of answers, or one answer.")] = None,
    against: Annotated[str | None, Option(metavar="PATH", help="The answers to compare, under the same names.")] = None,
    format: Annotated[
        Literal["terminal", "json"] | None, Option("--format", "-f", help="Default: by the ending of --output.")
    ] = None,
    output: options.Output = None,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show every sentence that counts.")] = False,
    language: options.Lang = None,
    seed: Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure praise, criticism and empty agreement, or compare two sets of answers.

    With no path, reads this project's latest session. Exits with 0 whatever it finds, and with 2 on bad input.
    """
    reader = _Reader(jobs, scheduler)
    comparison = None
    try:
        if baseline is None and against is None:
            reader.read(paths or None)
        elif baseline is None or against is None or paths:
            raise InputError("--baseline", "a comparison takes both --baseline and --against, and no other path")
        else:
            comparison = reader.compare(baseline, against, seed)
    except InputError as error:
        reader.errors.append(error)
    protect(output, (measured.path for measured in reader.tones))
    view = view_for(language, output, verbose)
    chosen = format or format_for(output, ["json"])
    if chosen == "json":
        report = as_json(reader.tones, comparison, reader.errors, view.language)
    else:
        report = as_terminal(reader.tones, comparison, view)
    deliver([report], chosen, output, reader.errors)


class _Reader:
    """Keeps every tone and error, so that one bad file costs only itself."""

    def __init__(self, jobs: int | None, scheduler: str | None) -> None:
        self._jobs = jobs
        self._scheduler = scheduler
        self.tones: list[Tone] = []
        self.errors: list[InputError] = []

    def read(self, paths: list[str] | None) -> list[Tone]:
        inputs = find_logs(paths)
        work = partial(_measure, frozenset(map(os.path.abspath, paths or ())))
        with closing(map_logs(work, inputs.paths, jobs=self._jobs, scheduler=self._scheduler)) as measured:
            # A cluster works on absolute paths.
            as_given = (
                result._replace(path=path) if isinstance(result, Tone) else result
                for path, result in zip(inputs.paths, measured, strict=True)
            )
            results = list(inputs.sift(as_given))
        tones = [result for result in results if isinstance(result, Tone)]
        self.tones += tones
        self.errors += [result for result in results if isinstance(result, InputError)]
        return tones

    def compare(self, baseline: str, against: str, seed: int) -> Comparison:
        """Two single files are a pair whatever their names."""
        sides = [{_name(tone.path, root): tone for tone in self.read([root])} for root in (baseline, against)]
        if not os.path.isdir(baseline) and not os.path.isdir(against):
            sides[1] = {os.path.basename(baseline): tone for tone in sides[1].values()}
        comparison = compare(sides[0], sides[1], seed)
        if not comparison.pairs and not self.errors:
            self.errors.append(InputError(against, f"no answer here has a namesake with prose in {baseline}"))
        return comparison


def _measure(named: frozenset[str], path: str) -> Tone:
    return measure_file(path, named=os.path.abspath(path) in named)


def _name(path: str, root: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/") if os.path.isdir(root) else os.path.basename(path)
