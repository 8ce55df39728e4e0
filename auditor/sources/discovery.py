"""Finds logs: those that agents keep on this machine, and those below given paths."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.sources.formats.claude.store import session_folder
from auditor.sources.heads import head_of
from auditor.sources.stores import CLINE_HISTORY, Project, opencode_sessions, specstory_logs, stored_logs

_NEVER_LOGS = frozenset({".git", ".hg", ".venv", "node_modules", "__pycache__"})
_UUID_LENGTH = 36
_FULLER_COPIES = {
    "ui_messages.json": CLINE_HISTORY,
    "context.jsonl": "wire.jsonl",
    "transcript.jsonl": "transcript_full.jsonl",
}
"""Cline, Kimi and Antigravity save a session twice in one folder. Only the fuller copy is read."""


class FoundSession(NamedTuple):
    path: str
    format: str
    modified: float
    """Seconds since 1970."""


class Candidate(NamedTuple):
    """A file that may be a log."""

    path: str
    named: bool
    """Given by name, so it is an error if it is no log. One that was found in a folder is skipped and counted."""


def all_sessions(since: float = 0) -> list[FoundSession]:
    """Every project's sessions that changed at or after `since`, newest first."""
    return [session for session in _sessions(None) if session.modified >= since]


def project_sessions(cwd: str, since: float = 0) -> list[FoundSession]:
    """The sessions of the project that `cwd` lies in, that changed at or after `since`, newest first."""
    for projects in _projects_around(cwd):
        found = {session for project in projects for session in _sessions(project)}
        # SpecStory's files are copies, with less in them than the agents' own logs.
        if found := found or {session for project in projects for session in _with_times(specstory_logs(project))}:
            return _newest_first(session for session in found if session.modified >= since)
    return []


def _projects_around(cwd: str) -> Iterator[set[Project]]:
    """The repository with all its folders; failing that, the nearest folder above in which an agent was started."""
    home = os.path.realpath(os.path.expanduser("~"))
    folders = [os.path.abspath(cwd)]
    while (above := os.path.dirname(folders[-1])) != os.path.dirname(above) and os.path.realpath(above) != home:
        if os.path.realpath(folders[-1]) == home:
            break
        folders.append(above)
    roots = (f for f in folders if os.path.exists(os.path.join(f, ".git")) and os.path.realpath(f) != home)
    root = next(roots, None)
    for folder in folders[folders.index(root) :] if root else folders:
        yield {Project(spelling, folder == root) for spelling in (folder, os.path.realpath(folder))}


def _sessions(project: Project | None) -> list[FoundSession]:
    found = [FoundSession(path, "opencode", modified) for path, modified in opencode_sessions(project)]
    return _newest_first([*found, *_with_times(stored_logs(project))])


def _with_times(logs: Iterable[tuple[str, str]]) -> Iterator[FoundSession]:
    """Those of the logs that exist and are not empty."""
    for format, path in logs:
        try:
            status = os.stat(path)
        except OSError:
            continue
        if status.st_size:
            yield FoundSession(path, format, status.st_mtime)


def _newest_first(sessions: Iterable[FoundSession]) -> list[FoundSession]:
    return sorted(sessions, key=lambda session: (session.modified, session.path), reverse=True)


def expand_paths(paths: Iterable[str]) -> list[Candidate]:
    """The files among and below the paths, each once and in a stable order.

    A session's side files are left out if its own log is there, since they are read with it.
    """
    candidates: dict[str, Candidate] = {}
    for path in paths:
        is_folder = path != "-" and os.path.isdir(path)
        for candidate in _walk(path) if is_folder else [Candidate(path, named=True)]:
            key = candidate.path if candidate.path == "-" else os.path.abspath(candidate.path)
            if key not in candidates or candidate.named:
                candidates[key] = candidate
    sessions = {_without_ending(key) for key in candidates}
    threads = {session[-_UUID_LENGTH:] for session in sessions}
    gemini_chats = {(os.path.dirname(s), s[-8:]) for s in sessions if os.path.basename(s).startswith("session-")}
    return [
        candidate
        for key, candidate in candidates.items()
        if not (_is_side_file(key, sessions, threads) or _is_gemini_child(key, gemini_chats))
        and (candidate.named or _fuller_copy(key) not in candidates)
    ]


def _fuller_copy(path: str) -> str | None:
    folder, name = os.path.split(path)
    return os.path.join(folder, _FULLER_COPIES[name]) if name in _FULLER_COPIES else None


def _is_gemini_child(path: str, chats: set[tuple[str, str]]) -> bool:
    """A subagent's log lies in a folder named by its parent's id, whose first 8 characters end the parent's name."""
    folder, parent = os.path.split(os.path.dirname(path))
    return (folder, parent[:8]) in chats


def _walk(folder: str) -> Iterator[Candidate]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield Candidate(folder, named=True)  # opening it will tell the cause
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in _NEVER_LOGS:
                yield from _walk(entry.path)
        elif os.path.isfile(entry.path):
            yield Candidate(entry.path, named=False)


def _without_ending(path: str) -> str:
    ending = re.search(r"\.jsonl(?:\.gz|\.zst)?\Z", path)
    return path[: ending.start()] if ending else ""


def _is_side_file(path: str, sessions: set[str], threads: set[str]) -> bool:
    folder, name = os.path.split(path)
    if os.path.basename(folder) == "tool-results":
        return os.path.dirname(folder) in sessions
    if name.startswith("agent-") and f"{os.sep}subagents{os.sep}" in path:
        return session_folder(path) in sessions
    if name.startswith("agent-") and os.path.isfile(path):
        parent = os.path.join(folder, head_of(path).session_id)
        return parent in sessions and parent != _without_ending(path)
    if name.startswith("rollout-") and os.path.isfile(path):
        parent = head_of(path).parent_thread
        return bool(parent) and parent in threads
    return False
