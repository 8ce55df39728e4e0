"""Codex's own records of a command that it ran or of files that it changed, as calls with their outputs."""

import re
from typing import Any, NamedTuple

from auditor.sources.formats.codex.results import Output, exited
from auditor.sources.formats.common.fields import integer, string, table

COMMAND = "exec_command"
PATCH = "apply_patch"

_SHELL = r"(?:.{0,200}[/\\])?(?:(?:ba|z|da|k)?sh|pwsh|powershell|cmd)(?:\.exe)?"
_PIECE = r"""'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|\\."""
_WORD = rf"""(?:[^\s'"\\]++|{_PIECE})++"""
_SCRIPT_FLAGS = frozenset({"-c", "-lc", "-ic", "-lic", "-command", "/c"})


class Fact(NamedTuple):
    """A call together with its output."""

    tool: str
    arguments: dict[str, Any]
    output: Output


def command_fact(item: dict[str, Any]) -> Fact:
    """Reads a `CommandExecution` item, or its older forms."""
    arguments = {"cmd": command_text(item.get("command"))}
    if workdir := _folder(string(item.get("cwd"))):
        arguments["workdir"] = workdir
    text = string(item.get("aggregated_output")) or string(item.get("stdout")) + string(item.get("stderr"))
    return Fact(COMMAND, arguments, _with_status(exited(text, integer(item.get("exit_code"))), item))


def patch_fact(item: dict[str, Any]) -> Fact:
    """Reads a `FileChange` item, or its older forms, as the patch that would make those changes."""
    changes = item.get("changes") or {}
    if isinstance(changes, list):
        changes = {change["path"]: change for change in changes}
    body = "".join(_file_patch(path, change) for path, change in changes.items())
    output = Output(string(item.get("stdout")) + string(item.get("stderr")))
    return Fact(PATCH, {"input": f"*** Begin Patch\n{body}*** End Patch\n"}, _with_status(output, item))


def _with_status(output: Output, item: dict[str, Any]) -> Output:
    status = item.get("status")
    if status == "declined":
        return Output(output.text, "denied")
    if status == "in_progress":
        return Output(output.text, "running")
    failed = status == "failed" or item.get("success") is False
    return output._replace(status="error") if failed and output.status == "ok" else output


def _file_patch(path: str, change: dict[str, Any]) -> str:
    kind = change.get("type") or change.get("kind") or next(iter(change), "")
    change = table(change.get(kind)) or change  # old versions nest the change under its kind
    if kind == "delete":
        return f"*** Delete File: {path}\n"
    if kind == "add":
        return f"*** Add File: {path}\n" + "".join(f"+{line}\n" for line in string(change.get("content")).splitlines())
    move = f"*** Move to: {change['move_path']}\n" if change.get("move_path") else ""
    lines = string(change.get("unified_diff")).splitlines()
    return f"*** Update File: {path}\n{move}" + "".join("@@\n" if x.startswith("@@") else f"{x}\n" for x in lines)


def command_text(command: Any) -> str:
    """The script of `bash -lc SCRIPT`, given as words or as one quoted line; else the command itself."""
    words = _split(command) if isinstance(command, str) else [string(word) for word in command or ()]
    if len(words) > 2 and words[-2].lower() in _SCRIPT_FLAGS and re.fullmatch(_SHELL, words[0], re.IGNORECASE):
        return words[-1]
    import shlex

    return command if isinstance(command, str) else shlex.join(words)


def _split(line: str) -> list[str]:
    """Not `shlex.split`, which takes quadratic time and leaves the backslash before `$` in double quotes."""
    return [re.sub(_PIECE, _unquote, word[0], flags=re.DOTALL) for word in re.finditer(_WORD, line, re.DOTALL)]


def _unquote(piece: re.Match[str]) -> str:
    text = piece[0]
    if text[0] == '"':
        return re.sub(r'\\([$`"\\])', r"\1", text[1:].removesuffix('"'))
    return text[1:].removesuffix("'") if text[0] == "'" else text[1:]


def _folder(location: str) -> str:
    if not location.startswith("file://"):
        return location
    path = location.removeprefix("file://")
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    return path[1:] if path[2:3] == ":" else path
