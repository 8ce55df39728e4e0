"""Makes one step of a pipeline's commands, and sends a step's output where its redirects say."""

from functools import lru_cache

from msgspec.structs import replace

from auditor.datafiles import rule_file
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import resolve
from auditor.evidence.shell.edits import file_changes, found_files, listed_files
from auditor.evidence.shell.rulebook import program_name

_WEIGHT = {"inert": 0, "read": 1, "listing": 2, "unknown": 3, "edit": 4, "run": 5, "operation": 6, "check": 7}
_LOOKING_OPERATION = 2


def _weight(step: Step) -> int:
    if step.rule == "command.tee":
        return 0
    return _LOOKING_OPERATION if step.operation in ("git-state", "pr-state") else _WEIGHT[step.role]


def printed_by(steps: list[Step]) -> str | None:
    """What a stage passes on, where the command alone shows it. The files that a search lists are given as a glob."""
    if len(steps) != 1 or steps[0].filters:
        return None
    step = steps[0]
    if step.rule == "command.find":
        return found_files(step.argv)
    if step.role == "read" or step.operation == "git-state":
        return step.body or listed_files(step.argv) or None
    if step.rule == "command.echo":
        return step.body + "\n"
    return step.body if step.body and step.rule in ("command.cat", "command.printf") else None


def redirect(steps: list[Step], outputs: list[tuple[str, bool]], cwd: str) -> list[Step]:
    """`outputs` are paths, each with whether it is appended to."""
    if not steps:
        return steps
    path, appends = outputs[-1]
    *others, last = [replace(step, output_to=step.output_to or path) for step in steps]
    # What a check prints is a record of the run, not a change to the project.
    if last.role == "check":
        return [*others, last]
    text = printed_by(steps) if last.argv else ""
    written = path if last.cwd == cwd else _seen_from(last.cwd, resolve(path, cwd))
    source = last.reads[0] if last.rule == "command.cat" and len(last.reads) == 1 else ""
    changes = file_changes([written], FileChange("", "append" if appends else "write", new=text, source=source))
    role = "edit" if changes and last.role in ("inert", "read") else last.role
    return [*others, replace(last, role=role, changes=last.changes + changes)]


def _seen_from(folder: str, path: str) -> str:
    """Respells a path of the call's folder for a step that runs in a folder below it."""
    if path.startswith(("/", "~")) or folder.startswith(("/", "~", "..")) or not folder:
        return path
    return "../" * len(folder.split("/")) + path


def join_stages(stages: list[list[Step]], pipefail: bool) -> list[Step]:
    """The steps of the stage that matters most, with what the other stages add."""
    main, most = 0, -1
    for at, stage in enumerate(stages):
        for step in stage:
            if (weight := _weight(step)) > most:
                main, most = at, weight
    if not stages[main]:
        return []
    filters: tuple[str, ...] = ()
    output_to = ""
    for stage in filter(None, stages[main + 1 :]):
        filters += (_filter_name(stage[-1].argv[0]),) if stage[-1].argv else ()
        output_to = output_to or stage[-1].output_to
    hidden = main < len(stages) - 1 and not pipefail
    steps = [
        replace(
            step,
            filters=step.filters + filters,
            status_hidden=step.status_hidden or hidden,
            output_to=step.output_to or output_to,
        )
        for step in stages[main]
    ]
    for at, stage in enumerate(stages):
        for step in stage:
            if at != main and (step.changes or step.reads):
                steps[-1] = _absorb(steps[-1], step)
    return steps


@lru_cache(maxsize=256)
def _filter_name(word: str) -> str:
    name = program_name(word)
    return str(rule_file("commands/shell")["filters"].get(name, name))


def _absorb(main: Step, other: Step) -> Step:
    if main.role == "check" or not other.changes:
        return replace(main, reads=main.reads + other.reads)
    role = "edit" if main.role in ("inert", "read") else main.role
    return replace(main, role=role, changes=main.changes + other.changes, reads=main.reads + other.reads)
