"""What every report's table of changed files says in a row."""

import os
from collections.abc import Iterable

from auditor.model import ChangedFile, Evidence, FileStatus
from auditor.output import receipts
from auditor.output.view import View

_WORST_FIRST: tuple[FileStatus, ...] = ("failed", "unverified", "no-transcript", "static", "run", "tested", "not-code")


def worst_first(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    """The rows that a reviewer should see first come first."""
    return sorted(files, key=lambda file: (_WORST_FIRST.index(file.status), not file.unsure, file.path))


def status_words(file: ChangedFile, view: View) -> str:
    """What came after the file's last edit, in a few words."""
    return view.say(f"file-{file.status}" + ("-unsure" if file.unsure else ""))


def place(file: ChangedFile, item: Evidence | None, view: View) -> str:
    """Where the file's edit or check is in its log. Empty if there is none."""
    return receipts.place(receipts.of_evidence(item, view), view, os.path.basename(file.log)) if item else ""
