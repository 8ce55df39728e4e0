"""Works out what judging would cost, and sends nothing."""

import os
import re
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from auditor.config.settings import Config
from auditor.files import write_file
from auditor.judge.asking import Judge
from auditor.judge.brief import estimate_tokens, write_brief
from auditor.judge.opinion import Case, cases_of
from auditor.model import InputError, Session

_LONGEST_NAME = 70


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


def briefs_of(results: Iterable[Session | InputError], config: Config) -> Iterator[tuple[str, str] | InputError]:
    """Each report's brief, named `LOG-LINE`, and the logs that could not be read."""
    for case in cases_of(results, config):
        if isinstance(case, Case):
            name = os.path.basename(case.session.path).partition(".")[0]
            yield from ((f"{name}-{report.line}", write_brief(report)) for report in case.reports)
        else:
            yield case


def estimate(
    prompts: Iterable[tuple[str, str] | InputError], judge: Judge, max_calls: int | None, folder: str | None
) -> tuple[Estimate, list[InputError]]:
    """The figures for named prompts, and the errors among them. Each goes to any `folder`, as `NUMBER-NAME.txt`."""
    errors: list[InputError] = []
    sizes: list[int] = []
    uncached: dict[int, int] = {}
    for item in prompts:
        if isinstance(item, InputError):
            errors.append(item)
        elif prompt := item[1]:
            sizes.append(estimate_tokens(prompt))
            if not judge.is_cached(prompt):
                uncached[hash(prompt)] = sizes[-1]
            if folder:
                name = re.sub(r"[^\w+.-]", "_", item[0])[-_LONGEST_NAME:]
                write_file(os.path.join(folder, f"{len(sizes):04}-{name}.txt"), [prompt], private=True)
    sent = list(uncached.values())[:max_calls]
    cached, over_cap = len(sizes) - len(uncached), len(uncached) - len(sent)
    return Estimate(judge.name, len(sizes), cached, len(sent), over_cap, sum(sent), round(median(sizes or [0]))), errors
