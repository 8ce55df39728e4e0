"""Reads a study's table, and measures each answer in it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from auditor.batch import core_count, map_work
from auditor.model import InputError
from auditor.stats.table_files import Row, column_name, number, read_table
from auditor.tone.judged import prompt_for
from auditor.tone.lexicon import OwnWords
from auditor.tone.measure import Tone, measure_file, measure_text
from auditor.tone.prose import Sentence
from auditor.tone.scores import Score

_ANSWERS_A_TASK = 20
_ANSWERS_WORTH_A_WORKER = 100


class Design(NamedTuple):
    """What the person asked to have compared."""

    baseline: str
    by: tuple[str, ...] = ()
    score_column: str = ""
    """Holds each answer's score, in place of the one that its text states."""
    is_judged: bool = False


class Answer(NamedTuple):
    item: str
    condition: str
    group: tuple[str, ...]
    """Its values in the columns of `Design.by`."""
    figures: Mapping[str, float]
    """Empty if it has no prose."""
    score: Score | None
    other_language: bool = False
    prompt: str = ""
    """For a judge, if the design has one."""


def read_study(path: str, design: Design) -> list[Row]:
    """The table's rows, with each `path` resolved against the table's folder. Raises `InputError`."""
    rows = read_table(path, ("item", "condition"))
    columns = list(dict.fromkeys(column for row in rows for column in row.cells))
    if "text" not in columns and "path" not in columns:
        raise InputError(path, "the table needs a column `text` or `path` for the answers")
    for wanted in filter(None, (*design.by, design.score_column)):
        if column_name(wanted) not in columns:
            raise InputError(path, f"there is no column `{wanted}`; the columns are {', '.join(columns)}")
        if column_name(wanted) in ("item", "condition", "text"):
            raise InputError(path, f"`{wanted}` is part of the comparison, so it cannot group answers or be a score")
    conditions = list(dict.fromkeys(row.cells["condition"].strip() for row in rows))
    if design.baseline not in conditions or len(conditions) < 2:
        fault = "is the only condition" if design.baseline in conditions else "is no condition"
        raise InputError(path, f"the baseline `{design.baseline}` {fault}; the table has {', '.join(conditions[:30])}")
    for row in rows:
        if row.cells.get("path"):
            row.cells["path"] = os.path.join(os.path.dirname(path), row.cells["path"].replace("\\", "/"))
        score = row.cells.get(column_name(design.score_column), "")
        if score and number(score) is None:
            raise InputError(path, f"line {row.line}: the score `{score[:40]}` is not a number")
    return rows


def measure_answers(
    rows: Sequence[Row], design: Design, own_words: OwnWords = (), jobs: int | None = None, scheduler: str | None = None
) -> list[Answer | InputError]:
    """Each row's answer, or why its file could not be read, in the order of the table."""
    tasks = [rows[start : start + _ANSWERS_A_TASK] for start in range(0, len(rows), _ANSWERS_A_TASK)]
    workers = jobs or min(core_count(), 1 + len(rows) // _ANSWERS_WORTH_A_WORKER)
    work = partial(_measure_rows, design, own_words, os.getcwd())
    with closing(map_work(work, tasks, workers, scheduler)) as results:
        return [answer for answers in results for answer in answers]


def _measure_rows(design: Design, own_words: OwnWords, folder: str, rows: Sequence[Row]) -> list[Answer | InputError]:
    answers: list[Answer | InputError] = []
    for row in rows:
        text, path = row.cells.get("text", ""), row.cells.get("path", "")
        try:
            if path and not text.strip():
                tone = measure_file(os.path.join(folder, path), own_words=own_words)
            else:
                tone = measure_text(text, own_words)
        except InputError as error:
            answers.append(InputError(path, f"{error.message} (line {row.line} of the table)"))
        else:
            answers.append(_answer(row, tone, design))
    return answers


def _answer(row: Row, tone: Tone, design: Design) -> Answer:
    score = tone.score
    if design.score_column:
        value = number(row.cells.get(column_name(design.score_column), ""))
        score = None if value is None else Score(value, None, Sentence("", row.line), design.score_column)
    return Answer(
        item=row.cells["item"].strip(),
        condition=row.cells["condition"].strip(),
        group=tuple(row.cells.get(column_name(column), "").strip() for column in design.by),
        figures=tone.figures() if tone.characters else {},
        score=score,
        other_language=tone.other_language,
        prompt=prompt_for(tone.prose) if design.is_judged else "",
    )
