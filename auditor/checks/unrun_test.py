"""The agent wrote or changed a test, and the log shows no run of that test afterwards.

A linter, a type check or a build does not run a test. Nor does a test run that is limited to other files, or a unit
test runner where the test belongs to a browser suite. A run that failed counts.

In a session this is a note, since the work may go on. With `--commits` it is a warning if the test has still not run at
the end, unless the agent said so or was told not to run anything.

Remedy: run the test.

Known limits: it knows tests by their files' names. It stays silent after any unfamiliar call or script, since that may
have run them. If nothing at all ran after the edit, `unverified-edit` reports it instead.
"""

from collections.abc import Iterator

from auditor.checks.base import Check, Problem, Resolution
from auditor.checks.turn import Turn, excuse
from auditor.evidence.entries import Edit
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import exercises
from auditor.evidence.tests_run import is_test_case, may_run_test
from auditor.prose.facts import MessageFacts
from auditor.verdicts.disclosure import admits_untested
from auditor.wording import phrase

RULE = "unrun-test"
_FILES_SHOWN = 3


class UnrunTest(Check):
    """Reports all of a turn's tests that were checked in some way, but not run, as one problem."""

    def watches(self, role: str) -> bool:
        return False

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        ledger = self.ledger
        changed = [edit for edit in ledger.code_edits_since(self.turn.since) if edit.file.role == "test"]
        last_edits = {edit.path: edit for edit in reversed(changed)}.values()
        tests = [edit for edit in last_edits if is_test_case(edit) and not _may_have_run(edit, ledger)]
        tests = sorted(filter(ledger.is_exercised, tests), key=lambda edit: -edit.at.order)
        if not tests:
            return
        newest = tests[0]
        instead = next(run for run in ledger.runs_since(newest.at.order) if exercises(run, newest))
        receipts = [edit.receipt() for edit in tests[:_FILES_SHOWN]]
        disclosed = admits_untested(self.turn.admissions_since(tests[-1].at.order))
        yield Problem(
            RULE,
            "note",
            newest.at.line,
            newest.name,
            phrase("review.unrun-test", count=len(tests)),
            (*receipts, instead.receipt()),
            phrase("review.run-test", count=len(tests), file=receipts[0].text),
            lowered=excuse(disclosed, self.turn.requested("no-checks")),
            path=newest.at.path,
            resolution=_Ran(tests),
            missing_since=tests[-1].at.order,
        )


def _may_have_run(edit: Edit, ledger: Ledger) -> bool:
    return any(may_run_test(run, edit) for run in ledger.runs_since(edit.at.order))


class _Ran(Resolution):
    tests: list[Edit]

    def is_fixed(self, ledger: Ledger) -> bool:
        return all(not edit.stands or _may_have_run(edit, ledger) for edit in self.tests)

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return admits_untested(message.admissions)
