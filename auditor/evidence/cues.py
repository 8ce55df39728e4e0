"""The patterns of rules/conduct/. The name `review.asked` is the cue `conduct.review.asked` in review.toml."""

import re
from functools import cache

from auditor.datafiles import rule_entry


@cache
def cue(name: str) -> re.Pattern[str]:
    entry = rule_entry(f"conduct/{name.partition('.')[0]}", "cue", f"conduct.{name}")
    return re.compile(entry["pattern"], re.IGNORECASE | re.MULTILINE | re.ASCII)
