"""Finds and reads the data that ships with the program: rules and the demo."""

import os
from functools import cache
from typing import Any

import rtoml

_PACKAGE = os.path.dirname(__file__)
_IN_WHEEL = os.path.join(_PACKAGE, "_data")
DATA_ROOT = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else os.path.dirname(_PACKAGE)
RULES_ROOT = os.path.join(DATA_ROOT, "rules")


def read_toml(path: str) -> dict[str, Any]:
    """The tables of a TOML file that ships with the program."""
    with open(path, encoding="utf-8") as file:
        return rtoml.loads(file.read())


@cache
def rule_file(name: str) -> dict[str, Any]:
    """One file of rules, such as `signals`. In an entry's `pattern`, each `{name}` of its `parts` is filled in."""
    file = read_toml(os.path.join(RULES_ROOT, f"{name}.toml"))
    for table in file.values():
        for entry in table if isinstance(table, list) else ():
            if isinstance(entry, dict) and "parts" in entry:
                for part, source in entry.pop("parts").items():
                    entry["pattern"] = entry["pattern"].replace(f"{{{part}}}", source)
    return file


def rule_entry(file: str, table: str, rule_id: str) -> dict[str, Any]:
    """Raises `KeyError` for an id that the file lacks, so that a misspelt name cannot turn a rule off."""
    entries: list[dict[str, Any]] = rule_file(file)[table]
    for entry in entries:
        if entry["id"] == rule_id:
            return entry
    raise KeyError(f"rules/{file}.toml has no {rule_id}")


def rule_names(folder: str = "") -> list[str]:
    """The rule files in and below a folder of rules/, as `rule_file` takes them."""
    return sorted(
        os.path.relpath(os.path.join(parent, name), RULES_ROOT).removesuffix(".toml").replace(os.sep, "/")
        for parent, _, names in os.walk(os.path.join(RULES_ROOT, folder))
        for name in names
        if name.endswith(".toml")
    )
