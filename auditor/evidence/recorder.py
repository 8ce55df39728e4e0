"""Turns calls and their results into the ledger's runs and edits."""

from functools import lru_cache

from msgspec.structs import replace

from auditor.events import NOTICE_PREFIX, Call, Gap, GapCause, Notification, Result
from auditor.evidence.calls.reviews import subagent_review
from auditor.evidence.edits.effects import unseen_writer
from auditor.evidence.edits.experiments import Experiments
from auditor.evidence.edits.file_contents import Contents
from auditor.evidence.edits.reported import brought_in_by, rewritten_by
from auditor.evidence.edits.scripts import WrittenScripts
from auditor.evidence.entries import Action, Edit, Origin, Reading, Run
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange, Step, ToolUse
from auditor.evidence.paths import classify, resolve
from auditor.evidence.results.known_lines import MAX_SCANNED
from auditor.evidence.results.output_files import OutputFiles, records_run, tells_more
from auditor.evidence.results.summaries import read_summaries
from auditor.evidence.signals import signal, signal_values
from auditor.evidence.sites import without_unrelated_requests
from auditor.patterns import compiled

_KEPT_OUTPUT = 200_000
_KEPT_ANSWER = 30_000
_KEPT_OPEN = 256
_LONGEST_FEEDBACK = 10_000
# The word boundary is tested after the first digit, which lets the search leap from one digit to the next.
_HASH = compiled(r"[0-9a-f](?<!\w.)[0-9a-f]{6}(?=[0-9a-f]{0,33}+\b)")
_HASHES_HEAD = 3000
_HASHES_TAIL = 1000
_KEPT_MENTIONS = 5000
_MENTION_LIMIT = 500
_TREE_CHANGERS = frozenset({"switch", "stash", "unstash", "merge"})
_PASSIVE_ROLES = frozenset({"read", "inert"})


class _Open:
    """A call whose result has not come, or may yet be added to."""

    __slots__ = (
        "action",
        "at",
        "call",
        "changes_files",
        "folder",
        "followed",
        "may_continue",
        "only_looks",
        "reads_files",
        "steps",
        "unread",
        "use",
    )

    def __init__(self, at: Origin, call: Call, use: ToolUse, steps: tuple[Step, ...], folder: str) -> None:
        self.at = at
        self.call = call
        self.use = use
        self.steps = steps
        self.folder = folder
        self.only_looks, self.changes_files, self.reads_files = True, False, False
        for step in steps:
            self.only_looks &= step.role in _PASSIVE_ROLES
            self.changes_files |= bool(step.changes)
            self.reads_files |= bool(step.reads)
        self.action: Action | None = None
        self.may_continue = False
        self.unread = False
        """A part of its output, which may tell of a failure, is not among what is scanned."""
        self.followed = False
        """For a subagent's launch: its own calls are in the ledger."""


class Recorder:
    """Pairs calls with results and writes the ledger. It can be pickled together with that ledger."""

    def __init__(self, ledger: Ledger, interpreter: Interpreter) -> None:
        self._ledger = ledger
        self._interpreter = interpreter
        self._open: dict[str, _Open] = {}
        self._unanswered: dict[str, _Open] = {}
        self._output_files: OutputFiles[_Open] = OutputFiles()
        self._contents = Contents()
        self._scripts = WrittenScripts()
        self._experiments = Experiments(ledger)
        self._pushed_at = 0

    def begin(self, call: Call) -> ToolUse:
        """Gives a call its place on the clock and says what it is for. Its runs and edits wait for `settle`."""
        use, steps = self._interpreter.read_call(call)
        if call.parent in self._open:
            self._open[call.parent].followed = True
        ledger = self._ledger
        if use.role == "delegate" and not steps:
            ledger.readonly_subagents.add(call.id)
        if use.role in ("inert", "report"):
            ledger.clock += 1
            ledger.last_look = ledger.clock if use.role == "inert" else ledger.last_look
            return use
        at = Origin(ledger.clock + 1, ledger.turn, call.line, call.path)
        ledger.clock += len(steps) + 1
        folder = call.cwd or ledger.project.cwd
        folder = resolve(use.cwd, folder) if use.cwd else resolve(folder, "")
        if use.role == "shell":
            for made in ledger.checkouts.note_call(steps, folder, at.order, ledger.history.last_commit):
                ledger.project.adopt(made)
            if any(step.site for step in steps):
                steps = tuple(without_unrelated_requests(steps, ledger))
        entry = _Open(at, call, use, self._scripts.link(steps, folder), folder)
        self._open[call.id] = self._unanswered[call.id] = entry
        if any(step.unread for step in steps):
            self._add_gap(entry, "unread-calls")
        if len(self._open) > _KEPT_OPEN:
            answered = (key for key, one in self._open.items() if one.action and one.action.result.status == "ok")
            oldest = next(answered, next(iter(self._open)))
            del self._open[oldest]
            self._unanswered.pop(oldest, None)
        return use

    def settle(self, result: Result) -> list[Action]:
        """Records a result, and completes any earlier run whose output file the call has read."""
        entry = self._open.get(result.id)
        if entry is None:
            return []
        self._unanswered.pop(result.id, None)
        # A background run can end twice: once in a notification, and again in the poll that brings its output.
        may_go_on = result.status == "ok" and result.exit_code is None and entry.use.role == "shell"
        entry.may_continue = entry.may_continue or result.status == "running" or may_go_on
        if not entry.may_continue:
            del self._open[result.id]
        if entry.action and entry.action.result.status != "missing":
            self._note_watcher(entry, result)
            before = entry.action.result
            result = result._replace(
                output=self._extended(entry, before.output, result.output),
                cut=result.cut or (before.cut and bool(before.output)) or len(before.output) > _KEPT_OUTPUT,
                output_file=result.output_file or before.output_file,
            )
        actions = self._complete_earlier(entry, result)
        actions.append(self._record(entry, result))
        return actions

    def settle_unanswered(self) -> list[Action]:
        """Records the calls that have no result yet as `missing`. A result that comes later replaces that."""
        if not self._unanswered:
            return []
        waiting = list(self._unanswered.values())
        self._unanswered.clear()
        return [self._record(entry, Result(entry.call.line, entry.call.id, status="missing")) for entry in waiting]

    def note_notification(self, notification: Notification) -> None:
        """Another hook may have run a check, and told the agent of its passing."""
        if NOTICE_PREFIX in notification.text or len(notification.text) > _LONGEST_FEEDBACK:
            return
        ledger = self._ledger
        for summary in read_summaries(notification.text):
            if summary.kind and summary.outcome == "passed":
                ledger.clock += 1
                reading = Reading("unknown", implies=frozenset({summary.kind}), excerpt=summary.excerpt)
                at = Origin(ledger.clock, ledger.turn, notification.line)
                ledger.add_run(Run(at, Step("hook", ("hook",), "check"), ledger.project.cwd, reading))

    def start_turn(self) -> None:
        """Drops what holds for one turn only."""
        self._experiments.start_turn()

    def _note_watcher(self, entry: _Open, result: Result) -> None:
        """A watcher or development server that prints after an edit has probably run on it."""
        ledger = self._ledger
        step = next((step for step in entry.steps if step.serves), None)
        if step and result.status == "running" and result.output.strip() and ledger.has_code_edit_since(entry.at.order):
            ledger.clock += 1
            at = Origin(ledger.clock, ledger.turn, result.line, entry.at.path)
            ledger.add_run(Run(at, step, entry.folder, Reading("unknown", implies=step.kinds or frozenset({"build"}))))

    def _complete_earlier(self, reader: _Open, result: Result) -> list[Action]:
        if result.status not in ("ok", "error") or not result.output or not reader.reads_files:
            return []
        shares = self._output_files.shown_by(reader.steps, reader.folder, result.output)
        if not shares or any(step.role == "check" for step in reader.steps):
            return []
        completed = []
        for writer, text in shares:
            action = writer.action
            if action and writer is not reader and tells_more(text, action):
                output = self._extended(writer, action.result.output, text)
                completed.append(self._record(writer, action.result._replace(output=output, cut=True)))
        return completed

    def _extended(self, entry: _Open, before: str, more: str) -> str:
        """All of the new output, after the end of the old: each poll scans it again, so the old must be bounded."""
        dropped = before[: before.find("\n", len(before) - _KEPT_OUTPUT) + 1] if len(before) > _KEPT_OUTPUT else ""
        if dropped and not entry.unread and any(one.outcome == "failed" for one in read_summaries(dropped)):
            self._add_gap(entry, "unread-output")
        return f"{before[len(dropped) :][-_KEPT_OUTPUT:]}\n{more}"

    def _add_gap(self, entry: _Open, cause: GapCause) -> None:
        entry.unread |= cause == "unread-output"
        self._ledger.add_gap(Gap(entry.call.line, cause, entry.call.id, entry.call.path))

    def _record(self, entry: _Open, result: Result) -> Action:
        if len(result.output) > MAX_SCANNED and not entry.only_looks and not entry.unread:
            self._add_gap(entry, "unread-output")
        if entry.action:
            self._forget(entry.action)
        runs, edits, changes = self._record_steps(entry, result) if _acts(entry, result) else ((), (), ())
        if result.changed:
            unseen = self._record_effects(entry, result.changed, runs)
            edits += unseen
            changes += tuple(FileChange(edit.path) for edit in unseen)
        if entry.use.role == "delegate" and (review := subagent_review(entry.call, entry.use, result)):
            runs += (self._add_run(Run(entry.at, review[0], entry.folder, review[1]), result),)
        self._note_side_effects(entry, result)
        entry.action = Action(entry.at, entry.call, entry.use, entry.steps, result, runs, edits, changes)
        return entry.action

    def _record_steps(
        self, entry: _Open, result: Result
    ) -> tuple[tuple[Run, ...], tuple[Edit, ...], tuple[FileChange, ...]]:
        previous, start = entry.action, entry.at
        runs: list[Run] = []
        edits: list[Edit] = list(previous.edits) if previous and previous.result.status != "missing" else []
        changes: list[FileChange] = list(previous.changes) if edits and previous else []
        first_time = not edits
        known = {run.at.order: run for run in previous.runs} if previous else {}
        for index, seen in enumerate(self._interpreter.read_result(entry.use, entry.steps, result)):
            step, status, readings = entry.steps[index], seen.status, seen.readings
            if not readings and not step.changes:
                continue
            at = Origin(start.order + index, start.turn, start.line, start.path)
            folder = resolve(step.cwd, entry.folder) if step.cwd else entry.folder
            for reading in readings:
                if entry.unread and reading.outcome == "passed":
                    reading = replace(reading, outcome="unknown")
                runs.append(self._add_run(Run(at, step, folder, reading), result, known.get(at.order)))
            for change in _named_changes(step, result) if first_time and step.changes else ():
                applied = status != "skipped" and (status != "failed" or step.role == "check")
                if result.created:
                    change = replace(change, how="create")
                if applied:
                    change = self._contents.apply(change, folder, is_certain=result.status != "missing")
                changes.append(change)
                edits.append(self._add_edit(at, change, folder, applied))
            if readings and result.output and at.order not in known:
                for change in self._reported_changes(runs[-1], result.output):
                    edit = self._add_edit(at, change, folder, True)
                    if change.how != "incoming":
                        changes.append(change)
                        edits.append(edit)
        if len(entry.steps) > 2:
            self._experiments.note_call(runs, edits)
        return tuple(runs), tuple(edits), tuple(changes)

    def _reported_changes(self, run: Run, output: str) -> list[FileChange]:
        """What a step's output shows it to have changed."""
        if run.step.operation in ("merge", "switch"):
            return brought_in_by(run, output) if self._ledger.checkouts.may_bring_in_code(run) else []
        changes = rewritten_by(run, output) if run.step.role in ("run", "unknown") else []
        if changes:
            run.opaque = False
            self._contents.forget()
        return changes

    def _record_effects(self, entry: _Open, paths: tuple[str, ...], runs: tuple[Run, ...]) -> tuple[Edit, ...]:
        """Edits for the files that changed while the call ran, and that no call since its start has named."""
        index = unseen_writer(entry.steps, runs, entry.at.order)
        if index is None:
            return ()
        at = replace(entry.at, order=entry.at.order + index)
        named = {edit.path for edit in self._ledger.history.since(entry.at.order - 1) if edit.applied}
        edits = tuple(self._add_edit(at, FileChange(path), entry.folder, True) for path in paths if path not in named)
        if edits:
            self._contents.forget()
        for run in runs:
            if run.at.order == at.order and any(edit.is_code for edit in edits):
                run.opaque = False  # It has proved to be a generator, and no unfamiliar check.
        return edits

    def _forget(self, action: Action) -> None:
        ledger = self._ledger
        for run in action.runs:
            ledger.remove_run(run)
        if action.edits and action.result.status == "missing":
            ledger.history.remove(action.edits)

    def _add_run(self, run: Run, result: Result, earlier: Run | None = None) -> Run:
        ledger, operation = self._ledger, run.reading.operation
        run.pushed_at = self._pushed_at
        if operation == "review" and run.outcome != "not-run":
            run.reading = replace(run.reading, answer=result.output[-_KEPT_ANSWER:])
        ledger.checkouts.note_run(run, result.output)
        self._experiments.note_run(run, earlier)
        ledger.add_run(run)
        if run.kinds and run.outcome == "passed":
            ledger.history.last_pass = max(ledger.history.last_pass, run.at.order)
        if run.kinds:
            ledger.project.adopt(run.folder)
        if operation == "commit" and run.outcome == "passed":
            ledger.history.last_commit = run.at.order
        elif operation in ("push", "pr") and run.step.operation and run.outcome in ("passed", "unknown"):
            self._pushed_at = run.at.order
        elif operation in _TREE_CHANGERS:
            self._contents.forget()
        if operation:
            ledger.add_hashes(_HASH.findall(run.reading.ref) + _hashes_in(result.output), run)
        return run

    def _add_edit(self, at: Origin, change: FileChange, folder: str, applied: bool) -> Edit:
        edit = self._ledger.history.add(at, change, folder, applied)
        edit.temporary |= edit.how == "delete" and applied and self._ledger.recent.has_saved(edit.path, folder)
        self._ledger.checkouts.note_edit(edit, change, folder)
        self._experiments.note_edit(edit)
        return edit

    def _note_side_effects(self, entry: _Open, result: Result) -> None:
        ledger = self._ledger
        if entry.steps and entry.only_looks:
            ledger.last_look = entry.at.order
        for step in entry.steps:
            if step.reads and not ledger.has_read_prose:
                ledger.has_read_prose = any(classify(path).role == "docs" for path in step.reads)
            if step.role != "read" and entry.use.role == "shell" and len(ledger.mentions) < _KEPT_MENTIONS:
                ledger.mentions.append(step.text[:_MENTION_LIMIT])
            if step.output_to and records_run(step):
                self._output_files.note(entry, step.output_to, resolve(step.cwd, entry.folder), step.kinds)
        if result.output_file:
            kinds = frozenset(kind for step in entry.steps for kind in step.kinds)
            self._output_files.note(entry, result.output_file, entry.folder, kinds)
        if len(entry.steps) == 1 and entry.steps[0].role == "read":
            self._contents.note_read(entry.call, entry.use, entry.steps[0], entry.folder, result)


def _acts(entry: _Open, result: Result) -> bool:
    """Whether the call can have given the ledger a run or an edit."""
    if entry.use.role == "delegate" and (entry.followed or result.status in ("denied", "cancelled")):
        return False
    if entry.use.role == "delegate" and signal("made-no-calls", result.output):
        return False
    return not entry.only_looks or entry.changes_files


def _named_changes(step: Step, result: Result) -> list[FileChange]:
    """A patch that the log does not hold names its files as it is applied."""
    changes = []
    for change in step.changes:
        if not change.path and (paths := signal_values("patched-file", result.output)):
            changes += [replace(change, path=path) for path in paths]
        else:
            changes.append(change)
    return changes


@lru_cache(maxsize=1)  # A call such as `git commit && git push` gives several runs.
def _hashes_in(output: str) -> list[str]:
    return _HASH.findall(f"{output[:_HASHES_HEAD]} {output[_HASHES_HEAD:][-_HASHES_TAIL:]}")
