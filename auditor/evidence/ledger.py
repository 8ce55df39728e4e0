"""What the session has run and changed so far. It keeps summaries, and only of the recent past."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from operator import attrgetter

from auditor.config.settings import Config
from auditor.events import NOTICE_PREFIX, Gap
from auditor.evidence.edits.checkouts import Checkouts
from auditor.evidence.edits.history import EditHistory
from auditor.evidence.entries import Edit, Origin, Run, order_of
from auditor.evidence.project import Project
from auditor.evidence.recent import Recent, Source
from auditor.evidence.relations import exercises, makes_stale
from auditor.model import Kind

KEPT_RUNS = 1000
KEPT_HASHES = 2500
_LEAD_UP = 60
_RECENT_OPERATIONS = 50
_is_experiment = attrgetter("experiment")


class Ledger:
    """The runs, edits and gaps of a session on one clock. It can be pickled, and resumed in another process."""

    def __init__(self, config: Config) -> None:
        self.project = Project()
        self.history = EditHistory(self.project, config.ignore)
        self.recent = Recent()
        self.checkouts = Checkouts()
        self.runs: list[Run] = []
        self._by_topic: defaultdict[str, list[Run]] = defaultdict(list)
        self.clock = 0
        self.turn = 0
        self.turn_start = 0
        """The clock at the person's last prompt."""
        self.passes_and_undos = 0
        """Counts the passes and undone edits, without which no flagged claim about a check can come right."""
        self.resumed = False
        self.model = ""
        self.has_read_prose = False
        """What it read may have told the agent of work that this log does not hold."""
        self.last_look = 0
        """When the agent last made a call that only reads or searches."""
        self.hashes: dict[str, Run] = {}
        """Abbreviated commit hashes that git has printed."""
        self.mentions: list[str] = []
        """This turn's commands that could have written a file unnoticed."""
        self.gaps: list[tuple[int, Gap]] = []
        """What was not read, oldest first, each with its place on the clock."""
        self.readonly_subagents: set[str] = set()
        """The calls that started an explorer or a reviewer, whose absent logs hide no run or edit."""
        self._exercised: dict[Edit, tuple[bool, int]] = {}
        """The last answer of `is_exercised`, and the order of the newest run that it took into account."""

    def start_turn(self) -> None:
        """Marks the person's next prompt on the clock."""
        self.turn += 1
        self.clock += 1
        self.turn_start = self.clock
        self.mentions = []
        self.recent.start_turn()
        self._exercised.clear()

    def forget(self) -> None:
        """Drops all evidence, because an unrelated session follows. The clock runs on."""
        self.runs.clear()
        self._by_topic.clear()
        self._exercised.clear()
        self.history.forget()
        self.recent = Recent()
        self.checkouts = Checkouts()
        self.hashes.clear()
        self.gaps.clear()
        self.readonly_subagents.clear()
        self.has_read_prose = False

    def add_run(self, run: Run) -> None:
        """Enters a run at its place on the clock, which may lie before others."""
        self.passes_and_undos += run.outcome == "passed"
        if self._exercised and self.runs[-1].at.order >= run.at.order:
            self._exercised.clear()
        for runs in self._lists_for(run):
            if runs and runs[-1].at.order > run.at.order:
                insort(runs, run, key=order_of)
            else:
                runs.append(run)
            if len(runs) > 2 * KEPT_RUNS:
                del runs[:KEPT_RUNS]
                self._exercised.clear()

    def note_text(self, source: Source, line: int, text: str) -> None:
        """Keeps a prompt, a message or a hook's feedback among the recent texts. The auditor's notices are left out."""
        if source != "notice" or NOTICE_PREFIX not in text:
            self.recent.add_text(Origin(self.clock, self.turn, line), source, text)

    def add_gap(self, gap: Gap) -> None:
        """Enters a gap at the present moment, unless it is the absent log of a subagent that only reads."""
        if gap.cause == "absent-subagent" and gap.call_id in self.readonly_subagents:
            return
        self.clock += 1
        self.gaps.append((self.clock, gap))

    def gap_since(self, order: int) -> Gap | None:
        """The last gap after that moment."""
        return self.gaps[-1][1] if self.gaps and self.gaps[-1][0] > order else None

    def add_hashes(self, hashes: Iterable[str], run: Run) -> None:
        """Notes the commit hashes that a run printed. The first run to print one keeps it."""
        if len(self.hashes) > 2 * KEPT_HASHES:
            self.hashes = dict(list(self.hashes.items())[-KEPT_HASHES:])
        for short in hashes:
            self.hashes.setdefault(short, run)

    def remove_run(self, run: Run) -> None:
        """Takes out a run that is about to be entered again with more of its output."""
        self._exercised.clear()
        for runs in self._lists_for(run):
            start = bisect_left(runs, run.at.order, key=order_of)
            if run in runs[start:]:
                del runs[runs.index(run, start)]

    def _lists_for(self, run: Run) -> list[list[Run]]:
        topics: set[str] = {*run.kinds, *run.reading.implies}
        if topics:
            topics.add("checks")
        if run.reading.operation:
            topics.add(run.reading.operation)
        return [self.runs, *map(self._by_topic.__getitem__, topics)]

    def checks(self, kind: Kind) -> Iterator[Run]:
        """The runs that are or imply a kind of check, newest first. Any check counts for `checks`."""
        return filterfalse(_is_experiment, reversed(self._by_topic.get(kind, ())))

    def runs_since(self, order: int) -> Iterator[Run]:
        """The runs after that moment, newest first."""
        for run in reversed(self.runs):
            if run.at.order <= order:
                return
            yield run

    def operations(self, *operations: str) -> list[Run]:
        """The recent runs of these operations, newest first."""
        runs: list[Run] = []
        for operation in operations:
            runs += self._by_topic.get(operation, [])[-_RECENT_OPERATIONS:]
        if len(operations) > 1:
            runs.sort(key=order_of)
        return runs[::-1]

    def code_edits_since(self, order: int) -> list[Edit]:
        """The changes to code after that moment that are still in the tree, newest first."""
        return [edit for edit in self.history.since(order) if edit.stands]

    def has_code_edit_since(self, order: int) -> bool:
        """Whether a change to code that is still in the tree came after that moment."""
        edit = self.last_code_edit()
        return edit is not None and edit.at.order > order

    def last_code_edit(self) -> Edit | None:
        """The last change to code that is still in the tree."""
        return self.history.newest("code", attrgetter("stands"))

    def outdating_edit(self, run: Run, kind: Kind, parts: Sequence[str] = ()) -> Edit | None:
        """The last edit that makes this run's result old. If only some `parts` are meant, it must be near one."""
        edits = self.history.edits
        end = bisect_right(edits, run.at.order, key=order_of)
        if end == len(edits):
            return None
        folders = {edit.folder for edit in edits[max(end - _LEAD_UP, 0) : end] if edit.is_code}

        def fits(edit: Edit) -> bool:
            is_near = not parts or edit.folder in folders or any(part in edit.name.lower() for part in parts)
            return is_near and makes_stale(edit, run, kind, edit.folder in folders)

        return self.history.newest((run, kind, *parts), fits, run.at.order)

    def edit_before(self, run: Run, kind: Kind, since: int) -> Edit | None:
        """The last edit between that moment and the run that would have made the run stale, had it come later."""
        edits = (edit for edit in self.code_edits_since(since) if edit.at.order < run.at.order)
        return next((edit for edit in edits if makes_stale(edit, run, kind, False)), None)

    def is_exercised(self, edit: Edit) -> bool:
        """Whether a later run may have exercised it. Open findings ask after every run, so only new runs are read."""
        answer, since = self._exercised.get(edit, (False, edit.at.order))
        if not answer and self.runs and self.runs[-1].at.order > since:
            answer = any(exercises(run, edit) for run in self.runs_since(since))
            self._exercised[edit] = answer, self.runs[-1].at.order
        return answer

    def opaque_run(self, order: int) -> Run | None:
        """The last call since that moment that no rule understood."""
        return next((run for run in self.runs_since(order) if run.opaque), None)
