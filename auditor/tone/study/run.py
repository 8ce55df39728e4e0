"""From a study's table to its effects: what the command and the library share."""

from collections.abc import Sequence

from auditor.model import InputError
from auditor.stats.table_files import Row
from auditor.tone.lexicon import OwnWords
from auditor.tone.study.answers import Design, measure_answers
from auditor.tone.study.effects import Study, analyse


def run_study(
    path: str,
    rows: Sequence[Row],
    design: Design,
    own_words: OwnWords = (),
    *,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """`rows` are those that `read_study` gave for `path`. A study with nothing to compare has that among its errors."""
    study = analyse(measure_answers(rows, design, own_words, jobs, scheduler), design, seed)
    if study.effects or study.errors:
        return study
    fault = f"no item has an answer under both `{design.baseline}` and another condition in the same group"
    return study._replace(errors=(InputError(path, fault),))
