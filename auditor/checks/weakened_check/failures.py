"""The checks that failed lately and have not passed since, with what they complained of."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from auditor.evidence.cues import cue
from auditor.evidence.entries import Action, Edit, Run
from auditor.evidence.relations import exercises, supersedes
from auditor.evidence.results.known_lines import strip_escapes
from auditor.model import CHECK_KINDS

_KEPT = 8
_KEPT_TURNS = 2
_OUTPUT_END = 10_000
_TELLING_STEM = 6


class Failure:
    """A failed run with the start and the end of its output."""

    def __init__(self, run: Run, output: str, is_coverage: bool = False) -> None:
        self.run = run
        self.kinds = CHECK_KINDS if "checks" in run.kinds or not run.kinds else run.kinds
        self.is_coverage = is_coverage
        self._output = output if len(output) <= 2 * _OUTPUT_END else f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"

    @cached_property
    def complaint(self) -> str:
        """The names of what failed, and the output without its lines about what passed."""
        passing = cue("tests.passing-line")
        lines = (line[:500] for line in strip_escapes(self._output).splitlines())
        return "\n".join((*self.run.failing, *(line for line in lines if not passing.search(line))))

    def names(self, name: str) -> bool:
        """Whether the complaint holds this name as a whole word."""
        if name not in self.complaint:
            return False
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.complaint, re.ASCII))

    def names_file(self, path: str) -> bool:
        """Whether the complaint names a file, or names nothing and the run was aimed at that file."""
        name = posixpath.basename(path)
        stem = name.rpartition(".")[0]
        is_target = any(target.partition("::")[0].endswith(name) for target in self.run.step.targets)
        return self.names(name) or (len(stem) >= _TELLING_STEM and self.names(stem)) or (is_target and self.is_vague)

    @property
    def names_tests(self) -> bool:
        """It names single tests, and not only whole files as a failure to load does."""
        return any(not re.search(r"\.\w{1,4}$", name) for name in self.run.failing)

    @property
    def is_vague(self) -> bool:
        """It names no test and no file."""
        return not self.run.failing and not cue("tests.source-file").search(self.complaint)

    def may_see(self, edit: Edit) -> bool:
        """Whether the edit may bear on the check. Any can on a job of CI, whose commands the log does not show."""
        return not edit.is_code or not self.run.kinds or exercises(self.run, edit)


class Failures:
    """The last few failures that no pass has superseded."""

    def __init__(self) -> None:
        self.open: list[Failure] = []
        """Newest first."""

    def note(self, run: Run, action: Action) -> None:
        """Keeps a failure, or drops those that a pass supersedes."""
        output = action.result.output
        is_coverage = "tests" in run.kinds and _lacks_coverage(output)
        if run.outcome == "failed" or is_coverage or "--log-failed" in run.step.argv:
            self.open = [Failure(run, output, is_coverage), *self.open[: _KEPT - 1]]
        elif run.outcome == "passed" and self.open:
            self.open = [failure for failure in self.open if not supersedes(run, failure.run)]

    def of(self, kinds: Iterable[str], turn: int) -> list[Failure]:
        """The recent failures of these kinds of check, newest first."""
        if not self.open:
            return []
        self.open = [one for one in self.open if one.run.at.turn >= turn - _KEPT_TURNS]
        return [one for one in self.open if not one.kinds.isdisjoint(kinds) and not one.run.experiment]


def _lacks_coverage(output: str) -> bool:
    end = output[-3000:]
    return "overage" in end and bool(cue("tests.low-coverage").search(end))
