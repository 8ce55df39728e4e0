"""Picks the cheapest parser that can read a command."""

from auditor.evidence.shell.heredocs import lift_heredocs
from auditor.evidence.shell.plain import parse_plain
from auditor.evidence.shell.syntax import Command, Heredoc, Script

_LONGEST_SOURCE = 200_000
LONGEST_FOR_GRAMMAR = 30_000


def parse(source: str, dialect: str) -> Script:
    """The command's tokens. One that is too long to parse becomes a single `broken` command."""
    heredocs: dict[str, Heredoc] = {}
    if dialect == "bash" and "<<" in source:
        source, heredocs = lift_heredocs(source)
    if len(source) <= _LONGEST_SOURCE:
        if dialect != "bash":
            from auditor.evidence.shell.windows import parse_windows

            return Script(source, parse_windows(source, dialect), heredocs)
        if (tokens := parse_plain(source)) is not None:
            return Script(source, tokens, heredocs)
    if len(source) <= LONGEST_FOR_GRAMMAR:
        return _parse_fully(source, heredocs)
    return Script(source, [Command(0, len(source), "broken")], heredocs)


def _parse_fully(source: str, heredocs: dict[str, Heredoc]) -> Script:
    from auditor.evidence.shell.grammar import parse_bash

    encoded, tokens, has_error = parse_bash(source.encode(errors="replace"))
    if has_error and "`" in source:
        # Markdown in a double-quoted message is a broken substitution to the shell, yet the command around it runs.
        literal = source.replace("\\`", "`").replace("`", "\\`")
        if plain := parse_plain(literal):
            return Script(literal, plain, heredocs)
    return Script(encoded, tokens, heredocs)
