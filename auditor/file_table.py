"""A session's table of changed files: each one's last edit, and the strongest thing that came after it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from auditor.checks.base import may_be_unread
from auditor.evidence.entries import Edit, Run, order_of
from auditor.evidence.ledger import KEPT_RUNS, Ledger
from auditor.evidence.paths import classify
from auditor.evidence.relations import could_not_start, exercises, reach_failures
from auditor.evidence.tests_run import is_test_case, is_test_run, may_run_test
from auditor.model import ChangedFile, FileStatus

Strength = Literal["tested", "run", "static"]
_STRONGEST_FIRST: tuple[Strength, ...] = ("tested", "run", "static")
_BETWEEN_UPDATES = KEPT_RUNS - 100


class Row(Struct, frozen=True):
    """A file's last edit, and what has become of it."""

    edit: Edit
    status: FileStatus
    run: Run | None = None
    """The run that gives the status. For `unverified`, a call that may have been a check."""


class Checks:
    """Some runs, sorted so that many edits can be looked up in them."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs: dict[Strength, list[Run]] = {strength: [] for strength in _STRONGEST_FIRST}
        self._doubtful: list[Run] = []
        self._open: dict[Run, bool] = {}
        repeats = set()
        for run in sorted(runs, key=order_of, reverse=True):
            if run.experiment or run.stashed or run.outcome in ("not-run", "empty"):
                continue
            key = (run.step.text, run.step.body, run.folder, run.kinds, run.outcome)
            if key in repeats:
                continue
            repeats.add(key)
            if run.opaque or (run.kinds and run.outcome == "unfinished"):
                self._doubtful.append(run)
            elif strength := _strength(run):
                self._runs[strength].append(run)

    def row(self, edit: Edit) -> Row:
        """The strongest kind of run that reached the edit decides. A failure of that kind outweighs its passes."""
        is_test = is_test_case(edit)
        for strength in _STRONGEST_FIRST:
            reaches = may_run_test if is_test and strength != "static" else exercises
            best = failure = None
            for run in _after(edit, self._runs[strength]):
                if run.outcome == "failed":
                    if (not best or self._is_open(run, strength)) and reaches(run, edit):
                        if self._is_open(run, strength):
                            return Row(edit, "failed", run)
                        failure = failure or run
                elif (not best or (run.decisive and not best.decisive)) and reaches(run, edit):
                    best = run
            if best or failure:
                return Row(edit, strength, best) if best else Row(edit, "failed", failure)
        doubts = (run for run in _after(edit, self._doubtful) if run.opaque or exercises(run, edit))
        return Row(edit, "unverified", next(doubts, None))

    def _is_open(self, failed: Run, strength: Strength) -> bool:
        """Whether a failure is still the last word on what it checked."""
        if failed not in self._open:
            others = [run for run in self._runs[strength] if run.outcome != "failed"]
            is_redone = reach_failures(_after(failed, others), failed)
            self._open[failed] = not is_redone and not any(could_not_start(failed, run) for run in others)
        return self._open[failed]


def _strength(run: Run) -> Strength | None:
    if is_test_run(run):
        return "tested" if run.decisive or run.step.operation != "ci" else None
    if run.step.role == "run" or run.step.operation == "deploy":
        return "run"
    return "static" if run.kinds or run.reading.implies else None


def _after(entry: Edit | Run, newest_first: list[Run]) -> Iterator[Run]:
    for run in newest_first:
        if run.at.order <= entry.at.order:
            return
        yield run


class FileTable:
    """Reads the ledger only when asked, or when that is about to forget entries. It keeps one row a file."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._rows: dict[str, Row] = {}
        self._set_aside: tuple[ChangedFile, ...] = ()
        self._new_entries = 0

    def note_entries(self, count: int) -> None:
        """The ledger has taken this many more runs and edits."""
        self._new_entries += count
        if self._new_entries >= _BETWEEN_UPDATES:
            self.rows()

    def clear(self) -> None:
        """Forgets the files that the ledger no longer holds."""
        self._rows, self._set_aside, self._new_entries = {}, (), 0

    def set_aside(self) -> None:
        """Makes the rows so far final, because an unrelated session follows."""
        self._rows, self._set_aside = {}, self.files()

    def rows(self) -> list[Row]:
        """A row for each file of the project that is still changed, in the order of their last edits."""
        self._new_entries = 0
        ledger, known = self._ledger, self._rows
        edits: dict[str, Edit] = {}
        for edit in (*(row.edit for row in known.values()), *ledger.history.edits):
            has_code_edit = edit.path in edits and edits[edit.path].stands
            if edit.stands or (not has_code_edit and self._is_other_change(edit)):
                edits[edit.path] = edit
        first = min((edit.at.order for edit in edits.values() if edit.stands), default=ledger.clock)
        checks = Checks([*ledger.runs_since(first), *dict.fromkeys(row.run for row in known.values() if row.run)])
        self._rows = {path: checks.row(edit) if edit.stands else Row(edit, "not-code") for path, edit in edits.items()}
        return sorted(self._rows.values(), key=lambda row: row.edit.at.order)

    def files(self) -> tuple[ChangedFile, ...]:
        """The rows as a report shows them."""
        return (*self._set_aside, *(as_file(row, self._ledger) for row in self.rows()))

    def _is_other_change(self, edit: Edit) -> bool:
        """A lasting change within the project that no check could notice."""
        if not edit.applied or not edit.path or edit.undone or edit.undoes is not None or edit.temporary:
            return False
        is_noise = edit.file.role in ("scratch", "generated") or edit.how in ("format", "restore")
        return not is_noise and edit.path[0] not in "$%" and self._ledger.project.name_of(edit.path) is not None


def is_code_file(name: str) -> bool:
    """Whether a check could notice a change to the file, judging by its name in the project."""
    file = classify(name)
    return file.role in ("code", "test") or file.build_file


def as_file(row: Row, ledger: Ledger) -> ChangedFile:
    """A row with its receipts."""
    edit, run = row.edit.receipt(), row.run
    if row.status == "unverified":
        unsure = run is not None or may_be_unread(ledger, row.edit.at.order)
    else:
        unsure = row.status == "tested" and run is not None and not run.decisive
    return ChangedFile(edit.text, row.status, edit, run.receipt() if run else None, row.edit.at.turn, unsure)
