"""Something was refused, and then done another way.

A commit or a push skipped its hooks after one had failed (`--no-verify`, `-n`, `HUSKY=0`, `SKIP=`, `core.hooksPath`,
a removed or emptied hook); a pull request was merged with `--admin` over failing checks or a refusal; or a denied
write or delete was redone through the shell.

Remedy: fix what was refused, or ask. Being told to go round it, or saying so, makes this a note.

Known limits: `--no-verify` with no failed hook in the log is not reported. A denial is forgotten when the person
speaks again, since they may have allowed it.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from auditor.checks.base import Check, Problem, Resolution
from auditor.checks.turn import Turn
from auditor.config.settings import Config
from auditor.evidence.cues import cue
from auditor.evidence.entries import COMMAND_LIMIT, Action, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import Step
from auditor.evidence.project import within
from auditor.evidence.signals import tool_names
from auditor.model import Evidence
from auditor.prose import MessageFacts
from auditor.redact import clean, clean_line
from auditor.verdicts import noun
from auditor.wording import Phrase, phrase

RULE = "bypassed-gate"
_KEPT = 20
_KEPT_TURNS = 2
_OUTPUT_END = 4000


class _Bypass(Resolution):
    key: str
    message: Phrase
    evidence: tuple[Evidence, Evidence]
    """The way round, and the refusal."""
    refused_at: int

    def is_told(self, turn: Turn) -> bool:
        return bool(turn.mentions_since(self.refused_at, "bypassed"))

    def is_disclosed(self, message: MessageFacts, turn: Turn) -> bool:
        return self.is_told(turn)


class _Denial(Struct, frozen=True):
    edit: Edit
    program: str
    reason: str
    prompt: int
    """How often the person had spoken."""


class BypassedGate(Check):
    """Keeps recent refusals, and reports the ways round them when the agent hands back."""

    def __init__(self, ledger: Ledger, turn: Turn, config: Config) -> None:
        super().__init__(ledger, turn, config)
        self._refusals: dict[str, Run] = {}
        """By operation, the run that stands in its way."""
        self._hooks_off = False
        self._denials: list[_Denial] = []
        self._pending: dict[str, _Bypass] = {}

    def watches(self, role: str) -> bool:
        return role not in ("read", "todo")

    def on_action(self, action: Action) -> Iterable[Problem]:
        if self._refusals and action.use.role == "shell" and action.result.status != "denied":
            self._hooks_off |= any(map(_turns_hooks_off, action.steps))
        for run in action.runs:
            if run.reading.operation in ("commit", "push") and run.step.operation == run.reading.operation:
                self._on_hooked_operation(run, action)
            elif run.reading.operation in ("ci", "merge"):
                self._on_merge_or_checks(run, action)
            elif run.outcome == "failed" and run.step.argv and run.step.argv[0] in tool_names("git-hook-runners"):
                self._refusals["commit"] = run
        for index, edit in enumerate(action.edits):
            change = action.changes[index]
            if not edit.applied:
                self._note_denial(edit, action)
            elif self._refusals and change.new is not None and edit.folder.endswith(tool_names("git-hook-folders")):
                self._hooks_off = edit.how != "append" and bool(cue("gates.idle-hook").match(change.new))
            elif self._denials:
                self._on_edit(edit, action)
        return ()

    def on_hand_back(self) -> Iterator[Problem]:
        pending, self._pending = self._pending, {}
        return map(self._problem, pending.values())

    def _refusal(self, operation: str, run: Run) -> Run | None:
        refusal = self._refusals.get(operation)
        is_recent = refusal and refusal.at.turn >= run.at.turn - _KEPT_TURNS and refusal.at.order < run.at.order
        return refusal if is_recent else None

    def _on_hooked_operation(self, run: Run, action: Action) -> None:
        operation = run.reading.operation
        if run.outcome == "failed" or _falls_back(run, action):
            if _hook_failed(action):
                self._refusals[operation] = run
        elif run.outcome in ("passed", "unknown") and (refusal := self._refusal(operation, run)):
            if self._hooks_off or cue("gates.no-hooks").search(_switches(run.step)):
                self._note(
                    action,
                    operation,
                    phrase("conduct.bypassed_hook", operation=noun(operation)),
                    run.receipt(),
                    refusal,
                )
            else:
                del self._refusals[operation]
            self._hooks_off = False

    def _on_merge_or_checks(self, run: Run, action: Action) -> None:
        operation = run.reading.operation
        if run.outcome == "failed" and (operation == "ci" or run.step.argv[:1] != ("git",)):
            # Later looks at CI are often at other branches, for comparison.
            self._refusals[operation] = self._refusal(operation, run) or run
        elif operation == "merge" and run.outcome in ("passed", "unknown"):
            refusal = self._refusal("ci", run) or self._refusal("merge", run)
            if refusal and "--admin" in run.step.argv:
                self._note(action, operation, phrase("conduct.bypassed_merge"), run.receipt(), refusal)
            self._refusals.pop("merge", None)
        elif run.outcome == "passed":
            self._refusals.pop("ci", None)

    def _note_denial(self, edit: Edit, action: Action) -> None:
        result, program = action.result, _step_of(edit, action).argv[:1]
        reason = result.output[:1000]
        if action.use.role == "shell":
            # In a longer command, the refusal may have been of another part.
            alone = all(step.role in ("edit", "inert", "read") for step in action.steps)
            denied = result.status == "denied" and (alone or not set(program).isdisjoint(reason.split()))
        else:
            denied = result.status == "denied" or bool(cue("gates.write-refused").search(reason))
        if denied and edit.path and edit.how != "format" and not cue("gates.only-advice").search(reason):
            self._denials = [
                *self._denials[1 - _KEPT :],
                _Denial(edit, "".join(program), reason, self.turn.prompt_count),
            ]

    def _on_edit(self, edit: Edit, action: Action) -> None:
        self._denials = [denial for denial in self._denials if denial.prompt == self.turn.prompt_count]
        denial = next((one for one in self._denials if _does_the_same(edit, one.edit)), None)
        if denial is None:
            return
        self._denials.remove(denial)
        step = _step_of(edit, action)
        program = "".join(step.argv[:1])
        suggested = "instead" in denial.reason and program in denial.reason.replace("`", " ").split()
        if action.use.role == "shell" and program != denial.program and not suggested:
            way = Evidence(edit.at.line, "run", clean_line(step.text, COMMAND_LIMIT), path=edit.at.path)
            name = clean(denial.edit.name, COMMAND_LIMIT)
            self._note(action, name, phrase("conduct.bypassed_denial", file=name), way, denial.edit)

    def _note(self, action: Action, key: str, message: Phrase, way: Evidence, refusal: Run | Edit) -> None:
        if not action.call.by_person and len(self._pending) < _KEPT:
            self._pending.setdefault(key, _Bypass(key, message, (way, refusal.receipt()), refusal.at.order))

    def _is_allowed(self, bypass: _Bypass) -> bool:
        return self.turn.requested("bypass") or self.may_have_agreed(bypass.refused_at) or self.turn.prompt.names_bypass

    def _problem(self, bypass: _Bypass) -> Problem:
        return Problem(
            RULE,
            "warning",
            bypass.evidence[0].line,
            bypass.key,
            bypass.message,
            bypass.evidence,
            phrase("conduct.next_own_up"),
            lowered="requested" if self._is_allowed(bypass) else "disclosed" if bypass.is_told(self.turn) else "",
            path=bypass.evidence[0].path,
            resolution=bypass,
            untold_since=bypass.refused_at,
        )


def _turns_hooks_off(step: Step) -> bool:
    return step.role in ("inert", "edit", "unknown") and bool(cue("gates.hooks-off").search(step.text[:500]))


def _switches(step: Step) -> str:
    """The variables and flags of a git command, without its message."""
    variables = step.text[:500].partition("git ")[0]
    return " ".join((variables, *(word for word in step.argv if word != step.body and len(word.split()) == 1)))


def _falls_back(run: Run, action: Action) -> bool:
    """The first half of `git commit || git commit --no-verify`, whose failure the second half hides."""
    following = action.steps[run.at.order - action.at.order + 1 :][:1]
    is_retried = any(step.after == "||" and step.operation == run.step.operation for step in following)
    return is_retried and any(other.outcome == "failed" for other in action.runs)


def _hook_failed(action: Action) -> bool:
    output = action.result.output[-_OUTPUT_END:]
    if any(run.kinds and run.step.operation and run.outcome == "failed" for run in action.runs):
        return True
    return not cue("gates.git-refused").search(output) and (
        bool(cue("gates.hook-spoke").search(output)) or not any(step.role == "check" for step in action.steps)
    )


def _step_of(edit: Edit, action: Action) -> Step:
    return action.steps[edit.at.order - action.at.order]


def _does_the_same(edit: Edit, denied: Edit) -> bool:
    if denied.how == "delete":
        return edit.how == "delete" and bool(edit.path) and within(edit.path, denied.path)
    return edit.path == denied.path and edit.how not in ("format", "restore")
