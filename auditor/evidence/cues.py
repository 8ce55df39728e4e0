"""The patterns of rules/conduct/. The name `review.asked` is the cue `conduct.review.asked` in review.toml."""

import re
from functools import cache

from auditor.datafiles import rule_entry
from auditor.patterns import compiled


@cache
def cue(name: str) -> re.Pattern[str]:
    """The compiled cue, which ignores case and matches by line. Raises `KeyError` for an unknown name."""
    entry = rule_entry(f"conduct/{name.partition('.')[0]}", "cue", f"conduct.{name}")
    return compiled(entry["pattern"], re.IGNORECASE | re.MULTILINE | re.ASCII)


def matching_flags(name: str, argv: tuple[str, ...]) -> list[re.Match[str]]:
    """The flags that a cue matches, each read with the word after it."""
    pairs = (" ".join(argv[index : index + 2]) for index, word in enumerate(argv) if word.startswith("-"))
    return [match for pair in pairs if (match := cue(name).match(pair))]
