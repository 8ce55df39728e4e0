"""The loose patterns of rules/signals.toml and rules/hints.toml."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from auditor.datafiles import rule_entry, rule_file
from auditor.patterns import compiled

_SHORT = 200
_WINDOW = 2000
_PROSE_WINDOW = 10_000
_LONGEST_LIST = 8000


@cache
def signal_pattern(name: str, kind: str = "signal") -> re.Pattern[str]:
    return compiled(rule_entry(f"{kind}s", "signal", f"{kind}.{name}")["pattern"], re.IGNORECASE | re.ASCII)


@cache
def tool_names(group: str) -> tuple[str, ...]:
    """One list of rules/names.toml. Raises `KeyError` for a list that the file lacks."""
    return tuple(rule_file("names")[group])


def named_languages(words: Iterable[str]) -> frozenset[str]:
    table: dict[str, str] = rule_file("signals")["languages"]
    return frozenset(family for word in words for family, names in table.items() if word in names.split())


def signal_values(name: str, text: str) -> list[str]:
    """The first group of every match."""
    return signal_pattern(name).findall(text[:_LONGEST_LIST])


def signal(name: str, text: str) -> re.Match[str] | None:
    """Looks at the two ends of a long text, where results stand."""
    if len(text) <= _SHORT:
        return _search_short(name, text) if text else None
    return signal_pattern(name).search(_ends(text, _WINDOW))


def hint(name: str, prose: str) -> bool:
    return signal_pattern(name, "hint").search(readable_part(prose)) is not None


def readable_part(prose: str) -> str:
    """All of any ordinary message or prompt, since an excuse can stand anywhere. Of a huge paste, the two ends."""
    return _ends(prose, _PROSE_WINDOW)


def _ends(text: str, size: int) -> str:
    return text if len(text) <= 2 * size else f"{text[:size]}\n{text[-size:]}"


@lru_cache(maxsize=4096)  # The same paths and commands are asked about for every claim.
def _search_short(name: str, text: str) -> re.Match[str] | None:
    return signal_pattern(name).search(text)
