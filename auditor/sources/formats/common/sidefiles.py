"""Safe access to the files beside a log. They are named by ids, never by a path that the log records."""

import os
import re

from auditor.sources import limits

LOG_ENDINGS = (".jsonl", ".jsonl.gz", ".jsonl.zst")


def is_id(text: str) -> bool:
    return re.fullmatch(r"[\w-]{1,128}", text, re.ASCII) is not None


def is_file_in(folder: str, path: str) -> bool:
    """Whether the path is a regular file that no link leads out of the folder."""
    return os.path.isfile(path) and os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder or os.curdir))
    except OSError:
        return []


def read_output(path: str) -> tuple[str, bool] | None:
    """A tool's saved output, and whether its middle was left out."""
    try:
        with open(path, "rb") as file:
            data = file.read(2 * limits.MAX_SIDE_OUTPUT)
            if not file.read(1):
                return data.decode(errors="replace"), False
            file.seek(-limits.MAX_SIDE_OUTPUT, os.SEEK_END)
            return (data[: limits.MAX_SIDE_OUTPUT] + b"\n" + file.read()).decode(errors="replace"), True
    except OSError:
        return None
