"""The auditor's entries in a client's hook settings: writing them, and telling them from everyone else's."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from auditor.live.clients import COPILOT, QWEN, START_EVENT, Client
from auditor.live.hook.options import HookOptions
from auditor.live.install.shell_command import Words, command_line, is_auditor, words_of

Settings = dict[str, Any]

PORTABLE_PROGRAM = ("auditor",)
_TIMEOUT_SECONDS = 30
_TIMEOUT_WITH_JUDGE = 180


class Entry(NamedTuple):
    """One of the auditor's hooks, for one event."""

    event: str
    program: Words
    arguments: Words
    position: tuple[int, int] = (0, 0)
    """Of its group in the event, and of itself in the group."""
    matcher: str = ""
    """The tools that it is limited to."""

    @property
    def command(self) -> str:
        """The shell command that goes into the client's settings."""
        return command_line(self.program, self.arguments)

    @property
    def project(self) -> str:
        """The folder that it is limited to, if any."""
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return next((Path(value).as_posix() for flag, value in pairs if flag == "--project"), "")


def this_program() -> Words:
    """How to start this installation, whatever the client's PATH and working directory."""
    if is_auditor(sys.argv[0]) and os.path.isfile(sys.argv[0]):
        return (Path(os.path.abspath(sys.argv[0])).as_posix(),)
    return (Path(sys.executable).as_posix(), "-P", "-m", "auditor")


def wanted_entries(
    client: Client, program: Sequence[str], options: HookOptions, *, inject: bool = False, at_stop: bool = True
) -> list[Entry]:
    """The entries that an installation with these options consists of."""

    def entries(events: Sequence[str], used: HookOptions, matcher: str = "") -> list[Entry]:
        return [Entry(event, tuple(program), tuple(used.arguments()), matcher=matcher) for event in events]

    # An entry has only the options that it uses, which spares a Codex user from reviewing the others again.
    plain = HookOptions(project=options.project, source=options.source)
    gate = plain._replace(mode=options.mode, block_on=options.block_on, at_commit=True, effects=options.effects)
    shell = "|".join(client.shell_tools)
    wanted = entries(client.stop_events, options._replace(at_commit=False, effects=True)) if at_stop else []
    wanted += entries([START_EVENT], plain)
    if options.at_commit or options.effects:
        wanted += entries([client.before_tool_event], gate if options.at_commit else plain, shell)
    if inject:
        return wanted + entries(client.delivery_events, plain)
    return wanted + entries(client.tool_events if options.effects else (), plain, shell)


def find_entries(settings: Settings) -> list[Entry]:
    """The auditor's entries in a client's settings."""
    return [
        Entry(event, *words, (group_index, index), group.get("matcher") or "")
        for event, groups in settings.get("hooks", {}).items()
        for group_index, group in _tables(groups)
        for index, hook in _tables(_hooks_in(group))
        if (words := words_of(hook.get("command")))
    ]


def set_entries(settings: Settings, client: Client, project: str, wanted: Sequence[Entry]) -> None:
    """Makes `wanted` the auditor's only entries for `project`. Others keep their places, by which Codex trusts them."""
    missing = {(entry.event, entry.matcher): entry for entry in wanted}
    for old in reversed([entry for entry in find_entries(settings) if entry.project == project]):
        if new := missing.pop((old.event, old.matcher), None):
            group_index, index = old.position
            hook = _hooks_in(settings["hooks"][old.event][group_index])[index]
            hook["command"] = new.command
            if _timeout(client, new) != _timeout(client, old):
                hook["timeout"] = _timeout(client, new)
        else:
            _remove(settings["hooks"], old)
            if not settings["hooks"]:
                del settings["hooks"]
    if client == COPILOT and missing:
        settings.setdefault("version", 1)
    elif client == COPILOT and settings.keys() == {"version"}:
        settings.clear()
    for entry in missing.values():
        settings.setdefault("hooks", {}).setdefault(entry.event, []).append(_group(client, entry))


def _group(client: Client, entry: Entry) -> Settings:
    hook = {"type": "command", "command": entry.command, "timeout": _timeout(client, entry)}
    if client == QWEN and os.name == "nt":
        hook["shell"] = "powershell"  # It would use cmd.
    matcher = {"matcher": entry.matcher} if entry.matcher else {}
    return {**matcher, **hook} if client == COPILOT else {**matcher, "hooks": [hook]}


def _timeout(client: Client, entry: Entry) -> int:
    return (_TIMEOUT_WITH_JUDGE if "--judge" in entry.arguments else _TIMEOUT_SECONDS) * client.timeout_units


def _hooks_in(group: Settings) -> Any:
    """Copilot CLI has no groups, so each of its hooks is taken for a group of one."""
    return group.get("hooks", [group])


def _remove(events: Settings, entry: Entry) -> None:
    group_index, index = entry.position
    groups = events[entry.event]
    hooks = _hooks_in(groups[group_index])
    del hooks[index]
    if not hooks:
        del groups[group_index]
    if not groups:
        del events[entry.event]


def _tables(value: object) -> Iterator[tuple[int, Settings]]:
    return ((at, item) for at, item in enumerate(value if isinstance(value, list) else ()) if isinstance(item, dict))
