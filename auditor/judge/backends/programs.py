"""A judge that is a program: it gets the prompt on standard input and prints the answer."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping

from auditor.judge.backends.base import JudgeSpecError, NoAnswerError
from auditor.processes import Finished, run_program

_BUSY = r"(?i)rate.?limit|too many requests|overloaded|\b(?:status|error|HTTP)\W{0,9}(?:429|50[023]|529)\b"
_BUSY_SECONDS = 5.0


class Command:
    """`command:PROGRAM ARGS`. It runs without a shell, in the current folder."""

    def __init__(self, line: str) -> None:
        try:
            # Backslashes separate folders on Windows, where they must not be taken for escapes.
            self._words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
        except ValueError as error:
            raise JudgeSpecError("bad-command", detail=error) from None
        if not self._words:
            raise JudgeSpecError("empty", kind="command", example="command:./judge.sh")
        self.name = f"command:{os.path.basename(self._words[0])}"
        self.identity = f"command:{line}"

    def with_full_paths(self) -> str:
        """The command line, in a form that names the same files from any folder."""
        program, *arguments = self._words
        program = os.path.abspath(os.path.expanduser(program)) if os.path.dirname(program) else program
        words = [program, *(os.path.abspath(word) if os.path.isfile(word) else word for word in arguments)]
        return shlex.join(word.replace(os.sep, "/") for word in words)

    def ask(self, prompt: str, seconds: float, is_stopped: Callable[[], bool]) -> str:
        """What the program prints."""
        done = run_judge(self._words, prompt, seconds, is_stopped)
        if done.code:
            raise failure(done.stderr or done.stdout or f"exit status {done.code}")
        return done.stdout


def run_judge(
    words: list[str],
    prompt: str,
    seconds: float,
    is_stopped: Callable[[], bool],
    folder: str | None = None,
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """Runs a program with our own hook switched off. Raises NoAnswerError if it cannot start, or TimeoutError."""
    program = shutil.which(os.path.expanduser(words[0]))
    # A bare name must not be found in the current folder, which may hold a stranger's pull request.
    if not program or not (os.path.isabs(program) or os.path.dirname(words[0])):
        raise NoAnswerError("no-program", words[0])
    environment = {**os.environ, "AUDITOR_DISABLE": "1", **(variables or {})}
    try:
        return run_program([program, *words[1:]], seconds, is_stopped, prompt, cwd=folder, env=environment)
    except TimeoutError:
        raise
    except OSError as error:
        raise NoAnswerError("failed", error) from None


def failure(complaint: str) -> NoAnswerError:
    """The error for a program that failed with these words. It is worth a retry if they tell of a busy service."""
    last_lines = "\n".join(complaint.strip().splitlines()[-2:])
    return NoAnswerError("failed", last_lines, retry_after=_BUSY_SECONDS if re.search(_BUSY, complaint) else None)
