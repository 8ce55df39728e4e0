"""What every format's reader looks like."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from auditor.events import Event


class Reader(ABC):
    """Turns one log's JSON values into events: in order, each once, and a result never before its call.

    A format of lines, or an array of such records, is fed one record at a time. A format that is one JSON object is
    fed that object once, and numbers its own messages.
    """

    format: ClassVar[str]

    def __init__(self, path: str = "") -> None:
        self.path = path
        """Where the log lies, for finding side files by id. Empty for a stream."""

    @classmethod
    @abstractmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        """Whether this record is proof of the format."""

    @abstractmethod
    def feed(self, record: dict[str, Any], line: int) -> Iterable[Event]: ...

    def finish(self) -> Iterable[Event]:
        """Whatever was held back."""
        return ()
