"""A log that may lie behind some commits, wherever it was found."""

from collections.abc import Mapping
from typing import NamedTuple


class Link(NamedTuple):
    """A record, kept outside the log, that its session worked on one commit."""

    start: int | None = None
    """From a checkpoint: how many of the log's lines belong to earlier commits."""
    touched: tuple[str, ...] = ()
    """From a checkpoint: the files that it lists for the session, if it lists any."""
    former_ids: tuple[str, ...] = ()
    """From `attach`: the ids that the commit had then."""
    files: frozenset[str] | None = None
    """From `attach`: the files in which the commit still makes the change that it made then."""


class Transcript(NamedTuple):
    """One copy of a session's log. Without links, only its content can tie it to a commit."""

    name: str
    """What reports call it: its path, or a name that `git show` takes."""
    session_id: str
    size: int
    """Of the agent's own log, in bytes. The largest copy of a session is the one that is read."""
    links: Mapping[str, Link] = {}
    """By commit id."""
    blobs: tuple[str, ...] = ()
    """For a log in git: the ids of its pieces."""
    subagents: Mapping[str, str] = {}
    """For a log in git: the object id of each subagent's log, by file name."""
    seen_before: int = 0
    """How many lines the log had at a checkpoint before the range."""
    path: str = ""
    """The file to read."""
