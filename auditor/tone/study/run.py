"""From a study's table to its effects: what the command and the library share."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditor.model import InputError
from auditor.tone.judged import JUDGED_TONE, Reading, read_tones
from auditor.tone.study.answers import Answer, Design
from auditor.tone.study.effects import Study, analyse

if TYPE_CHECKING:
    from auditor.judge.asking import Judge


def run_study(
    path: str, answers: Sequence[Answer | InputError], design: Design, seed: int = 0, judge: "Judge | None" = None
) -> Study:
    """`answers` are those of the table at `path`. A study with nothing to compare has that among its errors."""
    study = analyse(_judged(path, answers, judge) if judge else answers, design, seed)
    if study.effects or study.errors:
        return study
    fault = f"no item has an answer under both `{design.baseline}` and another condition in the same group"
    return study._replace(errors=(InputError(path, fault),))


def _judged(path: str, answers: Sequence[Answer | InputError], judge: "Judge") -> list[Answer | InputError]:
    """The answers with the judge's figure, and an error for each reason why some have none."""
    readings = read_tones([one.prompt if isinstance(one, Answer) else "" for one in answers], judge)
    judged = [
        one._replace(figures={**one.figures, JUDGED_TONE: reading.tone})
        if isinstance(one, Answer) and isinstance(reading, Reading)
        else one
        for one, reading in zip(answers, readings, strict=True)
    ]
    failures = Counter(reading for reading in readings if isinstance(reading, str))
    return [*judged, *(InputError(path, f"{count} of its answers: {why}") for why, count in failures.items())]
