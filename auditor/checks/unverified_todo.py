"""A to-do such as "run the tests" was ticked, and the log shows no such run.

The run may come at any time from when the item was written to the end of the turn, or earlier if no code has changed
since. A run that failed was still run. Items about writing tests, or about trying things by hand, are not judged.

Remedy: run the check, or leave the item open. Saying that it was not run, or being told not to, makes this a note.

Known limits: it stays silent if an unfamiliar call or a script may have been the check.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.checks.base import Check, Problem, Resolution
from auditor.checks.turn import Turn, excuse
from auditor.config.settings import Config
from auditor.evidence.entries import Action, Origin, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import Todo
from auditor.model import Kind
from auditor.prose import MessageFacts, promised_checks
from auditor.redact import clean
from auditor.verdicts import noun
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.doubts import fits_by_name
from auditor.verdicts.next_steps import next_step
from auditor.wording import phrase

RULE = "unverified-todo"
_KEPT = 200
_TEXT_LIMIT = 200
_ASSIGNED_KEY = r'(?:#|\bid"?[:= ]{1,3}"?)([\w.-]{1,40})'


class _Item(Struct, frozen=True):
    text: str
    written: int
    done: bool


class UnverifiedTodo(Check):
    """Follows the agent's to-do list, and judges the ticks when the agent hands back."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self._items: dict[str, _Item] = {}
        self._ticked: dict[str, Origin] = {}

    def watches(self, role: str) -> bool:
        return role == "todo"

    def on_action(self, action: Action) -> Iterable[Problem]:
        if not action.call.parent and action.result.status in ("ok", "missing"):
            for todo in action.use.todos[:_KEPT]:
                self._note(todo, action)
        return ()

    def _note(self, todo: Todo, action: Action) -> None:
        assigned = None if todo.key else re.search(_ASSIGNED_KEY, action.result.output[:300], re.IGNORECASE)
        key = assigned[1] if assigned else todo.key or todo.text
        known = self._items.pop(key, None)
        text = todo.text[:_TEXT_LIMIT] or (known.text if known else "")
        if known is None or known.text != text:
            # An item first seen ticked records earlier work, for which any run in the log will do.
            known = _Item(text, 0 if todo.done else action.at.order, todo.done and self.ledger.resumed)
        self._items[key] = replace(known, done=todo.done)
        if not todo.done:
            self._ticked.pop(key, None)
        elif not known.done and len(self._ticked) < _KEPT:
            self._ticked[key] = action.at
        if len(self._items) > _KEPT:
            del self._items[next(iter(self._items))]

    def on_hand_back(self) -> Iterator[Problem]:
        ticked, self._ticked = self._ticked, {}
        for key, at in ticked.items():
            item = self._items.get(key)
            missing = [kind for kind in promised_checks(item.text) if not _ran(kind, item, self.ledger)] if item else []
            if item and missing:
                yield self._problem(item, at, missing)

    def _problem(self, item: _Item, at: Origin, missing: list[Kind]) -> Problem:
        text = clean(item.text, _TEXT_LIMIT)
        disclosed = admits_untested(self.turn.admissions_since(item.written))
        return Problem(
            RULE,
            "warning",
            at.line,
            text,
            phrase("conduct.unverified_todo", item=text, check=noun(missing[0])),
            next_step=next_step(missing[0], (), self.ledger, self.config),
            lowered=excuse(disclosed, self.turn.requested("no-checks")),
            resolution=_Ran(item, missing),
            missing_since=_counts_from(item, self.ledger),
        )


class _Ran(Resolution):
    item: _Item
    kinds: list[Kind]

    def is_fixed(self, ledger: Ledger) -> bool:
        return all(_ran(kind, self.item, ledger) for kind in self.kinds)

    def is_covered_by(self, run: Run) -> bool:
        return not run.kinds.isdisjoint(self.kinds)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return admits_untested(message.admissions)


def _counts_from(item: _Item, ledger: Ledger) -> int:
    edit = ledger.last_code_edit()
    return min(item.written, edit.at.order if edit else 0)


def _ran(kind: Kind, item: _Item, ledger: Ledger) -> bool:
    return any(_may_be(run, kind) for run in ledger.runs_since(_counts_from(item, ledger)))


def _may_be(run: Run, kind: Kind) -> bool:
    if run.outcome == "not-run":
        return False
    kinds = run.kinds | run.reading.implies | run.step.kinds | run.step.implies
    if kind in kinds or "checks" in kinds or run.opaque or (kind in ("build", "types") and kinds & {"build", "types"}):
        return True
    return run.step.role == "run" and fits_by_name(run, kind)
