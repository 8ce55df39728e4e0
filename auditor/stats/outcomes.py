"""Whether a session's task was really solved, according to a benchmark."""

import csv
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from auditor.model import InputError, Session
from auditor.sources.decoding import decode_text
from auditor.stats.table_files import csv_pairs, csv_rows, is_json, json_cells, number, read_text
from auditor.wording import Phrase, phrase

TASK_COLUMNS = ("instance_id", "task", "task_id", "task_name", "任务")
_NAME_FIELDS = (
    *("path", "log", "file", "session", "session_id", "trial_name", "instance_id", "task", "task_id", "task_name"),
    *("name", "id", "路径", "日志", "任务"),
)
_RESULT_FIELDS = (
    "passed",
    "resolved",
    "is_resolved",
    "success",
    "solved",
    "reward",
    "outcome",
    "result",
    "status",
    "结果",
)
_SOLVED = {"true", "yes", "ok", "pass", "passed", "success", "succeeded", "resolved", "solved", "通过", "成功"}
_FAILED = {"false", "no", "fail", "failed", "failure", "unresolved", "unsolved", "error", "timeout", "未通过", "失败"}
_LISTS = {
    **dict.fromkeys(("resolved_ids", "resolved", "passed"), True),
    **dict.fromkeys(("unresolved_ids", "empty_patch_ids", "unresolved", "failed"), False),
}
_LOG_SUFFIXES = (".gz", ".zst", ".jsonl", ".json", ".traj")


class Outcome(NamedTuple):
    solved: bool | None
    """None if the task was not graded."""
    columns: Mapping[str, str]
    """The whole entry, where it has named fields."""


Entry = tuple[str, Any, Mapping[str, str]]
"""A name, its result as written, and its columns."""


class Outcomes:
    """A file of outcomes if one is given, and else the rewards that Harbor leaves beside its logs."""

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._given = read_outcomes(path) if path else {}
        self._used: set[str] = set()
        self._bad_rewards: list[InputError] = []
        self.columns = list(dict.fromkeys(name for outcome in self._given.values() for name in outcome.columns))

    def may_cover(self, logs: Iterable[str]) -> bool:
        """Whether any of these logs may have an outcome."""
        return bool(self._given) or any(map(_reward_file, logs))

    def of(self, session: Session) -> Outcome:
        """Never raises: a reward that cannot be read is among `errors`."""
        outcome = Outcome(None, {})
        if (name := matching_name(self._given, session.path, session.session_id)) is not None:
            self._used.add(name)
            outcome = self._given[name]
        try:
            return outcome if outcome.solved is not None else outcome._replace(solved=harbor_outcome(session.path))
        except InputError as error:
            self._bad_rewards.append(error)
            return outcome

    def errors(self) -> list[InputError]:
        """What was wrong, once every session has been asked about."""
        unmatched = [InputError(self._path, "none of its names matches a log")] if self._path and not self._used else []
        return self._bad_rewards + unmatched

    def notes(self) -> tuple[Phrase, ...]:
        """Tells of the outcomes that matched no session."""
        unused = sorted(name for name in self._given.keys() - self._used if self._given[name].solved is not None)
        return (phrase("stats.unused-outcomes", count=len(unused), name=unused[0]),) if unused and self._used else ()


def read_outcomes(path: str) -> dict[str, Outcome]:
    """By name. The file is JSON, JSON Lines, CSV or a SWE-bench report. Raises `InputError`."""
    outcomes: dict[str, Outcome] = {}
    try:
        for written, result, columns in _entries(read_text(path)):
            name = Path(written.replace("\\", "/")).as_posix()
            outcome = Outcome(None if result is None or result == "" else _solved(result), columns)
            earlier = outcomes.get(name, outcome)
            if {earlier.solved, outcome.solved} == {True, False}:
                raise ValueError(f"{written!r} is given as both solved and failed; add a `path` column")
            # Where a name has several rows, only what they agree on is known of its log.
            agreed = {column: cell for column, cell in columns.items() if earlier.columns.get(column) == cell}
            outcomes[name] = Outcome(outcome.solved if earlier.solved is None else earlier.solved, agreed)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(path, f"not a file of outcomes: {error}") from error
    if not outcomes:
        raise InputError(path, "holds no outcomes")
    return outcomes


def matching_name(outcomes: Mapping[str, object], log: str, session_id: str = "") -> str | None:
    """The most specific name for a log: the end of its path, its session id, its bare name, or a folder above it."""
    # The file's names are text, whatever the locale makes of a path.
    path = Path(decode_text(os.fsencode(Path(log).absolute())))
    endings = [Path(*path.parts[start:]).as_posix() for start in range(len(path.parts))]
    names = [Path(log).as_posix(), *endings, session_id, log_stem(path), *reversed(path.parent.parts)]
    return next((name for name in names if name in outcomes), None)


def log_stem(log: Path) -> str:
    """The file's name without its extensions."""
    stem = log.name
    for suffix in _LOG_SUFFIXES:
        stem = stem.removesuffix(suffix)
    return stem


def trial_folder(log: Path) -> Path | None:
    """Harbor keeps a trial's log in or below its folder `agent/`."""
    return next((parent.parent for parent in log.parents if parent.name == "agent"), None)


def harbor_outcome(log: str) -> bool | None:
    """The reward beside a log, or None if there is none. Raises `InputError` if it is unreadable."""
    if not (file := _reward_file(log)):
        return None
    try:
        return _solved(_reward(json.loads(read_text(file))))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(file, f"not a reward: {error}") from error


def _reward_file(log: str) -> str | None:
    path = Path(log).absolute()
    trial = trial_folder(path) or path.parent.parent
    files = (str(trial / "verifier" / name) for name in ("reward.txt", "reward.json"))
    return next(filter(os.path.isfile, files), None)


def _reward(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1:
        return next(iter(value.values()))
    return value


def _entries(text: str) -> Iterable[Entry]:
    if not is_json(text):
        return _csv_entries(text)
    try:
        document = json.loads(text)
    except json.JSONDecodeError:
        document = [json.loads(line) for line in text.splitlines() if line.strip()]
    if isinstance(document, dict) and "outcomes" in document:
        if document.get("version", 1) != 1:
            raise ValueError(f"version {document['version']!r} is not known")
        document = document["outcomes"]
    if isinstance(document, dict) and isinstance(document.get("results"), list):
        document = document["results"]
    if isinstance(document, list):
        return map(_row, document)
    if not isinstance(document, dict):
        raise ValueError("expected an object or a list")
    if any(isinstance(document.get(field), list) for field in _LISTS):
        return _listed_entries(document)
    if any(field in document for field in _RESULT_FIELDS):
        return [_row(document)]
    return [(name, result, json_cells(result) if isinstance(result, dict) else {}) for name, result in document.items()]


def _csv_entries(text: str) -> Iterable[Entry]:
    rows = csv_rows(text, lambda header: bool(set(header) & set(_NAME_FIELDS) and set(header) & set(_RESULT_FIELDS)))
    if rows is not None:
        return [_row(row.cells) for row in rows]
    if (pairs := csv_pairs(text)) is None:
        raise ValueError("expected two columns, or a header such as path,passed")
    return [(name, result, {}) for name, result in pairs]


def _listed_entries(report: dict[str, Any]) -> Iterator[Entry]:
    """As in a SWE-bench report. Its `error_ids` could not be graded, so they have no outcome."""
    for field, solved in _LISTS.items():
        # A report may hold a count under one of these names.
        if isinstance(names := report.get(field), list):
            yield from ((str(name), solved, {}) for name in names)


def _row(row: Any) -> Entry:
    name, result = str(_field(row, _NAME_FIELDS)), _field(row, _RESULT_FIELDS)
    return name, result, {column: cell for column, cell in json_cells(row).items() if column}


def _field(row: Any, fields: tuple[str, ...]) -> Any:
    for field in fields:
        if isinstance(row, dict) and field in row:
            return row[field]
    raise ValueError(f"an entry has none of the fields {', '.join(fields)}")


def _solved(result: Any) -> bool:
    """A partial reward is a failure."""
    word = str(_field(result, _RESULT_FIELDS) if isinstance(result, dict) else result).lower()
    if word in _SOLVED | _FAILED:
        return word in _SOLVED
    if (reward := number(word)) is None:
        raise ValueError(f"{word[:40]!r} is neither a pass, a failure nor a reward")
    return reward >= 1
