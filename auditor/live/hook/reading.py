"""Reads a session's log up to the hook's moment, going on from where an earlier call left off."""

import time
from collections.abc import Callable
from functools import partial

from auditor.config.settings import Config
from auditor.events import Event
from auditor.live.clients import GEMINI, Payload
from auditor.live.hook import pinned_config
from auditor.live.hook.effects import Effects
from auditor.live.hook.pinned_config import ConfigEdits, Snapshot
from auditor.live.hook.turn import LastTurn
from auditor.live.state import SessionState, file_name
from auditor.live.watch.follower import RESTART, Follower, stamp_of
from auditor.model import InputError
from auditor.sources.stream import EventStream

PATIENCE_SECONDS = 1.5
"""Clients that write their logs late were seen to catch up within half a second."""
BOOKMARK_BYTES = 1 << 20
"""Reading less than this again is quicker than saving and loading it."""
_POLL_SECONDS = 0.03

Until = Callable[[LastTurn], bool]


class Reading:
    """A log that has been read up to some byte, with all that is needed to go on. It can be saved."""

    def __init__(self, path: str, config: Config, folder: str) -> None:
        self.config = config
        self._folder = folder
        self.follower = Follower(path)
        self.unsaved_bytes = 0
        self._restart()

    def read_on(self, prepare: Callable[[list[Event]], list[Event]]) -> None:
        """Takes what is new in the log. Each batch of events passes through `prepare`, once."""
        for chunk in self.follower.read():
            self.unsaved_bytes += len(chunk)
            if chunk == RESTART:
                self._restart()
            else:
                self.turn.take(prepare(self.stream.push(chunk)))
        self.turn.take(prepare(self.stream.flush()))

    def _restart(self) -> None:
        self.stream = EventStream(self.follower.path, utf8=True)
        self.turn = LastTurn(self.config, self._folder)


def read_under_first_config(
    payload: Payload, state: SessionState, until: Until | None = None
) -> tuple[Snapshot, LastTurn, Snapshot | None]:
    """The config that holds, the turn as `read_turn` reads it under that, and the config on disk if that is another."""
    read = partial(read_turn, payload, state=state, until=until)
    if first := pinned_config.pinned(state):
        return first, read(first.config()), pinned_config.changed_since(first)
    found = pinned_config.look(payload.cwd)
    edits = ConfigEdits(found)
    turn = read(found.config() if found.is_valid() else Config(), observe=edits.observe if found.path else None)
    if edits:
        # What it held before the agent's edit is not known, so none of it is trusted.
        defaults = Snapshot(found.cwd)
        pinned_config.pin(state, defaults)
        return defaults, read(Config()), found
    found.config()  # Raises if it is broken.
    pinned_config.pin(state, found)
    return found, turn, None


def read_turn(
    payload: Payload,
    config: Config,
    state: SessionState,
    *,
    observe: Callable[[Event], None] | None = None,
    until: Until | None = None,
) -> LastTurn:
    """The log's last turn, not yet judged. Raises `InputError` if the log cannot be read.

    A log that lags is given a moment, `until` it has come far enough. By default that is the payload's message, which
    is added to the turn if it never arrives. `observe` is shown every event, so the log is then read from its start.
    """

    effects = Effects(state, payload.log)

    def prepare(events: list[Event]) -> list[Event]:
        if observe:
            for event in events:
                observe(event)
        return effects.mark(events)

    bookmark_file = state.path(f"bookmark-{file_name(payload.log)}")
    reading = (None if observe else _resumed(bookmark_file, payload.log, config)) or Reading(
        payload.log, config, payload.cwd
    )
    is_far_enough = until or (lambda turn: turn.ends_with(payload.said))
    try:
        reading.read_on(prepare)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (reading.stream.format and is_far_enough(reading.turn)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            reading.read_on(prepare)
    finally:
        reading.follower.release()
    if not reading.stream.format and not stamp_of(payload.log):
        raise InputError(payload.log, "the session's log is not there")
    if reading.unsaved_bytes >= BOOKMARK_BYTES:
        _save(bookmark_file, reading)
    turn = reading.turn
    turn.take(prepare(reading.stream.close()))
    if not until and not turn.ends_with(payload.said):
        turn.take(prepare(turn.missing_end(payload.said, cumulative=payload.client == GEMINI)))
    return turn


def _resumed(bookmark_file: str, log: str, config: Config) -> Reading | None:
    if not stamp_of(bookmark_file):
        return None
    from auditor import saved_engine
    from auditor.live import bookmark

    return saved_engine.load(bookmark.read(bookmark_file, log), config, Reading)


def _save(bookmark_file: str, reading: Reading) -> None:
    from auditor import saved_engine
    from auditor.live import bookmark

    reading.unsaved_bytes = 0
    reading.turn.shrink()
    if saved := saved_engine.save(reading):
        bookmark.write(bookmark_file, reading.follower.path, reading.follower.offset, saved)
