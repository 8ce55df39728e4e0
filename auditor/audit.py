"""Audits a whole log."""

import os

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.model import Session
from auditor.sources.log import open_log

_NO_CONFIG = Config()


def audit_file(path: str | os.PathLike[str], config: Config = _NO_CONFIG, *, timeline: bool = False) -> Session:
    """Audits the log at `path`, or standard input for `-`. Raises `InputError` if it cannot be read as a log."""
    name = os.fspath(path)
    log = open_log(name)
    engine = Engine(config, timeline)
    for events in log.batches():
        engine.feed_all(events)
    engine.finish()
    return engine.session(name, log.format, log.notes)
