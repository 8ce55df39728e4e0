"""Finds a project's config file and reads it. Every failure is an `InputError` that names the file."""

import os
from typing import Any

import msgspec
import rtoml

from auditor.config.settings import Config
from auditor.model import InputError

OWN_FILE = "auditor.toml"
SHARED_FILE = "pyproject.toml"


def load_config(explicit: str | None, start: str) -> Config:
    """The config at `explicit`, else the nearest one in or above the folder `start`, else the defaults."""
    path = explicit or find_config(start)
    return parse_config(read_config_text(path), path) if path else Config()


def find_config(start: str) -> str | None:
    """The nearest auditor.toml, or pyproject.toml with our table, in or above the folder `start`."""
    folder = os.path.abspath(start)
    while True:
        own, shared = os.path.join(folder, OWN_FILE), os.path.join(folder, SHARED_FILE)
        if os.path.isfile(own):
            return own
        if os.path.isfile(shared) and _file_has_our_table(shared):
            return shared
        if folder == (folder := os.path.dirname(folder)):
            return None


def read_config_text(path: str) -> str:
    """The text of a config file, without a byte order mark."""
    try:
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")
    except OSError as error:
        raise InputError(path, f"cannot read the config: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(path, "the config is not UTF-8 text") from None


def parse_config(text: str, path: str) -> Config:
    """The config in `text`. `path` is not opened: it is named in errors, and tells a pyproject.toml apart."""
    from auditor.config import schema  # It needs the checks, which a hook that only pins the config does not.

    document = _parse_toml(text, path)
    table, prefix = _our_table(document), "tool.auditor"
    if table is None:
        table, prefix = {} if os.path.basename(path) == SHARED_FILE else document, ""
    try:
        return schema.to_config(table)
    except msgspec.ValidationError:
        from auditor.config.mistakes import explain

        raise InputError(path, explain(table, prefix)) from None


def own_part(text: str, path: str) -> str:
    """TOML that gives the same config as `text`, without the other tools' settings, which may hold secrets."""
    table = _our_table(_parse_toml(text, path))
    if table is None:
        return "" if os.path.basename(path) == SHARED_FILE else text
    return rtoml.dumps({"tool": {"auditor": table}})


def has_our_table(pyproject: str) -> bool:
    """Whether the text of a pyproject.toml has `[tool.auditor]`."""
    try:
        return "auditor" in pyproject and _our_table(rtoml.loads(pyproject)) is not None
    except rtoml.TomlParsingError:
        # A broken file is our concern only if it seems to hold our settings.
        return "tool.auditor" in pyproject


def _parse_toml(text: str, path: str) -> dict[str, Any]:
    try:
        return rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        raise InputError(path, f"not valid TOML: {error}") from None


def _our_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("auditor") if isinstance(tools, dict) else None


def _file_has_our_table(path: str) -> bool:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return has_our_table(file.read())
    except OSError:
        return False
