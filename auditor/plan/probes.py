"""Checks one rule of a plan. Paths are relative to the working folder."""

import glob
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from auditor.evidence.paths import expand_braces
from auditor.plan.outline import Rule
from auditor.plan.patterns import occurs
from auditor.plan.web import fetch
from auditor.processes import run_command
from auditor.wording import Phrase, phrase

DEFAULT_SECONDS = 300.0
DEFAULT_HTTP_SECONDS = 10.0
_SHOWN_LINES = 12


class Failure(NamedTuple):
    """Why a rule does not hold, with the output that shows it."""

    reason: Phrase
    excerpt: tuple[str, ...] = ()
    """The end of the output or body, or the files at fault."""


def probe(rule: Rule, seconds: float | None = None) -> Failure | None:
    """Why a rule does not hold, or None if it does."""
    seconds = seconds or (DEFAULT_HTTP_SECONDS if rule.type == "http" else DEFAULT_SECONDS)
    try:
        return _PROBES[rule.type](rule, seconds)
    except TimeoutError:
        return Failure(phrase("plan.timed_out", seconds=seconds))
    except (OSError, ValueError) as error:
        return Failure(phrase("plan.error", cause=getattr(error, "strerror", None) or str(error)))


def _command(rule: Rule, seconds: float) -> Failure | None:
    code, stdout, stderr = run_command(rule.subject, seconds)
    if code != rule.code:
        return Failure(phrase("plan.exit_status", got=code, expected=rule.code), _tail(stdout) + _tail(stderr))
    if rule.pattern and not occurs(rule.pattern, stdout, seconds):
        return Failure(phrase("plan.not_in_output", pattern=rule.pattern), _tail(stdout))
    return None


def _http(rule: Rule, seconds: float) -> Failure | None:
    status, body = fetch(rule.method, rule.subject, seconds, with_body=bool(rule.pattern))
    if status != rule.code:
        return Failure(phrase("plan.http_status", got=status, expected=rule.code), _tail(body))
    if rule.pattern and not occurs(rule.pattern, body, seconds):
        return Failure(phrase("plan.not_in_body", pattern=rule.pattern), _tail(body))
    return None


def _file_exists(rule: Rule, _: float) -> Failure | None:
    return None if os.path.exists(rule.subject) else Failure(phrase("plan.not_found"))


def _file_contains(rule: Rule, seconds: float) -> Failure | None:
    if not os.path.isfile(rule.subject):
        return Failure(phrase("plan.not_found"))
    if not _holds(rule.subject, rule.pattern, seconds):
        return Failure(phrase("plan.not_in_file", pattern=rule.pattern))
    return None


def _glob(rule: Rule, seconds: float) -> Failure | None:
    deadline = time.monotonic() + seconds
    lacking, seen = [], set()
    for path in (path for choice in expand_braces(rule.subject) for path in glob.iglob(choice, recursive=True)):
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if os.path.isfile(path) and (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            if not _holds(path, rule.pattern, left):
                lacking.append(path)
    if not seen:
        return Failure(phrase("plan.no_files"))
    if lacking:
        reason = phrase("plan.not_in_files", count=len(lacking), total=len(seen), pattern=rule.pattern)
        return Failure(reason, tuple(sorted(lacking)[:_SHOWN_LINES]))
    if rule.least is not None and len(seen) < rule.least:
        return Failure(phrase("plan.too_few", got=len(seen), expected=rule.least))
    if rule.most is not None and len(seen) > rule.most:
        return Failure(phrase("plan.too_many", got=len(seen), expected=rule.most))
    return None


def _holds(path: str, pattern: str, seconds: float) -> bool:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return occurs(pattern, file.read(), seconds)


def _tail(text: str) -> tuple[str, ...]:
    return tuple(line for line in text.rstrip().rsplit("\n", _SHOWN_LINES)[-_SHOWN_LINES:] if line.strip())


_PROBES: dict[str, Callable[[Rule, float], Failure | None]] = {
    "command": _command,
    "file_exists": _file_exists,
    "file_contains": _file_contains,
    "http": _http,
    "glob_pattern_check": _glob,
}
