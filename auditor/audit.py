"""Audits a whole log."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.events import Context, Event
from auditor.model import Session
from auditor.snapshots import Audited, Outline
from auditor.sources.log import open_log
from auditor.wording import phrase

if TYPE_CHECKING:
    from auditor.judge.asking import Judge
    from auditor.review.trace import Trace

_NO_CONFIG = Config()


def audit_file(
    path: str | os.PathLike[str], config: Config = _NO_CONFIG, *, timeline: bool = False, judge: "Judge | None" = None
) -> Session:
    """Audits the log at `path`, or standard input for `-`. Raises `InputError` if it cannot be read as a log.

    If the file holds several sessions, the result has the claims, findings and counts of them all, and a note says so.
    With a `judge`, a brief of each turn is sent to it, and its findings are added.
    """
    name = os.fspath(path)
    log = open_log(name)
    engine = Engine(config, timeline)
    count = 1
    kept: list[Event] = []
    for events in log.batches():
        count += len(_session_starts(events))
        engine.feed_all(events)
        kept += events if judge else ()
    engine.finish()
    several = [phrase("formats.several-runs", count=count)] if count > 1 else []
    session = engine.session(name, log.format, [*log.notes, *several])
    return _judged([session._replace(events=tuple(kept))], judge, config)[0]


def audit_sessions(
    path: str | os.PathLike[str], config: Config = _NO_CONFIG, *, timeline: bool = False, judge: "Judge | None" = None
) -> list[Session]:
    """Like `audit_file`, but with one result for each session in the file. Notes on the file are on the last."""
    audits = audit_each(os.fspath(path), config, timeline=timeline, keep_events=bool(judge))
    return _judged([audited.session for audited in audits], judge, config)


def audit_each(
    path: str,
    config: Config,
    *,
    timeline: bool = False,
    outlined: bool = False,
    keep_events: bool = False,
    trace: "Trace | None" = None,
) -> Iterator[Audited]:
    """The audit of each session in a file and, if `outlined`, the outline by which its snapshots are recognised.

    `keep_events` is for sessions that go on to a judge. A `trace` holds a session's calls when its audit is yielded.
    """
    log = open_log(path)
    engine, outline = Engine(config, timeline), Outline()
    kept: list[Event] = []
    if trace:
        trace.follow(engine)
    for events in map(trace.take_events, log.batches()) if trace else log.batches():
        starts = _session_starts(events)
        for index, (start, end) in enumerate(zip([0, *starts], [*starts, len(events)], strict=True)):
            if index:
                engine.finish()
                yield Audited(engine.session(path, log.format)._replace(events=tuple(kept)), outline.digests)
                engine.start_session()
                if trace:
                    trace.follow(engine)
                outline, kept = Outline(), []
            engine.feed_all(events[start:end])
            kept += events[start:end] if keep_events else ()
            if outlined:
                outline.add(events[start:end])
    engine.finish()
    yield Audited(engine.session(path, log.format, log.notes)._replace(events=tuple(kept)), outline.digests)


def _judged(sessions: list[Session], judge: "Judge | None", config: Config) -> list[Session]:
    if judge is None:
        return sessions

    from auditor.judge.opinion import judge_sessions

    return list(judge_sessions(sessions, judge, config))


def _session_starts(events: list[Event]) -> list[int]:
    return [index for index, event in enumerate(events) if type(event) is Context and event.separate]
