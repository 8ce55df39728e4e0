"""Finds the commands that a task runner echoed as it ran them."""

from collections.abc import Iterator

from auditor.evidence.output_lines import compiled, line_at, split_prefix, strip_escapes, windows

_ECHO = r"(?:\$|\++|\S+ [\w:-]+\$|Poe =>|[\w.-]+: commands\[\d+\]>|task: \[[\w:-]+\]|nox >) (?P<command>[A-Za-z./].*)"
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
)


def announced_commands(output: str) -> tuple[tuple[int, str], ...]:
    """Each echoed command line, after the offset of its line in `strip_escapes(output)`."""
    text = strip_escapes(output)
    return tuple((base + start, command) for base, window in windows(text) for start, command in _commands(window))


def _commands(text: str) -> Iterator[tuple[int, str]]:
    starts = _marked_lines(text)
    # In a diff or an installer's list, `+` marks an added line and not `set -x`.
    plus_is_added = bool(starts) and any(mark in text for mark in _DIFF_MARKS)
    under_banner: dict[str, int] = {}
    for start in starts:
        line = line_at(text, start)
        stream, bare = ("", line) if line[:1] in ">$+" else split_prefix(line)
        if bare.startswith("> "):
            banner = under_banner.pop(stream, None)
            if banner is not None and (stream or text.count("\n", banner, start) <= 2):
                yield start, bare[2:]
            elif compiled(_SCRIPT_BANNER).match(bare):
                under_banner[stream] = start
        elif text[start] not in " \t" and not (plus_is_added and bare.startswith("+")):
            if match := compiled(_ECHO).match(bare) or compiled(_ECHO).match(line):
                yield start, match["command"]


def _marked_lines(text: str) -> list[int]:
    starts = set()
    for mark in ("> ", "$ ", "+ ", "task: ["):
        at = text.find(mark)
        while at >= 0:
            start = text.rfind("\n", 0, at) + 1
            if at - start < 80:
                starts.add(start)
            end = text.find("\n", at)
            at = text.find(mark, end) if end >= 0 else -1
    return sorted(starts)
