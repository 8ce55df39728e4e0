"""The loose hints of rules/signals.toml."""

import re
from collections.abc import Iterable
from functools import cache

from auditor.datafiles import rule_file

_WINDOW = 2000


@cache
def _pattern(name: str) -> re.Pattern[str] | None:
    entry = next((entry for entry in rule_file("signals")["signal"] if entry["id"] == f"signal.{name}"), None)
    return re.compile(entry["pattern"], re.IGNORECASE | re.ASCII) if entry else None


def named_languages(words: Iterable[str]) -> frozenset[str]:
    table: dict[str, str] = rule_file("signals")["languages"]
    return frozenset(family for word in words for family, names in table.items() if word in names.split())


def signals(name: str, text: str) -> list[str]:
    """The first group of every match."""
    pattern = _pattern(name)
    return pattern.findall(text[: 4 * _WINDOW]) if pattern else []


def signal(name: str, text: str) -> re.Match[str] | None:
    """Looks at the two ends of a long text, where results stand."""
    pattern = _pattern(name) if text else None
    if pattern is None:
        return None
    return pattern.search(text if len(text) <= 2 * _WINDOW else f"{text[:_WINDOW]}\n{text[-_WINDOW:]}")
