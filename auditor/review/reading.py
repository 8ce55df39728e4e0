"""Audits the transcripts that may lie behind a range, each once, and keeps those that do."""

import os
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from auditor.audit import audit_each
from auditor.batch import attempt, map_work, worker_count
from auditor.config.settings import Config
from auditor.model import InputError
from auditor.review.commits import Range
from auditor.review.contribution import Contribution, contribution
from auditor.review.gathering import as_file
from auditor.review.trace import Trace
from auditor.review.transcript import Transcript


class Options(NamedTuple):
    """What to keep of each audit, and in how many processes to work."""

    timeline: bool = False
    keep_events: bool = False
    jobs: int | None = None


def read_transcripts(
    transcripts: list[Transcript], commits: Range, config: Config, options: Options
) -> Iterator[tuple[Transcript, list[Contribution] | InputError]]:
    """Each transcript with what its sessions contributed, or why it could not be read."""
    with TemporaryDirectory(prefix="auditor-") as folder:
        files = [as_file(one, os.path.join(folder, str(index))) for index, one in enumerate(transcripts)]
        workers = worker_count([one.path for one in files], options.jobs)
        work = partial(_read, commits, config, options)
        results = map_work(work, files, workers, stays_here=lambda one: not os.path.isfile(one.path))
        yield from zip(transcripts, results, strict=True)


def _read(commits: Range, config: Config, options: Options, transcript: Transcript) -> list[Contribution] | InputError:
    result = attempt(lambda _: list(_contributions(transcript, commits, config, options)), transcript.path)
    if isinstance(result, InputError):
        result.path = transcript.name
    return result


def _contributions(transcript: Transcript, commits: Range, config: Config, options: Options) -> Iterator[Contribution]:
    trace = Trace(hidden_folder=os.path.dirname(transcript.path) if transcript.subagents else "")
    audits = audit_each(
        transcript.path, config, timeline=options.timeline, keep_events=options.keep_events, trace=trace
    )
    for audited in audits:
        if found := contribution(audited.session._replace(path=transcript.name), trace, transcript, commits):
            yield found
