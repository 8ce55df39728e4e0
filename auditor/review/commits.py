"""A range of commits: what they say, which files they change, and with which lines."""

import codecs
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from auditor.git import GitError, git, git_text, lines_of, refs, remote
from auditor.model import InputError

_FLAG = "--commits"
_FIELDS = "%H%n%at%n%B%x00"
_DIFF = ("diff-tree", "-r", "--root", "--no-ext-diff", "--no-textconv")
_EARLIER_COMMITS = 1000
_PATCH = ("-M", "-p", "-U0", "--no-prefix")


class Commit(NamedTuple):
    """One commit. A merge has no files of its own."""

    id: str
    authored: int
    """Seconds since 1970. A rebase or an amend keeps it."""
    message: str
    files: tuple[str, ...]

    @property
    def subject(self) -> str:
        """The message's first line."""
        return self.message.partition("\n")[0]


class FileDiff(NamedTuple):
    """The lines that a change adds to one file and removes from it."""

    added: list[str]
    removed: list[str]
    first_line: int
    """Of the first hunk, in the new file."""


class Range:
    """The commits that `tip` has and `base` lacks, oldest first, and the files that differ because of them."""

    def __init__(self, text: str, base: str, tip: str) -> None:
        """`base` is an ancestor of `tip`."""
        self.text = text
        self.base = base
        self.commits = _read_commits(tip, f"^{base}")
        self.files = _names(git(*_DIFF, "-M", "--name-only", "-z", base, tip))
        self.first_lines = {path: diff.first_line for path, diff in _read_patch(git(*_DIFF, *_PATCH, base, tip))}
        """By file: the first line at the tip that the range changes."""
        self.diffs = _read_diffs([commit.id for commit in self.commits])
        """By commit and file. Binary files and plain renames have no entry."""
        self.touching: dict[str, list[Commit]] = {}
        """By file: the commits that change it."""
        for commit in self.commits:
            for path in commit.files:
                self.touching.setdefault(path, []).append(commit)
        self.tracked = frozenset(_names(git("ls-tree", "-r", "-z", "--name-only", "--full-tree", tip))).union(
            self.touching
        )
        """Every file at the tip, and those that the commits removed."""
        self.earlier = git_text("rev-list", f"--max-count={_EARLIER_COMMITS}", base, "--").split()
        """The ids of the last commits before the range."""


def read_range(text: str) -> Range:
    """The range `A..B` or `A...B`. Both mean what B adds since it left A. Raises `InputError` if git lacks a part."""
    ends = re.fullmatch(r"(.*?)\.{2,3}(.*)", text.strip())
    if not ends:
        raise InputError(_FLAG, f"`{text}` is no range; write A..B, as in origin/main..HEAD")
    try:
        is_shallow = git_text("rev-parse", "--is-shallow-repository") == "true"
    except GitError as error:
        raise InputError(_FLAG, f"git: {error.message}") from None
    base, tip = (_resolve(end or "HEAD", is_shallow) for end in ends.groups())
    try:
        fork = git_text("merge-base", base, tip)
    except GitError:
        fork = ""
    if is_shallow and (not fork or _is_cut(fork, tip)):
        raise InputError(_FLAG, f"this shallow clone lacks a part of `{text}`; run: git fetch --unshallow {remote()}")
    if not fork:
        raise InputError(_FLAG, f"the two ends of `{text}` have no history in common")
    return Range(text, fork, tip)


def branch_range() -> Range:
    """What the checked-out branch adds to the default branch. Raises `InputError` if that is nothing, or unknown."""
    origin = f"refs/remotes/{remote()}"
    for ref in (f"{origin}/HEAD", f"{origin}/main", f"{origin}/master", "refs/heads/main", "refs/heads/master"):
        if refs(ref) and (found := read_range(f"{ref.split('/', 2)[2]}..HEAD")).commits:
            return found
    raise InputError(_FLAG, "this branch adds no commit to the default branch; name a range, as in HEAD~3..HEAD")


def _resolve(name: str, is_shallow: bool) -> str:
    try:
        return git_text("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        where, _, branch = name.partition("/")
        if branch and where in git_text("remote").splitlines():
            wanted = f"{where} +refs/heads/{branch}:refs/remotes/{name}"
        elif re.search("[~^@]", name):
            wanted = remote()
        else:
            wanted = f"{remote()} {name}" + ("" if re.fullmatch("[0-9a-f]{7,64}", name) else f":{name}")
        fetch = f"git fetch {'--unshallow ' * is_shallow}{wanted}"
        raise InputError(_FLAG, f"`{name}` is no commit here; if it has not been fetched, run: {fetch}") from None


def _is_cut(fork: str, tip: str) -> bool:
    """The oldest commits of a shallow clone seem to have no parents."""
    return bool(git("rev-list", "--max-parents=0", tip, f"^{fork}"))


def _read_commits(*revisions: str) -> list[Commit]:
    listed = git("rev-list", "--reverse", "--topo-order", "--encoding=UTF-8", f"--format={_FIELDS}", *revisions, "--")
    rows = [text.lstrip("\n").split("\n", 3)[1:] for text in listed.decode(errors="replace").split("\0")[:-1]]
    files = _files_by_commit([row[0] for row in rows])
    return [Commit(name, int(time or 0), message, tuple(files.get(name, ()))) for name, time, message in rows]


def _files_by_commit(ids: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    fields = iter(_names(git(*_DIFF, "--no-renames", "--raw", "-z", "--stdin", stdin=lines_of(ids))))
    for field in fields:
        if not field.startswith(":"):
            current = files[field] = []
        else:
            current.append(next(fields))
    return files


def _read_diffs(ids: list[str]) -> dict[str, dict[str, FileDiff]]:
    pieces = re.split(rb"(?m)^([0-9a-f]{40,64})\n", git(*_DIFF, *_PATCH, "--stdin", stdin=lines_of(ids)))
    found = {name.decode(): dict(_read_patch(text)) for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}
    return {name: found.get(name, {}) for name in ids}


def _read_patch(patch: bytes) -> Iterator[tuple[str, FileDiff]]:
    for section in re.split(rb"(?m)^diff --git ", patch)[1:]:
        header, _, hunks = section.partition(b"\n@@ ")
        paths = [name for name in re.findall(rb"(?m)^(?:---|\+\+\+) (.*?)\t?$", header) if name != b"/dev/null"]
        if paths and (start := re.match(rb"\S+ \+(\d+)", hunks)):
            lines = hunks.decode(errors="replace").split("\n")
            added, removed = ([line[1:] for line in lines[1:] if line.startswith(sign)] for sign in "+-")
            yield _unquoted(paths[-1]), FileDiff(added, removed, max(int(start[1]), 1))


def _unquoted(name: bytes) -> str:
    """Git writes an unusual name as a C string."""
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)


def _names(printed: bytes) -> list[str]:
    return os.fsdecode(printed).split("\0")[:-1]
