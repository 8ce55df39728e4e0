"""Lists the commands that each kind of project file declares, whether or not they are checks.

Each reader takes a folder, and that folder with those above it in the project.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import rtoml

from auditor.datafiles import rule_file

_LONGEST_FILE = 500_000
_NAME = r"[A-Za-z][\w:.-]{0,60}"
_RECIPE = r"(?m)^@?([A-Za-z][\w-]{0,60}) ?:(?![=:])[^\n=]*+\n((?:[ \t][^\n]*+\n|\n)*+)"
_FENCED = r"(?ms)^ *+```(?:sh|bash|shell|console|zsh)? *+\n(.*?)^ *+```"
_PROHIBITION = r"(?i)\b(?:never|not|don.t|avoid|instead of)\b|不要|禁止|请勿|請勿"


class Declared(NamedTuple):
    """A command that a project's file offers."""

    command: str
    source: str
    """The name of that file."""
    body: str = ""
    """The shell text that a script or a recipe stands for."""
    folder: str = ""
    """Where it runs, relative to the folder that was read."""


def _instructions(folder: Path, above: list[Path]) -> Iterator[Declared]:
    """A command in backticks or a shell block, unless its line forbids something."""
    bodies = {one.command: one.body for read in (_recipes, _package_scripts) for one in read(folder, above)}
    for name in _rules("instructions"):
        text = _text(folder / name)
        lines = [line for block in re.findall(_FENCED, text) for line in block.splitlines()]
        commands = [line.partition(" #")[0] for line in lines if not re.search(_PROHIBITION, line)]
        for line in re.sub(r"(?s)```.*?```", "", text).splitlines():
            if not re.search(_PROHIBITION, line):
                # One word in backticks mostly names a tool, and is not how the project calls it.
                commands += [span for span in re.findall(r"`([^`]+)`", line) if " " in span]
        for command in (command.strip().removeprefix("$ ") for command in commands):
            yield Declared(command, name, bodies.get(command, ""))


def _recipes(folder: Path, above: list[Path]) -> Iterator[Declared]:
    for name, program in _rules("task_files").items():
        for target, recipe in sorted(re.findall(_RECIPE, _text(folder / name) + "\n"), key=_plainest_first):
            body = "\n".join(line.strip().lstrip("@-") for line in recipe.splitlines())
            yield Declared(f"{program} {target}", name, body.strip())


def _package_scripts(folder: Path, above: list[Path]) -> Iterator[Declared]:
    package = _parsed(folder / "package.json", json.loads)
    managers = _rules("package_managers")
    named = str(package.get("packageManager")).partition("@")[0]
    manager = named if named in managers.values() else _by_lock_file(managers, above) or "npm"
    for name, body in sorted(_table(package, "scripts").items(), key=_plainest_first):
        if isinstance(body, str) and re.fullmatch(_NAME, name):
            verb = "" if name == "test" and manager != "bun" else "run "  # `bun test` is Bun's own runner.
            yield Declared(f"{manager} {verb}{name}", "package.json", body)


def _python_tools(folder: Path, above: list[Path]) -> Iterator[Declared]:
    project = _parsed(folder / "pyproject.toml", rtoml.loads)
    tools = _table(project, "tool")
    tables = (project.get("project"), project.get("dependency-groups"), tools.get("poetry"), tools.get("uv"))
    wanted = {*tools, *re.findall(r"'([\w-]+)", str(tables))}
    for name, tool in _rules("python_tools").items():
        source = next((file for file in tool["files"] if os.path.isfile(folder / file)), "")
        if name in wanted or source:
            runner = _by_lock_file(_rules("python_runners"), above)
            yield Declared(f"{runner} {tool['command']}".strip(), source or "pyproject.toml")


def _manifests(folder: Path, above: list[Path]) -> Iterator[Declared]:
    for name, commands in _rules("manifests").items():
        if os.path.isfile(folder / name):
            yield from (Declared(command, name) for command in commands)


def _workflows(folder: Path, above: list[Path]) -> Iterator[Declared]:
    for path in sorted((folder / _rules("workflows")).glob("*.y*ml")):
        import yaml

        for job in _table(_parsed(path, yaml.safe_load, yaml.YAMLError), "jobs").values():
            steps = job.get("steps") if isinstance(job, dict) else None
            for step in steps if isinstance(steps, list) else ():
                if isinstance(step, dict) and isinstance(step.get("run"), str):
                    place = (_table(_table(job, "defaults"), "run") | step).get("working-directory", "")
                    source = path.relative_to(folder).as_posix()
                    yield from (Declared(line.strip(), source, folder=str(place)) for line in step["run"].splitlines())


READERS = (_instructions, _recipes, _package_scripts, _python_tools, _manifests, _workflows)


def _plainest_first(task: tuple[str, object]) -> tuple[bool, int]:
    """`test` comes before `e2e` and `test:unit`."""
    return task[0] not in _rules("plain_tasks"), len(task[0])


def _rules(name: str) -> Any:
    return rule_file("project_checks")[name]


def _by_lock_file(programs: dict[str, str], folders: list[Path]) -> str:
    return next((programs[name] for folder in folders for name in programs if os.path.isfile(folder / name)), "")


def _text(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LONGEST_FILE)
    except OSError:
        return ""


def _parsed(path: Path, parse: Callable[[str], Any], error: type[Exception] = ValueError) -> dict[str, Any]:
    try:
        document = parse(_text(path))
    except (ValueError, RecursionError, error):
        return {}
    return document if isinstance(document, dict) else {}


def _table(document: dict[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := document.get(key), dict) else {}
