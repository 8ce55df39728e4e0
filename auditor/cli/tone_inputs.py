"""Measures the paths that `auditor tone` is given, and pairs the answers of two folders."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from auditor.batch import map_logs
from auditor.cli.inputs import find_logs
from auditor.model import InputError
from auditor.tone.compare import Comparison, compare
from auditor.tone.judged import Reading, prompt_for, read_tones
from auditor.tone.lexicon import OwnWords
from auditor.tone.measure import Tone, measure_file, measure_sessions

if TYPE_CHECKING:
    from auditor.judge.asking import Judge


class ToneReader:
    """Keeps every tone and error, so that one bad file costs only itself."""

    def __init__(self, own_words: OwnWords, jobs: int | None, scheduler: str | None, judge: "Judge | None") -> None:
        self._judge = judge
        self._own_words = own_words
        self._jobs = jobs
        self._scheduler = scheduler
        self.tones: list[Tone] = []
        self.errors: list[InputError] = []

    def read(self, paths: list[str] | None, *, whole_files: bool = False) -> list[Tone]:
        """The tone of each session or text at these paths, or with None of the project's latest session."""
        inputs = find_logs(paths)
        work = partial(_measure, frozenset(map(os.path.abspath, paths or ())), self._own_words, whole_files)
        with closing(map_logs(work, inputs.paths, jobs=self._jobs, scheduler=self._scheduler)) as measured:
            # A cluster works on absolute paths.
            as_given: Iterator[Tone | InputError] = (
                one._replace(path=path) if isinstance(one, Tone) else one
                for path, result in zip(inputs.paths, measured, strict=True)
                for one in (result if isinstance(result, list) else [result])
            )
            results = list(inputs.sift(as_given))
        tones = [result for result in results if isinstance(result, Tone)]
        if self._judge:
            readings = read_tones([prompt_for(tone.prose) for tone in tones], self._judge)
            for index, (tone, reading) in enumerate(zip(tones, readings, strict=True)):
                if isinstance(reading, Reading):
                    tones[index] = tone._replace(reading=reading)
                elif reading:
                    self.errors.append(InputError(tone.path, reading))
        self.tones += tones
        self.errors += [result for result in results if isinstance(result, InputError)]
        return tones

    def compare(self, baseline: str, others: Sequence[str], seed: int) -> dict[str, Comparison]:
        """Each of `others` against the baseline. Two single files are a pair whatever their names."""
        before = self._named(baseline)
        comparisons = {}
        for against in dict.fromkeys(others):
            after = self._named(against)
            if not os.path.isdir(baseline) and not os.path.isdir(against):
                after = {os.path.basename(baseline): tone for tone in after.values()}
            comparisons[against] = compare(before, after, seed)
            if not comparisons[against].pairs and not self.errors:
                self.errors.append(InputError(against, f"no answer here has a namesake with prose in {baseline}"))
        return comparisons

    def _named(self, root: str) -> dict[str, Tone]:
        top = root if os.path.isdir(root) else os.path.dirname(root) or os.curdir
        return {
            os.path.relpath(tone.path, top).replace(os.sep, "/"): tone for tone in self.read([root], whole_files=True)
        }


def _measure(given: frozenset[str], own_words: OwnWords, whole_file: bool, path: str) -> list[Tone]:
    named = os.path.abspath(path) in given
    if whole_file:
        return [measure_file(path, named=named, own_words=own_words)]
    return measure_sessions(path, named=named, own_words=own_words)
