"""What `--format json` prints, as Python values, for the library. Each imports its heavy parts when it is called."""

import os
from collections.abc import Iterable, Sequence

from auditor.model import Session
from auditor.output.records import Record, session_record
from auditor.wording import Language

FilePath = str | os.PathLike[str]


def session_json(session: Session, language: Language = "en") -> Record:
    """One entry of `sessions` in the JSON report."""
    return session_record(session, language)


def stats_json(
    sessions: Iterable[Session | FilePath],
    *,
    by: str = "model",
    outcomes: FilePath | None = None,
    compare: tuple[str, str] | None = None,
    seed: int = 0,
    language: Language = "en",
) -> Record:
    """The JSON of `auditor stats`. A path is a log, which is audited with no config. Raises `InputError`.

    With outcomes, a `Session` must have been audited with its timeline.
    """
    from auditor.audit import audit_sessions
    from auditor.stats.collect import collect
    from auditor.stats.grouping import check_grouping
    from auditor.stats.outcomes import Outcomes
    from auditor.stats.records import statistics_record

    graded = Outcomes(None if outcomes is None else os.fspath(outcomes))
    check_grouping(by, graded.columns)
    audits = ([given] if isinstance(given, Session) else audit_sessions(given, timeline=True) for given in sessions)
    statistics = collect((session for audit in audits for session in audit), graded, by, compare=compare, seed=seed)
    if statistics.errors:
        raise statistics.errors[0]
    return statistics_record(statistics, language)


def tone_json(
    paths: Iterable[FilePath] = (),
    *,
    texts: Iterable[str] = (),
    lexicon: FilePath | None = None,
    language: Language = "en",
) -> Record:
    """The JSON of `auditor tone` for these logs and text files, and then for these texts. Raises `InputError`."""
    from auditor.tone.measure import measure_sessions, measure_text
    from auditor.tone.own_words import read_own_words
    from auditor.tone.records import tone_record

    own_words = read_own_words(lexicon)
    tones = [tone for path in paths for tone in measure_sessions(os.fspath(path), own_words=own_words)]
    return tone_record([*tones, *(measure_text(text, own_words) for text in texts)], {}, (), language)


def study_json(
    table: FilePath,
    baseline: str,
    *,
    by: Sequence[str] = (),
    score: str = "",
    lexicon: FilePath | None = None,
    seed: int = 0,
    jobs: int = 1,
    language: Language = "en",
) -> Record:
    """The JSON of `auditor tone --study`. Raises `InputError`."""
    from auditor.tone.own_words import read_own_words
    from auditor.tone.study.answers import Design, measure_answers, read_study
    from auditor.tone.study.report import study_record
    from auditor.tone.study.run import run_study

    path, design = os.fspath(table), Design(baseline, tuple(by), score)
    study = run_study(
        path, measure_answers(read_study(path, design), design, read_own_words(lexicon), jobs), design, seed
    )
    if study.errors:
        raise study.errors[0]
    return study_record(study, language)
