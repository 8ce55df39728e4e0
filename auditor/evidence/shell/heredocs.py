"""Lifts heredoc bodies out of a command before it is parsed.

The grammar misreads what follows a heredoc on its line (`<<EOF 2>&1 | tail`), and bodies are most of the text.
"""

import re

from auditor.evidence.shell.syntax import HEREDOC, Heredoc
from auditor.patterns import compiled

_IN_CODE = (
    r"""<<<|<<-?[ \t]*+(?:'([^'\n]++)'|"([^"\n]++)"|\\?([A-Za-z_][\w.-]*+))"""
    r"""|\$'(?:[^'\\]++|\\.)*+'?|'[^']*+'?|\\.|(?<!\S)#[^\n]*+|\(\([^()\n]*+\)\)|["()\n]"""
)
_IN_QUOTES = r'\\.|\$\(|"'
_MOST_HEREDOCS = 200


def lift_heredocs(command: str) -> tuple[str, dict[str, Heredoc]]:
    """The command with each heredoc as a redirect from a made-up name, and the heredocs by that name."""
    in_code, in_quotes = compiled(_IN_CODE, re.S), compiled(_IN_QUOTES, re.S)
    heredocs: dict[str, Heredoc] = {}
    waiting: list[tuple[Heredoc, str]] = []
    pieces: list[str] = []
    nesting = ["("]
    copied = at = 0
    while found := (in_quotes if nesting[-1] == '"' else in_code).search(command, at):
        mark, at = found[0], found.end()
        if found.lastindex and len(heredocs) < _MOST_HEREDOCS:
            name = f"{HEREDOC}{len(heredocs)}_"
            heredocs[name] = Heredoc(mark)
            waiting.append((heredocs[name], found[found.lastindex]))
            pieces += command[copied : found.start()], f"<{name}"
            copied = at
        elif mark == "\n" and waiting:
            pieces.append(command[copied:at])
            for heredoc, delimiter in waiting:
                heredoc.body, at = _read_body(command, at, delimiter, indented=heredoc.operator[2] == "-")
            waiting.clear()
            copied = at
        elif mark in ('"', ")") and len(nesting) > 1 and (mark == '"') == (nesting[-1] == '"'):
            nesting.pop()
        elif mark in ('"', "(", "$("):
            nesting.append(mark)
    return _fold_messages("".join([*pieces, command[copied:]]), heredocs), heredocs


def _fold_messages(command: str, heredocs: dict[str, Heredoc]) -> str:
    """`$(cat <<'EOF' …)`, the usual way to write a commit message, is only a value: it becomes a variable."""

    def fold(found: re.Match[str]) -> str:
        heredoc = heredocs.get(found[1])
        return f"${{{found[1]}}}" if heredoc and not heredoc.expands else found[0]

    return re.sub(rf"\$\(cat <({HEREDOC}\d++_)\s*+\)", fold, command) if "$(cat <" in command else command


def _read_body(command: str, start: int, delimiter: str, indented: bool) -> tuple[str, int]:
    """A body and where the command goes on. As in the shell, a body that is never closed runs to the end."""
    at = start
    while (found := command.find(delimiter, at)) >= 0:
        end = found + len(delimiter)
        line_start = command.rfind("\n", at - 1, found) + 1
        lead = command[line_start:found]
        if not (lead.strip("\t") if indented else lead) and command[end : end + 1] in ("", "\n", "\r", ")"):
            return command[start:line_start], end
        at = command.find("\n", end) + 1
        if not at:
            break
    return command[start:], len(command)
