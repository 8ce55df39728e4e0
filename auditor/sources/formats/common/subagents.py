"""Merges the work in subagents' logs into their session's events, in the order in which it happened."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

from auditor.events import Call, Event, Gap, Result
from auditor.sources.formats.common.seen import Seen
from auditor.sources.formats.common.subagent_log import SubagentLog

FindLogs = Callable[[], list[str]]
"""The logs of the subagents that one call started, as far as they exist."""


def absent_subagent(call: Call) -> Gap:
    """The gap left by the subagent that this call started, if its work is in no log."""
    return Gap(call.line, "absent-subagent", call.id, call.path)


class Subagents:
    """A reader tells of each launch and report, and calls `catch_up` before each step of the main agent.

    The readers of subagents' logs use their parent's instance, so that nested subagents are merged too.
    """

    def __init__(self, own_log: str, open_log: Callable[[str], SubagentLog]) -> None:
        self.pending = False
        """Whether `catch_up` may have anything to give."""
        self._own_log = own_log
        self._open_log = open_log
        self._logs: dict[str, SubagentLog] = {}
        self._active: dict[str, SubagentLog] = {}
        self._not_found: dict[str, tuple[Call, FindLogs]] = {}
        self._reports: list[Event] = []
        self._accounted_for = Seen()  # launches whose work was seen, or whose absence was told
        self._woken: list[SubagentLog] = []
        self._reading: SubagentLog | None = None

    def note_inline_work(self, call_id: str) -> None:
        """The main log holds calls of this launch's subagent, so it needs no log of its own."""
        self._accounted_for.is_new(call_id)

    def launch(self, call: Call, find: FindLogs) -> None:
        """The call has given work to subagents that run beside their parent."""
        if not self._follow(call, find(), None):
            self._not_found[call.id] = (call, find)  # the client may be about to write it

    def report(self, call: Call, logs: list[str], result: Result, time: str) -> None:
        """The call's subagents have reported. `catch_up` gives the rest of their work, and then the result."""
        self._not_found.pop(call.id, None)
        found = self._follow(call, logs, time)
        if self._accounted_for.is_new(call.id) and not found and call.parent not in self._accounted_for:
            gap = absent_subagent(call)
            self._reports.append(gap._replace(path=self._reading.path) if self._reading else gap)
        self._reports.append(result)

    def catch_up(self, now: str = "") -> list[Event]:
        """What subagents did up to this time, then the reports. With no time, only the work behind the reports."""
        if not self.pending or self._reading:
            return []
        events = self._look_again() if now else []
        self._woken = list(self._active.values())
        queue: list[tuple[str, int, SubagentLog]] = []
        serial = count()
        while self._woken or queue:
            for log in self._woken:
                if (time := self._due(log, now)) is not None:
                    heappush(queue, (time, next(serial), log))
            self._woken = []
            if queue:
                log = heappop(queue)[2]
                self._read_on(log, now, queue[0][0] if queue else None, events)
        events += self._reports
        self._reports = []
        self.pending = bool(self._active or self._not_found)
        return events

    def _read_on(self, log: SubagentLog, now: str, others: str | None, events: list[Event]) -> None:
        """Takes a log's records until another log's turn comes: at the time `others`, or because it was woken."""
        self._reading = log
        while (time := self._due(log, now)) is not None:
            if self._woken or (others is not None and time > others):
                self._woken.append(log)
                break
            events += log.take()
        self._reading = None

    def _due(self, log: SubagentLog, now: str) -> str | None:
        """The time of the log's next record, if that has come. A finished log is put aside."""
        time = log.next_time()
        if time is None:
            if not log.at_work:
                self._active.pop(log.path, None)
            return None
        return time if log.reported_at is not None or "" < time <= now else None

    def _look_again(self) -> list[Event]:
        launches, self._not_found = self._not_found.values(), {}
        return [
            absent_subagent(call)
            for call, find in launches
            if not self._follow(call, find(), None) and call.id not in self._accounted_for
        ]

    def _follow(self, call: Call, paths: list[str], reported_at: str | None) -> bool:
        """Takes up the logs where they were left, and says whether there is any."""
        self.pending = True
        for path in paths:
            if path == self._own_log or (self._reading and path == self._reading.path):
                continue
            log = self._logs[path] = self._active[path] = self._logs.get(path) or self._open_log(path)
            log.parent = call.parent or (self._reading.parent if self._reading else call.id)
            log.at_work, log.reported_at = reported_at is None, reported_at
            self._woken.append(log)
        return bool(paths)
