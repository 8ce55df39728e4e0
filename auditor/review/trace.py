"""All of one session's runs, edits and commits, with its files named as the repository names them."""

import os
import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.engine import Engine
from auditor.events import Call, Event, Gap, Prompt
from auditor.evidence.entries import Action, Edit, Origin, Run, order_of
from auditor.evidence.globs import matches_wildcard
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange
from auditor.evidence.paths import is_absolute, resolve
from auditor.evidence.project import within
from auditor.review.commits import Range

END = sys.maxsize
_LISTED_COMMIT = re.compile(r"(?m)^(?:commit )?([0-9a-f]{7,64})\b")


class MadeCommit(NamedTuple):
    """A commit that the session made."""

    at: Origin
    id: str
    """As printed, so perhaps abbreviated. Empty if the log does not show it."""
    subject: str


class FileEdit(NamedTuple):
    """An edit of one of the repository's files."""

    edit: Edit
    change: FileChange
    root: str
    """Where the repository lay on the agent's machine."""
    shows_text: bool
    """The log has the very text that was written, and not a pattern or a script that makes it."""


class Trace:
    """Watches an audit. Unlike the ledger, it forgets nothing."""

    def __init__(self, hidden_folder: str = "") -> None:
        """`hidden_folder` holds temporary copies of subagents' logs, and no report is to name it."""
        self.ledger: Ledger
        self._hidden_folder = hidden_folder
        self._runs: dict[int, tuple[Run, ...]] = {}
        self._edits: dict[int, Iterable[tuple[Edit, FileChange]]] = {}
        self._by_shell: set[Edit] = set()
        self._commits: dict[int, MadeCommit] = {}
        self.command_lines: set[int] = set()
        self._prompts = [0]
        """The line at which each turn starts."""

    def follow(self, engine: Engine) -> None:
        """Starts on the engine's next session. Turns are counted on through the sessions of one file."""
        self.ledger, engine.on_action = engine.ledger, self._take_action
        self._runs, self._edits, self._commits = {}, {}, {}
        self.command_lines = set()

    def take_events(self, events: list[Event]) -> list[Event]:
        """Notes where turns start, and returns the events for the engine."""
        self._prompts += [event.line for event in events if type(event) is Prompt and not event.midturn]
        if not self._hidden_folder:
            return events
        prefix = os.path.join(self._hidden_folder, "")
        return [
            one._replace(path=one.path.removeprefix(prefix)) if isinstance(one, Call | Gap) else one for one in events
        ]

    def _take_action(self, action: Action) -> None:
        """Keeps a call's entries, in place of those of an earlier state of the same call."""
        if action.use.role == "shell" and not action.call.parent:
            self.command_lines.add(action.at.line)
        if action.edits:
            self._edits[action.at.order] = tuple(zip(action.edits, action.changes, strict=True))
            self._by_shell.update(action.edits if action.use.role == "shell" else ())
        if action.runs:
            self._runs[action.at.order] = action.runs
            for run in action.runs:
                if run.reading.operation == "commit":
                    self._note_commit(run, action)

    def _note_commit(self, run: Run, action: Action) -> None:
        if run.outcome == "passed" or (run.outcome == "unknown" and run.step.operation == "commit"):
            # A quiet commit is often followed by `git log`, which lists it first.
            listed = _LISTED_COMMIT.search(action.result.output) if run.step.operation == "commit" else None
            id_ = run.reading.ref or (listed[1] if listed else "")
            self._commits[run.at.order] = MadeCommit(run.at, id_, run.step.body.strip().partition("\n")[0])

    @property
    def runs(self) -> list[Run]:
        """Oldest first."""
        return sorted({*self.ledger.runs, *(run for runs in self._runs.values() for run in runs)}, key=order_of)

    @property
    def edits(self) -> list[Edit]:
        """The edits that went through, oldest first."""
        return [edit for edit, _ in self._applied()]

    @property
    def commits(self) -> list[MadeCommit]:
        """Oldest first."""
        return sorted(self._commits.values(), key=order_of)

    def turn_at(self, line: int) -> int:
        """The turn that a line of the main log lies in."""
        return bisect_right(self._prompts, line) - 1

    def turn_start(self, turn: int) -> int:
        """The first line of a turn, or `END` if there is no such turn."""
        return self._prompts[turn] if turn < len(self._prompts) else END

    def line_of(self, at: Origin) -> int:
        """The line in the main log. A call in a subagent's own log counts as the last line of its turn."""
        return self.turn_start(at.turn + 1) - 1 if at.path else at.line

    def edits_by_file(self, commits: Range) -> dict[str, list[FileEdit]]:
        """The edits of the files that the commits change, oldest first."""
        project = self.ledger.project
        workplaces = {run.folder for runs in self._runs.values() for run in runs}
        found: dict[str, list[FileEdit]] = {}
        for edit, change in self._applied():
            if project.name_of(edit.path) is not None:
                shows_text = change.new is not None and not (edit in self._by_shell and edit.how == "edit")
                for root, name in _places(edit, change, commits, workplaces):
                    found.setdefault(name, []).append(FileEdit(edit, change, root, shows_text))
        return found

    def _applied(self) -> list[tuple[Edit, FileChange]]:
        pairs = (pair for pairs in self._edits.values() for pair in pairs if pair[0].applied and pair[0].path)
        return sorted(pairs, key=lambda pair: pair[0].at.order)


def _places(edit: Edit, change: FileChange, commits: Range, workplaces: set[str]) -> Iterator[tuple[str, str]]:
    """The repository's folder and the file's name in it, for each changed file that the edit may be of."""
    splits = list(_splits(edit, workplaces))
    if exact := next((split for split in splits if split[1] in commits.tracked), None):
        if exact[1] in commits.touching:
            yield exact
        source = resolve(change.source, "") if change.how == "move" else ""
        for name in commits.touching if source else ():
            if name != exact[1] and (f"/{name}".endswith(f"/{source}") or source.endswith(f"/{name}")):
                yield exact[0], name
    elif edit.how != "format" and ("*" in edit.path or edit.how in ("delete", "move")):
        for root, many in splits:
            fits = matches_wildcard if "*" in many else within
            if names := [name for name in commits.touching if fits(name, many)]:
                yield from ((root, name) for name in names)
                return


def _splits(edit: Edit, workplaces: set[str]) -> Iterator[tuple[str, str]]:
    """Each way to cut the path into a repository and a name, longest name first.

    The repository is the session's folder or above it. Below it, it is a worktree or a place where commands ran.
    """
    if not is_absolute(edit.path):
        yield "", edit.path
    for slash in re.finditer("/", edit.path):
        root, name = edit.path[: slash.start()], edit.path[slash.end() :]
        if len(name) >= len(edit.name) or root in workplaces or "worktree" in root.rpartition("/")[0][-12:]:
            yield root, name
