"""What `stats` and `tone` share: the seed, and how a report that is no gate ends."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import Exit, Option

from auditor.cli.errors import BAD_INPUT, complain
from auditor.cli.writing import write_stdout
from auditor.files import write_file
from auditor.model import InputError
from auditor.output.view import View
from auditor.wording import Language
from auditor.wording.language import choose_language

Seed = Annotated[int, Option(min=0, metavar="N", help="The seed of the bootstrap.")]


def view_for(language: Language | None, output: str | None, verbose: bool = False) -> View:
    """How to show a report that goes to `output`."""
    return View(choose_language(language), verbose, on_terminal=not output and sys.stdout.isatty())


def format_for(output: str | None, formats: Sequence[str]) -> str:
    """The format that the output file's ending names, or else `terminal`."""
    ending = os.path.splitext(output or "")[1].lower().removeprefix(".")
    return ending if ending in formats else "terminal"


def deliver(report: Iterable[str], format: str, output: str | None, errors: Sequence[InputError]) -> None:
    """Writes the report, then names each error and exits with 2 if there is any."""
    if not output or output == "-":
        write_stdout(report, utf8=format != "terminal")
    else:
        write_file(output, report)
    for error in errors:
        complain(str(error))
    if errors:
        raise Exit(BAD_INPUT)
