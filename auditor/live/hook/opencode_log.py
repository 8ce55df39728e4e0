"""Gives the hook a log of an OpenCode session, which is kept in a database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from auditor.files import PRIVATE, replace_file
from auditor.live.clients import Payload
from auditor.live.state import SessionState
from auditor.sources.formats.opencode_store import export_session
from auditor.sources.stores import opencode_database


@contextmanager
def with_log(payload: Payload, state: SessionState) -> Iterator[Payload]:
    """The payload, with a private export of its session that lasts as long as the context."""
    path = state.path("export.json")
    os.makedirs(state.folder, mode=0o700, exist_ok=True)
    replace_file(path, [export_session(opencode_database(), payload.session_id)], PRIVATE)
    try:
        yield payload._replace(log=path)
    finally:
        with suppress(OSError):
            os.remove(path)
