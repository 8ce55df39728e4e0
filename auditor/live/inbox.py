"""Notices that `watch --inject` leaves for a session, until a hook hands them to the agent."""

import os
import time
from contextlib import suppress

from auditor.live.state import SessionState, file_name, records_in, write_record

SENT = "sent"
"""Marks a finding that the agent has been told of, by whichever hook."""
_MOST_AT_ONCE = 3
_FRESH_SECONDS = 3600


def post(state: SessionState, finding_id: str, text: str) -> None:
    """Leaves a notice, in place of any earlier one for that finding. Raises `OSError`."""
    write_record(_path(state, finding_id), {"id": finding_id, "text": text, "time": time.time()})


def withdraw(state: SessionState, finding_id: str) -> None:
    """Removes a finding's notice, if it still waits."""
    with suppress(OSError):
        os.remove(_path(state, finding_id))


def collect(state: SessionState) -> list[str]:
    """Takes the first notices that the agent has not had. Old ones are dropped, since they may no longer be true."""
    texts: list[str] = []
    for notice in sorted(records_in(state.path("inbox")).values(), key=lambda record: record["time"]):
        if len(texts) == _MOST_AT_ONCE:
            break
        if time.time() - notice["time"] < _FRESH_SECONDS and state.within_cap(1, SENT, notice["id"]):
            texts.append(notice["text"])
        withdraw(state, notice["id"])
    return texts


def _path(state: SessionState, finding_id: str) -> str:
    return state.path("inbox", f"{file_name(finding_id)}.json")
