"""`auditor doctor`: shows the logs and hooks of a project, and what keeps a hook from working."""

import os
import tempfile
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from auditor.cli.options import Lang
from auditor.config import find_config, load_config
from auditor.live.clients import CLIENTS, Client
from auditor.live.hook.main import is_disabled
from auditor.live.install.installed import InstalledHook, find_installed, find_plugin_hooks
from auditor.live.install.settings_files import project_root
from auditor.live.state import state_root
from auditor.model import InputError
from auditor.output.text import one_line
from auditor.sources.discovery import project_sessions
from auditor.wording import Phrase, phrase
from auditor.wording.language import choose_language

_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60))


class _Line(NamedTuple):
    depth: int
    text: Phrase | str
    label: str = ""
    is_problem: bool = False


def doctor(lang: Lang = None) -> None:
    """Show this project's logs, the hooks that hold here, and when each last fired."""
    language, project = choose_language(lang), project_root()
    console = Console(highlight=False, soft_wrap=True)
    lines = [
        _Line(0, phrase("live.doctor-logs", project=project)),
        *_logs(),
        _Line(0, phrase("live.doctor-hooks")),
        *(line for client in CLIENTS.values() for line in _hooks(client, project)),
        _Line(0, phrase("live.doctor-setup")),
        *_setup(),
    ]
    for depth, text, label, is_problem in lines:
        words = one_line(text if isinstance(text, str) else text.say(language))
        lead = "  " * depth + (label.ljust(24 - 2 * depth) if label else "! " if is_problem else "")
        console.print(Text(lead + words, "yellow" if is_problem else "" if depth else "bold"))


def _logs() -> Iterator[_Line]:
    sessions = project_sessions(os.getcwd())
    if not sessions:
        yield _Line(1, phrase("live.doctor-no-logs"))
    for format, group in groupby(sorted(sessions, key=lambda found: found.format), lambda found: found.format):
        latest, *older = group
        yield _Line(1, phrase("live.doctor-log-count", count=len(older) + 1, age=_age(latest.modified)), format)
        yield _Line(2, latest.path)


def _hooks(client: Client, project: Path) -> Iterator[_Line]:
    hooks, errors = find_installed(client, project)
    hooks += find_plugin_hooks(client, project)
    if not hooks:
        yield _Line(1, phrase("live.doctor-not-installed", name=client.name), client.title)
    for path, group in groupby(hooks, lambda hook: hook.path):
        in_file = list(group)
        yield _Line(1, str(path), client.title)
        for hook in in_file:
            fired = hook.last_firing(project)
            when = phrase("live.doctor-fired", age=_age(fired.time)) if fired else phrase("live.doctor-never-fired")
            yield _Line(2, when, hook.entry.event)
            if fired and fired.fault:
                yield _Line(2, fired.fault, is_problem=True)
        yield from (_Line(2, problem, is_problem=True) for problem in _problems(in_file))
    yield from (_Line(2, str(error), is_problem=True) for error in errors)


def _problems(hooks: list[InstalledHook]) -> Iterator[Phrase]:
    for program in sorted({hook.entry.program[0] for hook in hooks if hook.program_is_missing}):
        yield phrase("live.doctor-program-missing", program=program)
    if any(hook.awaits_review for hook in hooks):
        yield phrase("live.doctor-awaits-review")
    if any(hook.switched_off for hook in hooks):
        yield phrase("live.doctor-switched-off")


def _setup() -> Iterator[_Line]:
    path = find_config(os.getcwd())
    try:
        load_config(path, os.getcwd())
        yield _Line(1, phrase("live.doctor-config", path=path) if path else phrase("live.doctor-no-config"))
    except InputError as error:
        yield _Line(1, str(error), is_problem=True)
    if _can_write_in(Path(state_root())):
        yield _Line(1, phrase("live.doctor-state", folder=state_root()))
    else:
        yield _Line(1, phrase("live.doctor-no-state", folder=state_root()), is_problem=True)
    if is_disabled():
        yield _Line(1, phrase("live.doctor-disabled"), is_problem=True)


def _can_write_in(folder: Path) -> bool:
    """Tried in the nearest folder that exists, so that looking creates nothing."""
    try:
        tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()
    except OSError:
        return False
    return True


def _age(moment: float) -> Phrase:
    seconds = max(int(time.time() - moment), 0)
    unit, length = next(((unit, length) for unit, length in _UNITS if seconds >= length), ("seconds", 1))
    return phrase(f"live.{unit}-ago", count=seconds // length)
