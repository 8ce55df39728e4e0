"""From the command line's paths, `--all` and `--since` to the logs to read."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from auditor.cli.errors import complain
from auditor.model import InputError
from auditor.sources.discovery import Candidate, all_sessions, expand_paths, project_sessions
from auditor.sources.log import NotALog

T = TypeVar("T")

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_AGE = r"(\d{1,6}(?:\.\d{1,6})?) ?([smhdw]|(?:sec|second|min|minute|hour|day|week)s?)(?: ago)?"
_STRAYS_NAMED = 3


class Inputs:
    """Files that may be logs. Whether one is shows only when it is read."""

    def __init__(self, candidates: list[Candidate], if_none: InputError | None) -> None:
        self._unnamed = {candidate.path for candidate in candidates if not candidate.named}
        self._if_none = if_none
        self.paths = [candidate.path for candidate in candidates]

    def sift(self, results: Iterable[T | InputError]) -> Iterator[T | InputError]:
        """The results for `paths`, without those of a folder's other files; or an error if that leaves nothing."""
        strays = []
        for result in results:
            if isinstance(result, NotALog) and result.path in self._unnamed:
                strays.append(result.path)
            else:
                yield result
        if strays:
            names = ", ".join(strays[:_STRAYS_NAMED] + ["…"] * (len(strays) > _STRAYS_NAMED))
            complain(f"skipped {len(strays)} empty or unrecognised file{'s' * (len(strays) > 1)}: {names}")
        if len(strays) == len(self.paths) and self._if_none:
            yield self._if_none


def find_logs(
    paths: list[str] | None, every_project: bool = False, since: str | None = None, *, allow_empty: bool = False
) -> Inputs:
    """The logs to read.

    `paths` is None for those that agents keep on this machine: by default, this project's latest.
    """
    cutoff = parse_since(since) if since is not None else 0
    nothing = "no session log found" + (f" for --since {since}" if since else "")
    if paths is not None:
        if every_project:
            raise InputError("--all", "it finds the logs itself, so give no path with it")
        candidates = [found for found in expand_paths(paths) if not cutoff or _changed_since(found.path, cutoff)]
        if_none = InputError(" ".join(paths), nothing) if paths else InputError("PATH", "name a log or a folder")
        return Inputs(candidates, None if allow_empty else if_none)
    if every_project:
        sessions, if_none = all_sessions(cutoff), InputError("--all", f"{nothing} on this machine")
    else:
        sessions = project_sessions(os.getcwd(), cutoff)[: None if since else 1]
        if_none = InputError(os.getcwd(), f"{nothing} for this project; name a log, or try --all or `auditor demo`")
    return Inputs([Candidate(session.path, named=False) for session in sessions], None if allow_empty else if_none)


def parse_since(text: str) -> float:
    """An age, or an ISO date in local time unless it names a zone, as a timestamp."""
    if age := re.fullmatch(_AGE, text.strip().lower()):
        return time.time() - float(age[1]) * _SECONDS[age[2][0]]

    from datetime import datetime

    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise InputError("--since", f"`{text}` is not an age such as 12h or 7d, or a date as YYYY-MM-DD") from None


def _changed_since(path: str, cutoff: float) -> bool:
    try:
        return os.path.getmtime(path) >= cutoff
    except OSError:
        return True  # reading it will tell what is wrong
