"""Finds the logs that Entire has stored for commits: by their trailers, in its branch or in one ref a checkpoint."""

import json
import re
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from auditor.git import blobs, git_text, refs, remote, sizes, trees
from auditor.review.commits import Range
from auditor.review.transcript import Link, Transcript

# Not only among the trailers: a squash leaves those of its parts anywhere in the message.
_TRAILER = re.compile(r"Entire-Checkpoint:\s*([0-9a-f]{12}|[0-9A-Z]{26})\b")
_STORE = re.compile(r"refs/(?:(?:heads|remotes/.+)/)?entire/checkpoints/(?:v1|\w\w/(\w+))")
_PIECE = re.compile(r"full\.(?:jsonl|log)(?:\.\d+)?")
_SUBAGENT = re.compile(r"agent-[\w-]{1,128}\.jsonl", re.ASCII)
_COMMITS_BEFORE = 30


class Checkpoints(NamedTuple):
    """What a range's trailers lead to."""

    transcripts: list[Transcript]
    """One for each session of each checkpoint of each commit, the empty ones among them."""
    lost: dict[str, list[str]]
    """By commit: its checkpoints that have no log here."""
    is_fetched: bool
    """The repository has some store of checkpoints."""


def find_checkpoints(commits: Range) -> Checkpoints:
    """Looks in every store, local or remote-tracking, since any of them may be the newest."""
    wanted = {commit.id: ids for commit in commits.commits if (ids := _ids_in(commit.message))}
    stores = [found for ref in refs() if (found := _STORE.fullmatch(ref))] if wanted else []
    copies = _read([id_ for ids in wanted.values() for id_ in ids], stores)
    transcripts = [
        copy._replace(links={commit: link})
        for commit, ids in wanted.items()
        for id_ in ids
        for copy, link in copies[id_]
    ]
    lost = {commit: [id_ for id_ in ids if not any(c.size for c, _ in copies[id_])] for commit, ids in wanted.items()}
    seen = _lengths_before(
        commits, stores, {copy.session_id for found in copies.values() for copy, link in found if not link.start}
    )
    transcripts = [copy._replace(seen_before=seen.get(copy.session_id, 0)) for copy in transcripts]
    return Checkpoints(transcripts, {commit: ids for commit, ids in lost.items() if ids}, bool(stores))


def fetch_command() -> str:
    """Fetches both kinds of store. Globs, because git fails on a plain name that the remote lacks."""
    name = remote()
    return f"git fetch {name} '+refs/heads/entire/*:refs/remotes/{name}/entire/*' 'refs/entire/*:refs/entire/*'"


def _ids_in(message: str) -> list[str]:
    return list(dict.fromkeys(_TRAILER.findall(message)))


def _read(ids: list[str], stores: list[re.Match[str]]) -> dict[str, list[tuple[Transcript, Link]]]:
    """By checkpoint: each session's log with what the checkpoint says of it."""
    places = [(id_, place) for id_ in dict.fromkeys(ids) for place in _places(id_, stores)]
    roots = trees(place.removesuffix("/") for _, place in places)
    subagents = _subagent_logs(roots)
    # The oldest checkpoints hold one session, at their root.
    folders = [
        (id_, place + folder, logs)
        for (id_, place), root, logs in zip(places, roots, subagents, strict=True)
        for folder in [f"{name}/" for name in root if name.isdecimal()] or [""] * bool(root)
    ]
    listings = trees(folder.removesuffix("/") for _, folder, _ in folders)
    described = map(_fields, blobs(f"{folder}metadata.json" for _, folder, _ in folders))
    pieces = [sorted(filter(_PIECE.fullmatch, listing)) for listing in listings]
    all_ids = [listing[name] for listing, names in zip(listings, pieces, strict=True) for name in names]
    size_of = dict(zip(all_ids, sizes(all_ids), strict=True))
    copies: dict[str, list[tuple[Transcript, Link]]] = {id_: [] for id_ in ids}
    for (id_, folder, logs), listing, names, fields in zip(folders, listings, pieces, described, strict=True):
        name = folder.removeprefix("refs/heads/").removeprefix("refs/remotes/") + (names or ["full.jsonl"])[0]
        parts = tuple(listing[name] for name in names)
        session_id = str(fields.get("session_id") or "")
        copy = Transcript(name, session_id, sum(map(size_of.__getitem__, parts)), blobs=parts, subagents=logs)
        copies[id_].append((copy, _link(fields)))
    return copies


def _places(id_: str, stores: list[re.Match[str]]) -> Iterator[str]:
    """What the names of a checkpoint's files would start with, in each store."""
    for store in stores:
        if store[1] == id_:
            yield f"{store[0]}:"
        elif not store[1]:
            yield f"{store[0]}:{id_[:2]}/{id_[2:]}/"


def _subagent_logs(roots: list[dict[str, str]]) -> list[dict[str, str]]:
    tasks = dict(zip(ids := [root["tasks"] for root in roots if "tasks" in root], trees(ids), strict=True))
    listings = dict(zip(ids := [id_ for folder in tasks.values() for id_ in folder.values()], trees(ids), strict=True))
    return [
        {
            name: id_
            for task in tasks.get(root.get("tasks", ""), {}).values()
            for name, id_ in listings[task].items()
            if _SUBAGENT.fullmatch(name)
        }
        for root in roots
    ]


def _fields(content: bytes | None) -> dict[str, Any]:
    """A log can be audited without its description, so a broken one counts as empty."""
    try:
        fields = json.loads(content or b"")
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _link(fields: dict[str, Any]) -> Link:
    offset = fields.get("checkpoint_transcript_start") or fields.get("transcript_lines_at_start")
    touched = fields.get("files_touched")
    return Link(
        max(offset, 0) if isinstance(offset, int) else 0, tuple(map(str, touched)) if isinstance(touched, list) else ()
    )


def _lengths_before(commits: Range, stores: list[re.Match[str]], sessions: Iterable[str]) -> dict[str, int]:
    """By session: the lines of its log at the last checkpoint before the range.

    Entire lists a session again, without an offset, for as long as it has uncommitted files.
    """
    if not (sessions := set(filter(None, sessions))):
        return {}
    messages = git_text("rev-list", f"--max-count={_COMMITS_BEFORE}", "--format=%B", commits.base, "--")
    copies = sorted(
        (copy for found in _read(_ids_in(messages), stores).values() for copy, _ in found), key=attrgetter("size")
    )
    longest = {copy.session_id: copy for copy in copies if copy.session_id in sessions}
    return {session: _count_records(copy) for session, copy in longest.items()}


def _count_records(copy: Transcript) -> int:
    """0 for a log that is one JSON document, in which lines mean nothing."""
    pieces = [piece.rstrip() for piece in blobs(copy.blobs) if piece]
    is_document = not pieces or not pieces[0].partition(b"\n")[0].rstrip().endswith(b"}")
    return 0 if is_document else sum(piece.count(b"\n") + 1 for piece in pieces)
