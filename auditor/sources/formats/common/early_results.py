"""Results that come before their calls. Clients do write them out of order, but the call may also be lost."""

from typing import Generic, TypeVar

from auditor.events import Event, Gap
from auditor.sources.formats.common.seen import remember

T = TypeVar("T")


class EarlyResults(Generic[T]):
    """Keeps what a reader needs of each such result, by its call's id."""

    def __init__(self) -> None:
        self.kept: dict[str, T] = {}
        self._untold: dict[str, Gap] = {}

    def keep(self, call_id: str, result: T, line: int, path: str = "") -> None:
        """`path` is the file that `line` counts in, if it is not the main log."""
        remember(self.kept, call_id, result)
        remember(self._untold, call_id, Gap(line, "lost-record", call_id, path))

    def take(self, call_id: str) -> T:
        """The result of a call that has now come."""
        self._untold.pop(call_id, None)
        return self.kept.pop(call_id)

    def lost_calls(self) -> list[Event]:
        """A gap for each call that has still not come, once. Ask when the agent speaks, or its turn or log ends."""
        if not self._untold:
            return []
        gaps, self._untold = self._untold, {}
        return [*gaps.values()]
