"""The patterns of rules/plans.toml."""

import re
from functools import cache

from auditor.datafiles import rule_entry

_LONGEST_TEXT = 50_000


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rule_entry("plans", "cue", f"plan.{name}")["pattern"], re.ASCII | re.VERBOSE)


def has_cue(name: str, text: str) -> bool:
    return bool(_pattern(name).search(text[:_LONGEST_TEXT]))


def sentences(text: str) -> list[str]:
    return re.split(r"[\n。！？；]|[.!?;] ", text[:_LONGEST_TEXT])


def sentences_with(name: str, text: str) -> list[str]:
    return [sentence for sentence in sentences(text) if has_cue(name, sentence)]


def affirms(name: str, text: str) -> bool:
    """Whether some prose says it, and not its opposite."""
    return any(not has_cue("denial", sentence) for sentence in sentences_with(name, text))
