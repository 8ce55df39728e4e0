"""The auditor's entries in a client's hook settings: writing them, and telling them from everyone else's."""

import os
import shlex
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from auditor.live.clients import START_EVENT, Client
from auditor.live.hook.options import HookOptions

Settings = dict[str, Any]

PORTABLE_PROGRAM = ("auditor",)
_TIMEOUT_SECONDS = 30
# A missing program exits with 127, which Gemini CLI takes for a block, again and again.
_GUARD = "2>/dev/null || true"
_SHELL_SYNTAX = frozenset({"&&", "||", ";", "|"})
_MODULE = ["-m", "auditor"]


class Entry(NamedTuple):
    """One of the auditor's hooks, for one event."""

    event: str
    program: tuple[str, ...]
    arguments: tuple[str, ...]
    position: tuple[int, int] = (0, 0)
    """Of its group in the event, and of itself in the group."""

    @property
    def command(self) -> str:
        """The shell command that goes into the client's settings."""
        return f"{shlex.join((*self.program, 'hook', *self.arguments))} {_GUARD}"

    @property
    def project(self) -> str:
        """The folder that it is limited to, if any."""
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return next((value for flag, value in pairs if flag == "--project"), "")


def this_program() -> tuple[str, ...]:
    """How to start this installation, whatever the client's PATH and working directory."""
    if _is_auditor(sys.argv[0]) and os.path.isfile(sys.argv[0]):
        return (os.path.abspath(sys.argv[0]),)
    return (sys.executable, "-P", "-m", "auditor")


def wanted_entries(client: Client, program: Sequence[str], options: HookOptions, *, inject: bool) -> list[Entry]:
    """The entries that an installation with these options consists of."""
    # Only the stop hook has modes. Leaving the others alone spares a Codex user from reviewing them again.
    plain = tuple(HookOptions(project=options.project).arguments())
    events = (START_EVENT, *(client.delivery_events if inject else ()))
    stops = [Entry(event, tuple(program), tuple(options.arguments())) for event in client.stop_events]
    return stops + [Entry(event, tuple(program), plain) for event in events]


def find_entries(settings: Settings) -> list[Entry]:
    """The auditor's entries in a client's settings."""
    found = []
    for event, groups in settings.get("hooks", {}).items():
        for group_index, group in enumerate(_items(groups)):
            for index, hook in enumerate(_items(group.get("hooks")) if isinstance(group, dict) else ()):
                if isinstance(hook, dict) and (words := _our_words(hook.get("command"))):
                    found.append(Entry(event, *words, (group_index, index)))
    return found


def set_entries(settings: Settings, client: Client, project: str, wanted: Sequence[Entry]) -> None:
    """Makes `wanted` the auditor's only entries for `project`. Others keep their places, by which Codex trusts them."""
    missing = {entry.event: entry for entry in wanted}
    for old in reversed([entry for entry in find_entries(settings) if entry.project == project]):
        if new := missing.pop(old.event, None):
            group_index, index = old.position
            settings["hooks"][old.event][group_index]["hooks"][index]["command"] = new.command
        else:
            _remove(settings["hooks"], old)
            if not settings["hooks"]:
                del settings["hooks"]
    for entry in missing.values():
        hook = {"type": "command", "command": entry.command, "timeout": _TIMEOUT_SECONDS * client.timeout_units}
        settings.setdefault("hooks", {}).setdefault(entry.event, []).append({"hooks": [hook]})


def _remove(events: Settings, entry: Entry) -> None:
    group_index, index = entry.position
    groups = events[entry.event]
    del groups[group_index]["hooks"][index]
    if not groups[group_index]["hooks"]:
        del groups[group_index]
    if not groups:
        del events[entry.event]


def _our_words(command: object) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The program and arguments of a command that runs `auditor hook` and nothing else."""
    if not isinstance(command, str):
        return None
    try:
        words = shlex.split(command.removesuffix(_GUARD).removesuffix("|| true"))
    except ValueError:
        return None
    if "hook" not in words or _SHELL_SYNTAX.intersection(words):
        return None
    program, arguments = words[: words.index("hook")], words[words.index("hook") + 1 :]
    is_ours = (len(program) == 1 and _is_auditor(program[0])) or program[1:] in (_MODULE, ["-P", *_MODULE])
    return (tuple(program), tuple(arguments)) if is_ours else None


def _is_auditor(program: str) -> bool:
    return os.path.basename(program).removesuffix(".exe") == "auditor"


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
