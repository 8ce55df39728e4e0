"""Says what a shell command does, step by step, without running any of it."""

from functools import lru_cache

from auditor.config.settings import VerifyCommand
from auditor.evidence.parsed import Step
from auditor.evidence.shell.walk import Shell

__all__ = ["analyse"]

_LONGEST_REMEMBERED = 2000


def analyse(command: str, dialect: str = "bash", verify: tuple[VerifyCommand, ...] = ()) -> tuple[Step, ...]:
    """The steps of a `bash`, `powershell` or `cmd` command in execution order. What is not understood is `unknown`."""
    return (_analyse if len(command) > _LONGEST_REMEMBERED else _remembered)(command, dialect, verify)


def _analyse(command: str, dialect: str, verify: tuple[VerifyCommand, ...]) -> tuple[Step, ...]:
    return tuple(Shell(verify).run(command, dialect))


_remembered = lru_cache(maxsize=1024)(_analyse)
