"""Loose patterns, which ignore grammar. They may excuse a claim or narrow it, but never make one."""

import re
from functools import cache

from auditor.datafiles import rule_entry

_END = 10_000
_ELSEWHERE = {
    "subagent": ("conduct/review", "cue", "conduct.review.subagent"),
    "names-test": ("conduct/words", "cue", "conduct.words.test"),
    "names-plan": ("plans", "cue", "plan.plan-word"),
} | {
    f"names-{kind}": ("signals", "signal", f"signal.{kind}")
    for kind in ("tests", "build", "lint", "types", "commit", "push", "deploy", "error")
}


@cache
def hint_pattern(name: str) -> re.Pattern[str]:
    """The pattern of a hint. Raises `KeyError` for a name that the rules lack."""
    group = name.partition(".")[0]
    if group == "plan":
        file, table, rule_id = "plans", "cue", name
    elif group in ("words", "todo"):
        file, table, rule_id = f"conduct/{group}", "cue", f"conduct.{name}"
    else:
        file, table, rule_id = _ELSEWHERE.get(name, ("hints", "signal", f"hint.{name}"))
    flags = re.VERBOSE if file == "plans" else re.IGNORECASE | (re.MULTILINE if table == "cue" else 0)
    return re.compile(rule_entry(file, table, rule_id)["pattern"], re.ASCII | flags)


def has_hint(name: str, text: str) -> bool:
    """Whether a hint occurs in the text."""
    return hint_pattern(name).search(readable_part(text)) is not None


def readable_part(text: str) -> str:
    """All of any ordinary message or prompt. Of a huge paste, the two ends."""
    return text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"
