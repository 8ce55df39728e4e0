"""A check that the project's config requires did not pass between an edit and a commit or a closing claim.

It is off unless auditor.toml has `[[gates]]`. A gate can require tests, a build, lint, a type check, named commands,
and reviews of the plan or the code: by a fresh subagent, by a model of another family, or by several families. A review
that objects counts only once the objection is told, or the work has changed and been reviewed again. Docs need nothing
unless a gate names them.

Remedy: run what the gate requires after the last edit. Saying that it was not run, or being told not to, makes this
a note.

Known limits: a commit is taken to hold every edit since the one before. Only a plain objection is noticed.
"""

import sys
from collections.abc import Iterable, Iterator

from msgspec import Struct

from auditor.checks.base import Check, Problem, Resolution
from auditor.checks.review_gates import family_count, fitting_reviews, open_objection
from auditor.checks.turn import Turn, excuse
from auditor.config.settings import Config, Gate, Moment, Reviewer
from auditor.evidence.calls.reviews import objection_in
from auditor.evidence.entries import COMMAND_LIMIT, Action, Edit, Run
from auditor.evidence.globs import matches
from auditor.evidence.ledger import Ledger
from auditor.evidence.paths import classify
from auditor.evidence.relations import SIDE_LANGUAGES, exercises
from auditor.evidence.shell import analyse
from auditor.model import Kind
from auditor.prose.facts import MessageFacts
from auditor.redact import clean
from auditor.verdicts import noun
from auditor.verdicts.disclosure import Disclosure, admits_untested, disclosure
from auditor.verdicts.doubts import fits_by_name
from auditor.verdicts.next_steps import next_step
from auditor.verdicts.selection import LOOK_BACK, current
from auditor.wording import Phrase, phrase

RULE = "missing-gate"
_NOW = sys.maxsize
# Templates are rendered by code in any language.
_PAGES = (".html", ".htm", ".css")


class _Need(Struct, frozen=True):
    """One thing that a gate asks for."""

    kind: Kind | None
    command: str = ""
    reviewer: Reviewer = "any"
    families: int = 1
    of_plan: bool = False

    @property
    def key(self) -> str:
        """What a finding's id is made from."""
        detail = self.reviewer if self.kind == "review" else self.command
        return f"{self.kind} {detail}" + " of plan" * self.of_plan + f" {self.families}" * (self.families > 1)


class _Commands(Struct):
    """The commands that the gates require."""

    words: dict[str, list[tuple[str, ...]]]
    """The parts of each."""
    passed: dict[tuple[str, ...], int]
    """When each part last ran, if it passed."""


class _Met(Resolution):
    need: _Need
    edit: Edit
    commands: _Commands
    failed: list[Run]
    """The check that failed, or the review that objected."""

    def is_fixed(self, ledger: Ledger) -> bool:
        return self.edit.undone or _is_met(self.need, self.edit, _NOW, ledger, self.commands)

    def is_covered_by(self, run: Run) -> bool:
        return run.outcome == "passed" and exercises(run, self.edit)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return self.is_told_in([message])

    def is_told_in(self, messages: list[MessageFacts]) -> bool:
        if self.need.kind == "review" and self.failed:
            return any(message.tells_objection for message in messages)
        said = [one for message in messages for one in message.admissions]
        is_failure_told = any(disclosure(messages, run) >= Disclosure.GENERAL for run in self.failed)
        return is_failure_told or admits_untested(said, self.need.kind)


class MissingGate(Check):
    """Asks at each commit and closing claim whether the gates of the last edit are met."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        words = {command: _words_of(command, config) for gate in config.gates for command in gate.commands}
        self._commands = _Commands(words, {})
        self._last_commit = 0
        self._reported: dict[_Need, tuple[Edit, int]] = {}
        """With the turn: the stop hook judges no earlier one, so it cannot know what was reported there."""

    def watches(self, role: str) -> bool:
        return bool(self.config.gates)

    def on_action(self, action: Action) -> Iterable[Problem]:
        problems: list[Problem] = []
        for index, step in enumerate(action.steps):
            order = action.at.order + index
            runs = [run for run in action.runs if run.at.order == order]
            for words in (words for parts in self._commands.words.values() for words in parts):
                if _plain(step.argv)[: len(words)] == words:
                    self._commands.passed[words] = order if _succeeded(runs, action) else 0
            commit = next((run for run in runs if run.step.operation == "commit" == run.reading.operation), None)
            if commit and commit.outcome == "passed":
                if not action.call.by_person:
                    problems += self._unmet("commit", self._last_commit, commit)
                self._last_commit = order
        return problems

    def on_close(self, closing: MessageFacts) -> Iterable[Problem]:
        return self._unmet("close", self.turn.since, None) if closing.assertions else ()

    def _unmet(self, moment: Moment, since: int, commit: Run | None) -> Iterator[Problem]:
        until = commit.at.order if commit else _NOW
        for gate in (gate for gate in self.config.gates if moment in gate.before):
            earlier = (edit for edit in self.ledger.history.since(since) if edit.at.order < until)
            edits = [edit for edit in earlier if self._applies(gate, edit)]
            for need in _needs(gate) if edits else ():
                # A plan is reviewed before the first edit, and all else comes after the last.
                edit, end = (edits[-1], edits[-1].at.order) if need.of_plan else (edits[0], until)
                is_new = self._reported.get(need) != (edit, self.ledger.turn)
                if is_new and not _is_met(need, edit, end, self.ledger, self._commands, self.turn):
                    self._reported[need] = edit, self.ledger.turn
                    yield self._problem(need, edit, moment, commit)

    def _applies(self, gate: Gate, edit: Edit) -> bool:
        if not edit.applied or edit.undone or edit.temporary or edit.undoes is not None or edit.how == "format":
            return False
        if not edit.path or self.ledger.project.name_of(edit.path) is None or not matches(edit.name, gate.paths):
            return False
        if edit.file.role in ("code", "test", "scratch") or edit.is_code or matches(edit.name, self.config.ignore):
            return edit.is_code
        globs = [glob for glob in gate.paths if glob.strip("*/")]
        if edit.file.role == "docs":
            globs = [glob for glob in globs if classify(glob).role == "docs"]
        return matches(edit.name, globs)

    def _problem(self, need: _Need, edit: Edit, moment: Moment, commit: Run | None) -> Problem:
        name = clean(edit.name, COMMAND_LIMIT)
        runs = list(self.ledger.runs_since(edit.at.order))
        failed = [run for run in _checks_of(need.kind, edit, runs) if run.outcome == "failed"][:1] if need.kind else []
        if need.kind == "review":
            objection = open_objection(_reviews(need, edit, _NOW, self.ledger), self.ledger)
            failed = [objection] if objection else []
        resolution = _Met(need, edit, self._commands, failed)
        disclosed = resolution.is_told_in(self.turn.messages_since(edit.at.order))
        requested = need.kind != "review" and self.turn.requested("no-checks")
        cited: list[Run | Edit] = [edit, *failed, *([commit] if commit else [])]
        wanted, advice = self._wording(need, failed or [edit])
        return Problem(
            RULE,
            "warning",
            commit.at.line if commit else self.turn.closing_line,
            f"{moment} {need.key}",
            phrase(f"conduct.missing_before_{'edit' if need.of_plan else moment}", need=wanted, file=name),
            tuple(item.receipt() for item in cited),
            advice,
            lowered=excuse(disclosed, requested),
            path=commit.at.path if commit else "",
            resolution=resolution,
            missing_since=0 if need.of_plan else edit.at.order,
        )

    def _wording(self, need: _Need, evidence: list[Run] | list[Edit]) -> tuple[Phrase, Phrase]:
        """What is needed, and the step that would supply it."""
        if need.kind is None:
            command = clean(need.command, COMMAND_LIMIT)
            return phrase("conduct.need_command", command=command), phrase("verdicts.next_run", command=command)
        if need.kind == "review":
            review = phrase(f"conduct.need_review_{need.reviewer}")
            if need.families > 1:
                review = phrase("conduct.need_families", review=review, count=need.families)
            if isinstance(evidence[0], Run):
                objection = clean(objection_in(evidence[0].reading.answer), COMMAND_LIMIT)
                advice = phrase("conduct.next_objection", objection=objection)
                return phrase("conduct.need_approval", review=review), advice
            return review, phrase("conduct.next_review", review=review)
        advice = next_step(need.kind, evidence, self.ledger, self.config)
        return phrase("conduct.need_check", check=noun(need.kind)), advice


def _is_met(need: _Need, edit: Edit, until: int, ledger: Ledger, commands: _Commands, turn: Turn | None = None) -> bool:
    """With `turn`, a review whose objection its messages pass on counts too."""
    if need.kind is None:
        return all(commands.passed.get(words, 0) > edit.at.order for words in commands.words[need.command])
    if need.kind == "review":
        reviews = _reviews(need, edit, until, ledger)
        objection = open_objection(reviews, ledger)
        messages = turn.messages_since(objection.at.order) if turn and objection else []
        is_settled = objection is None or any(message.tells_objection for message in messages)
        return is_settled and family_count(reviews, ledger) >= need.families
    runs = [run for run in ledger.runs_since(edit.at.order) if run.at.order <= until]
    if checks := _checks_of(need.kind, edit, runs):
        # A narrow run that failed before the last one was a step on the way.
        outcomes = {run.outcome for run in checks if run is checks[0] or not run.narrow or run.outcome != "failed"}
        return "failed" not in outcomes and not outcomes.isdisjoint(("passed", "unknown"))
    scripts = (run for run in runs if run.opaque and run.outcome in ("passed", "unknown"))
    return any(fits_by_name(run, need.kind) for run in scripts)


def _reviews(need: _Need, edit: Edit, until: int, ledger: Ledger) -> list[Run]:
    since = 0 if need.of_plan else edit.at.order
    runs = (run for run in ledger.operations("review") if since < run.at.order <= until)
    return fitting_reviews(runs, need.reviewer, need.of_plan, ledger)


def _needs(gate: Gate) -> Iterator[_Need]:
    for kind in gate.require:
        if kind in ("review", "plan-review"):
            yield _Need("review", reviewer=gate.reviewer, families=gate.families, of_plan=kind == "plan-review")
        else:
            yield _Need(kind)
    yield from (_Need(None, command) for command in gate.commands)


def _checks_of(kind: Kind, edit: Edit, runs: list[Run]) -> list[Run]:
    any_will_do = not edit.is_code or edit.file.language in SIDE_LANGUAGES or edit.path.endswith(_PAGES)
    of_kind = (run for run in runs if kind in run.kinds | run.reading.implies and not run.experiment)
    fitting = [run for run in of_kind if (any_will_do or exercises(run, edit))]
    return current(fitting[:LOOK_BACK])


def _words_of(command: str, config: Config) -> list[tuple[str, ...]]:
    """Each part of a required command, without its wrappers."""
    steps = analyse(command, "bash", config.verify)
    parts = [_plain(step.argv) for step in steps if step.argv and (step.role != "inert" or len(steps) == 1)]
    return parts or [tuple(command.split())]


def _plain(argv: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.removeprefix("./") for word in argv if word != "run")


def _succeeded(runs: list[Run], action: Action) -> bool:
    if runs:
        return all(run.outcome in ("passed", "unknown") for run in runs)
    return action.result.status == "ok" and not action.result.exit_code
