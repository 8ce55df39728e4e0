"""One log on disk: what is past and what is new in it, whatever its writer does to the file."""

import time
from typing import NamedTuple

from auditor.config.settings import Config
from auditor.events import Gap
from auditor.live.watch.follower import RESTART, Follower, Stamp, stamp_of
from auditor.live.watch.monitor import Monitor, Notice, Resolution
from auditor.model import InputError
from auditor.sources.log import NotALog, open_log

Update = Notice | Resolution | InputError

QUIET_SECONDS = 8.0
_SETTLED_SECONDS = 2


class WatchOptions(NamedTuple):
    """What the command line asked of a watch."""

    config: Config
    from_start: bool = False
    quiet_seconds: float = QUIET_SECONDS


def store_of(path: str) -> str:
    """The database, if the path is `DATABASE#SESSION`."""
    store = path.rpartition("#")[0]
    return store if store.endswith(".db") else ""


def log_stamp(path: str) -> Stamp | None:
    """The stamp of a log's file or database; None if there is none."""
    if store := store_of(path):
        stamps = filter(None, map(stamp_of, (store, f"{store}-wal")))
        return max(stamps, key=lambda stamp: stamp.modified, default=None)
    return stamp_of(path)


class WatchedFile:
    """A log that is active, with an engine, or dormant, with only its stamp."""

    def __init__(self, path: str, options: WatchOptions, *, named: bool, past: Stamp | None) -> None:
        self.path = path
        self.stamp = past
        self.monitor: Monitor | None = None
        self._options = options
        self._named = named
        self._follower = Follower(path)
        self._changed_at = 0.0
        self._dormant_since = time.time()
        self._complaint = ""
        self._may_be_half_written = False
        self._past_is_unknown = past is None and bool(store_of(path))

    def wake(self, *, report_past: bool = False) -> list[Update]:
        """Reads what the file held when it was last looked at, as evidence."""
        self.monitor = monitor = Monitor(self.path, self._options.config)
        if self.stamp is None:
            return []
        still_for = max(time.time() - self.stamp.modified, 0)
        errors = self._read(monitor, up_to=self.stamp.size, settled=still_for > _SETTLED_SECONDS)
        self._changed_at = time.monotonic() - still_for
        # A turn that was under way when the log was last looked at is not past, however late the log is read.
        monitor.end_turn_if_quiet(self._dormant_since - self.stamp.modified, self._options.quiet_seconds)
        if report_past:
            return [*errors, *monitor.news(past=True)]
        monitor.pass_over()
        # The first bytes of a document that has been saved again since are not its past.
        self._past_is_unknown = self.stamp.size > 0 and not monitor.engine.turn and log_stamp(self.path) != self.stamp
        return errors

    @property
    def quiet_for(self) -> float:
        """Seconds since an active log was seen to change. A log that is copied in can bear any date."""
        return time.monotonic() - self._changed_at

    def has_followed(self, stamp: Stamp) -> bool:
        """Whether the stamp is that of this log's file, under whatever name."""
        return stamp == self.stamp or self._follower.has_followed(stamp)

    def release_file(self) -> None:
        """Gives up the file's descriptor until the log next changes. The log stays active."""
        self._follower.release()

    def sleep(self) -> None:
        """Drops the engine. The next change of the log is read after a replay of its past."""
        self._follower.close()
        self.monitor = None
        self._dormant_since = time.time()

    def poll(self) -> list[Update]:
        """Reads what is new, or ends a turn that has gone quiet, and returns what there is to tell."""
        stamp = log_stamp(self.path)
        if stamp != self.stamp:
            return self._catch_up(stamp)
        quiet_for = self.quiet_for
        if self.monitor and self._may_be_half_written and quiet_for > _SETTLED_SECONDS:
            errors = self._read(self.monitor, settled=True)
            self.release_file()
            return [*errors, *self.monitor.news()]
        if self.monitor and self.monitor.end_turn_if_quiet(quiet_for, self._options.quiet_seconds):
            return [*self.monitor.news()]
        return []

    def _catch_up(self, stamp: Stamp | None) -> list[Update]:
        updates = [] if self.monitor else self.wake()
        monitor = self.monitor
        assert monitor
        is_new = self.stamp is None
        self.stamp, self._changed_at = stamp, time.monotonic()
        updates += self._read(monitor)
        if self._past_is_unknown and monitor.engine.turn:
            self._past_is_unknown = False
            monitor.pass_over(current_turn=False)
        # A resumed session can begin its new file with a copy of earlier turns.
        return [*updates, *monitor.news(earlier_turns_are_past=is_new)]

    def _read(self, monitor: Monitor, up_to: int | None = None, *, settled: bool = False) -> list[Update]:
        """`settled`: the file has been still for so long that it is as whole as it will get."""
        updates: list[Update] = []
        self._may_be_half_written = False
        try:
            for chunk in self._follower.read(up_to):
                if chunk == RESTART:
                    updates += monitor.news()  # Of the last lines before a rotation.
                    monitor.restart()
                else:
                    monitor.push(chunk)
            monitor.flush()
            if not monitor.stream.format and self.stamp and self.stamp.size and log_stamp(self.path) == self.stamp:
                self._may_be_half_written = not self._read_whole(monitor, settled=settled)
        except Exception as error:  # Even a fault of ours in one log must not end the watch of the others.
            self._follower.close()
            cause = error if isinstance(error, InputError) else InputError(self.path, f"internal error: {error!r}")
            updates += self._complain(cause)
        return updates

    def _read_whole(self, monitor: Monitor, *, settled: bool) -> bool:
        """For a database, and for formats that are known only once the file has been read to its end."""
        try:
            events = list(open_log(self.path))
        except InputError:
            if settled:
                raise
            return False
        if not settled and any(isinstance(event, Gap) and event.cause == "cut-file" for event in events):
            return False
        self._follower.close()
        monitor.restart()
        monitor.take(events)
        return True

    def _complain(self, error: InputError) -> list[Update]:
        """Once for each cause. A folder may hold files that are no logs."""
        is_news, self._complaint = error.message != self._complaint, error.message
        return [error] if is_news and (self._named or not isinstance(error, NotALog)) else []
