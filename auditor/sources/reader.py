"""What every format's reader looks like."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from auditor.events import Event
from auditor.sources.framing import decode_line
from auditor.wording import Phrase

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
"""What `feed` may raise for a record of the wrong shape. The record is then skipped, and the report says so."""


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

    @classmethod
    def resembles(cls, record: dict[str, Any]) -> bool:
        """Whether this reader will do for a log in which no record was proof of any format."""
        return False

    @classmethod
    def line_decoder(cls) -> Callable[[bytes], Any]:
        """Decodes a line for `feed`, perhaps into a struct. What it rejects with ValueError is fed as a dict."""
        return decode_line

    @abstractmethod
    def feed(self, record: Any, line: int) -> Iterable[Event]:
        """`record` is a dict, or what `line_decoder` made."""

    def finish(self) -> Iterable[Event]:
        """Whatever was held back."""
        return ()

    def limitations(self) -> Iterable[Phrase]:
        """What the report should say about the limits of this log."""
        return ()
