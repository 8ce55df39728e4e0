"""Which earlier call wrote the file that a call reads, and which part of what it shows is that file's."""

import re
from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.evidence.facts import Step
from auditor.evidence.markers import find_markers
from auditor.evidence.paths import classify, is_absolute, resolve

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
    def __init__(self) -> None:
        self._files: dict[str, _File[_Writer]] = {}
        self._by_name: dict[str, _File[_Writer]] = {}

    def note(self, writer: _Writer, path: str, folder: str, kinds: frozenset[str] = frozenset()) -> None:
        file = _File(writer, path, kinds)
        for files, key in ((self._files, resolve(path, folder)), (self._by_name, _parts(path)[-1])):
            files.pop(key, None)
            files[key] = file
            if len(files) > _KEPT:
                del files[next(iter(files))]

    def shown_by(self, steps: Sequence[Step], folder: str, output: str) -> list[tuple[_Writer, str]]:
        """Each writer with its share of the output. Runs of one kind that cannot be told apart get none."""
        reads = [
            (file, index, path)
            for index, step in enumerate(steps if self._files else ())
            for path in step.reads
            if (file := self._find(path, resolve(step.cwd, folder)))
        ]
        if not reads:
            return []
        _, *headed = re.split(_FILE_HEADING, output)
        by_heading = dict(zip(headed[::2], headed[1::2], strict=True))
        markers = find_markers(steps, output, cut=True)
        is_one = all(file.writer is reads[0][0].writer for file, _, _ in reads)
        shares = [
            (file, by_heading.get(path, output if is_one else output[slice(*markers.section(index, len(output)))]))
            for file, index, path in reads
        ]
        return [
            (file.writer, text)
            for file, text in shares
            if not any(text == same and _could_be_confused(file, other) for other, same in shares)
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
    if not step.output_to or step.role not in ("check", "run", "unknown", "deed") or step.deed == "git-state":
        return False
    is_product = step.output_to.endswith(_DOCUMENTS) or classify(step.output_to).role in ("code", "test")
    return step.role == "check" or not is_product


def _could_be_confused(one: _File[_Writer], other: _File[_Writer]) -> bool:
    return one.writer is not other.writer and not (one.kinds and other.kinds and one.kinds.isdisjoint(other.kinds))


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").split("/")
