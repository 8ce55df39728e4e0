"""Reads a researcher's own lexicon: a table of words and their scores."""

import os
from typing import get_args

from auditor.model import InputError
from auditor.stats.table_files import Row, number, read_table
from auditor.tone.lexicon import Needs, OwnWords, Target, Term
from auditor.tone.pipelines import normalise

_STRONGEST = 2


def read_own_words(file: str | os.PathLike[str] | None) -> OwnWords:
    """No words without a file. Raises `InputError`, which names the line of a bad entry."""
    if file is None:
        return ()
    path = os.fspath(file)
    words: dict[str, Term] = {}
    for row in read_table(path, ("word", "score")):
        word, term = " ".join(normalise(row.cells["word"]).split()), _term(path, row)
        if words.setdefault(word, term) != term:
            raise InputError(path, f"line {row.line} gives `{word}` a second, different entry")
    return tuple(words.items())


def _term(path: str, row: Row) -> Term:
    score = number(row.cells["score"])
    if score is None or abs(score) > _STRONGEST:
        raise InputError(path, f"line {row.line}: a score is a number from -2 to 2, not `{row.cells['score']}`")

    def choices(column: str, allowed: tuple[str, ...]) -> InputError:
        return InputError(path, f"line {row.line}: `{column}` is blank or one of {', '.join(filter(None, allowed))}")

    needs = next((one for one in get_args(Needs) if one == (row.cells.get("needs") or "nothing").lower()), None)
    target = next((one for one in get_args(Target) if one == row.cells.get("target", "").lower()), None)
    if needs is None:
        raise choices("needs", get_args(Needs))
    if target is None:
        raise choices("target", get_args(Target))
    return Term("own-lexicon", score, needs, target, comparative=False)
