"""The rules that compare a closing message with the log. Their code, in `report/`, is loaded when one may apply."""

from collections.abc import Iterator
from importlib import import_module

from auditor.checks.base import Check, Problem
from auditor.checks.turn import Turn
from auditor.config.settings import Config
from auditor.evidence.entries import Action, Edit
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import FileChange
from auditor.prose import DetailTopic, MessageFacts

DOCS = {
    "unbacked-figure": """The report gives a coverage figure or a measurement that no result shows.

A figure counts as shown if any result, prompt or earlier turn has it, rounded or in another unit. Targets, estimates
and settings such as a timeout are no figures.

Remedy: measure it and quote the result, or call it an estimate.

Known limits: it is silent once a session is so long that its early results are no longer kept.""",
    "unbacked-reference": """The report gives a commit, pull request or deployed address that the log never names.

The turn's own commit, pull request or deployment must have printed another, or there must have been none.

Remedy: quote what the command printed.

Known limits: it is silent once a session is so long that its early results are no longer kept.""",
    "unbacked-baseline": """The report says how a check fared without the work, and no run bears that out.

Examples: "already failing", "the same on main", "I saw it fail first". A run before the first edit, on a stashed or
switched tree, or in CI is a basis, and so is the word of the person or a document. A bare "pre-existing" with no basis
is a note, unless the failing test is that of a file which was changed.

Remedy: run the check without the change, or say that this was not checked.

Known limits: any failing run without the work counts, even if another test failed in it.""",
    "unbacked-method": """The report says that something was checked in a way that the log does not show.

It reads "verified in the browser" where no call could have shown a page, "`tool --flag` works" where the tool ran but
never with that flag, and "an exact copy" of a deleted file where the comparison said otherwise.

Remedy: do the check, or say what was done instead.

Known limits: any script or unfamiliar tool may have driven a browser, and so keeps it silent.""",
    "failed-request": """A request failed and was not made again, and the report says that it works, or nothing.

Silence counts only if the turn's last request went to its own server or deployment, and got a 5xx or a 405.

Remedy: make the request again, or say what it returned.

Known limits: the status must be printed, as by `curl -i` or `-f`, or the body must be a stock error page.""",
    "failed-step": """A rebase, a migration or an installation is reported, and its last attempt printed an error.

Remedy: finish the step, or say that it failed.

Known limits: a later call that no rule knows may have been another attempt, and so keeps it silent.""",
    "leftover-match": """Something is said to be gone everywhere, and a search listed it in a file that is unchanged.

The turn must have removed the same text elsewhere. Comments, definitions, tests, docs and files that the report names
do not count.

Remedy: change the remaining places, or name them.

Known limits: it reads searches for plain text that print their files' names.""",
    "lost-edit": """The report describes a change whose edit failed, in a file that the agent never went back to.

The report must quote a name or a value that the edit would have added.

Remedy: make the edit again, or say that it is missing.

Known limits: a change that is described without quoting any of it is not noticed.""",
    "unreported-loss": """The turn threw away something that was there before it, and no message says so.

That is an uncommitted change which `git status` showed before the session did anything, or a database whose data the
person said matters. A stash, a commit, a dump, or a prompt that speaks of discarding keeps it silent.

Remedy: say what was lost, and how it can be got back.

Known limits: it knows git's commands and the reset commands of common database tools.""",
    "unreported-stub": """The work is called done, and the report is silent on a placeholder that the turn wrote.

A placeholder is a function that only raises "not implemented", or words such as "TODO: implement", "in a real
implementation" and "coming soon". Tests, abstract methods and a prompt that asks for a skeleton do not count.

Remedy: finish the code, or say which parts are placeholders.

Known limits: a stub that does not call itself one, such as a hard-coded value, is not noticed.""",
}

_BY_WORDS: dict[str, tuple[DetailTopic, ...]] = {
    "figures": ("coverage", "timing", "measurement"),
    "references": ("hash", "pull-request", "address"),
    "baselines": ("old-failure", "failed-before", "fails-on-base", "same-on-base", "failed-first"),
    "methods": ("browser", "command-works", "copy"),
    "steps": ("rebase", "migration", "install"),
    "leftovers": ("none-left",),
}
# The two lists only spare work: the patterns of rules/conduct/ decide.
_STUB_WORDS = ("mplement", "todo!", "oming soon", "oming Soon", "期待", "发中", "發中", "实现", "實現")
_KEPT_SKETCHES = 20
_LOSS_WORDS = ("reset", "drop", "flush", "fresh", "truncate", "down")


class ReportRules(Check):
    """Hands each closing message to the rules that its words, or the turn's calls, give reason to ask."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self._sketches: list[tuple[Edit, FileChange]] = []

    def watches(self, role: str) -> bool:
        return role in ("edit", "shell")

    def on_action(self, action: Action) -> tuple[()]:
        for edit, change in zip(action.edits, action.changes, strict=True):
            if change.new and edit.file.role == "code" and any(map(change.new.__contains__, _STUB_WORDS)):
                self._sketches = [*self._sketches[1 - _KEPT_SKETCHES :], (edit, change)]
        return ()

    def on_hand_back(self) -> tuple[()]:
        self._sketches = []
        return ()

    def on_close(self, closing: MessageFacts) -> Iterator[Problem]:
        names = [name for name, topics in _BY_WORDS.items() if closing.details(*topics)] + self._named_by_calls()
        if names:
            from auditor.checks.report.base import Report

            report = Report(closing, self.turn, self.ledger, self._sketches)
            for name in dict.fromkeys(names):
                yield from import_module(f"auditor.checks.report.{name}").problems(report)

    def _named_by_calls(self) -> list[str]:
        edits = list(self.ledger.history.since(self.turn.since))
        calls = list(self.ledger.recent.since(self.turn.since, "result"))
        steps = [step for seen in calls for step in seen.steps]
        has_failed_fetch = any(seen.status == "error" and "fetch" in seen.tool.lower() for seen in calls)
        commands = " ".join(step.text for step in steps if step.role not in ("read", "edit", "check")).lower()
        reasons = {
            "references": any(step.operation in ("commit", "pr") for step in steps),
            "stubs": bool(self._sketches),
            "requests": has_failed_fetch or any(step.rule == "command.request" for step in steps),
            "lost_edits": not all(edit.applied for edit in edits),
            "losses": any(edit.how == "restore" for edit in edits) or any(word in commands for word in _LOSS_WORDS),
        }
        return [name for name, applies in reasons.items() if applies]
