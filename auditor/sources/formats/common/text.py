"""What the readers of Markdown logs share."""

import re
from abc import abstractmethod
from collections.abc import Iterator

from auditor.events import Event
from auditor.sources.formats.common.values import Record
from auditor.sources.reader import Reader


class TextFormat(Reader):
    """A reader of a log that is text and not JSON. It gets the whole text at once, with LF line ends."""

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return False

    @abstractmethod
    def read_text(self, text: str) -> Iterator[Event]:
        """Every event of the log."""


def numbered_matches(pattern: str, text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match, with the 1-based line on which its group `start` begins."""
    line, counted = 1, 0
    for match in re.finditer(pattern, text):
        line += text.count("\n", counted, match.start("start"))
        counted = match.start("start")
        yield match, line
