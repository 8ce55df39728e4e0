"""What a few files held when they were last read or written, so that a rewrite can be compared with it."""

import re

from auditor.evidence.facts import FileChange
from auditor.evidence.records import Action, Edit

LONGEST = 100_000
_KEPT = 24
_LINE_NUMBER = r"(?m)^ {0,8}\d{1,6}(?:→|\t|\| ?)"


class Contents:
    def __init__(self) -> None:
        self._texts: dict[str, tuple[str, str]] = {}
        """By file name: the path as written, and the text."""

    def note_read(self, action: Action) -> None:
        step, result = action.steps[0], action.result
        is_whole = (
            len(step.argv) <= 2 and not step.filters and action.call.arguments.keys().isdisjoint(("offset", "limit"))
        )
        if len(step.reads) == 1 and is_whole and result.status == "ok" and not result.cut:
            self._keep(step.reads[0].replace("\\", "/"), result.output)

    def replace(self, edit: Edit, change: FileChange) -> tuple[str, str]:
        """Takes an edit, and returns what was kept of the file before it."""
        kept = self._texts.pop(edit.path.rpartition("/")[2], ("", ""))
        if change.how in ("write", "create") and change.new is not None:
            self._keep(edit.path, change.new)
        return kept

    def _keep(self, path: str, text: str) -> None:
        if len(text) <= LONGEST:
            self._texts[path.rpartition("/")[2]] = path, text
            if len(self._texts) > _KEPT:
                del self._texts[next(iter(self._texts))]


def text_before(edit: Edit, change: FileChange, kept: tuple[str, str]) -> str | None:
    if change.old is not None:
        return change.old
    if change.how == "append":
        return ""
    path, text = kept
    if text and edit.path.endswith(path.removeprefix("./")):
        return re.sub(_LINE_NUMBER, "", text)
    return "" if change.how == "create" and edit.file.role == "config" else None
