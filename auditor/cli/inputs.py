"""From the paths on the command line to the logs to read."""

from auditor.model import InputError
from auditor.sources.log import open_log


def find_logs(
    paths: list[str] | None, every_project: bool = False, since: str | None = None, *, allow_empty: bool = False
) -> tuple[list[str], list[InputError]]:
    if not paths and not allow_empty:
        return [], [InputError("PATH", "name a log")]
    return paths or [], []


def is_log(path: str) -> bool:
    try:
        return next(iter(open_log(path)), None) is not None
    except InputError:
        return False
