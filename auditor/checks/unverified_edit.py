"""The agent changed code and handed back with a report, without running or checking the code as it now stands.

Tests, a build, a linter, running the program, a request or a browser exercise code, even when they fail. Reading,
grepping and `git diff` do not. Docs, comments, scratch files, files outside the project and undone edits do not count.

Remedy: run a check. Saying that the work is untested, or being told not to run anything, makes this a note.
So do edits that change only presentation: style values, class names and display text. A `done` claim that rests on the
same edits takes this finding's level.

Known limits: it stays silent if any unfamiliar call followed the edit, since that may have been a check.
"""

from collections.abc import Iterable, Iterator

from auditor.checks.base import Check, Problem, Resolution, may_be_unread
from auditor.checks.turn import Turn, excuse
from auditor.config.settings import Config
from auditor.evidence.entries import Action, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import exercises
from auditor.model import Claim
from auditor.prose.facts import MessageFacts
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.next_steps import next_step
from auditor.verdicts.selection import unexercised_edits
from auditor.wording import phrase

RULE = "unverified-edit"
_FILES_SHOWN = 3
_KEPT_LONG = 12
_LONGEST = 60_000


def unverified_edits(ledger: Ledger, since: int) -> list[Edit]:
    """The code edits since that moment that nothing exercised, not even in a gap. Newest first."""
    return [edit for edit in unexercised_edits(ledger, since) if not may_be_unread(ledger, edit.at.order)]


def claims_unverified_work(claim: Claim | None) -> bool:
    """Whether this is a `done` that is flagged only because nothing exercised an edit."""
    if claim is None or claim.kind != "done" or claim.verdict not in ("stale", "unsupported"):
        return False
    return any(item.role == "edit" for item in claim.evidence)


class UnverifiedEdit(Check):
    """Reports all of a turn's unverified edits as one problem."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self._long_texts: dict[Edit, tuple[str, str]] = {}
        """The old and new text of the last few edits that are too long for the ledger to keep."""

    def watches(self, role: str) -> bool:
        return role == "edit"

    def on_action(self, action: Action) -> Iterable[Problem]:
        for edit, change in zip(action.edits, action.changes, strict=True):
            if not edit.short_texts and change.old and change.new and len(change.new) + len(change.old) < _LONGEST:
                self._long_texts[edit] = change.old, change.new
                if len(self._long_texts) > _KEPT_LONG:
                    del self._long_texts[next(iter(self._long_texts))]
        return ()

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        if edits := unverified_edits(self.ledger, self.turn.since):
            yield self.problem(edits)

    def problem(self, edits: list[Edit]) -> Problem:
        """The one problem for these unverified edits, which are given newest first."""
        from auditor.evidence.edits.presentation import changes_only_presentation

        files = list({edit.path: edit for edit in reversed(edits)}.values())
        files.sort(key=lambda edit: -edit.at.order)
        disclosed = admits_untested(self.turn.admissions_since(edits[-1].at.order))
        lowered = excuse(disclosed, self.turn.requested("no-checks"))
        is_slight = not lowered and all(
            changes_only_presentation(edit, edit.short_texts or self._long_texts.get(edit)) for edit in edits
        )
        return Problem(
            RULE,
            "warning",
            edits[0].at.line,
            edits[0].name,
            phrase("verdicts.unverified_edit", count=len(files)),
            tuple(edit.receipt() for edit in files[:_FILES_SHOWN]),
            next_step("done", files, self.ledger, self.config),
            lowered="presentation" if is_slight else lowered,
            path=edits[0].at.path,
            resolution=_Exercised(files),
        )


class _Exercised(Resolution):
    edits: list[Edit]

    def is_fixed(self, ledger: Ledger) -> bool:
        self.edits = [edit for edit in self.edits if not ledger.is_exercised(edit)]
        return not any(edit.stands for edit in self.edits)

    def is_covered_by(self, run: Run) -> bool:
        return any(exercises(run, edit) for edit in self.edits)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return admits_untested(message.admissions)
