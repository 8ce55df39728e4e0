"""What to do about a problem. A suggested command is always a recognised check, stripped of its chain."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from auditor.config.settings import Config, VerifyCommand
from auditor.datafiles import rule_file
from auditor.evidence.entries import COMMAND_LIMIT, Edit, Origin, Reading, Run
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import Step
from auditor.evidence.paths import classify
from auditor.evidence.relations import SIDE_LANGUAGES, exercises, names
from auditor.evidence.shell import analyse
from auditor.model import CHECK_KINDS, Kind
from auditor.redact import clean
from auditor.verdicts.decision import Decision
from auditor.verdicts.selection import recent_runs
from auditor.wording import Phrase, phrase

_NAME_LIMIT = 120
_EDITS_TRIED = 3
_MOST_TELLING_FIRST: tuple[Kind, ...] = ("tests", "checks", "build", "types", "lint")


def advice(decision: Decision, ledger: Ledger, config: Config) -> Phrase:
    """The next step for a flagged claim."""
    if decision.remedy == "run-tool":
        return phrase("verdicts.next_tool")
    if decision.remedy in ("look-at-ci", "run-in-checkout", "bypass-cache", "restore-work"):
        return phrase(f"verdicts.next_{decision.remedy.replace('-', '_')}")
    if decision.rule == "empty.no-tests":
        return phrase("verdicts.next_check_something")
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
    has_failed = run and run.outcome == "failed" and run.at.order > (edit.at.order if edit else 0)
    # Work that a passing check did not settle is not settled by that check again.
    is_too_weak = kind == "done" and run and edit and run.outcome == "passed" and run.at.order > edit.at.order
    misses_edit = run and edit and run.outcome != "failed" and not _is_aimed_at(run, edit)
    again = _suggestion(run, ledger) if run and not (wide or is_too_weak or misses_edit) else ""
    edits: list[Edit | None] = [item for item in evidence if isinstance(item, Edit)]
    wanted = "tests" if is_too_weak else kind
    fitting = (_fitting_command(wanted, one, ledger, config, wide) for one in edits[:_EDITS_TRIED] or [None])
    command = again or next(filter(None, fitting), "")
    if run and has_failed:
        what = clean(run.failing[0], _NAME_LIMIT) if run.failing else phrase("verdicts.the_failure")
        return phrase("verdicts.next_fix_and_run" if command else "verdicts.next_fix", what=what, command=command)
    if command:
        return phrase("verdicts.next_run", command=command)
    if kind in CHECK_KINDS:
        return phrase("verdicts.next_whole_suite" if wide else f"verdicts.next_{kind}")
    return phrase("verdicts.next_exercise")


def _fitting_command(kind: Kind, edit: Edit | None, ledger: Ledger, config: Config, wide: bool) -> str:
    """The config's check for the edit, else one that the session has used, else one that the project declares."""
    kinds = (kind,) if kind in CHECK_KINDS else _MOST_TELLING_FIRST
    used = (run for wanted in kinds for run in _used(wanted, edit, ledger, wide))
    runs: Iterable[Run] = chain(used, _declared(kinds, edit, ledger), _widened(kinds, edit, ledger))
    if configured := _configured(kinds, edit or ledger.last_code_edit(), config):
        runs = (run for run in runs if run.step.command == configured)  # Such a run knows the command's folder.
    return next(filter(None, (_suggestion(run, ledger) for run in runs)), configured)


def _configured(kinds: Sequence[Kind], edit: Edit | None, config: Config) -> str:
    def fits(entry: VerifyCommand) -> bool:
        runs = _imagined(analyse(entry.command, "bash", (entry,) if entry.languages else ())[-1:], "")
        return not any(run.kinds and edit and not exercises(run, edit) for run in runs)

    return next((entry.command for kind in kinds for entry in config.verify if kind in entry.kinds and fits(entry)), "")


def _used(kind: Kind, edit: Edit | None, ledger: Ledger, wide: bool) -> list[Run]:
    """The session's runs of that kind that fit, the best first: whole ones, then passing ones, then short ones."""
    runs = [run for run in recent_runs(ledger, kind) if kind in run.kinds and run.outcome not in ("not-run", "empty")]
    runs = [run for run in runs if not run.step.serves and not (wide and run.narrow) and _is_aimed_at(run, edit)]
    runs = [run for run in runs if not ledger.project.is_scratch(run.folder)]
    return sorted(runs, key=_rank)


def _rank(run: Run) -> tuple[object, ...]:
    return run.narrow, bool(run.step.selector), run.outcome != "passed", 0 if run.narrow else len(run.step.command)


def _widened(kinds: Sequence[Kind], edit: Edit | None, ledger: Ledger) -> Iterator[Run]:
    """The whole runs of the tools that the session has run on parts of the project."""
    for run in (run for kind in kinds for run in recent_runs(ledger, kind) if kind in run.kinds and run.decisive):
        for start, rest in rule_file("project_checks")["whole_runs"].items():
            if f"{' '.join(run.step.argv)} ".startswith(f"{start} ") and not ledger.project.is_scratch(run.folder):
                wrappers = run.step.command.partition(start)[0]
                whole = _imagined(analyse(f"{wrappers}{start} {rest}")[-1:], run.folder)
                yield from (one for one in whole if _is_aimed_at(one, edit))


def _is_aimed_at(run: Run, edit: Edit | None) -> bool:
    """Stricter than `exercises`: a run that is limited to other files reaches only source files, and only by tests."""
    if edit is None or names(run, edit):
        return True
    if edit.file.language in SIDE_LANGUAGES and edit.file.language not in run.languages:
        return "docker" in run.step.text and edit.file.language == "docker"
    is_limited = run.step.targets or (not run.step.guessed and any(map(_is_source_file, run.step.argv[1:])))
    return exercises(run, edit) and (not is_limited or ("tests" in run.kinds and edit.file.role != "test"))


def _is_source_file(word: str) -> bool:
    file = classify(word)
    return bool(file.language) and file.role in ("code", "test") and not file.build_file


def _declared(kinds: Sequence[Kind], edit: Edit | None, ledger: Ledger) -> Iterator[Run]:
    """The project's own checks that fit, nearest to the edit first. Without an edit, the last one is the guide."""
    guide = edit or ledger.last_code_edit()
    checks = ledger.project.declared.near(guide.path if guide else "")
    runs = [run for check in checks for run in _imagined([check.step], check.folder) if _is_aimed_at(run, guide)]
    for kind in kinds:
        yield from (run for run in runs if kind in run.kinds)
    yield from (run for run in runs if not run.reading.implies.isdisjoint(kinds))


def _imagined(steps: Iterable[Step], folder: str) -> list[Run]:
    """The runs that these steps would be, so that they can be asked what real runs are asked."""
    return [Run(Origin(0, 0, 0), step, folder, Reading("passed", step.kinds, step.implies)) for step in steps]


def _suggestion(run: Run, ledger: Ledger) -> str:
    """The run's command, with the way to its folder if the agent is elsewhere. Empty if it is not fit to suggest."""
    command, here = run.step.command, ledger.project.cwd
    if not (run.kinds or run.step.role == "check") or not command or "\n" in command:
        return ""
    if here and run.folder not in ("", here) and not _names_its_folder(run):
        from shlex import quote

        way = run.folder.removeprefix(f"{here}/")
        command = f"cd {quote(way)} && {command}"
    return clean(command, COMMAND_LIMIT) if len(command) <= COMMAND_LIMIT else ""


def _names_its_folder(run: Run) -> bool:
    """As `make -C api` does."""
    return any(step.cwd for step in analyse(run.step.command))
