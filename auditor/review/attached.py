"""The sessions that `attach` has stored: one ref each, so that two people's pushes never collide.

A ref leads to a commit of two files: the log, and the links to the commits that the session was behind.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b

import msgspec
from msgspec import Struct

from auditor.git import GitError, blobs, git, git_text, refs, remote
from auditor.model import InputError
from auditor.review import lines
from auditor.review.commits import Commit, Range
from auditor.review.transcript import Link, Transcript

PREFIX = "refs/auditor/sessions/"
LOG = "session.jsonl"
VERSION = 1
_LINKS = "links.json"
_AUTHOR = ("-c", "user.name=auditor", "-c", "user.email=auditor@localhost")


class LinkedCommit(Struct, frozen=True):
    """A commit, known by its changes as well as its id, since a rebase, an amend or a squash keeps only those."""

    id: str
    files: dict[str, list[int]]
    """The digests of the changed lines, by file."""


class Links(Struct, frozen=True):
    """What is stored beside a log."""

    version: int
    session_id: str
    size: int
    """Of the agent's own log, in bytes."""
    first_line: int
    """The agent's messages were stored from this line on."""
    last_line: int
    """The log was stored up to this line."""
    commits: list[LinkedCommit]


class _Versioned(Struct):
    version: int


def ref_for(session_id: str) -> str:
    """The ref that holds a session."""
    is_plain = re.fullmatch(r"\w[\w-]{0,127}", session_id, re.ASCII)
    return PREFIX + (session_id if is_plain else blake2b(ascii(session_id).encode(), digest_size=16).hexdigest())


def fetch_command() -> str:
    """Fetches every attached session."""
    return f"git fetch {remote()} 'refs/auditor/*:refs/auditor/*'"


def find_attached(commits: Range) -> Iterator[Transcript | InputError]:
    """The stored sessions that are linked to any of the commits."""
    names = refs(PREFIX)
    changes = {commit.id: linked_commit(commit, commits) for commit in commits.commits} if names else {}
    for ref, content in zip(names, blobs(f"{ref}:{_LINKS}" for ref in names), strict=True):
        try:
            stored = _parse(ref, content)
        except InputError as error:
            yield error
            continue
        if links := {id_: link for id_, now in changes.items() if (link := _link(stored.commits, now))}:
            yield Transcript(f"{ref}:{LOG}", stored.session_id, stored.size, links, (f"{ref}:{LOG}",))


def linked_commit(commit: Commit, commits: Range, files: Iterable[str] | None = None) -> LinkedCommit:
    """The commit as it is stored, with all its files or with some."""
    diffs = commits.diffs[commit.id]
    names = commit.files if files is None else files
    return LinkedCommit(commit.id, {name: sorted(lines.of_diff(diffs.get(name)).digests()) for name in names})


def stored_links(ref: str) -> Links | None:
    """None if there is no such ref."""
    return _parse(ref, blobs([f"{ref}:{_LINKS}"])[0]) if ref in refs(ref) else None


def store(ref: str, log: bytes, links: Links) -> None:
    """Adds a commit to the ref, unless it holds the same already. The work tree and the index are left alone."""
    files = {LOG: log, _LINKS: msgspec.json.encode(links) + b"\n"}
    ids = {name: git_text("hash-object", "-w", "--stdin", stdin=content) for name, content in files.items()}
    tree = git_text("mktree", stdin="".join(f"100644 blob {id_}\t{name}\n" for name, id_ in ids.items()).encode())
    try:
        parent, old_tree = git_text("rev-parse", ref, f"{ref}^{{tree}}").split()
    except GitError:
        parent = old_tree = ""
    if tree != old_tree:
        parents = ("-p", parent) if parent else ()
        commit = git_text(*_AUTHOR, "commit-tree", "--no-gpg-sign", *parents, "-m", "Attach a session", tree)
        git("update-ref", ref, commit, parent)


def _parse(ref: str, content: bytes | None) -> Links:
    try:
        if msgspec.json.decode(content or b"", type=_Versioned).version != VERSION:
            raise InputError(ref, f"it was attached by another version; this auditor reads version {VERSION}")
        return msgspec.json.decode(content or b"", type=Links)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(ref, f"its {_LINKS} cannot be read: {error}") from None


def _link(stored: list[LinkedCommit], now: LinkedCommit) -> Link | None:
    kept = {former.id: _kept_files(former, now) for former in stored}
    ids = tuple(id_ for id_, files in kept.items() if files or id_ == now.id)
    return Link(former_ids=ids, files=frozenset().union(*kept.values())) if ids else None


def _kept_files(former: LinkedCommit, now: LinkedCommit) -> set[str]:
    """A change without lines, such as a rename, is taken to be the same only beside one that has lines."""
    both = former.files.keys() & now.files.keys()
    kept = {name for name in both if lines.resembles(set(former.files[name]), set(now.files[name]))}
    is_same = bool(kept) or former.id == now.id
    return kept | {name for name in both if is_same and not former.files[name] and not now.files[name]}
