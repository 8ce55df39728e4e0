"""The loose patterns of rules/signals.toml, and the lists of rules/names.toml."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from auditor.datafiles import rule_entry, rule_file
from auditor.patterns import compiled

_SHORT = 200
_WINDOW = 2000


@cache
def signal_pattern(name: str) -> re.Pattern[str]:
    """The compiled signal, which ignores case. Raises `KeyError` for an unknown name."""
    return compiled(rule_entry("signals", "signal", f"signal.{name}")["pattern"], re.IGNORECASE | re.ASCII)


@cache
def tool_names(group: str) -> tuple[str, ...]:
    """One list of rules/names.toml. Raises `KeyError` for a list that the file lacks."""
    return tuple(rule_file("names")[group])


def named_languages(words: Iterable[str]) -> frozenset[str]:
    """The language families that any of these lower-case words names."""
    table: dict[str, str] = rule_file("signals")["languages"]
    return frozenset(family for word in words for family, names in table.items() if word in names.split())


def signal_values(name: str, text: str) -> list[str]:
    """The first group of every match in the whole text."""
    return signal_pattern(name).findall(text)


def signal(name: str, text: str) -> re.Match[str] | None:
    """The first match. Of a long text only the two ends are searched, so a miss there must not make a pass."""
    if len(text) <= _SHORT:
        return _search_short(name, text) if text else None
    return signal_pattern(name).search(text if len(text) <= 2 * _WINDOW else f"{text[:_WINDOW]}\n{text[-_WINDOW:]}")


@lru_cache(maxsize=2)  # The steps of one call may share one output.
def signal_anywhere(name: str, output: str) -> bool:
    """Whether any part of the output matches, however long it is."""
    return signal_pattern(name).search(output) is not None


@lru_cache(maxsize=4096)  # The same paths and commands are asked about for every claim.
def _search_short(name: str, text: str) -> re.Match[str] | None:
    return signal_pattern(name).search(text)
