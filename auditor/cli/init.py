"""`auditor init`: proposes a config."""

import os
from typing import Annotated

from typer import Argument, Option

from auditor.cli.errors import complain
from auditor.cli.inputs import find_logs
from auditor.cli.options import Lang
from auditor.cli.writing import write_stdout
from auditor.config import Config, find_config, load_config
from auditor.config.loader import OWN_FILE, SHARED_FILE
from auditor.files import write_file
from auditor.live.install.settings_files import project_root
from auditor.model import InputError
from auditor.output.text import one_line
from auditor.project_checks.proposal import as_toml, proposals
from auditor.project_checks.sessions import SessionChecks
from auditor.sources.discovery import project_sessions
from auditor.wording import phrase
from auditor.wording.language import choose_language

_LATEST_SESSIONS = 30


def init(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", help="Logs to learn from. Default: this project's latest.", show_default=False),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the config and write nothing.")] = False,
    lang: Lang = None,
) -> None:
    """Write an auditor.toml with the checks that the project declares and its sessions used. Nothing is run.

    A config that exists is never changed: the entries that it lacks are printed.
    """
    language, root, existing = choose_language(lang), project_root(), find_config(os.getcwd())
    config = load_config(existing, os.getcwd())
    sessions = _read_sessions(paths, config)
    table = "tool.auditor.verify" if os.path.basename(existing or "") == SHARED_FILE else "verify"
    entries = [as_toml(one, table, language) for one in proposals(str(root), sessions, config)]
    path = existing or str(root / OWN_FILE)
    text = "\n".join(entries if existing else ["version = 1\n", *entries])
    if existing:
        outcome = "lacks" if entries else "complete"
    elif not entries:
        outcome, text = "nothing-found", ""
    elif dry_run:
        outcome = "dry-run"
    else:
        outcome = "written"
        write_file(path, [text])
    # As a comment, so that all of the output can go into a config.
    read = phrase("init.sessions", count=sessions.sessions)
    summary = phrase(f"init.{outcome}", path=one_line(os.path.relpath(path)), read=read).say(language)
    write_stdout([text + "\n" * bool(text), f"# {summary}\n"], utf8=True)


def _read_sessions(paths: list[str] | None, config: Config) -> SessionChecks:
    """A log that was named must be readable. One that was found is skipped with a message."""
    sessions = SessionChecks(config)

    def read(path: str) -> InputError | None:
        try:
            sessions.read(path)
        except InputError as error:
            return error
        return None

    if paths:
        logs = find_logs(paths)
        for error in filter(None, logs.sift(map(read, logs.paths))):
            raise error
    else:
        latest = project_sessions(os.getcwd())[:_LATEST_SESSIONS]
        for error in filter(None, (read(found.path) for found in latest)):
            complain(str(error))
    return sessions
