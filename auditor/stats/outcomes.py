"""Whether a session's task was really solved, according to a benchmark."""

import csv
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from auditor.model import InputError, Session
from auditor.sources.decoding import Transcoder, decode_text
from auditor.wording import Phrase, phrase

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


class Outcomes:
    """A file of outcomes if one is given, and else the rewards that Harbor leaves beside its logs."""

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._given = read_outcomes(path) if path else {}
        self._used: set[str] = set()
        self._bad_rewards: list[InputError] = []

    def may_cover(self, logs: Iterable[str]) -> bool:
        return bool(self._given) or any(map(_reward_file, logs))

    def solved(self, session: Session) -> bool | None:
        if (name := matching_name(self._given, session.path, session.session_id)) is not None:
            self._used.add(name)
            return self._given[name]
        try:
            return harbor_outcome(session.path)
        except InputError as error:
            self._bad_rewards.append(error)
            return None

    def errors(self) -> list[InputError]:
        unmatched = [InputError(self._path, "none of its names matches a log")] if self._path and not self._used else []
        return self._bad_rewards + unmatched

    def notes(self) -> tuple[Phrase, ...]:
        unused = sorted(self._given.keys() - self._used)
        return (phrase("stats.unused-outcomes", count=len(unused), name=unused[0]),) if unused and self._used else ()


def read_outcomes(path: str) -> dict[str, bool]:
    """Solved or not, by name. The file is JSON, JSON Lines, CSV or a SWE-bench report."""
    outcomes: dict[str, bool] = {}
    try:
        for name, result in _entries(_text_of(path)):
            if result is None or result == "":
                continue  # not graded
            solved = _solved(result)
            if outcomes.setdefault(Path(name.replace("\\", "/")).as_posix(), solved) != solved:
                raise ValueError(f"{name!r} is given as both solved and failed")
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(path, f"not a file of outcomes: {error}") from error
    if not outcomes:
        raise InputError(path, "holds no outcomes")
    return outcomes


def matching_name(outcomes: Mapping[str, bool], log: str, session_id: str = "") -> str | None:
    """The most specific name for a log: the end of its path, its session id, its bare name, or a folder above it."""
    # The file's names are text, whatever the locale makes of a path.
    path = Path(decode_text(os.fsencode(Path(log).absolute())))
    stem = path.name
    for suffix in _LOG_SUFFIXES:
        stem = stem.removesuffix(suffix)
    endings = [Path(*path.parts[start:]).as_posix() for start in range(len(path.parts))]
    names = [Path(log).as_posix(), *endings, session_id, stem, *reversed(path.parent.parts)]
    return next((name for name in names if name in outcomes), None)


def harbor_outcome(log: str) -> bool | None:
    if not (file := _reward_file(log)):
        return None
    try:
        return _solved(_reward(json.loads(_text_of(file))))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(file, f"not a reward: {error}") from error


def _text_of(path: str) -> str:
    return decode_text(Transcoder().push(Path(path).read_bytes(), final=True)).removeprefix("\ufeff")


def _reward_file(log: str) -> str | None:
    """Harbor keeps a trial's log in or below `agent/`, and its reward in `verifier/` beside that."""
    folder = Path(log).absolute().parent
    agent = next((parent for parent in (folder, *folder.parents) if parent.name == "agent"), folder)
    files = (str(agent.parent / "verifier" / name) for name in ("reward.txt", "reward.json"))
    return next(filter(os.path.isfile, files), None)


def _reward(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1:
        return next(iter(value.values()))
    return value


def _entries(text: str) -> Iterable[tuple[str, Any]]:
    if not text.lstrip().startswith(("{", "[")):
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
    return [_row(document)] if any(field in document for field in _RESULT_FIELDS) else document.items()


def _csv_entries(text: str) -> Iterable[tuple[str, Any]]:
    """Whatever a spreadsheet puts above the header is passed over."""
    lines = [line for line in text.splitlines() if line.strip(" \t,;")]
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in lines))
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    for start, row in enumerate(rows, 1):
        header = [cell.lower().replace(" ", "_") for cell in row]
        if set(header) & set(_NAME_FIELDS) and set(header) & set(_RESULT_FIELDS):
            return [_row(dict(zip(header, cells, strict=False))) for cells in rows[start:]]
    if any(len(row) != 2 for row in rows):
        raise ValueError("expected two columns, or a header such as path,passed")
    return [(name, result) for name, result in rows]


def _listed_entries(report: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """As in a SWE-bench report. Its `error_ids` could not be graded, so they have no outcome."""
    for field, solved in _LISTS.items():
        # A report may hold a count under one of these names.
        if isinstance(names := report.get(field), list):
            yield from ((str(name), solved) for name in names)


def _row(row: Any) -> tuple[str, Any]:
    return str(_field(row, _NAME_FIELDS)), _field(row, _RESULT_FIELDS)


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
    try:
        reward = float(word)
    except ValueError:
        reward = math.nan
    if math.isnan(reward):
        raise ValueError(f"{word[:40]!r} is neither a pass, a failure nor a reward")
    return reward >= 1
