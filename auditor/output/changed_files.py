"""What every report's table of changed files says in a row."""

import os
import re
from collections.abc import Iterable

from auditor.model import ChangedFile, Evidence
from auditor.output import receipts
from auditor.output.text import one_line
from auditor.output.view import WORST_FIRST, View

_LONGEST_COMMAND = 60
_CHECKPOINT = r"entire/checkpoints/(?:v1:(\w\w)/|\w\w/)(\w+)[:/](\d*)"
_SESSION_ID = r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|auditor/sessions/([\w-]{1,16})"


def worst_first(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    """The rows that a reviewer should see first come first."""
    return sorted(files, key=lambda file: (WORST_FIRST.index(file.status), not file.unsure, file.path))


def status_words(file: ChangedFile, view: View) -> str:
    """What came after the file's last edit, in a few words."""
    words = view.file_status(file)
    return f"{words} {view.say('aside', text=view.say_of_range('differs'))}" if file.differs else words


def place(file: ChangedFile, item: Evidence | None, view: View) -> str:
    """Where the file's edit or check is in its log. Empty if there is none."""
    if item is None:
        return ""
    return receipts.place(receipts.Receipt(item.role, "", item.line), view, short_name(item.path or file.log))


def command(file: ChangedFile) -> str:
    """The start of the command that gives the status. Empty if there is none."""
    text = one_line(file.check.text) if file.check else ""
    return text if len(text) <= _LONGEST_COMMAND else text[: _LONGEST_COMMAND - 1] + "…"


def short_name(log: str) -> str:
    """Enough of a log's name to tell it from the report's others."""
    if checkpoint := re.search(_CHECKPOINT, log):
        return f"{checkpoint[1] or ''}{checkpoint[2]}/{checkpoint[3]}".rstrip("/")
    name = log if log.startswith("refs/") else os.path.basename(log)
    return found[1] or found[2] if (found := re.search(_SESSION_ID, name)) else os.path.basename(log)
