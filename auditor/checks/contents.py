"""What a few files held when they were last read or written, so that a rewrite can be compared with it."""

import re

from auditor.evidence.facts import FileChange
from auditor.evidence.records import Action, Edit

LONGEST = 100_000
_KEPT = 24
_PAGE = 2000
"""Clients show no more lines of a file than this at once, and not all say so."""
_LINE_NUMBER = r"(?m)^ {0,8}\d{1,6}(?:→|\t|\| ?)"


class Contents:
    def __init__(self) -> None:
        self._texts: dict[str, tuple[str, str]] = {}
        """By file name: the path as written, and the text."""

    def note_read(self, action: Action) -> None:
        step, result = action.steps[0], action.result
        if len(step.reads) == 1 and result.status == "ok" and not result.cut and _asks_for_whole_file(action):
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


def _asks_for_whole_file(action: Action) -> bool:
    """Against a part of a file, all that the rest already held would look new."""
    step = action.steps[0]
    if action.use.role == "shell":
        return step.rule == "command.cat" and len(step.argv) == 2 and not (step.filters or step.output_to)
    given = [name for name, value in action.call.arguments.items() if value is not None and name != "command"]
    return len(given) == 1


def text_before(edit: Edit, change: FileChange, kept: tuple[str, str]) -> str | None:
    if change.old is not None:
        return change.old
    if change.how == "append":
        return ""
    path, text = kept
    if text and edit.path.endswith(path.removeprefix("./")) and text.count("\n") < _PAGE - 1:
        return re.sub(_LINE_NUMBER, "", text)
    return "" if change.how == "create" and edit.file.role == "config" else None
