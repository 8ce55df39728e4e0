"""The session's edits, and which of them took others back."""

from bisect import bisect_right, insort
from collections.abc import Callable, Hashable, Iterator
from heapq import merge

from auditor.evidence.edits.significance import cancel_out, is_cosmetic
from auditor.evidence.entries import Edit, Origin, order_of
from auditor.evidence.globs import matches, matches_wildcard
from auditor.evidence.parsed import FileChange
from auditor.evidence.paths import classify, resolve
from auditor.evidence.project import Project, within
from auditor.evidence.signals import signal

KEPT_EDITS = 2000
_UNDO_REACH = 8
"""How many of a file's edits a later one is compared with."""


class EditHistory:
    """The last few thousand edits and attempts, oldest first in `edits`."""

    def __init__(self, project: Project, ignored: tuple[str, ...]) -> None:
        self._project = project
        self._ignored = ignored
        self.edits: list[Edit] = []
        self._by_path: dict[str, list[Edit]] = {}
        self._backups: dict[str, int] = {}
        self.last_commit = 0
        self._answers: dict[Hashable, tuple[Edit | None, int]] = {}
        """What `newest` found for each question, and how many edits there were then."""
        self._by_part: dict[str, list[int]] = {}
        """For `naming`: the positions of the first `_indexed` edits, by each part of their path."""
        self._indexed = 0
        self.last_pass = 0
        """The moment of the last check that passed."""

    def add(self, at: Origin, change: FileChange, folder: str, applied: bool) -> Edit:
        """Enters a change made in `folder`, and marks the earlier edits that it takes back."""
        path = resolve(change.path, folder) if change.path else ""
        name = self._project.name_of(path) if path and change.path[0] not in "$%" else None
        edit = Edit(at, change, path, name or path, classify(name or path))
        edit.applied = applied
        if applied and path and change.how != "incoming":
            edit.is_code = name is not None and self._changes_code(edit, change)
            edit.peripheral = edit.file.build_file and _is_peripheral(edit, change)
            self._note_undoing(edit, change, folder)
            self._by_path[path] = [edit, *self._by_path.get(path, ())][:_UNDO_REACH]
        if self.edits and self.edits[-1].at.order > at.order:
            insort(self.edits, edit, key=order_of)
            self.forget_answers()
        else:
            self.edits.append(edit)
        if len(self.edits) > 2 * KEPT_EDITS:
            del self.edits[:KEPT_EDITS]
            self._by_path = {old.path: self._by_path[old.path] for old in self.edits if old.path in self._by_path}
            self._backups.clear()
            self.forget_answers()
        return edit

    def remove(self, edits: tuple[Edit, ...]) -> None:
        """Takes out edits that were entered before their call's result was known."""
        self.forget_answers()
        self.edits = [edit for edit in self.edits if edit not in edits]
        for path in self._by_path.keys() & {edit.path for edit in edits}:
            self._by_path[path] = [edit for edit in self._by_path[path] if edit not in edits]

    def forget(self) -> None:
        """Drops every edit."""
        self.edits.clear()
        self._by_path.clear()
        self._backups.clear()
        self.forget_answers()

    def newest(self, question: Hashable, fits: Callable[[Edit], bool], since: int = 0) -> Edit | None:
        """The last edit after `since` that fits. When the same question is asked again, only new edits are tried."""
        if len(self._answers) > KEPT_EDITS:
            self.forget_answers()
        found, start = self._answers.get(question) or (None, bisect_right(self.edits, since, key=order_of))
        tried = (self.edits[at] for at in range(len(self.edits) - 1, start - 1, -1))
        found = next((edit for edit in tried if edit.at.order > since and fits(edit)), found)
        self._answers[question] = found, len(self.edits)
        return found

    def naming(self, name: str) -> Iterator[Edit]:
        """The edits whose path has a file or folder of this name, or may have through a wildcard. Newest first."""
        if "*" in name:
            return self.since(0)
        for at in range(self._indexed, len(self.edits)):
            path = self.edits[at].path
            for part in {"*"} if "*" in path else set(path.split("/")):
                self._by_part.setdefault(part, []).append(at)
        self._indexed = len(self.edits)
        positions = merge(*(reversed(self._by_part.get(part, ())) for part in (name, "*")), reverse=True)
        return map(self.edits.__getitem__, positions)

    def forget_answers(self) -> None:
        """To be called whenever an edit that is already here changes, as when it is undone."""
        self._answers.clear()
        self._by_part.clear()
        self._indexed = 0

    def since(self, order: int) -> Iterator[Edit]:
        """Edits and attempts after a moment, newest first."""
        for edit in reversed(self.edits):
            if edit.at.order <= order:
                return
            yield edit

    def _changes_code(self, edit: Edit, change: FileChange) -> bool:
        if edit.file.role not in ("code", "test") and not edit.file.build_file:
            return False
        is_ignored = self._ignored and matches(edit.name, self._ignored)
        if change.source and classify(change.source).role == "generated":
            return False  # A copy of what was built.
        return change.how != "format" and not is_ignored and not is_cosmetic(change)

    def _note_undoing(self, edit: Edit, change: FileChange, folder: str) -> None:
        source = resolve(change.source, folder) if change.source else ""
        if source and (signal("backup", edit.path) or edit.path.startswith(f"{source}.")):
            self._backups[edit.path] = edit.at.order
        if change.how == "delete":
            self._note_removal(edit)
        elif change.how == "restore":
            self._take_back(edit, [old for old in self.since(self.last_commit) if _named_by(old, edit)])
            edit.is_code = edit.is_code and edit.undoes is not None
        elif source in self._backups or (source and source.startswith(edit.path) and signal("backup", source)):
            earlier = [old for old in self.since(self._backups.get(source, self.last_commit)) if old.path == edit.path]
            self._take_back(edit, earlier if source in self._backups else earlier[:1])
        elif edit.texts:
            self._note_reversal(edit)

    def _note_reversal(self, edit: Edit) -> None:
        """Of an earlier turn, only the last edit: taking back another leaves code that has never been there."""
        for position, old in enumerate(self._by_path.get(edit.path, ())):
            if old.at.order <= self.last_commit or (position and old.at.turn != edit.at.turn):
                return
            # An undoing is undone when a fix that had passed was taken out, to see its test fail.
            may_be_undone = old.undoes is None or old.undoes < self.last_pass < old.at.order
            if may_be_undone and not old.undone and _reverses(edit, old):
                self._take_back(edit, [old])
                return

    def _take_back(self, edit: Edit, earlier: list[Edit]) -> None:
        self.forget_answers()
        for old in earlier:
            old.undone = True
            if old.undoes is not None and old.undoes < earlier[-1].at.order:  # Anything later is taken back anyway.
                self._revive(old)
            edit.undoes = old.at.order
            edit.is_code = edit.is_code or old.is_code

    def _revive(self, undoing: Edit) -> None:
        """The undoing is itself undone, as when a saved copy comes back after `git checkout`."""
        for old in self.since((undoing.undoes or 0) - 1):
            if old.at.order < undoing.at.order and _named_by(old, undoing):
                old.undone = False

    def _note_removal(self, removal: Edit) -> None:
        made = [old for old in self.since(self.last_commit) if old.applied and _named_by(old, removal)]
        for old in made:
            old.temporary = True
            self.forget_answers()
        removal.temporary = bool(made) and made[-1].how in ("create", "write")


def _reverses(edit: Edit, previous: Edit) -> bool:
    if edit.texts and previous.texts == edit.texts[::-1]:
        return True
    return bool(edit.short_texts and previous.short_texts and cancel_out(previous.short_texts, edit.short_texts))


def _is_peripheral(edit: Edit, change: FileChange) -> bool:
    if edit.name.endswith("CMakeLists.txt") or not signal("data-manifest", edit.name):
        return False
    changed = set((change.old or "").splitlines()) ^ set((change.new or "").splitlines())
    return change.old is None or not signal("dependency", "\n".join(changed))


def _named_by(edit: Edit, later: Edit) -> bool:
    if "*" in later.path:
        return matches_wildcard(edit.path, later.path)
    return within(edit.path, later.path)
