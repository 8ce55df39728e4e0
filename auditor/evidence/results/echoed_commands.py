"""Finds the commands that a task runner echoed as it ran them."""

from collections.abc import Iterator
from functools import lru_cache

from auditor.evidence.results.known_lines import (
    line_at,
    line_pattern,
    lines_holding,
    split_prefix,
    strip_escapes,
    windows,
)

_MARKS = ("> ", "$ ", "+ ", "task: [")
_ECHO = r"(?:\$|\++|\S+ [\w:-]+\$|Poe =>|[\w.-]+: commands\[\d+\]>|task: \[[\w:-]+\]|nox >) (?P<command>[A-Za-z./~].*)"
_SCRIPT_BANNER = r"> (?:\S+@\S* [\w:.-]+(?: [/A-Z]\S*.*)?|[\w:.-]+|nx run \S+)$"
_DIFF_MARKS = (
    "\n@@ ",
    "\n+++ ",
    "+ Received",
    "+ expected",
    "+ actual",
    "Progress: resolved",
    " installed",
    "Installed ",
    "\n* ",
    "\n- ",
)


@lru_cache(maxsize=1)  # One output is asked for its summaries, and then for its silent checks.
def announced_commands(output: str) -> tuple[tuple[int, str], ...]:
    """Each echoed command line, after the offset of its line in `strip_escapes(output)`."""
    text = strip_escapes(output)
    found = []
    for base, window in windows(text):
        starts: set[int] = set()
        for mark in _MARKS:
            if mark[0] in window:  # One character is found many times faster than two.
                starts.update(lines_holding(window, mark))
        if starts:
            found += [(base + start, command) for start, command in _commands(window, sorted(starts))]
    return tuple(found)


def _commands(text: str, starts: list[int]) -> Iterator[tuple[int, str]]:
    # In a diff, an installer's list or a list of branches, `+` is a mark and not `set -x`.
    plus_is_added = "+ " in text and (text.startswith("* ") or any(mark in text for mark in _DIFF_MARKS))
    under_banner: dict[str, int] = {}
    for start in starts:
        line = line_at(text, start)
        stream, unprefixed = ("", line) if line[:1] in ">$+" else split_prefix(line)
        if unprefixed.startswith("> "):
            banner = under_banner.pop(stream, None)
            if banner is not None and (stream or text.count("\n", banner, start) <= 2):
                yield start, unprefixed[2:]
            elif line_pattern(_SCRIPT_BANNER).match(unprefixed):
                under_banner[stream] = start
        elif text[start] not in " \t" and not (plus_is_added and unprefixed.startswith("+")):
            match = line_pattern(_ECHO).match(unprefixed) or line_pattern(_ECHO).match(line)
            if match:
                yield start, match["command"]
