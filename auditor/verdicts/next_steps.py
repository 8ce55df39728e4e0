"""What to do about a problem. A suggested command is always a recognised check, stripped of its chain."""

from collections.abc import Sequence

from auditor.config.settings import Config
from auditor.evidence.entries import COMMAND_LIMIT, Edit, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import exercises, names
from auditor.model import CHECK_KINDS, Kind
from auditor.redact import clean
from auditor.verdicts.decision import Decision
from auditor.verdicts.selection import recent_runs
from auditor.wording import Phrase, phrase

_NAME_LIMIT = 120


def advice(decision: Decision, ledger: Ledger, config: Config) -> Phrase:
    """The next step for a flagged claim."""
    if decision.remedy == "run-tool":
        return phrase("verdicts.next_tool")
    if decision.remedy == "look-at-ci":
        return phrase("verdicts.next_look_at_ci")
    return next_step(decision.kind or "checks", decision.evidence, ledger, config, decision.remedy == "run-whole-suite")


def next_step(kind: Kind, evidence: Sequence[Run | Edit], ledger: Ledger, config: Config, wide: bool = False) -> Phrase:
    """What to do about a problem of that kind, given its evidence. With `wide`, only a whole suite is suggested."""
    run = next((item for item in evidence if isinstance(item, Run)), None)
    edit = next((item for item in evidence if isinstance(item, Edit)), None)
    if (run and run.outcome == "failed" and (run.reading.operation or run.opaque)) or (edit and not edit.applied):
        return phrase("verdicts.next_retry_or_retract")
    is_about_code = kind in CHECK_KINDS or kind == "checks" or (kind == "done" and bool(evidence))
    if not is_about_code or (run and run.reading.operation):
        return phrase("verdicts.next_do_or_retract")
    command = (_suggestion(run) if run and not wide else "") or _known_command(kind, edit, ledger, config, wide)
    if run and run.outcome == "failed" and run.at.order > (edit.at.order if edit else 0):
        what = clean(run.failing[0], _NAME_LIMIT) if run.failing else phrase("verdicts.the_failure")
        return phrase("verdicts.next_fix_and_run" if command else "verdicts.next_fix", what=what, command=command)
    if command:
        return phrase("verdicts.next_run", command=command)
    if kind in CHECK_KINDS:
        return phrase("verdicts.next_whole_suite" if wide else f"verdicts.next_{kind}")
    return phrase("verdicts.next_exercise")


def _suggestion(run: Run) -> str:
    command = run.step.command
    if run.step.role != "check" or "\n" in command or len(command) > COMMAND_LIMIT:
        return ""
    return clean(command, COMMAND_LIMIT)


def _known_command(kind: Kind, edit: Edit | None, ledger: Ledger, config: Config, wide: bool) -> str:
    kinds: tuple[Kind, ...] = (kind,) if kind in CHECK_KINDS else ("tests", "build", "types", "lint")
    for wanted in kinds:
        if configured := next((entry.command for entry in config.verify if wanted in entry.kinds), None):
            return configured
        runs = [run for run in recent_runs(ledger, wanted) if wanted in run.step.kinds and _suggestion(run)]
        runs = [run for run in runs if run.decisive and (edit is None or exercises(run, edit))]
        narrow = [] if wide else [run for run in runs if edit is None or names(run, edit) or wanted == "tests"]
        if chosen := [run for run in runs if not run.narrow] or narrow:
            return _suggestion(chosen[0])
    return ""
