"""Carries out `--judge` and the flags that go with it. Nothing but these flags turns a judge on for a command."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.cli.errors import BAD_INPUT, complain
from auditor.cli.writing import write_stdout
from auditor.config import Config
from auditor.judge.asking import Judge, JudgeSpecError
from auditor.judge.dry_run import estimate
from auditor.judge.opinion import Case, cases_of, judge_sessions
from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, dumps
from auditor.output.text import one_line
from auditor.output.view import LogResult
from auditor.wording import Language, phrase


class Judging(NamedTuple):
    """The values of the flags."""

    spec: str
    max_calls: int | None
    jobs: int
    timeout: float

    def judge(self) -> Judge:
        """Raises `InputError` for a bad spec."""
        try:
            return Judge(self.spec, self.max_calls, self.jobs, self.timeout)
        except JudgeSpecError as error:
            raise InputError("--judge", str(error)) from None

    def apply(self, results: Iterable[LogResult], config: Config) -> Iterator[LogResult]:
        """The results with the judge's findings. The sessions must have kept their events."""
        return judge_sessions(results, self.judge(), config, progress=True)

    def rehearse(
        self, results: Iterable[LogResult], config: Config, folder: str | None, as_json: bool, language: Language
    ) -> int:
        """Prints what `apply` would cost, writes the prompts to any `folder`, and returns the exit status."""
        errors: list[InputError] = []

        def readable() -> Iterator[Case]:
            for case in cases_of(results, config):
                if isinstance(case, Case):
                    yield case
                elif isinstance(case, InputError):
                    errors.append(case)

        cost = estimate(readable(), self.judge(), self.max_calls, folder)
        figures = cost._asdict() | {"tokens": f"{cost.tokens:,}", "median": f"{cost.median_tokens:,}"}
        sentences = (
            phrase("judge.dry-run", **figures),
            phrase("judge.dry-run-capped", count=cost.over_cap) if cost.over_cap else None,
            phrase("judge.prompts-written", count=cost.reports, path=folder) if folder else None,
        )
        lines = [one_line(sentence.say(language)) for sentence in sentences if sentence]
        text = dumps({"schema": SCHEMA_VERSION, **cost._asdict()}) if as_json else "\n".join(lines)
        write_stdout([text + "\n"], utf8=as_json)
        for error in errors:
            complain(str(error))
        return BAD_INPUT if errors else 0
