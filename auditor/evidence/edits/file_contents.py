"""What a few files held when they were last read or written, so that a rewrite can be compared with it."""

import re

from msgspec.structs import replace

from auditor.events import Call, Result
from auditor.evidence.parsed import FileChange, Step, ToolUse
from auditor.evidence.paths import resolve
from auditor.evidence.signals import signal

_LONGEST = 100_000
_KEPT = 24
_PAGE = 2000
"""Clients show no more lines of a file than this at once, and not all say so."""
_EDGE = 200
_FRAME_LINES = 8
_COMMENT_START = r"(?: *\d+(?:→|\t))?\s*(//|#(?= ))"
_NUMBERED = r"(?m)^ {0,8}(\d{1,6})(?:→|\t|[|:] ?)(.*)"


class Contents:
    """The text of the last few files that were read or written whole."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[str, bool]] = {}
        """By path: the text, and whether it is as a client displayed it."""

    def note_read(self, call: Call, use: ToolUse, step: Step, folder: str, result: Result) -> None:
        """Keeps what a read showed, if it was one whole file."""
        if len(step.reads) == 1 and result.status == "ok" and not result.cut and _asks_for_whole(call, use, step):
            self._keep(resolve(step.reads[0], resolve(step.cwd, folder)), result.output, displayed=True)

    def apply(self, change: FileChange, folder: str, is_certain: bool) -> FileChange:
        """Takes a change that was, or may have been, made. A rewrite comes back with the text that it replaced."""
        path = resolve(change.path, folder)
        if change.how in ("restore", "delete") or not change.path or "*" in path:
            self.forget(path.partition("*")[0])  # It may name a whole folder.
        kept = self._files.pop(path, None)
        if change.how == "edit" and kept:
            return _with_comment_mark(change, kept[0])
        if change.how not in ("write", "create") or change.new is None:
            return change
        if is_certain:
            self._keep(path, change.new, displayed=False)
        if kept is None or change.old is not None:
            return change
        text, displayed = kept
        old = _as_saved(text) if displayed else text
        # Whoever writes back the very same text knows of a change that the log does not show.
        return change if old == change.new else replace(change, old=old)

    def forget(self, prefix: str = "") -> None:
        """Drops the files whose paths start so; by default all."""
        self._files = {path: kept for path, kept in self._files.items() if not path.startswith(prefix)}

    def _keep(self, path: str, text: str, displayed: bool) -> None:
        self._files.pop(path, None)
        if len(text) <= _LONGEST:
            self._files[path] = text, displayed
            if len(self._files) > _KEPT:
                del self._files[next(iter(self._files))]


def _with_comment_mark(change: FileChange, text: str) -> FileChange:
    """An edit that starts within a line of comment, with the mark that shows it to be one."""
    if not change.old or change.new is None or text.count(first := change.old.partition("\n")[0]) != 1:
        return change
    mark = re.match(_COMMENT_START, text.partition(first)[0].rpartition("\n")[2])
    return replace(change, old=f"{mark[1]} {change.old}", new=f"{mark[1]} {change.new}") if mark else change


def _asks_for_whole(call: Call, use: ToolUse, step: Step) -> bool:
    """Against a part of a file, all that the rest already held would look new."""
    if use.role == "shell":
        return step.rule == "command.cat" and len(step.argv) == 2 and not (step.filters or step.output_to)
    return len([name for name, value in call.arguments.items() if value is not None and name != "command"]) == 1


def _as_saved(shown: str) -> str | None:
    """The file without the client's line numbers and frame. None if not all of it was shown."""
    if not shown or shown.count("\n") >= _PAGE - 1 or signal("partial-view", f"{shown[:_EDGE]}\n{shown[-_EDGE:]}"):
        return None
    numbered = re.findall(_NUMBERED, shown)
    is_in_order = all(int(number) == position for position, (number, _) in enumerate(numbered, 1))
    plain_lines = shown.rstrip("\n").count("\n") + 1 - len(numbered)
    if numbered and is_in_order and plain_lines <= (_FRAME_LINES if _is_framed(shown) else 0):
        shown = "\n".join(line for _, line in numbered)
    return shown if shown.endswith("\n") else f"{shown}\n"


def _is_framed(shown: str) -> bool:
    """Clients put a listing in tags, or under a line that names `cat -n`."""
    return shown.startswith("<") or "cat -n" in shown[:_EDGE]
