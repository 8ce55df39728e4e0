"""Results that come before their calls. Clients do write them out of order, but the call may also be lost."""

from typing import Generic, TypeVar

from auditor.events import Event, Gap
from auditor.sources.formats.common.seen import remember

T = TypeVar("T")


class EarlyResults(Generic[T]):
    """Keeps what a reader needs of each such result, by its call's id."""

    def __init__(self) -> None:
        self.kept: dict[str, T] = {}
        self._untold: dict[str, tuple[Gap, str]] = {}

    def keep(self, call_id: str, result: T, line: int, path: str = "", time: str = "") -> None:
        """`path` is the file that `line` counts in, if it is not the main log."""
        remember(self.kept, call_id, result)
        remember(self._untold, call_id, (Gap(line, "lost-record", call_id, path), time))

    def take(self, call_id: str) -> T:
        """The result of a call that has now come."""
        self._untold.pop(call_id, None)
        return self.kept.pop(call_id)

    def lost_calls(self, now: str = "") -> list[Event]:
        """A gap for each call that has still not come, once. Ask when the agent speaks, or its turn or log ends.

        `now` is the time of the agent's words. A later result was written ahead of them, so its call may yet come.
        """
        if not self._untold:
            return []
        lost = [call_id for call_id, (_, time) in self._untold.items() if not "" < now < time]
        return [self._untold.pop(call_id)[0] for call_id in lost]
