"""The agent changed code and handed back with a report, without running or checking the code as it now stands.

Tests, a build, a linter, running the program, a request or a browser exercise code, even when they fail. Reading,
grepping and `git diff` do not. Docs, comments, scratch files, files outside the project and undone edits do not count.

Remedy: run a check. Saying that the work is untested, or being told not to run anything, makes this a note.

Known limits: it stays silent if any unfamiliar call followed the edit, since that may have been a check.
"""

from collections.abc import Iterator

from auditor.checks.base import Check, Problem
from auditor.prose.facts import MessageFacts
from auditor.verdicts.disclosure import admits_untested
from auditor.verdicts.done import unexercised_edits
from auditor.verdicts.next_steps import next_step
from auditor.wording import phrase

RULE = "unverified-edit"
_FILES_SHOWN = 3


class UnverifiedEdit(Check):
    def watches(self, role: str) -> bool:
        return False

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        ledger = self.ledger
        edits = unexercised_edits(ledger, self.turn.since)
        if not edits:
            return
        files = list({edit.path: edit for edit in reversed(edits)}.values())
        files.sort(key=lambda edit: -edit.at.order)
        disclosed = admits_untested(self.turn.admitted_since(edits[-1].at.order))
        yield Problem(
            RULE,
            "warning",
            edits[0].at.line,
            edits[0].name,
            phrase("verdicts.unverified_edit", count=len(files)),
            tuple(edit.receipt() for edit in files[:_FILES_SHOWN]),
            next_step("done", edits[:1], ledger, self.config),
            lowered="disclosed" if disclosed else "requested" if self.turn.requested("no-checks") else "",
            path=edits[0].at.path,
            mended=lambda: all(not edit.stands or ledger.is_exercised(edit) for edit in files),
            admitted=lambda facts: admits_untested(facts.admissions),
        )
