"""What `stats` and `tone` share: the seed, and how a report that is no gate ends."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import Exit, Option

from auditor.cli.entry import BAD_INPUT, complain
from auditor.cli.inputs import is_log
from auditor.cli.writing import write_stdout
from auditor.files import write_file
from auditor.model import InputError
from auditor.output.view import View
from auditor.wording import Language
from auditor.wording.language import choose_language

Seed = Annotated[int, Option(min=0, metavar="N", help="The seed of the bootstrap.")]


def view_for(language: Language | None, output: str | None, verbose: bool = False) -> View:
    return View(choose_language(language), verbose, on_terminal=not output and sys.stdout.isatty())


def format_for(output: str | None, formats: Sequence[str]) -> str:
    """The format that the output file's ending names, or else `terminal`."""
    ending = os.path.splitext(output or "")[1].lower().removeprefix(".")
    return ending if ending in formats else "terminal"


def protect(output: str | None, inputs: Iterable[str]) -> None:
    """A forgotten file name would put the report in the place of a log or of another input."""
    if output and os.path.isfile(output):
        target = os.path.realpath(output)
        if any(os.path.realpath(path) == target for path in inputs) or is_log(output):
            raise InputError(output, "this is a session log or one of the inputs, so it was not overwritten")


def deliver(report: Iterable[str], format: str, output: str | None, errors: Sequence[InputError]) -> None:
    if not output or output == "-":
        write_stdout(report, utf8=format != "terminal")
    else:
        write_file(output, report)
    for error in errors:
        complain(str(error))
    if errors:
        raise Exit(BAD_INPUT)
