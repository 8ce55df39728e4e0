"""The one loader. It only accepts or rejects; `auditor.config.schema` puts a rejection into words."""

import os
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

import rtoml

from auditor.config.settings import Config
from auditor.model import InputError

VERSION = 1
OWN_FILE = "auditor.toml"
SHARED_FILE = "pyproject.toml"


class _RejectedError(Exception):
    pass


def load_config(explicit: str | None, start: str) -> Config:
    """The config at `explicit`, else the nearest one in or above the folder `start`, else the defaults."""
    path = explicit or find_config(start)
    return parse_config(read_config_text(path), path) if path else Config()


def find_config(start: str) -> str | None:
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
    try:
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")
    except OSError as error:
        raise InputError(path, f"cannot read the config: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(path, "the config is not UTF-8 text") from None


def parse_config(text: str, path: str) -> Config:
    """The config in `text`. `path` is not opened: it is named in errors, and tells a pyproject.toml apart."""
    try:
        document = rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        raise InputError(path, f"not valid TOML: {error}") from None
    table, prefix = _our_table(document), "tool.auditor"
    if table is None:
        table, prefix = {} if os.path.basename(path) == SHARED_FILE else document, ""
    try:
        return _build(table)
    except _RejectedError:
        from auditor.config.schema import explain

        raise InputError(path, explain(table, prefix)) from None


def has_our_table(pyproject: str) -> bool:
    try:
        return "auditor" in pyproject and _our_table(rtoml.loads(pyproject)) is not None
    except rtoml.TomlParsingError:
        # A broken file is our concern only if it seems to hold our settings.
        return "tool.auditor" in pyproject


def rule_ids() -> list[str]:
    from auditor.checks.catalogue import RULES

    return list(RULES)


def tool_roles() -> list[str]:
    from auditor.evidence.calls.purpose import OVERRIDE_ROLES

    return sorted(OVERRIDE_ROLES)


def verify_entry(written: Any) -> Any:
    """A bare command is short for a table that holds only `command`."""
    return {"command": written} if isinstance(written, str) else written


def _our_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("auditor") if isinstance(tools, dict) else None


def _file_has_our_table(path: str) -> bool:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return has_our_table(file.read())
    except OSError:
        return False


def _build(table: Any) -> Config:
    _require(isinstance(table, dict))
    values = dict(table)
    version, waivers = values.pop("version", VERSION), values.pop("waivers", {})
    _require(type(version) is int and version == VERSION and isinstance(waivers, dict))
    values["waivers"] = [{"id": id_, "reason": reason} for id_, reason in waivers.items()]
    if isinstance(values.get("verify"), list):
        values["verify"] = list(map(verify_entry, values["verify"]))
    config: Config = _convert(values, Config)
    _require(all(rule in rule_ids() for rule in config.levels))
    _require(all(role in tool_roles() for role in config.tools.values()))
    _require(all(command.kinds for command in config.verify))
    _require(all(gate.paths and gate.before and (gate.require or gate.commands) for gate in config.gates))
    return config


def _convert(value: Any, shape: Any) -> Any:
    """A TOML value as the type that `settings` declares for it."""
    origin, parts = get_origin(shape), get_args(shape)
    if shape is str:
        _require(isinstance(value, str) and bool(value.strip()))
        return value
    if origin is tuple:
        _require(isinstance(value, list))
        return tuple(_convert(item, parts[0]) for item in value)
    if origin is Mapping:
        _require(isinstance(value, dict))
        return {key: _convert(item, parts[1]) for key, item in value.items()}
    if origin is not None:
        _require(value in (parts if origin is Literal else [word for part in parts for word in get_args(part)]))
        return value
    fields = shape.__annotations__
    _require(isinstance(value, dict) and fields.keys() - shape._field_defaults <= value.keys() <= fields.keys())
    return shape(**{key: _convert(item, fields[key]) for key, item in value.items()})


def _require(holds: bool) -> None:
    if not holds:
        raise _RejectedError
