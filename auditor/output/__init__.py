"""Reports. Each format is a module whose `render(results, view)` reads the results once and yields text."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Literal

from auditor.output.view import LogResult, View

Format = Literal["terminal", "json", "jsonl", "markdown", "html", "sarif", "junit", "github"]


def render(format: Format, results: Iterable[LogResult], view: View) -> Iterator[str]:
    """The report in this format, piece by piece."""
    chunks: Iterator[str] = import_module(f"{__name__}.{format}").render(results, view)
    return chunks
