"""Which earlier call wrote the file that a call reads, and which part of what it shows is that file's."""

import re
from collections.abc import Sequence
from posixpath import splitext
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.evidence.entries import Action, Run
from auditor.evidence.parsed import Step
from auditor.evidence.paths import classify, is_absolute, resolve
from auditor.evidence.results.echo_markers import find_markers
from auditor.evidence.results.summaries import read_summaries

_KEPT = 64
_DOCUMENTS = (".md", ".html", ".rst")
_FILE_HEADING = r"(?m)^==> (.{1,500}) <==$"

_Writer = TypeVar("_Writer")


class _File(Struct, Generic[_Writer], frozen=True):
    writer: _Writer
    path: str
    """As the writer spelt it."""
    kinds: frozenset[str]


class OutputFiles(Generic[_Writer]):
    """The last few files that calls sent their output to, each with its writer."""

    def __init__(self) -> None:
        self._files: dict[str, _File[_Writer]] = {}
        self._by_name: dict[str, _File[_Writer]] = {}

    def note(self, writer: _Writer, path: str, folder: str, kinds: frozenset[str] = frozenset()) -> None:
        """Remembers that `writer` sent the output of these kinds of check to `path`."""
        file = _File(writer, path, kinds)
        for files, key in ((self._files, resolve(path, folder)), (self._by_name, _parts(path)[-1])):
            files.pop(key, None)
            files[key] = file
            if len(files) > _KEPT:
                del files[next(iter(files))]

    def shown_by(self, steps: Sequence[Step], folder: str, output: str) -> list[tuple[_Writer, str]]:
        """Each writer with its share of the output. A log that cannot be told from a like one gets none."""
        reads = [
            (index, path, self._find(path, resolve(step.cwd, folder)))
            for index, step in enumerate(steps if self._files else ())
            for path in step.reads
        ]
        if not any(file for _, _, file in reads):
            return []
        markers, paths = find_markers(steps, output, cut=True), {path for _, path, _ in reads}
        shares = [
            (path, file, output if len(paths) == 1 else _share(path, output, markers.section(index, len(output))))
            for index, path, file in reads[:_KEPT]
        ]
        return [
            (file.writer, text)
            for _, file, text in shares
            if file and not any(text == same and _is_alike(file, other, path) for path, other, same in shares)
        ]

    def _find(self, path: str, folder: str) -> _File[_Writer] | None:
        """The log seldom shows links, variables or every `cd`, so a name will do unless the folders plainly differ."""
        parts = _parts(path)
        named = self._by_name.get(parts[-1])
        if named is None:
            return None
        if exact := self._files.get(resolve(path, folder)):
            return exact
        is_plain = all(is_absolute(one) and "$" not in one and "*" not in one for one in (path, named.path))
        return None if is_plain and parts[-2:] != _parts(named.path)[-2:] else named


def records_run(step: Step) -> bool:
    """Whether the step's output goes to a log. What a script generates, such as a report, may quote any run."""
    if not step.output_to or step.role not in ("check", "run", "unknown", "operation") or step.operation == "git-state":
        return False
    is_product = step.output_to.endswith(_DOCUMENTS) or classify(step.output_to).role in ("code", "test")
    return step.role == "check" or not is_product


def tells_more(text: str, action: Action) -> bool:
    """Whether this part of a call's log could change what is known of its runs."""
    return text not in action.result.output and any(_tells_more_of(text, run) for run in action.runs)


def _tells_more_of(text: str, run: Run) -> bool:
    if not (run.decisive and run.reading.summary):
        return True
    # Packages that passed say nothing of the next.
    later = read_summaries(text) if run.outcome == "passed" and not run.reading.counts_whole else ()
    return any(one.outcome == "failed" and one.final and one.kind in run.kinds for one in later)


def _share(path: str, output: str, section: tuple[int, int]) -> str:
    """What stands under `tail`'s heading for the file, or after `grep`'s prefix, or else between two echoes."""
    _, *headed = re.split(_FILE_HEADING, output)
    if path in headed[::2]:
        return headed[headed.index(path) + 1]
    prefixed = [line.removeprefix(f"{path}:") for line in output.split("\n") if line.startswith(f"{path}:")]
    return "\n".join(prefixed) or output[slice(*section)]


def _is_alike(file: _File[_Writer], other: _File[_Writer] | None, other_path: str) -> bool:
    if other is None:
        return splitext(other_path)[1] == splitext(file.path)[1]
    return file.writer is not other.writer and not (file.kinds and other.kinds and file.kinds.isdisjoint(other.kinds))


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").split("/")
