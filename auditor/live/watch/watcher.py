"""Follows a pipe, or any number of logs. Files are polled, which works on every file system."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from heapq import nlargest
from math import inf
from queue import Empty, Queue
from threading import Thread

from auditor.live.watch.follower import Stamp, stamp_of
from auditor.live.watch.monitor import Monitor
from auditor.live.watch.watched_file import Update, WatchedFile, WatchOptions, log_stamp

TICK_SECONDS = 0.2
_SCAN_SECONDS = 0.3
_SCAN_SHARE = 0.005
"""Of a core. Where there are thousands of logs, the search for new ones slows down to stay within this."""
_LONGEST_SCAN_PAUSE = 30
ACTIVE_SECONDS = 3600
"""A log that has been still for this long gives up its engine."""
_READ_AT_START = 32
_WATCHED_FOLDERS = 32
_MOST_OPEN_FILES = 64
"""A process may have as few as 256 descriptors. The other active logs are opened when they change."""


class Watcher:
    """`files` were named by the user. `search` lists the other logs, and is asked again and again for new ones."""

    def __init__(self, files: Iterable[str], search: Callable[[], Iterable[str]], options: WatchOptions) -> None:
        self._named = set(files)
        self._search = search
        self._options = options
        self._logs = {path: self._watched(path, log_stamp(path)) for path in (*sorted(self._named), *search())}
        self._active: dict[str, WatchedFile] = {}
        self._open: dict[str, WatchedFile] = {}
        self._next_scan = 0.0
        self._folders: dict[str, int] = {}

    @property
    def monitors(self) -> list[Monitor]:
        """Those of the active logs, the latest last."""
        return [log.monitor for log in self._active.values() if log.monitor]

    def __len__(self) -> int:
        return len(self._logs)

    def batches(self) -> Iterator[list[Update]]:
        """Never ends. A batch may be empty."""
        yield from self.start()
        while True:
            yield self.poll()
            time.sleep(TICK_SECONDS)

    def start(self) -> Iterator[list[Update]]:
        """Reads the logs that are likely to grow, so that their next line is judged at once."""
        logs = sorted(self._logs.values(), key=_last_change)
        recent = {log for log in logs[-_READ_AT_START:] if time.time() - _last_change(log) < ACTIVE_SECONDS}
        for log in logs:
            if log in recent or log.path in self._named or self._options.from_start:
                updates = log.wake(report_past=self._options.from_start)
                self._active[log.path] = log
                self._note_read(log)
                self._retire_if_idle(log)
                yield updates

    def poll(self) -> list[Update]:
        """Looks once at every active log, and now and then for new ones. No number of logs makes it drop any."""
        # A new session mostly appears beside the last ones, which shows at once in their folder's time of change.
        if time.monotonic() >= self._next_scan or any(_changed(path) != at for path, at in self._folders.items()):
            self._scan()
        updates = []
        for log in list(self._active.values()):
            before = log.stamp
            updates += log.poll()
            if log.stamp != before:
                self._active[log.path] = self._active.pop(log.path)
                self._note_read(log)
            else:
                self._retire_if_idle(log)
        return updates

    def _scan(self) -> None:
        began = time.thread_time()
        times = {folder: _changed(folder) for folder in self._folders}
        for path in self._search():
            log = self._logs.get(path)
            if log is None:
                log = self._logs[path] = self._watched(path, self._past_of_newcomer(path))
            if path not in self._active and log_stamp(path) != log.stamp:
                self._active[path] = log
        latest = nlargest(_WATCHED_FOLDERS, self._logs.values(), key=lambda log: _last_change(log) or inf)
        # A folder that is new here may have changed during the search, so it gets another at once.
        self._folders = {folder: times.get(folder, 0) for folder in {os.path.dirname(log.path) for log in latest}}
        pause = (time.thread_time() - began) / _SCAN_SHARE
        self._next_scan = time.monotonic() + min(max(_SCAN_SECONDS, pause), _LONGEST_SCAN_PAUSE)

    def _past_of_newcomer(self, path: str) -> Stamp | None:
        """A file that was only renamed, as in a rotation, is not new."""
        stamp = stamp_of(path)
        return stamp if stamp and any(log.has_followed(stamp) for log in self._logs.values()) else None

    def _note_read(self, log: WatchedFile) -> None:
        """Keeps open only the files that were read last."""
        self._open.pop(log.path, None)
        self._open[log.path] = log
        if len(self._open) > _MOST_OPEN_FILES:
            self._open.pop(next(iter(self._open))).release_file()

    def _retire_if_idle(self, log: WatchedFile) -> None:
        if log.path not in self._named and log.quiet_for > ACTIVE_SECONDS:
            log.sleep()
            del self._active[log.path]

    def _watched(self, path: str, past: Stamp | None) -> WatchedFile:
        return WatchedFile(path, self._options, named=path in self._named, past=past)


def _last_change(log: WatchedFile) -> float:
    return log.stamp.modified if log.stamp else 0.0


def _changed(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return 0


class StreamWatcher:
    """Follows a pipe to its end. `read` returns the next bytes, or none at the end."""

    def __init__(self, read: Callable[[], bytes], options: WatchOptions) -> None:
        self.monitors = [Monitor("-", options.config)]
        self._read = read
        self._quiet_seconds = options.quiet_seconds

    def __len__(self) -> int:
        return 1

    def batches(self) -> Iterator[list[Update]]:
        """Ends with the pipe. A batch may be empty."""
        monitor, changed_at = self.monitors[0], time.monotonic()
        chunks: Queue[bytes] = Queue(maxsize=16)
        Thread(target=self._pump, args=(chunks,), daemon=True).start()
        while True:
            try:
                chunk = chunks.get(timeout=TICK_SECONDS)
            except Empty:
                ended = monitor.end_turn_if_quiet(time.monotonic() - changed_at, self._quiet_seconds)
                yield [*monitor.news()] if ended else []
                continue
            if not chunk:
                break
            monitor.push(chunk)
            if chunks.empty():
                monitor.flush()
            changed_at = time.monotonic()
            yield [*monitor.news()]
        monitor.close()
        yield [*monitor.news()]

    def _pump(self, chunks: Queue[bytes]) -> None:
        try:
            while chunk := self._read():
                chunks.put(chunk)
        finally:
            chunks.put(b"")
