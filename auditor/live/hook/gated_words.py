"""A quick look at a command's words, which spares nearly all commands the cost of being parsed for the commit gate."""

import re

_VERBS = ("commit", "push", "create")
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"])++"""
_GAP = r"(?:\s|[\\`]\r?\n)++"
_OPTIONS = rf"(?:-{_WORD}{_GAP}(?:(?!-){_WORD}{_GAP})?)*"
_GATED = rf"""\b(?:git|gh)(?:\.exe)?['"]?{_GAP}{_OPTIONS}(?:commit|push|pr{_GAP}{_OPTIONS}create)\b"""
_ONLY_TEXT = r"""\b(?:grep|rg|echo)(?: +-[\w-]+)* +(?:'[^']*'|"[^"$`\\]*")"""


def may_be_gated(command: str) -> bool:
    """False if the command surely makes no commit, push or pull request."""
    return any(verb in command for verb in _VERBS) and bool(re.search(_GATED, re.sub(_ONLY_TEXT, "", command)))
