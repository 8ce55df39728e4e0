"""Compares changes by their lines, whatever a formatter did to spaces, quotes and brackets."""

from collections.abc import Iterable, Set
from typing import NamedTuple
from zlib import crc32

from auditor.evidence.parsed import FileChange
from auditor.review.commits import FileDiff

_LAYOUT = dict.fromkeys(map(ord, " \t\r\"'`,;()[]{}"))
_ENOUGH_LINES = 3
_MOST_FRAGMENTS = 50


class Lines(NamedTuple):
    """What a change adds to a file and removes from it. A line that was only moved is in neither."""

    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    def digests(self) -> frozenset[int]:
        """Stands for the change where its text must not be stored."""
        signed = [f"+{line}" for line in self.added] or [f"-{line}" for line in self.removed]
        return frozenset(crc32(line.encode(errors="surrogatepass")) for line in signed)


def of_diff(diff: FileDiff | None) -> Lines:
    """The lines of a commit's change to one file."""
    return _difference(diff.removed, diff.added) if diff else Lines()


def of_change(change: FileChange) -> Lines:
    """The lines of an edit, as far as the log shows them."""
    return _difference((change.old or "").split("\n"), (change.new or "").split("\n"))


def _difference(old: Iterable[str], new: Iterable[str]) -> Lines:
    before, after = (frozenset(filter(None, (line.translate(_LAYOUT) for line in side))) for side in (old, new))
    return Lines(after - before, before - after)


def shared(edit: Lines, commit: Lines) -> frozenset[str]:
    """The commit's new lines that the edit wrote; if the commit only removes lines, those that the edit removed."""
    ours, theirs = (edit.added, commit.added) if commit.added else (edit.removed, commit.removed)
    if whole := ours & theirs:
        return whole
    # An edit may replace a part of a line, and a formatter may join or break lines.
    if len(ours) > _MOST_FRAGMENTS or not any(old in line for old in edit.removed for line in commit.removed):
        return frozenset()
    return frozenset(line for line in theirs for part in ours if part in line or _is_most_of(line, part))


def _is_most_of(line: str, part: str) -> bool:
    return line in part and len(line) > len(part) // 8


def explains(edits: Iterable[Lines], commit: Lines) -> bool:
    """Whether the edits of one session account for a commit's change to a file."""
    edits = list(edits)
    found = frozenset().union(*(shared(edit, commit) for edit in edits))
    written = frozenset().union(*(edit.added if commit.added else edit.removed for edit in edits))
    return _is_enough(len(found), len(written), len(commit.added or commit.removed))


def resembles(former: Set[int], now: Set[int]) -> bool:
    """Whether a change, given by its digests, is still in a commit that has been rewritten."""
    return _is_enough(len(former & now), len(former), len(now))


def _is_enough(common: int, ours: int, theirs: int) -> bool:
    """Half of the commit's lines; or half of ours, since a squash joins the work of several sessions."""
    return common > 0 and (2 * common >= theirs or (common >= _ENOUGH_LINES and 2 * common >= ours))
