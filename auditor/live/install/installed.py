"""Which of the auditor's hooks hold in a project, and whether they can work."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import rtoml

from auditor.datafiles import read_toml
from auditor.live.clients import CLAUDE, CODEX, GEMINI, Client
from auditor.live.install.entries import Entry, find_entries
from auditor.live.install.settings_files import SCOPES, Scope, SettingsFile, home_of, place_of
from auditor.live.state import Firing, firings, is_within
from auditor.model import InputError

_PLUGIN_NAME = "auditor"


class InstalledHook(NamedTuple):
    """An entry, with the settings file that it was found in."""

    client: Client
    scope: Scope
    path: Path
    entry: Entry
    switched_off: bool
    """Its settings file turns all hooks off."""

    def last_firing(self, project: Path) -> Firing | None:
        """When it last ran: in this project, or anywhere for a hook of the user's scope. None if never."""
        ours = (firing for firing in firings() if (firing.client, firing.event) == (self.client.name, self.entry.event))
        here = (firing for firing in ours if self.scope == "user" or is_within(firing.cwd, str(project)))
        return max(here, key=lambda firing: firing.time, default=None)

    @property
    def program_is_missing(self) -> bool:
        """Whether the program that the entry starts cannot be found."""
        return shutil.which(self.entry.program[0]) is None

    @property
    def awaits_review(self) -> bool:
        """Codex has no record of a review. Whether a record is of the hook as it is now, only Codex can tell."""
        if self.client != CODEX:
            return False
        try:
            reviewed = read_toml(str(home_of(CODEX) / "config.toml"))["hooks"]["state"]
        except (OSError, LookupError, TypeError, UnicodeDecodeError, rtoml.TomlParsingError):
            return True
        event = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.entry.event).lower()
        group, index = self.entry.position
        return not any(f"{path}:{event}:{group}:{index}" in reviewed for path in (self.path, self.path.resolve()))


def find_installed(client: Client, project: Path) -> tuple[list[InstalledHook], list[InputError]]:
    """The hooks, and the settings files that could not be read."""
    hooks: list[InstalledHook] = []
    errors: dict[Path, InputError] = {}
    for scope in SCOPES:
        place = place_of(client, scope, project)
        if scope == "shared" and place == place_of(client, "user", project):
            continue  # The project is the home folder.
        try:
            settings = SettingsFile(place.path, client).settings
        except InputError as error:
            errors[place.path] = error
            continue
        gemini_switch = settings.get("hooksConfig")
        off = settings.get("disableAllHooks") is True or (
            isinstance(gemini_switch, dict) and gemini_switch.get("enabled") is False
        )
        found = (entry for entry in find_entries(settings) if entry.project == place.only_in)
        hooks += [InstalledHook(client, scope, place.path, entry, off) for entry in found]
    return hooks, list(errors.values())


def find_plugin_hooks(client: Client, project: Path) -> list[InstalledHook]:
    """The hooks of the auditor's Claude Code plugin or Gemini CLI extension. None where it cannot be read."""
    pattern = ""
    if client == GEMINI:
        pattern = f"extensions/{_PLUGIN_NAME}"
    elif client == CLAUDE and (marketplace := _marketplace_of_plugin(project)):
        pattern = f"plugins/cache/{marketplace}/{_PLUGIN_NAME}/*"
    copies = home_of(client).glob(f"{pattern}/hooks/hooks.json") if pattern else ()
    with suppress(InputError):
        if path := max(copies, key=lambda copy: copy.stat().st_mtime, default=None):
            entries = find_entries(SettingsFile(path, client).settings)
            return [InstalledHook(client, "user", path, entry, False) for entry in entries]
    return []


def _marketplace_of_plugin(project: Path) -> str:
    """Empty unless Claude Code's settings enable the plugin. The narrowest scope that names it decides."""
    for scope in SCOPES:
        with suppress(InputError, AttributeError):
            plugins = SettingsFile(place_of(CLAUDE, scope, project).path, CLAUDE).settings.get("enabledPlugins", {})
            for key, is_enabled in plugins.items():
                if named := re.fullmatch(rf"{_PLUGIN_NAME}@([\w.-]+)", key):
                    return named[1] if is_enabled else ""
    return ""
