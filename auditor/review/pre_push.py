"""Git's pre-push hook, which attaches the sessions behind the commits that are being pushed."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator

from auditor.files import replace_file
from auditor.git import GitError, git_text
from auditor.model import InputError
from auditor.review.commits import Range

_MARK = "# Written by `auditor attach --install-hook`. Delete this file to stop."
_EXECUTABLE = 0o755


def install() -> str:
    """Writes the hook and returns its path. Raises `InputError` rather than replace somebody else's."""
    path = git_text("rev-parse", "--git-path", "hooks/pre-push")
    # -P keeps Python from importing a folder of the repository's that is called auditor.
    line = f'{shlex.quote(sys.executable)} -P -m auditor attach --pre-push --remote "$1" || true'
    if os.path.lexists(path):
        with open(path, errors="replace") as file:
            if _MARK not in file.read():
                raise InputError(
                    path, f"there is a hook already; add this line to it, before it reads its input: {line}"
                )
    os.makedirs(os.path.dirname(path), exist_ok=True)
    replace_file(path, [f"#!/bin/sh\n{_MARK}\n{line}\n"], _EXECUTABLE)
    return path


def pushed_ranges(updates: Iterable[str]) -> Iterator[Range]:
    """The commits that no remote has yet, for each branch that git names on the hook's standard input."""
    for update in updates:
        fields = update.split()
        updates_a_branch = len(fields) == 4 and fields[2].startswith("refs/heads/") and fields[1].strip("0")
        if updates_a_branch and (commits := unpushed(fields[1])):
            yield commits


def unpushed(tip: str) -> Range | None:
    """The commits up to `tip` that are on no remote branch. None if there are none, or if nothing was ever pushed."""
    listed = git_text("rev-list", "--boundary", tip, "--not", "--remotes", "--").split()
    edge = [id_.removeprefix("-") for id_ in listed if id_.startswith("-")]
    try:
        base = git_text("merge-base", "--octopus", *edge) if edge else ""
    except GitError:
        return None
    return Range(f"{base[:7]}..{listed[0][:7]}", base, listed[0]) if base else None
