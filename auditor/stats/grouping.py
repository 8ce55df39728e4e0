"""Which group and which task a session belongs to."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from auditor.model import InputError
from auditor.stats.models import usual_spellings
from auditor.stats.outcomes import TASK_COLUMNS, log_stem, trial_folder
from auditor.stats.table_files import column_name
from auditor.stats.tally import Tally

GROUPINGS = ("model", "agent", "project", "week", "folder")
_COLUMN = "column:"
_TRIAL_SUFFIX = re.compile(r"__[A-Za-z0-9]{7}$")
_NAMES_NO_TASK = frozenset({"trajectory", "traj", "transcript", "session", "log", "output", "events", "messages"})


def check_grouping(by: str, columns: Sequence[str]) -> None:
    """Raises `InputError` unless `by` is built in or one of the outcomes file's `columns`."""
    if by not in GROUPINGS and _column(by) not in columns:
        choices = [*GROUPINGS, *(_COLUMN + name if name in GROUPINGS else name for name in columns)]
        hint = "" if columns else ", or a column of the --outcomes file"
        raise InputError("--by", f"`{by}` is not one of {', '.join(choices)}{hint}")


def group_names(tallies: Sequence[Tally], by: str, roots: Sequence[str] = ()) -> list[str]:
    """Each session's group, which is empty if nothing says. `roots` are the paths that the person gave."""
    if by == "folder":
        return _folders([tally.session.path for tally in tallies], roots)
    names = [_logged(tally, by) or tally.columns.get(_column(by), "") for tally in tallies]
    if _column(by) != "model":
        return names
    usual = usual_spellings(names)
    return [usual[name] for name in names]


def task_of(tally: Tally) -> str:
    """The task that the outcomes file gives, or else the name of the log's Harbor trial, file or folder."""
    if task := next(filter(None, map(tally.columns.get, TASK_COLUMNS)), None):
        return task
    path = Path(tally.session.path).absolute()
    if trial := trial_folder(path):
        return _TRIAL_SUFFIX.sub("", trial.name)
    stem = log_stem(path)
    return path.parent.name if stem.lower() in _NAMES_NO_TASK else stem


def _column(by: str) -> str:
    return column_name(by.removeprefix(_COLUMN))


def _logged(tally: Tally, by: str) -> str:
    session = tally.session
    if by == "week":
        return _week(session.started)
    return {"model": session.model, "agent": session.format, "project": session.project}.get(by, "")


def _week(timestamp: str) -> str:
    """The ISO week in UTC, so that the figures do not depend on where they are computed."""
    try:
        moment = datetime.fromisoformat(timestamp)
        year, week, _ = (moment.astimezone(UTC) if moment.tzinfo else moment).isocalendar()
    except (ValueError, OverflowError):
        return ""
    return f"{year}-W{week:02}"


def _folders(logs: Sequence[str], roots: Sequence[str]) -> list[str]:
    """Each of several given folders is a group. Otherwise the groups are one level below the folder that holds all."""
    parents = [Path(os.path.abspath(log)).parent for log in logs]
    given = {Path(os.path.abspath(root)): os.path.normpath(root) for root in roots if os.path.isdir(root)}
    if not parents:
        return []
    top = Path(os.path.commonpath([*parents, *given]))
    if len(given) < 2:
        given = {}
    return [
        next((given[above] for above in (parent, *parent.parents) if above in given), None)
        or next(iter(parent.relative_to(top).parts), top.name)
        for parent in parents
    ]
