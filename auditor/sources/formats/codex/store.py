"""Finds a subagent's rollout by its thread id."""

import os
from collections.abc import Iterator

from auditor.sources.formats.common.sidefiles import LOG_ENDINGS, is_file_in, is_id, names_in

_ARCHIVE = "archived_sessions"


def rollouts_of(thread_id: str, parent_log: str) -> list[str]:
    """The thread's rollout, in a list that is empty if it was not found."""
    if not (parent_log and is_id(thread_id)):
        return []
    endings = tuple(f"-{thread_id}{ending}" for ending in LOG_ENDINGS)
    for folder in _folders(parent_log):
        for name in names_in(folder):
            if name.endswith(endings) and is_file_in(folder, path := os.path.join(folder, name)):
                return [path]
    return []


def _folders(log: str) -> Iterator[str]:
    """The log's own folder; then, in Codex's store, the folders of that day and later ones, and the archive."""
    own = os.path.dirname(log)
    yield own
    above, name = os.path.split(os.path.abspath(own))
    if name == _ARCHIVE:
        root, date = os.path.join(above, "sessions"), os.path.basename(log).removeprefix("rollout-")[:10].split("-")
    else:
        root, *date = os.path.abspath(own).rsplit(os.sep, 3)
    if len(date) == 3 and all(part.isdigit() for part in date):
        for year in names_in(root):
            for month in names_in(os.path.join(root, year)) if year >= date[0] else ():
                days = names_in(os.path.join(root, year, month))
                yield from (os.path.join(root, year, month, day) for day in days if [year, month, day] >= date)
        yield os.path.join(os.path.dirname(root), _ARCHIVE)
