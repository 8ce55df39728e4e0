"""The patterns of rules/conduct/. The name `review.asked` is the cue `conduct.review.asked` in review.toml."""

import re
from functools import cache

from auditor.datafiles import rule_file


@cache
def cue(name: str) -> re.Pattern[str]:
    entries = rule_file(f"conduct/{name.partition('.')[0]}")["cue"]
    pattern = next(entry["pattern"] for entry in entries if entry["id"] == f"conduct.{name}")
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE | re.ASCII)
