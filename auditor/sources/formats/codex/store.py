"""Finds a subagent's rollout by its thread id."""

import os
from collections.abc import Iterator

from auditor.sources.formats.common.sidefiles import is_file_in, is_id, names_in


def rollout_of(thread_id: str, parent_log: str) -> str:
    if not (parent_log and is_id(thread_id)):
        return ""
    endings = (f"-{thread_id}.jsonl", f"-{thread_id}.jsonl.gz")
    for folder in _folders(os.path.dirname(parent_log)):
        for name in names_in(folder):
            if name.endswith(endings) and is_file_in(folder, path := os.path.join(folder, name)):
                return path
    return ""


def _folders(own: str) -> Iterator[str]:
    """The log's own folder; then, in a store of YYYY/MM/DD folders, those of the later days."""
    yield own
    root, *date = os.path.abspath(own).rsplit(os.sep, 3)
    if len(date) == 3 and all(part.isdigit() for part in date):
        for year in names_in(root):
            for month in names_in(os.path.join(root, year)):
                days = names_in(os.path.join(root, year, month))
                yield from (os.path.join(root, year, month, day) for day in days if [year, month, day] > date)
