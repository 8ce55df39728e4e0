"""Where each client keeps its hooks, and how such a file is changed without losing anything in it."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Literal, NamedTuple

from auditor.files import write_file
from auditor.live.clients import CLAUDE, CODEX, GEMINI, START_EVENT, Client
from auditor.live.install.entries import Settings
from auditor.model import InputError

Scope = Literal["project", "shared", "user"]
SCOPES: tuple[Scope, ...] = ("project", "shared", "user")


class Place(NamedTuple):
    """Where the entries of one scope go."""

    path: Path
    only_in: str = ""
    """The project that they are limited to, where the file itself holds for every project."""


def place_of(client: Client, scope: Scope, project: Path) -> Place:
    """Where this client's entries of this scope go."""
    name = "hooks.json" if client == CODEX else "settings.json"
    if scope == "user":
        return Place(home_of(client) / name)
    if scope == "shared":
        return Place(project / f".{client.name}" / name)
    if client == CLAUDE:
        return Place(project / ".claude" / "settings.local.json")
    # The other clients have no personal file in a project.
    return Place(home_of(client) / name, str(project))


def home_of(client: Client) -> Path:
    """The client's own folder of settings, which its environment variable may move."""
    if client == GEMINI:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    variable = "CODEX_HOME" if client == CODEX else "CLAUDE_CONFIG_DIR"
    return Path(os.environ.get(variable) or Path.home() / f".{client.name}")


def project_root() -> Path:
    """The repository around the working directory, unless that is a home folder kept in git."""
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    return here if root == Path.home().resolve() else root


class SettingsFile:
    """A client's JSON settings, read so that they can be changed and saved."""

    def __init__(self, path: Path, client: Client) -> None:
        self.path = path
        self.text = self._read()
        self.settings = self._parse(client)
        self._as_read = json.dumps(self.settings)

    @property
    def changed(self) -> bool:
        """Whether the settings differ from those that were read."""
        return json.dumps(self.settings) != self._as_read

    def render(self) -> str:
        """The settings in the file's own indentation and line ends."""
        indent = re.match(r'\s*\{\r?\n([ \t]+)"', self.text)
        text = json.dumps(self.settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return text.replace("\n", "\r\n") if "\r\n" in self.text else text

    def save(self) -> None:
        """A file left with no settings is removed. A link stays a link."""
        if self.settings or self.path.is_symlink():
            write_file(str(self.path), [self.render()])
            return
        try:
            self.path.unlink()
        except OSError as error:
            raise InputError(str(self.path), f"cannot remove: {error.strerror}") from None

    def _read(self) -> str:
        try:
            return self.path.read_bytes().decode("utf-8-sig")
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise self._refusal(f"cannot be read: {error.strerror}") from None
        except UnicodeDecodeError:
            raise self._refusal("not UTF-8 text") from None

    def _parse(self, client: Client) -> Settings:
        try:
            settings = json.loads(self.text, object_pairs_hook=_without_repeats) if self.text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"not plain JSON ({error})") from None
        if not isinstance(settings, dict) or not isinstance(hooks := settings.get("hooks", {}), dict):
            raise self._refusal("expected a JSON object, in which `hooks` is an object too")
        for event in (START_EVENT, *client.stop_events, *client.delivery_events):
            if not isinstance(hooks.get(event, []), list):
                raise self._refusal(f"`hooks.{event}` is not a list")
        return settings

    def _refusal(self, cause: str) -> InputError:
        return InputError(str(self.path), f"{cause}; the file was left as it is")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} appears twice")
        table[key] = value
    return table


def is_tracked(path: Path, project: Path) -> bool:
    """Whether git tracks the file."""
    return _git(project, "ls-files", "--error-unmatch", "--", str(path)) is not None


def keep_out_of_git(path: Path, project: Path) -> Path | None:
    """Lists the file in the repository's private ignore file, unless git ignores it already. Returns that file."""
    exclude = _git(project, "rev-parse", "--git-path", "info/exclude")
    if exclude is None or _git(project, "check-ignore", "--quiet", str(path)) is not None:
        return None
    ignore_file, pattern = project / exclude, f"**/{path.relative_to(project).as_posix()}".encode()
    ignore_file.parent.mkdir(exist_ok=True)
    with ignore_file.open("a+b") as file:
        file.seek(0)
        if pattern not in file.read().splitlines():
            file.write(b"\n" + pattern + b"\n")
    return ignore_file


def _git(folder: Path, *arguments: str) -> str | None:
    """Its output, or None if it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout).strip()
