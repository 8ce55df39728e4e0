"""Asks git about a work tree. Nothing here changes a repository, or takes a lock that the agent's own git needs."""

import os
import subprocess

_PATIENCE_SECONDS = 10


def git(folder: str | os.PathLike[str], *arguments: str) -> str | None:
    """Its output, or None if it fails, takes too long or is not installed."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def root_of(folder: str) -> str:
    """The top of the work tree around a folder, spelt as the folder is. Empty if there is none."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(os.path.abspath(folder))
        if not name:
            return ""
    return folder


def statuses(root: str, *options: str) -> dict[str, str]:
    """The two letters that `git status` gives each file that differs from the last commit, by its path in the tree."""
    output = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", *options) or ""
    return {line[3:]: line[:2] for line in output.split("\0") if line}


def committed_files(root: str, *selection: str) -> set[str]:
    """The paths in the tree that were changed by the commits which `git log` selects."""
    output = git(root, "log", "--name-only", "-z", "--no-renames", "--format=", "--max-count=200", *selection) or ""
    return set(filter(None, output.split("\0")))
