"""Reads the tables that people give, as CSV, JSON Lines or a JSON array, and writes CSV."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from auditor.model import InputError
from auditor.output.text import one_line
from auditor.sources.decoding import decode_text

VERSION = "1"
_DELIMITERS = "\t;,"
"""The comma comes last, since it may be a decimal mark."""
_ROWS_ABOVE_A_HEADER = 50
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Row(NamedTuple):
    line: int
    """Where it starts in the file; in a JSON array, its position."""
    cells: dict[str, str]
    """By `column_name`."""


def read_table(path: str, required: Sequence[str]) -> list[Row]:
    """The rows of a table that has these columns. Raises `InputError`, which names the line of a bad row."""
    try:
        text = read_text(path)
        rows = _json_rows(text) if is_json(text) else csv_rows(text, set(required).issubset)
        if rows is None:
            raise ValueError(f"no header has the columns {', '.join(required)}")
        for row in rows:
            _check(row, required)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(path, str(error)) from None
    if not rows:
        raise InputError(path, "the table has no rows")
    return rows


def read_text(path: str) -> str:
    """The file's text, however it was saved."""
    return decode_text(Path(path).read_bytes())


def is_json(text: str) -> bool:
    """Whether a table's text is JSON or JSON Lines, and not CSV."""
    return text.lstrip().startswith(("{", "["))


def column_name(title: str) -> str:
    """One spelling for `Task ID` and `task_id`."""
    return title.strip().lower().replace(" ", "_")


def csv_rows(text: str, is_header: Callable[[list[str]], bool]) -> list[Row] | None:
    """The rows under the first one that `is_header`, or None if there is none. What stands above it is passed over.

    A cell with no title is in the column with the empty name.
    """
    for delimiter in _DELIMITERS:
        records = _csv_records(text, delimiter)
        try:
            titles = ([column_name(cell) for cell in cells] for _, cells in islice(records, _ROWS_ABOVE_A_HEADER))
            header = next(filter(is_header, titles), None)
        except csv.Error:
            continue  # Under the wrong delimiter, quotation marks are out of place.
        if header:
            return [Row(line, _by_column(header, cells)) for line, cells in records]
    return None


def csv_pairs(text: str) -> list[tuple[str, str]] | None:
    """The rows of a table of two columns with no header, or None if it is not one."""
    for delimiter in _DELIMITERS:
        try:
            return [(first, second) for _, (first, second) in _csv_records(text, delimiter)]
        except (ValueError, csv.Error):
            continue
    return None


def json_cells(record: dict[str, Any]) -> dict[str, str]:
    """A JSON object as a row's cells: `null` is blank, and any other value that is not text is written as JSON."""
    return {
        column_name(name): value if isinstance(value, str) else "" if value is None else json.dumps(value)
        for name, value in record.items()
    }


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or a decimal comma. None for anything else."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def as_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Text is quoted, on one line, and never starts like a formula, which a spreadsheet would run. None is blank."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_inert_cell(cell) for cell in row] for row in (header, *rows))
    return text.getvalue()


def _inert_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _csv_records(text: str, delimiter: str) -> Iterable[tuple[int, list[str]]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip(" \t,;") for cell in cells):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}; look for an unbalanced quotation mark") from None


def _by_column(header: list[str], cells: list[str]) -> dict[str, str]:
    titled = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    return titled | {"": "".join(cells[len(header) :])}


def _json_rows(text: str) -> list[Row]:
    if text.lstrip().startswith("["):
        records = list(enumerate(json.loads(text), 1))
    else:
        records = [(line, _json_line(row, line)) for line, row in enumerate(text.split("\n"), 1) if row.strip()]
    if stray := next((line for line, record in records if not isinstance(record, dict)), None):
        raise ValueError(f"line {stray} is not a JSON object")
    return [Row(line, json_cells(record)) for line, record in records]


def _json_line(text: str, line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {line} is not JSON: {error.msg}") from None


def _check(row: Row, required: Sequence[str]) -> None:
    if row.cells.pop("", ""):
        raise ValueError(f"line {row.line} has more cells than the header; put text with commas in quotation marks")
    if missing := [column for column in required if not row.cells.get(column, "").strip()]:
        raise ValueError(f"line {row.line} has no {missing[0]}")
    if (version := row.cells.get("table_version") or VERSION) != VERSION:
        raise ValueError(f"line {row.line} has table_version {version}; this auditor reads version {VERSION}")
