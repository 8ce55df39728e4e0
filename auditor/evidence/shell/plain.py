"""Splits the common kind of command, which has no compound statement or substitution, without loading a grammar."""

import re

from auditor.evidence.shell.syntax import Command, Token
from auditor.patterns import compiled

_WORD, _OPERATOR, _REDIRECT = 3, 1, 2
_SPACE = r"(?:[ \t\r]++|\\\r?\n|#[^\n]*+)*+"
_JOINER = r"&&|\|[|&]?|;(?!;)|\n|&(?!>)"
_REDIRECTION = r"\d?(?:>[>|&]?|<<<|<&|<(?!<))|&>>?"
_UNQUOTED = r"""[^ \t\r\n'"\\|&;<>()`$]++"""
_QUOTED = r"""'[^']*+'|"(?:[^"\\`$]++|\\.|\$(?!\())*+"|\\[^\n]"""
_DOLLAR = r"\$(?:'(?:[^'\\]++|\\.)*+'|\{\w++\}|(?![({']))"
_TOKEN = compiled(
    rf"{_SPACE}(?:({_JOINER})|({_REDIRECTION})|((?:{_UNQUOTED}|{_QUOTED}|{_DOLLAR})++)|(.)|\Z)",
    re.S,
)
_KEYWORDS = {"if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "select"}
_KEYWORDS |= {"function", "{", "}", "!", "[["}
_SAME_AS = {"\n": ";", "|&": "|"}


def parse_plain(source: str) -> list[Token] | None:
    """The tokens, or None if the command needs the full grammar."""
    tokens: list[Token] = []
    command: Command | None = None
    redirect = ""
    for found in _TOKEN.finditer(source):
        group = found.lastindex
        if group is None:
            break
        text = found[group]
        if group == _WORD or (group == _REDIRECT and not redirect):
            if command is None:
                if text in _KEYWORDS:
                    return None
                command = Command(found.start(group), 0)
                tokens.append(command)
            command.end = found.end()
            if group == _REDIRECT:
                redirect = text
            elif redirect:
                command.redirects.append((redirect, text))
                redirect = ""
            else:
                command.words.append(text)
        elif group != _OPERATOR or redirect or (command is None and text != "\n"):
            return None
        elif command is not None:
            tokens.append(_SAME_AS.get(text, text))
            command = None
    return None if redirect else tokens
