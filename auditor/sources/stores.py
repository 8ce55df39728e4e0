"""Where each agent keeps its logs, and how to tell which project a log belongs to."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from auditor.model import InputError
from auditor.sources.formats.common.fields import embedded_table, string, table
from auditor.sources.formats.common.sidefiles import names_in
from auditor.sources.formats.common.uris import path_of
from auditor.sources.heads import head_of

CLINE_HISTORY = "api_conversation_history.json"

_EDITORS = r"Code|Code - Insiders|Code - OSS|VSCodium|Cursor|Windsurf"
_CLINE_EXTENSIONS = r"saoudrizwan\.claude-dev|rooveterinaryinc\.roo-cline|kilocode\.kilo-code"
_HEAD = 1_000_000
_ROLLOUT = r"rollout-.*\.jsonl(?:\.zst)?"
_LONGEST_SLUG = 200
"""Claude Code cuts a longer name here, and adds a hash."""


class Project(NamedTuple):
    folder: str
    with_subfolders: bool

    def holds(self, cwd: str) -> bool:
        cwd, folder = os.path.normcase(os.path.normpath(cwd)), os.path.normcase(self.folder)
        return cwd == folder or (self.with_subfolders and cwd.startswith(os.path.join(folder, "")))


Search = Callable[[str, Project | None], Iterator[str]]
"""Gives the logs in a store's folder: one project's, or all."""


class Store(NamedTuple):
    format: str
    homes: tuple[str, ...]
    """Where the agent's home may be. The first counts that starts with no variable, or with one that is set."""
    below: str
    search: Search

    @property
    def folder(self) -> str:
        return os.path.join(_first_home(self.homes), *filter(None, self.below.split("/")))


def _first_home(homes: tuple[str, ...]) -> str:
    for home in homes:
        start, *rest = home.split("/")
        if start := os.environ.get(start[1:], "") if start.startswith("$") else start:
            return os.path.join(os.path.expanduser(start), *rest)
    raise LookupError(homes)


def _matching(folder: str, *patterns: str) -> Iterator[str]:
    """The paths below a folder whose every level fits its pattern."""
    for name in names_in(folder):
        if re.fullmatch(patterns[0], name):
            path = os.path.join(folder, name)
            yield from _matching(path, *patterns[1:]) if len(patterns) > 1 else [path]


def _slug(folder: str) -> str:
    # The clients replace each UTF-16 unit.
    return re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)


def _by_slug(*patterns: str) -> Search:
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


def _by_header(*patterns: str) -> Search:
    """For a store whose logs start by saying where they ran."""

    def search(store: str, project: Project | None) -> Iterator[str]:
        for path in _matching(store, *patterns):
            head = head_of(path)
            if not head.is_codex_subagent and (project is None or project.holds(head.cwd)):
                yield path

    return search


def _codex(store: str, project: Project | None) -> Iterator[str]:
    yield from _by_header(r"\d+", r"\d+", r"\d+", _ROLLOUT)(store, project)
    yield from _by_header(_ROLLOUT)(store, project)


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


def _text_of(path: str, size: int = -1) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(size).strip()
    except OSError:
        return ""


def _cursor(store: str, project: Project | None) -> Iterator[str]:
    for folder in _matching(store, re.escape(_slug(project.folder).lstrip("-")) if project else ".*"):
        yield from _matching(folder, "agent-transcripts", r".*\.jsonl")
        yield from _matching(folder, "agent-transcripts", r"[^.]*", r".*\.jsonl")


def _by_folder(folder_of: Callable[[str], str], *patterns: str) -> Search:
    """For a store in which `folder_of` has to look up where each log ran."""

    def search(store: str, project: Project | None) -> Iterator[str]:
        return (path for path in _matching(store, *patterns) if project is None or project.holds(folder_of(path)))

    return search


def _noted_in(name: str, *keys: str) -> Callable[[str], str]:
    """Reads a log's folder from a JSON file, whose `name` is relative to the log's own folder."""

    def folder_of(log: str) -> str:
        own_folder = os.path.dirname(log)
        fields = embedded_table(_text_of(os.path.join(own_folder, name.format(os.path.basename(own_folder)))))
        return next(filter(None, (path_of(fields.get(key)) for key in keys)), "")

    return folder_of


def _cjh_folder(log: str) -> str:
    return string(embedded_table(_text_of(log)).get("cwd"))


def _amp_folder(log: str) -> str:
    from auditor.sources.formats.amp import thread_folder

    return thread_folder(embedded_table(_text_of(log)))


def _cline_folder(log: str) -> str:
    from auditor.sources.formats.chat import cline_folder

    return cline_folder(_text_of(log, _HEAD)).replace("\\\\", "\\")


def _droid(store: str, project: Project | None) -> Iterator[str]:
    yield from _by_header(r".*\.jsonl")(store, project)
    yield from _by_header(r"[^.]*|-.*", r".*\.jsonl")(store, project)


def _kimi(store: str, project: Project | None) -> Iterator[str]:
    """A project's folder is named by the hash of its path. Early sessions have no `wire.jsonl`."""
    if not os.path.isdir(store):
        return
    from hashlib import md5

    name = md5(os.fsencode(project.folder), usedforsecurity=False).hexdigest() if project else ".*"
    for session in _matching(store, name, ".*"):
        yield from sorted(_matching(session, r"(?:context|wire)\.jsonl"))[-1:]


def _editors(store: str, project: Project | None) -> Iterator[tuple[str, str]]:
    """The format and the path of each chat of Copilot and each task of Cline, in VS Code and its relatives."""
    for user in _matching(store, _EDITORS, "User"):
        chats = _by_folder(_noted_in("../workspace.json", "folder"), ".*", "chatSessions", r".*\.jsonl?")
        for path in chats(os.path.join(user, "workspaceStorage"), project):
            if '"requestId"' in _text_of(path, _HEAD):  # a session is saved as soon as the panel opens
                yield "vscode", path
        tasks = _by_folder(_cline_folder, _CLINE_EXTENSIONS, "tasks", ".*", r"ui_messages\.json")
        for path in tasks(os.path.join(user, "globalStorage"), project):
            history = os.path.join(os.path.dirname(path), CLINE_HISTORY)
            yield ("anthropic", history) if os.path.isfile(history) else ("cline-ui", path)


_DATA = ("$XDG_DATA_HOME", "~/.local/share")
_CLINE = ("$CLINE_SESSION_DATA_DIR", "$CLINE_DATA_DIR/sessions", "$CLINE_DIR/data/sessions", "~/.cline/data/sessions")
_CLINE_LOGS = _by_folder(_noted_in("{}.json", "cwd", "workspace_root"), ".*", r".*\.messages\.json")
_KIMI_LOGS = _by_folder(_noted_in("../../state.json", "workDir", "cwd"), ".*", ".*", "agents", "main", r"wire\.jsonl")
STORES = (
    Store("claude-code", ("$CLAUDE_CONFIG_DIR", "~/.claude"), "projects", _by_slug(r"(?!agent-).*\.jsonl")),
    Store("codex", ("$CODEX_HOME", "~/.codex"), "sessions", _codex),
    Store("codex", ("$CODEX_HOME", "~/.codex"), "archived_sessions", _codex),
    Store("gemini", ("$GEMINI_CLI_HOME", "~"), ".gemini/tmp", _gemini),
    Store("gemini", ("$GEMINI_CLI_HOME", "~"), ".cache/.gemini/tmp", _gemini),  # under macOS Seatbelt
    Store("qwen", ("$QWEN_HOME", "~/.qwen"), "projects", _by_slug("chats", r".*\.jsonl")),
    Store("copilot", ("$COPILOT_HOME", "~/.copilot"), "session-state", _by_header(".*", r"events\.jsonl")),
    Store("pi", ("$PI_CODING_AGENT_DIR", "~/.pi/agent"), "sessions", _by_header(".*", r".*\.jsonl")),
    Store("cursor", ("~/.cursor",), "projects", _cursor),
    Store("cjh", ("$CJH_CONFIG_DIR", "~/.cjh"), "sessions", _by_folder(_cjh_folder, r".*\.json")),
    Store("amp", _DATA, "amp/threads", _by_folder(_amp_folder, r"T-.*\.json")),
    Store("cline", _CLINE, "", _CLINE_LOGS),
    Store("droid", ("~/.factory",), "sessions", _droid),
    Store("kimi", ("$KIMI_SHARE_DIR", "~/.kimi"), "sessions", _kimi),
    Store("kimi", ("$KIMI_CODE_HOME", "~/.kimi-code"), "sessions", _KIMI_LOGS),
)


def stored_logs(project: Project | None) -> Iterator[tuple[str, str]]:
    """The format and the path of each log that agents keep in files: one project's, or all."""
    for store in STORES:
        yield from ((store.format, path) for path in store.search(store.folder, project))
    for homes in (("$XDG_CONFIG_HOME", "~/.config"), ("$APPDATA", "~/Library/Application Support")):
        yield from _editors(_first_home(homes), project)
    if project:
        yield "aider", os.path.join(project.folder, ".aider.chat.history.md")


def specstory_logs(project: Project) -> Iterator[tuple[str, str]]:
    """The format and the path of the copies that SpecStory made of a project's sessions."""
    return (("specstory", path) for path in _matching(os.path.join(project.folder, ".specstory"), "history", r".*\.md"))


def opencode_database() -> str:
    """Where OpenCode keeps its sessions."""
    return os.path.join(_first_home(_DATA), "opencode", os.environ.get("OPENCODE_DB") or "opencode.db")


def opencode_sessions(project: Project | None) -> Iterator[tuple[str, float]]:
    """`DATABASE#ID` and the time of its last change, for each session in OpenCode's database."""
    database = opencode_database()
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
