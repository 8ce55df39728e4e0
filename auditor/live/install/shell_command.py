"""The command line of a hook entry. It means the same to a POSIX shell and to PowerShell, and always exits with 0."""

import os
import re
import shlex
from collections.abc import Sequence

# The variable is not set, so a POSIX shell takes the default after the dash. PowerShell takes all that is between the
# braces for the name of a variable, finds it null, and discards the stream too.
# A missing program would exit with 127, which Gemini CLI takes for a block and Copilot CLI for a denial.
_ENDING = " 2>${null-/dev/null}; exit 0"
_OTHER_ENDINGS = ("2>/dev/null || true", "|| true")
"""Those of earlier releases, and of entries written by hand."""
_SHELL_SYNTAX = frozenset({"&&", "||", ";", "|"})
_MODULE = ["-m", "auditor"]
_ROOT = re.compile(r"[\w:]*/?")

Words = tuple[str, ...]


def command_line(program: Sequence[str], arguments: Sequence[str]) -> str:
    """The line that runs `auditor hook`."""
    return " ".join(map(_quoted, (*program, "hook", *arguments))) + _ENDING


def words_of(command: object) -> tuple[Words, Words] | None:
    """The program and arguments of a command that runs `auditor hook` and nothing else."""
    if not isinstance(command, str):
        return None
    for ending in (_ENDING, *_OTHER_ENDINGS):
        command = command.removesuffix(ending)
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    if "hook" not in words or _SHELL_SYNTAX.intersection(words):
        return None
    program, arguments = words[: words.index("hook")], words[words.index("hook") + 1 :]
    is_ours = (len(program) == 1 and is_auditor(program[0])) or program[1:] in (_MODULE, ["-P", *_MODULE])
    return (tuple(program), tuple(arguments)) if is_ours else None


def is_auditor(program: str) -> bool:
    """Whether the path names the `auditor` program."""
    return os.path.basename(program).removesuffix(".exe") == "auditor"


def _quoted(word: str) -> str:
    """A word's start stays outside the quotes: to PowerShell, one that opens with a quote cannot be a command."""
    root = _ROOT.match(word)
    start = root.end() if root else 0
    rest = word[start:]
    # PowerShell also ends a string at a curly quote, and splits a word at a comma.
    if not re.search(r"[^\w+=:./-]", rest):
        return word
    return word[:start] + "'" + re.sub("['‘’‚‛]", lambda mark: f"'\"{mark[0]}\"'", rest) + "'"
