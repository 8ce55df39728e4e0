"""Finds the command, the paths, the changes or the to-do items in a call's arguments, whatever they are called."""

import re
import shlex
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Literal

from msgspec.structs import replace

from auditor.datafiles import rule_file
from auditor.evidence.edits.patches import read_patch
from auditor.evidence.parsed import FileChange, Todo

Dialect = Literal["bash", "powershell", "cmd"]
Fields = Mapping[str, Any]
"""A call's arguments under the names of rules/tools/arguments.toml."""

_SHELLS: dict[str, Dialect] = {
    **dict.fromkeys(("bash", "sh", "zsh", "dash", "ksh", "fish"), "bash"),
    "powershell": "powershell",
    "pwsh": "powershell",
    "cmd": "cmd",
}
_DONE = frozenset({"completed", "complete", "done", "finished", "true"})
_LOCAL_URL = (
    r"(?i)file:|(?:\w+://)?(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|10(?:\.\d+){3}|192\.168(?:\.\d+){2}"
    r"|host\.docker\.internal|[\w.-]{1,200}\.(?:localhost|local|test))(?![\w-]|\.\w)"
)


def fields_of(arguments: Mapping[str, Any]) -> Fields:
    """A call's arguments under the common names that rules/tools/ gives them."""
    fields = {}
    for field, key in _keys_by_field(tuple(arguments)):
        fields[field] = arguments[key]
    return fields


@lru_cache(maxsize=1024)
def _keys_by_field(keys: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """The preferred key of a field comes last, so that it wins in a dict."""
    found = [(rank, field, key) for key in keys for rank, field in _aliases().get(key.replace("_", "").lower(), ())]
    return tuple((field, key) for _, field, key in sorted(found, reverse=True))


@cache
def _aliases() -> dict[str, list[tuple[int, str]]]:
    aliases: dict[str, list[tuple[int, str]]] = {}
    for entry in rule_file("tools/arguments")["argument"]:
        for rank, name in enumerate(entry["names"]):
            aliases.setdefault(name.replace("_", ""), []).append((rank, entry["field"]))
    return aliases


def text_of(fields: Fields, *names: str) -> str:
    """The first of these fields that holds text."""
    for name in names:
        if (value := fields.get(name)) and isinstance(value, str):
            return value
    return ""


def paths_of(fields: Fields) -> tuple[str, ...]:
    """The paths that the arguments name, whether as one string, a list or a list of objects."""
    value = fields.get("path")
    if isinstance(value, str):
        return (value.removeprefix("file://"),) if value else ()
    items = value if isinstance(value, list) else [value]
    paths = (fields_of(item).get("path") if isinstance(item, dict) else item for item in items)
    return tuple(path.removeprefix("file://") for path in paths if path and isinstance(path, str))


def shell_dialect(program: str) -> Dialect | None:
    """The dialect of a shell, given its name or path; None for any other program."""
    return _SHELLS.get(program.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe"))


def command_of(fields: Fields) -> tuple[str, Dialect | None]:
    """The script that a call runs, and its dialect if the call names a shell."""
    command, extra = fields.get("command"), fields.get("argv")
    dialect = shell_dialect(text_of(fields, "shell")) if "shell" in fields else None
    if isinstance(command, str) and not (extra and isinstance(extra, list)):
        return command, dialect
    if isinstance(command, str):
        command = command.split() + list(extra or ())
    if command and isinstance(command, list):
        return _script_of_argv([str(word) for word in command])
    several = fields.get("commands")
    if isinstance(several, list):
        scripts = (text_of(fields_of(item), "command") if isinstance(item, dict) else str(item) for item in several)
        return "\n".join(scripts), dialect
    return text_of(fields, "commands"), dialect


def _script_of_argv(argv: list[str]) -> tuple[str, Dialect | None]:
    dialect = shell_dialect(argv[0])
    for index, word in enumerate(argv[1:-1], 1):
        if dialect == "bash" and word.startswith("-") and not word.startswith("--") and "c" in word:
            return argv[index + 1], dialect
        if dialect in ("powershell", "cmd") and word.lower() in ("-command", "-c", "/c"):
            return " ".join(argv[index + 1 :]), dialect
    return (argv[0], None) if len(argv) == 1 else (shlex.join(argv), "bash")


def changes_of(fields: Fields, how: Any = "") -> tuple[FileChange, ...]:
    """What an editing call changes. `how` is what the tool's name says, if it says anything."""
    if changes := read_patch(patch) if (patch := text_of(fields, "patch")) else ():
        return changes
    paths = paths_of(fields)
    if how in ("move", "copy") and (target := text_of(fields, "destination")):
        source = text_of(fields, "origin", "path")
        return (FileChange(target, "move" if how == "move" else "write", source=source),)
    if how in ("delete", "format", "restore"):
        return tuple(FileChange(path, how) for path in paths)
    if "edits" not in fields and len(paths) == 1:
        return (_change(paths[0], [fields], how),)
    parts = _parts(fields)
    by_path: dict[str, list[Fields]] = {}
    for part in parts:
        for path in paths_of(part) or paths:
            by_path.setdefault(path, []).append(part)
    return tuple(_change(path, parts, how) for path, parts in by_path.items())


def _parts(fields: Fields) -> list[Fields]:
    """The single edits of a call that may hold several."""
    edits = fields.get("edits")
    parts = [fields_of(edit) for edit in edits if isinstance(edit, dict)] if isinstance(edits, list) else []
    return parts or [fields]


def _change(path: str, parts: list[Fields], how: Any) -> FileChange:
    old = _joined(parts, "old")
    new = _joined(parts, "new")
    if new is not None or old is not None:
        return FileChange(path, "edit", "" if how == "insert" else old, new)
    content = _joined(parts, "content")
    if how == "insert":
        return FileChange(path, "edit", "", content)
    if how == "append" or text_of(parts[0], "mode") == "append":
        return FileChange(path, "append", new=content)
    return FileChange(path, how if how in ("write", "create") else "edit", new=content)


def _joined(parts: list[Fields], field: str) -> str | None:
    if len(parts) == 1:
        return text if isinstance(text := parts[0].get(field), str) else None
    texts = [text for part in parts if isinstance(text := part.get(field), str)]
    return "\n".join(texts) if texts else None


def todos_of(fields: Fields) -> tuple[Todo, ...]:
    """A whole list, keyed by id or else by text; or one item, whose key is empty if the client will assign it."""
    items = fields.get("todos")
    if isinstance(items, str):
        boxes = re.findall(r"(?m)^[ \t]*+(?:[-*]|\d{1,3}\.)? ?\[([ xX-])\] *+(\S.*)", items)
        return tuple(Todo(text.strip(), text.strip(), mark in "xX") for mark, text in boxes)
    if isinstance(items, list):
        todos = (_todo(fields_of(item)) for item in items if isinstance(item, dict))
        return tuple(replace(todo, key=todo.key or todo.text) for todo in todos if todo.key or todo.text)
    todo = _todo(fields)
    return (todo,) if todo.key or todo.text else ()


def _todo(fields: Fields) -> Todo:
    key = fields.get("key")
    return Todo("" if key is None else str(key), text_of(fields, "item"), str(fields.get("status")).lower() in _DONE)


def names_local_url(fields: Fields) -> bool:
    """Whether the call addresses this machine or its network, where the project's own server would be."""
    addresses = fields.get("url") or text_of(fields, "prompt").split()
    return any(
        isinstance(address, str) and ("url" in fields or "://" in address) and re.match(_LOCAL_URL, address)
        for address in (addresses if isinstance(addresses, list) else [addresses])
    )
