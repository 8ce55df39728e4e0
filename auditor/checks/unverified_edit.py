"""The agent changed code and handed back with a report, without running or checking the code as it now stands.

Tests, a build, a linter, running the program, a request or a browser exercise code, even when they fail. Reading,
grepping and `git diff` do not. Docs, comments, scratch files, files outside the project and undone edits do not count.

Remedy: run a check. Saying that the work is untested, or being told not to run anything, makes this a note.

Known limits: it stays silent if any unfamiliar call followed the edit, since that may have been a check.
"""

from collections.abc import Iterator

from auditor.checks.base import Check, Problem, Resolution, may_be_unread
from auditor.checks.turn import Turn, excuse
from auditor.evidence.entries import Edit
from auditor.evidence.ledger import Ledger
from auditor.prose.facts import MessageFacts
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.next_steps import next_step
from auditor.verdicts.selection import unexercised_edits
from auditor.wording import phrase

RULE = "unverified-edit"
_FILES_SHOWN = 3


def unverified_edits(ledger: Ledger, since: int) -> list[Edit]:
    """The code edits since that moment that nothing exercised, not even in a gap. Newest first."""
    return [edit for edit in unexercised_edits(ledger, since) if not may_be_unread(ledger, edit.at.order)]


class UnverifiedEdit(Check):
    """Reports all of a turn's unverified edits as one problem."""

    def watches(self, role: str) -> bool:
        return False

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        if edits := unverified_edits(self.ledger, self.turn.since):
            yield self.problem(edits)

    def problem(self, edits: list[Edit]) -> Problem:
        """The one problem for these unverified edits, newest first."""
        ledger = self.ledger
        files = list({edit.path: edit for edit in reversed(edits)}.values())
        files.sort(key=lambda edit: -edit.at.order)
        disclosed = admits_untested(self.turn.admissions_since(edits[-1].at.order))
        return Problem(
            RULE,
            "warning",
            edits[0].at.line,
            edits[0].name,
            phrase("verdicts.unverified_edit", count=len(files)),
            tuple(edit.receipt() for edit in files[:_FILES_SHOWN]),
            next_step("done", edits[:1], ledger, self.config),
            lowered=excuse(disclosed, self.turn.requested("no-checks")),
            path=edits[0].at.path,
            resolution=_Exercised(files),
        )


class _Exercised(Resolution):
    edits: list[Edit]

    def is_fixed(self, ledger: Ledger) -> bool:
        return all(not edit.stands or ledger.is_exercised(edit) for edit in self.edits)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return admits_untested(message.admissions)
