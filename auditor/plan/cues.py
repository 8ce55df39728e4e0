"""The patterns of rules/plans.toml, which tell what a command or a script does to a plan."""

import re
from functools import cache

from auditor.datafiles import rule_entry

_LONGEST_TEXT = 50_000


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rule_entry("plans", "cue", f"plan.{name}")["pattern"], re.ASCII | re.VERBOSE)


def has_cue(name: str, text: str) -> bool:
    """Whether the text holds the cue `plan.NAME`."""
    return bool(_pattern(name).search(text[:_LONGEST_TEXT]))
