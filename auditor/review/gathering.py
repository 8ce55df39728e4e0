"""Gathers the logs that may lie behind a range, one copy of each session, and makes files of those in git."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from auditor.events import Context
from auditor.git import append_blob, blobs, git_text
from auditor.model import InputError
from auditor.review.commits import Range
from auditor.review.transcript import Link, Transcript
from auditor.sources.discovery import Candidate, expand_paths, project_sessions
from auditor.sources.log import open_log

_DAYS_BEFORE = 14
"""A session that had ended this long before the range's first commit is not looked at."""


def candidates(commits: Range, paths: Sequence[str] | None) -> list[Candidate]:
    """The files at `paths`, or else this machine's recent sessions in any of the repository's work trees."""
    if paths or not commits.commits:
        return expand_paths(paths or ())
    since = min(commit.authored for commit in commits.commits) - _DAYS_BEFORE * 86_400
    listed = git_text("worktree", "list", "--porcelain").splitlines()
    folders = [os.getcwd(), *(line.removeprefix("worktree ") for line in listed if line.startswith("worktree "))]
    found = {os.path.realpath(one.path): one.path for at in set(folders) for one in project_sessions(at, since)}
    return [Candidate(path, named=False) for path in sorted(found.values())]


def on_disk(path: str) -> Transcript:
    """A file as a transcript. Whether it is a log shows only when it is read."""
    session_id, size = "", 0
    if os.path.isfile(path) or "#" in path:  # A pipe can be read only once.
        with suppress(InputError, OSError):
            first = next(iter(open_log(path)), None)
            session_id = first.session_id if isinstance(first, Context) else ""
            size = os.path.getsize(path)
    return Transcript(path, session_id, size, path=path)


def one_copy_each(copies: Iterable[Transcript]) -> list[Transcript]:
    """The largest copy of each session, the first of equals, with the links of them all."""
    sessions: dict[object, list[Transcript]] = {}
    for copy in copies:
        sessions.setdefault(copy.session_id or copy.blobs or copy.name, []).append(copy)
    return [_merged(found) for found in sessions.values()]


def _merged(copies: list[Transcript]) -> Transcript:
    links: dict[str, Link] = {}
    for copy in copies:
        for commit, link in copy.links.items():
            links[commit] = _both(links[commit], link) if commit in links else link
    return max(copies, key=lambda copy: copy.size)._replace(
        links=links,
        subagents={name: id_ for copy in copies for name, id_ in copy.subagents.items()},
        seen_before=max(copy.seen_before for copy in copies),
    )


def _both(one: Link, other: Link) -> Link:
    """A squashed commit can have several checkpoints of one session. A checkpoint says more than `attach` does."""
    if one.start is None or other.start is None:
        return other if one.start is None else one
    touched = one.touched + other.touched if one.touched and other.touched else ()
    return Link(min(one.start, other.start), touched)


def as_file(transcript: Transcript, folder: str) -> Transcript:
    """Copies a log that is in git into a new folder, with its subagents' logs beside it."""
    if not transcript.blobs:
        return transcript
    os.mkdir(folder)
    path = os.path.join(folder, "log.jsonl")
    if len(transcript.blobs) == 1:
        append_blob(transcript.blobs[0], path)
    else:
        with open(path, "wb") as file:
            file.writelines(_joined([piece or b"" for piece in blobs(transcript.blobs)]))
    for name, id_ in transcript.subagents.items():
        append_blob(id_, os.path.join(folder, name))
    return transcript._replace(path=path)


def _joined(pieces: list[bytes]) -> Iterable[bytes]:
    """Entire cuts JSON lines between records, leaving out the line end, and a document between its messages."""
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        documents = [json.loads(piece) for piece in pieces]
        messages = [message for document in documents for message in document["messages"]]
        return [json.dumps(documents[0] | {"messages": messages}).encode()]
    return [
        piece + b"\n" * (piece.endswith(b"}") and following.startswith(b"{"))
        for piece, following in zip(pieces, [*pieces[1:], b""], strict=True)
    ]
