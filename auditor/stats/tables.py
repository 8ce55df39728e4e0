"""Plain tables for a terminal, shared by `stats` and `tone`."""

from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from auditor.output.text import defuse, one_line
from auditor.output.view import View
from auditor.wording import Phrase

MISSING = "–"
_WIDTH_OF_A_FILE = 400


def table(header: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """A name on the left, then figures. Cells are never read as markup."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    grid.add_column(Text(header[0]), overflow="fold")
    for title in header[1:]:
        grid.add_column(Text(title), justify="right", overflow="fold", no_wrap=" " not in title)
    for row in rows:
        grid.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return grid


def note(text: Phrase, view: View) -> Text:
    return Text.assemble((view.say("note"), "bold blue"), view.say("colon"), one_line(text.say(view.language)))


def paint(parts: Iterable[RenderableType], view: View) -> str:
    console = Console(force_terminal=view.on_terminal, width=None if view.on_terminal else _WIDTH_OF_A_FILE)
    with console.capture() as capture:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, Text) and not view.on_terminal)
    return defuse("".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()))
