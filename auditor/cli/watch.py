"""`auditor watch`: connects a watcher of logs to the outlets that the flags ask for."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Annotated, Literal

import typer

from auditor.cli.errors import complain
from auditor.cli.options import ConfigFile, Lang, Paths
from auditor.config import load_config
from auditor.live.clients import CLIENTS
from auditor.live.install.installed import find_installed
from auditor.live.install.settings_files import project_root
from auditor.live.watch.monitor import Notice, Resolution
from auditor.live.watch.outlets import AgentOutlet, CommandOutlet, LineOutlet, Outlet
from auditor.live.watch.screen import Screen
from auditor.live.watch.watched_file import QUIET_SECONDS, Update, WatchOptions, log_stamp, store_of
from auditor.live.watch.watcher import ACTIVE_SECONDS, StreamWatcher, Watcher
from auditor.model import InputError
from auditor.sources import discovery
from auditor.wording import Language, phrase
from auditor.wording.language import choose_language

Format = Annotated[
    Literal["terminal", "jsonl"],
    typer.Option("--format", "-f", help="jsonl writes one notice a line, and nothing else."),
]
FromStart = Annotated[bool, typer.Option("--from-start", help="Also report what the logs already hold.")]
Exec = Annotated[
    str | None,
    typer.Option("--exec", metavar="CMD", help="Run this shell command with each notice on its standard input."),
]
Inject = Annotated[
    bool, typer.Option("--inject", help="Pass notices to the running agent. Needs `auditor install --inject`.")
]
Quiet = Annotated[
    float,
    typer.Option(
        min=0, metavar="SECONDS", help="Where a log marks no turn's end, this much silence after prose is one."
    ),
]


def watch(
    paths: Paths = None,
    format: Format = "terminal",
    from_start: FromStart = False,
    command: Exec = None,
    inject: Inject = False,
    quiet_seconds: Quiet = QUIET_SECONDS,
    config: ConfigFile = None,
    lang: Lang = None,
) -> None:
    """Follow logs as they grow, and report each problem at once. With no path, this project's sessions."""
    language = choose_language(lang)
    watcher = _watcher(paths or [], WatchOptions(load_config(config, os.getcwd()), from_start, quiet_seconds), language)
    screen = Screen(language) if format == "terminal" else None
    outlets: list[Outlet] = [AgentOutlet(_report)] if inject else []
    outlets.append(screen or LineOutlet(sys.stdout.buffer, lang))
    if command:
        outlets.append(CommandOutlet(command, lang, _report))
    if inject and not paths and not _has_delivery_hook():
        complain(phrase("live.inject-needs-hook").say(language))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for outlet in outlets:
            stack.enter_context(closing(outlet))
        if paths != ["-"] and not (screen and sys.stdout.isatty()):
            complain(phrase("live.watching", count=len(watcher)).say(language))
        for updates in watcher.batches():
            _pass_on(updates, outlets)
            if screen:
                screen.show(watcher.monitors, len(watcher))


def _watcher(paths: list[str], options: WatchOptions, language: Language) -> Watcher | StreamWatcher:
    pipes = [path for path in paths if path == "-" or (os.path.exists(path) and not _is_on_disk(path))]
    if pipes and len(paths) > 1:
        raise InputError(pipes[0], "a pipe cannot be watched together with other paths")
    if pipes == ["-"] and not sys.stdin:
        raise InputError("-", "standard input is closed")
    if pipes:
        descriptor = sys.stdin.fileno() if pipes == ["-"] else os.open(pipes[0], os.O_RDONLY)
        return StreamWatcher(partial(os.read, descriptor, 1 << 18), options)
    if not paths:
        return Watcher([], _project_logs(os.getcwd()), options)
    for path in paths:
        if not _is_on_disk(path):
            complain(phrase("live.waiting-for", path=path).say(language))
    files = [path for path in paths if not os.path.isdir(path)]
    return Watcher(
        files, lambda: [found.path for found in discovery.expand_paths(filter(os.path.isdir, paths))], options
    )


def _is_on_disk(path: str) -> bool:
    return os.path.isdir(path) or log_stamp(path) is not None


def _project_logs(cwd: str) -> Callable[[], list[str]]:
    def search() -> list[str]:
        # Sessions in one database all seem to change together, so only the recent ones are followed.
        recent = time.time() - ACTIVE_SECONDS
        return [
            found.path
            for found in discovery.project_sessions(cwd)
            if found.modified > recent or not store_of(found.path)
        ]

    return search


def _has_delivery_hook() -> bool:
    hooks = (hook for client in CLIENTS.values() for hook in find_installed(client, project_root())[0])
    return any(hook.entry.event in hook.client.delivery_events and not hook.entry.matcher for hook in hooks)


def _pass_on(updates: Iterable[Update], outlets: Sequence[Outlet]) -> None:
    for update in updates:
        if isinstance(update, InputError):
            _report(update)
        for outlet in outlets:
            if isinstance(update, Notice):
                outlet.send(update)
            elif isinstance(update, Resolution):
                outlet.resolve(update)


def _report(error: InputError) -> None:
    complain(str(error))
