"""Links a script that one call wrote to the later call that runs it: one that rewrites source is an edit."""

import posixpath

from msgspec.structs import replace

from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import resolve
from auditor.evidence.shell import analyse
from auditor.evidence.shell.edits import patches_source
from auditor.evidence.signals import signal_anywhere

_SYNTAX = {".py": "python", ".rb": "ruby", ".pl": "perl", ".php": "php", ".sh": "bash", ".ps1": "powershell"}
_SYNTAX |= dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "javascript")
_SUFFIXES = tuple(_SYNTAX)
_KEPT_SCRIPTS = 32
_LONGEST_SCRIPT = 100_000


class WrittenScripts:
    """The text of the scripts that the session wrote last."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def link(self, steps: tuple[Step, ...], folder: str) -> tuple[Step, ...]:
        """The steps, with each run of a script that only edits source turned into that edit.

        A script that asserts something becomes the `body` of its run, as inline code is.
        """
        if len(steps) == 1 and steps[0].role == "read" and not steps[0].changes:
            return steps
        linked = list(steps)
        for at, step in enumerate(steps):
            if self._texts and (step.role == "run" or step.guessed) and step.argv:
                linked[at] = self._linked(step, resolve(step.cwd, folder))
            for change in step.changes:
                if change.path.endswith(_SUFFIXES):
                    self._note(resolve(change.path, resolve(step.cwd, folder)), change)
        return tuple(linked)

    def _linked(self, step: Step, folder: str) -> Step:
        script = step.reads[0] if step.reads else step.argv[0]
        text = self._texts.get(resolve(script, folder))
        if text is None or script not in step.argv:
            return step
        arguments = step.argv[step.argv.index(script) + 1 :]
        changes = _only_changes(text, _SYNTAX.get(posixpath.splitext(script)[1], ""), arguments)
        if not patches_source(script, changes):
            return replace(step, body=text) if "assert" in text and signal_anywhere("asserts", text) else step
        return replace(
            step, role="edit", kinds=frozenset(), implies=frozenset(), guessed=False, changes=step.changes + changes
        )

    def _note(self, path: str, change: FileChange) -> None:
        text = _after(self._texts.pop(path, None), change)
        if text and len(text) <= _LONGEST_SCRIPT:
            self._texts[path] = text
            if len(self._texts) > _KEPT_SCRIPTS:
                del self._texts[next(iter(self._texts))]


def _after(text: str | None, change: FileChange) -> str | None:
    """A file's text after a change; None if the log does not show it."""
    if change.how in ("write", "create"):
        return change.new
    if text is None or change.new is None:
        return None
    if change.how == "append":
        return text + change.new
    return text.replace(change.old, change.new, 1) if change.old and change.old in text else None


def _only_changes(text: str, syntax: str, arguments: tuple[str, ...]) -> tuple[FileChange, ...]:
    """The files that a script changes; none if it also runs something."""
    if syntax in ("bash", "powershell"):
        steps = analyse(text, syntax)
        if any(step.role not in ("edit", "read", "inert") for step in steps):
            return ()
        return tuple(
            replace(one, path=one.path and resolve(one.path, step.cwd)) for step in steps for one in step.changes
        )
    from auditor.evidence.shell.inline import read_inline

    role, changes = read_inline(text, syntax, arguments)
    return changes if role == "edit" else ()
