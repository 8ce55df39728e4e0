"""Where each client keeps its hooks, and how such a file is changed without losing anything in it."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from auditor.files import write_file
from auditor.live.clients import OPENCODE, Client
from auditor.live.git import git
from auditor.live.install.entries import Settings
from auditor.model import InputError

Scope = Literal["project", "shared", "user"]
SCOPES: tuple[Scope, ...] = ("project", "shared", "user")


class Place(NamedTuple):
    """Where the entries of one scope go."""

    path: Path
    only_in: str = ""
    """The project that they are limited to, where the file itself holds for every project."""


class _Layout(NamedTuple):
    variable: str
    """Names a folder that stands in for `base`."""
    base: str
    folder: str
    """The client's own folder, within `base`."""
    user: str
    """Within the client's own folder."""
    shared: str
    personal: str = ""
    """A file in the project that is not meant to be committed, if the client reads one."""


_LAYOUTS = {
    "claude": _Layout(
        "CLAUDE_CONFIG_DIR", ".claude", "", "settings.json", ".claude/settings.json", ".claude/settings.local.json"
    ),
    "codex": _Layout("CODEX_HOME", ".codex", "", "hooks.json", ".codex/hooks.json"),
    "gemini": _Layout("GEMINI_CLI_HOME", "", ".gemini", "settings.json", ".gemini/settings.json"),
    "qwen": _Layout("QWEN_HOME", ".qwen", "", "settings.json", ".qwen/settings.json"),
    "copilot": _Layout("COPILOT_HOME", ".copilot", "", "hooks/auditor.json", ".github/hooks/auditor.json"),
    "opencode": _Layout("XDG_CONFIG_HOME", ".config", "opencode", "plugins/auditor.js", ".opencode/plugins/auditor.js"),
}
_PLUGIN = Path(__file__).with_name("opencode_plugin.js")
_SETTINGS_IN_PLUGIN = re.compile(r"(?<=^const SETTINGS = )\{(?:\}|.*?^\})", re.MULTILINE | re.DOTALL)


def place_of(client: Client, scope: Scope, project: Path) -> Place:
    """Where this client's entries of this scope go."""
    layout = _LAYOUTS[client.name]
    if scope == "shared":
        return Place(project / layout.shared)
    if scope == "project" and layout.personal:
        return Place(project / layout.personal)
    return Place(home_of(client) / layout.user, project.as_posix() if scope == "project" else "")


def home_of(client: Client) -> Path:
    """The client's own folder of settings, which its environment variable may move."""
    layout = _LAYOUTS[client.name]
    return Path(os.environ.get(layout.variable) or Path.home() / layout.base) / layout.folder


def project_root() -> Path:
    """The repository around the working directory, unless that is a home folder kept in git."""
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    return here if root == Path.home().resolve() else root


class SettingsFile:
    """A client's JSON settings, read so that they can be changed and saved.

    OpenCode has plugins in place of hooks. Its file is a plugin that holds such settings, and runs their hooks.
    """

    def __init__(self, path: Path, client: Client) -> None:
        self.path = path
        self.text = self._read()
        self._is_plugin = client == OPENCODE
        self.settings = self._parse(self._settings_in_plugin() if self._is_plugin else self.text, client)
        self._as_read = json.dumps(self.settings)

    @property
    def changed(self) -> bool:
        """Whether saving would change the settings, or bring the plugin around them up to date."""
        if self._is_plugin and self.settings:
            return self.render() != self.text
        return json.dumps(self.settings) != self._as_read

    def render(self) -> str:
        """The settings in the file's own indentation and line ends."""
        indent = re.match(r'\s*\{\r?\n([ \t]+)"', self.text)
        text = json.dumps(self.settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        if self._is_plugin:
            text = text.rstrip().join(_SETTINGS_IN_PLUGIN.split(_PLUGIN.read_text(encoding="utf-8")))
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

    def _settings_in_plugin(self) -> str:
        found = _SETTINGS_IN_PLUGIN.search(self.text)
        if self.text and not found:
            raise self._refusal("not the auditor's plugin")
        return found[0] if found else ""

    def _parse(self, text: str, client: Client) -> Settings:
        try:
            settings = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"not plain JSON ({error})") from None
        if not isinstance(settings, dict) or not isinstance(hooks := settings.get("hooks", {}), dict):
            raise self._refusal("expected a JSON object, in which `hooks` is an object too")
        for event in client.events:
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
    return git(project, "ls-files", "--error-unmatch", "--", str(path)) is not None


def keep_out_of_git(path: Path, project: Path) -> Path | None:
    """Lists the file in the repository's private ignore file, unless git ignores it already. Returns that file."""
    exclude = git(project, "rev-parse", "--git-path", "info/exclude")
    if exclude is None or git(project, "check-ignore", "--quiet", str(path)) is not None:
        return None
    ignore_file, pattern = project / exclude.strip(), f"**/{path.relative_to(project).as_posix()}".encode()
    ignore_file.parent.mkdir(exist_ok=True)
    with ignore_file.open("a+b") as file:
        file.seek(0)
        if pattern not in file.read().splitlines():
            file.write(b"\n" + pattern + b"\n")
    return ignore_file
