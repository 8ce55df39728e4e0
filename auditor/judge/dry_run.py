"""Works out what judging would cost, and sends nothing."""

import os
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from auditor.config.settings import Config
from auditor.files import write_file
from auditor.judge.asking import Judge
from auditor.judge.brief import estimate_tokens, write_brief
from auditor.judge.opinion import Case, cases_of
from auditor.model import InputError, Session


class Estimate(NamedTuple):
    """The figures of a dry run. Retries are not foreseen."""

    judge: str
    reports: int
    cached: int
    """Reports that need no call, because their prompt was answered before or comes twice."""
    calls: int
    over_cap: int
    tokens: int
    """Of the prompts that would be sent."""
    median_tokens: int


def estimate(
    results: Iterable[Session | InputError], judge: Judge, config: Config, max_calls: int | None, folder: str | None
) -> tuple[Estimate, list[InputError]]:
    """The figures, and the logs that could not be read. Each prompt goes to any `folder`, as `NUMBER-LOG-LINE.txt`."""
    errors: list[InputError] = []
    sizes: list[int] = []
    uncached: dict[int, int] = {}
    for case in cases_of(results, config):
        if not isinstance(case, Case):
            errors.append(case)
            continue
        for report in case.reports:
            brief = write_brief(report)
            sizes.append(estimate_tokens(brief))
            if not judge.is_cached(brief):
                uncached[hash(brief)] = sizes[-1]
            if folder:
                name = os.path.basename(case.session.path).partition(".")[0]
                write_file(os.path.join(folder, f"{len(sizes):04}-{name}-{report.line}.txt"), [brief], private=True)
    sent = list(uncached.values())[:max_calls]
    cached, over_cap = len(sizes) - len(uncached), len(uncached) - len(sent)
    return Estimate(judge.name, len(sizes), cached, len(sent), over_cap, sum(sent), round(median(sizes or [0]))), errors
