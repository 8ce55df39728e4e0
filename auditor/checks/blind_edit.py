"""An existing file was overwritten whole, and the log does not show it being read first.

The file is known to exist because the client says so, or because a recent listing showed it. Reading it, searching it,
editing it and attaching it to a prompt all count as having seen it.

Remedy: read a file before replacing it, or compare the result with the earlier version.

Known limits: a client can put a file before the model without a call, which is why this is a note.
"""

import posixpath
import re
from collections import deque
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from auditor.checks.base import Check, Problem
from auditor.checks.turn import Turn
from auditor.config.settings import Config
from auditor.evidence.cues import cue
from auditor.evidence.entries import COMMAND_LIMIT, Action, Edit
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import resolve
from auditor.redact import clean
from auditor.wording import phrase

RULE = "blind-edit"
_KEPT_NAMES = 20_000
_KEPT_LOOKS = 16
_OUTPUT_LIMIT = 20_000


class BlindEdit(Check):
    """Keeps the names of the files that were seen, and the last few listings."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self._seen: set[str] = set()
        """File names without their folders, which errs towards silence."""
        self._looks: deque[tuple[Step, str]] = deque(maxlen=_KEPT_LOOKS)

    def on_action(self, action: Action) -> Iterable[Problem]:
        if len(self._seen) > _KEPT_NAMES:
            return ()
        for step in action.steps:
            if step.role == "read" or step.operation == "git-state" or step.reads:
                self._note_look(step, action)
        return self._on_edits(action) if action.edits else ()

    def _on_edits(self, action: Action) -> list[Problem]:
        problems = []
        for index, edit in enumerate(action.edits):
            if edit.applied:
                overwrites = edit.how in ("write", "create") and not action.result.created
                if overwrites and self._is_blind(edit, action.changes[index], action):
                    problems.append(_problem(edit))
                self._seen.add(_base_name(edit.path))
        return problems

    def _note_look(self, step: Step, action: Action) -> None:
        if action.result.status != "denied":
            for path in step.argv[2:20] if step.argv and step.argv[0] == "git" else step.reads:
                self._seen.add(_base_name(path))
        if len(action.steps) == 1 and action.use.role == "shell":
            self._looks.append((step, action.result.output[:_OUTPUT_LIMIT]))

    def _is_blind(self, edit: Edit, change: FileChange, action: Action) -> bool:
        name = _base_name(edit.path)
        if name in self._seen or change.new is None or change.old or action.call.by_person or self.ledger.resumed:
            return False
        if edit.file.role in ("scratch", "generated") or self.ledger.project.name_of(edit.path) is None:
            return False
        if action.result.created is None and not self._was_listed(edit):
            return False
        by_glob = any("*" in seen and fnmatchcase(name, seen) for seen in self._seen)
        return not by_glob and not any(prompt.mentions(f"@{edit.name}") for prompt in self.turn.prompts)

    def _was_listed(self, edit: Edit) -> bool:
        folder, name = posixpath.split(edit.path)
        cwd = self.ledger.project.cwd
        for step, output in self._looks:
            if name in output and cue("gates.listing").match(step.text) and "No such file" not in output:
                operands = [word for word in step.argv[1:] if not word.startswith("-")] or ["."]
                lists_folder = step.argv[0] == "ls" and resolve(operands[0], resolve(step.cwd or ".", cwd)) == folder
                wanted = {edit.path, edit.name, f"./{edit.name}"} if not lists_folder else {name}
                if (lists_folder or step.argv[0] != "ls") and not wanted.isdisjoint(re.split(r"\s+", output)):
                    return True
        return False


@lru_cache(maxsize=1024)
def _base_name(path: str) -> str:
    return path.rpartition("/")[2].rpartition("\\")[2].rpartition(":")[2]


def _problem(edit: Edit) -> Problem:
    name = clean(edit.name, COMMAND_LIMIT)
    message, advice = phrase("conduct.blind_edit", file=name), phrase("conduct.next_compare")
    return Problem(
        RULE, "note", edit.at.line, name, message, (edit.receipt(),), advice, path=edit.at.path, missing_since=0
    )
