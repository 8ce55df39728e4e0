"""Where each agent keeps its logs, and how to tell which project a log belongs to."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from auditor.model import InputError
from auditor.sources.formats.common.fields import embedded_table, table
from auditor.sources.formats.common.sidefiles import names_in
from auditor.sources.heads import head_of

_LONGEST_SLUG = 200
"""Claude Code cuts a longer name here, and adds a hash."""


class Project(NamedTuple):
    folder: str
    with_subfolders: bool

    def holds(self, cwd: str) -> bool:
        cwd, folder = os.path.normcase(os.path.normpath(cwd)), os.path.normcase(self.folder)
        return cwd == folder or (self.with_subfolders and cwd.startswith(os.path.join(folder, "")))


class Store(NamedTuple):
    format: str
    variable: str
    """The environment variable that moves the agent's home."""
    default_home: str
    below: str
    search: Callable[[str, Project | None], Iterator[str]]
    """The logs in the store's folder: one project's, or all."""

    @property
    def folder(self) -> str:
        home = os.path.expanduser(os.environ.get(self.variable) or self.default_home)
        return os.path.join(home, *self.below.split("/"))


def _matching(folder: str, *patterns: str) -> Iterator[str]:
    """The paths below a folder whose every level fits its pattern."""
    for name in names_in(folder):
        if re.fullmatch(patterns[0], name):
            path = os.path.join(folder, name)
            yield from _matching(path, *patterns[1:]) if len(patterns) > 1 else [path]


def _slug(folder: str) -> str:
    # The clients replace each UTF-16 unit.
    return re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)


def _by_slug(*patterns: str) -> Callable[[str, Project | None], Iterator[str]]:
    """For a store with one folder a project, named after its path. Different paths can give the same name."""

    def search(store: str, project: Project | None) -> Iterator[str]:
        slug = _slug(project.folder)[:_LONGEST_SLUG].lower() if project else ""
        for name in names_in(store):
            if name.lower().startswith(slug):
                for path in _matching(os.path.join(store, name), *patterns):
                    if _belongs(path, project, named_after_it=name.lower() == slug):
                        yield path

    return search


def _belongs(path: str, project: Project | None, *, named_after_it: bool) -> bool:
    head = head_of(path)
    if not head.cwd and not head.has_messages:
        return False  # only titles and snapshots
    if project is None or project.holds(head.cwd):
        return True
    return named_after_it and _slug(head.cwd) != _slug(project.folder)  # the project was moved, with its logs


def _by_header(*patterns: str) -> Callable[[str, Project | None], Iterator[str]]:
    """For a store whose logs start by saying where they ran."""

    def search(store: str, project: Project | None) -> Iterator[str]:
        for path in _matching(store, *patterns):
            head = head_of(path)
            if not head.is_codex_subagent and (project is None or project.holds(head.cwd)):
                yield path

    return search


def _codex(store: str, project: Project | None) -> Iterator[str]:
    yield from _by_header(r"\d+", r"\d+", r"\d+", r"rollout-.*\.jsonl")(store, project)
    yield from _by_header(r"rollout-.*\.jsonl")(store, project)


def _gemini(store: str, project: Project | None) -> Iterator[str]:
    """A project's folder is named by the hash of its path or, later, by a short name that a register explains."""
    names = names_in(store)
    if project and names:
        from hashlib import sha256

        register = table(embedded_table(_text_of(os.path.join(store, os.pardir, "projects.json"))).get("projects"))
        own = [
            sha256(os.fsencode(project.folder)).hexdigest(),
            *(register[cwd] for cwd in filter(project.holds, register)),
        ]
        names = [n for n in names if n in own or project.holds(_text_of(os.path.join(store, n, ".project_root")))]
    for name in names:
        yield from _matching(os.path.join(store, name, "chats"), r"session-.*\.jsonl?")


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def _cursor(store: str, project: Project | None) -> Iterator[str]:
    for folder in _matching(store, re.escape(_slug(project.folder).lstrip("-")) if project else ".*"):
        yield from _matching(folder, "agent-transcripts", r".*\.jsonl")
        yield from _matching(folder, "agent-transcripts", r"[^.]*", r".*\.jsonl")


def _cjh(store: str, project: Project | None) -> Iterator[str]:
    """Its logs do not say where they ran."""
    return iter(()) if project else _matching(store, r".*\.json")


STORES = (
    Store("claude-code", "CLAUDE_CONFIG_DIR", "~/.claude", "projects", _by_slug(r"(?!agent-).*\.jsonl")),
    Store("codex", "CODEX_HOME", "~/.codex", "sessions", _codex),
    Store("gemini", "GEMINI_CLI_HOME", "~", ".gemini/tmp", _gemini),
    Store("qwen", "QWEN_HOME", "~/.qwen", "projects", _by_slug("chats", r".*\.jsonl")),
    Store("copilot", "COPILOT_HOME", "~/.copilot", "session-state", _by_header(".*", r"events\.jsonl")),
    Store("pi", "PI_CODING_AGENT_DIR", "~/.pi/agent", "sessions", _by_header(".*", r".*\.jsonl")),
    Store("cursor", "", "~/.cursor", "projects", _cursor),
    Store("cjh", "", "~/.cjh", "sessions", _cjh),
)


def opencode_sessions(project: Project | None) -> Iterator[tuple[str, float]]:
    """`DATABASE#ID` and the time of its last change, for each session in OpenCode's database."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser(os.path.join("~", ".local", "share"))
    database = os.path.join(data, "opencode", "opencode.db")
    if not os.path.isfile(database):
        return
    from auditor.sources.formats.opencode_store import list_sessions

    try:
        sessions = list_sessions(database)
    except InputError:
        return  # another agent's sessions are still worth finding
    for session in sessions:
        if project is None or project.holds(session.directory):
            yield f"{database}#{session.id}", session.updated
