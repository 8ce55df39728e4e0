"""Reads Markdown into the blocks that are the writer's own words, each with the titles that govern it."""

from typing import Literal

from msgspec import Struct

from auditor.patterns import compiled
from auditor.prose.lines import LIST_MARKER, TICKS, Line, unwrapped_lines

_OUTPUT_FENCES = frozenset({"", "text", "txt", "plain", "plaintext", "console", "output", "log"})
_SHELL_FENCES = frozenset({"bash", "sh", "shell", "zsh", "powershell"})
_LONGEST_TITLE = 200
_SHORT_TITLE = 40


class Block(Struct, frozen=True):
    """A paragraph, heading, list item or table row with its wrapping undone, or one line of a code block."""

    text: str
    """Without its bullet, box or heading marks. Inline marks are kept."""
    form: Literal["prose", "heading", "item", "row", "code"]
    line: int
    """Where it starts, counted from 0."""
    lead: str = ""
    """The line that introduces its list, table or code block."""
    heading: str = ""
    opening: bool = False
    """It is the first block of the message."""
    ticked: bool = False
    breaks: tuple[int, ...] = ()
    """Where in `text` each further physical line starts."""
    columns: tuple[str, ...] = ()
    """Of a row, the names of its table's columns."""


def read_blocks(text: str) -> list[Block]:
    """Leaves out block quotes, unticked boxes, names of columns, proposed plans and blocks of source code."""
    lead = heading = ""
    columns: tuple[str, ...] = ()
    found = []
    parent: tuple[int, str] | None = None
    physical = text.split("\n")
    lines = unwrapped_lines(text)
    for index, line in enumerate(lines):
        words, number, opening = line.text, line.number, index == 0
        if not words:
            lead = ""
        elif line.fence is not None:
            if line.fence in _OUTPUT_FENCES or line.fence in _SHELL_FENCES:
                found.append(Block(words, "code", number, lead, heading))
        elif words[0] == "#" and words.lstrip("#").startswith(" "):
            title = words.lstrip("# ")
            heading, lead = title[:_LONGEST_TITLE], ""
            found.append(Block(title, "heading", number, opening=opening))
        elif words[0] == "|":
            if _heads_table(lines, index):
                lead = lead or f"{words.strip('| ').rpartition('|')[2][:_LONGEST_TITLE].strip()}:"
                columns = tuple(words.strip("| ").split("|"))
            else:
                found.append(Block(words.strip("| "), "row", number, lead, heading, columns=columns))
        elif not words[0].isalpha() and (marker := compiled(LIST_MARKER).match(words)):
            box, start = marker[1] or marker[2] or "", marker.end()
            indent = len(physical[number]) - len(physical[number].lstrip())
            parent = parent if parent and indent > parent[0] else None
            if box != " ":
                breaks, ticked = tuple(at - start for at in line.breaks), box in ("x", "X", "✓")
                title = parent[1] if parent else lead
                found.append(Block(words[start:], "item", number, title, heading, opening, ticked, breaks))
            if not parent and _is_label(words[start:]):
                parent = indent, words[start:]
        elif words[0] in TICKS:
            found.append(Block(words, "item", number, lead, heading, opening, breaks=line.breaks))
        elif words[0] != ">" and not words.startswith(("☐", "⬜", "[auditor]")):
            found.append(Block(words, "prose", number, "", heading, opening, breaks=line.breaks))
            parent = None
            lead = words[-_LONGEST_TITLE:] if _introduces(words) else ""
    return found


def _is_label(words: str) -> bool:
    """It is a few words and a colon, as an item that has a list under it is."""
    return len(words) < _SHORT_TITLE and words.rstrip("*_ ").endswith((":", "："))


def _introduces(words: str) -> bool:
    """It ends with a colon, or is a title without heading marks."""
    return words.rstrip("*_ ").endswith((":", "：")) or (len(words) < _SHORT_TITLE and words[-1] not in ".!。！")


def _heads_table(lines: list[Line], index: int) -> bool:
    """The names of columns assert nothing. Without rows under it, a header is all that the table says."""
    if index + 2 >= len(lines):
        return False
    header, rule, row = (line.text for line in lines[index : index + 3])
    return "-" in rule and not rule.strip("|-: ") and row.startswith("|") and "✅" not in header
