"""Audits a whole log."""

import os
from collections.abc import Iterator

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.events import Context, Event
from auditor.model import Session
from auditor.snapshots import Audited, Outline
from auditor.sources.log import open_log
from auditor.wording import phrase

_NO_CONFIG = Config()


def audit_file(path: str | os.PathLike[str], config: Config = _NO_CONFIG, *, timeline: bool = False) -> Session:
    """Audits the log at `path`, or standard input for `-`. Raises `InputError` if it cannot be read as a log.

    If the file holds several sessions, the result has the claims, findings and counts of them all, and a note says so.
    """
    name = os.fspath(path)
    log = open_log(name)
    engine = Engine(config, timeline)
    count = 1
    for events in log.batches():
        count += len(_session_starts(events))
        engine.feed_all(events)
    engine.finish()
    several = [phrase("formats.several-runs", count=count)] if count > 1 else []
    return engine.session(name, log.format, [*log.notes, *several])


def audit_sessions(
    path: str | os.PathLike[str], config: Config = _NO_CONFIG, *, timeline: bool = False
) -> list[Session]:
    """Like `audit_file`, but with one result for each session in the file. Notes on the file are on the last."""
    return [audited.session for audited in audit_each(os.fspath(path), config, timeline=timeline)]


def audit_each(path: str, config: Config, *, timeline: bool = False, outlined: bool = False) -> Iterator[Audited]:
    """The audit of each session in a file and, if `outlined`, the outline by which its snapshots are recognised."""
    log = open_log(path)
    engine, outline = Engine(config, timeline), Outline()
    for events in log.batches():
        starts = _session_starts(events)
        for index, (start, end) in enumerate(zip([0, *starts], [*starts, len(events)], strict=True)):
            if index:
                engine.finish()
                yield Audited(engine.session(path, log.format), outline.digests)
                engine.start_session()
                outline = Outline()
            engine.feed_all(events[start:end])
            if outlined:
                outline.add(events[start:end])
    engine.finish()
    yield Audited(engine.session(path, log.format, log.notes), outline.digests)


def _session_starts(events: list[Event]) -> list[int]:
    return [index for index, event in enumerate(events) if type(event) is Context and event.separate]
