"""Carries out `--judge` and the flags that go with it. Nothing but that flag turns a judge on for a command.

The judge's modules are imported only when it is given, so that a plain audit starts no slower.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from auditor.cli.errors import BAD_INPUT, complain
from auditor.cli.options import JUDGE_JOBS, JUDGE_TIMEOUT
from auditor.cli.writing import write_stdout
from auditor.config import Config
from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, dumps
from auditor.output.text import one_line
from auditor.output.view import LogResult
from auditor.wording import Language, phrase

if TYPE_CHECKING:
    from auditor.judge.asking import Judge
    from auditor.judge.transcript import Report


class Judging(NamedTuple):
    """The values of the flags. The sessions that its methods take must have kept their events."""

    spec: str | None
    dry_run: bool = False
    prompts_folder: str | None = None
    max_calls: int | None = None
    jobs: int = JUDGE_JOBS
    timeout: float = JUDGE_TIMEOUT

    @property
    def only_rehearses(self) -> bool:
        """Whether the command is to `rehearse`, in place of its usual work."""
        return self.dry_run or self.prompts_folder is not None

    def apply(
        self, results: Iterable[LogResult], config: Config, wanted: Callable[["Report"], bool] = lambda _: True
    ) -> Iterator[LogResult]:
        """The results with the findings of the judge, if there is one. Iterating raises `InputError` for a bad spec."""
        if self.spec is None:
            yield from results
            return

        from auditor.judge.opinion import judge_sessions

        yield from judge_sessions(results, self.judge(), config, wanted=wanted, progress=True)

    def rehearse(self, results: Iterable[LogResult], config: Config, as_json: bool, language: Language) -> int:
        """Prints what `apply` would cost, writes out the prompts if that was asked, and returns the exit status."""
        from auditor.judge.dry_run import briefs_of

        return self.rehearse_prompts(briefs_of(results, config), as_json, language)

    def rehearse_prompts(
        self, prompts: Iterable[tuple[str, str] | InputError], as_json: bool, language: Language
    ) -> int:
        """`rehearse` for any prompts, each with a name for its file."""
        from auditor.judge.dry_run import estimate

        folder = self.prompts_folder
        cost, errors = estimate(prompts, self.judge(), self.max_calls, folder)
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

    def judge(self) -> "Judge":
        """Raises `InputError` if none is named, or its spec is bad."""
        from auditor.judge.asking import Judge, JudgeSpecError

        if self.spec is None:
            raise InputError("--dry-run" if self.dry_run else "--write-prompts", "it needs --judge")
        try:
            return Judge(self.spec, self.max_calls, self.jobs, self.timeout)
        except JudgeSpecError as error:
            raise InputError("--judge", str(error)) from None
