"""Runs git in the working folder, and reads objects in bulk, so that a long range starts no more processes."""

import io
import os
import re
import subprocess
from collections.abc import Iterable, Iterator

from auditor.model import InputError


class GitError(InputError):
    """Git could not be run, or refused."""


def git(*arguments: str, stdin: bytes = b"") -> bytes:
    """What the command prints. Raises `GitError` with git's own words if it fails."""
    try:
        return subprocess.run(["git", *arguments], input=stdin, capture_output=True, check=True).stdout
    except OSError as error:
        raise GitError("git", f"cannot be run: {error.strerror}") from None
    except subprocess.CalledProcessError as error:
        raise GitError("git", error.stderr.decode(errors="replace").strip().removeprefix("fatal: ")) from None


def git_text(*arguments: str, stdin: bytes = b"") -> str:
    """The same as text, without the last line end."""
    return os.fsdecode(git(*arguments, stdin=stdin)).removesuffix("\n")


def refs(*patterns: str) -> list[str]:
    """The full names of the refs that fit any of the patterns."""
    return git_text("for-each-ref", "--format=%(refname)", *patterns).splitlines()


def blobs(names: Iterable[str]) -> list[bytes | None]:
    """The content of each object, named by its id or as `REV:PATH`. None for one that is not there."""
    return [found and found[1] for found in _objects(names)]


def trees(names: Iterable[str]) -> list[dict[str, str]]:
    """The object ids in each tree, by file name. Empty for a tree that is not there."""
    listings = []
    for found in _objects(names):
        entry = rb"(?s)[0-7]+ ([^\0]+)\0(.{%d})" % (len(found[0]) // 2 if found else 0)
        listings.append({os.fsdecode(name): id_.hex() for name, id_ in re.findall(entry, found[1] if found else b"")})
    return listings


def sizes(names: Iterable[str]) -> list[int]:
    """The size of each object in bytes. 0 for one that is not there."""
    printed = git_text("cat-file", "--batch-check=%(objectsize)", stdin=lines_of(names))
    return [int(line) if line.isdigit() else 0 for line in printed.splitlines()]


def append_blob(name: str, path: str) -> None:
    """Adds an object's content to a file, without holding it in memory."""
    with open(path, "ab") as file:
        ran = subprocess.run(["git", "cat-file", "blob", name], stdout=file, stderr=subprocess.PIPE)
    if ran.returncode:
        raise GitError("git", ran.stderr.decode(errors="replace").strip())


def remote() -> str:
    """The remote to name in advice: `origin`, unless the repository has only others."""
    remotes = git_text("remote").splitlines()
    return remotes[0] if remotes and "origin" not in remotes else "origin"


def lines_of(names: Iterable[str]) -> bytes:
    """The names as a command's standard input."""
    return b"".join(os.fsencode(name) + b"\n" for name in names)


def _objects(names: Iterable[str]) -> Iterator[tuple[bytes, bytes] | None]:
    """The id and the content of each."""
    names = list(names)
    printed = io.BytesIO(git("cat-file", "--batch", stdin=lines_of(names)) if names else b"")
    for _ in names:
        id_, *_, size = printed.readline().split()
        yield (id_, printed.read(int(size) + 1)[:-1]) if size.isdigit() else None
