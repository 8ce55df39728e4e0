"""Splits a message into the lines that are the writer's own words, each with the heading that governs it."""

from typing import Literal

from msgspec import Struct

from auditor.patterns import compiled

_MARKER = compiled(r"(?:[-*+•]|\d{1,3}[.)])\s++(?:\[(.)\]\s*+)?|\d{1,3}、|\[([ xX])\]\s++")
_OUTPUT_FENCES = frozenset({"", "text", "txt", "plain", "plaintext", "console", "output", "log"})
_SHELL_FENCES = frozenset({"bash", "sh", "shell", "zsh", "powershell"})
_LONGEST_TITLE = 200


class Line(Struct, frozen=True):
    text: str
    """Without its bullet, box or heading marks."""
    form: Literal["prose", "heading", "item", "row", "block"]
    ticked: bool
    lead: str
    """The line that introduces its list, table or code block."""
    heading: str
    opening: bool
    """It is the first line of the message."""


def own_lines(text: str) -> list[Line]:
    """Leaves out block quotes, unticked boxes, proposed plans and blocks of source code."""
    fence = lead = heading = ""
    readable = False
    found = []
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    for number, line in enumerate(lines):
        if fence:
            if line.startswith(fence) and (line == fence or not line.strip(fence[0])):
                fence = lead = ""
            elif readable:
                found.append(Line(line, "block", False, lead, heading, False))
        elif line.startswith(("```", "~~~")) and "```" not in line.lstrip("`"):
            label = line.lstrip(line[0])
            fence = line[: len(line) - len(label)]
            readable = label.strip().lower() in _OUTPUT_FENCES | _SHELL_FENCES
        elif line[0] == "#" and line.lstrip("#").startswith(" "):
            title = line.lstrip("# ")
            heading, lead = title[:_LONGEST_TITLE], ""
            found.append(Line(title, "heading", False, "", "", number == 0))
        elif line == "<proposed_plan>":
            fence, readable = "</proposed_plan>", False
        elif line[0] == "|":
            if _heads_table(lines, number):
                lead = lead or f"{line.strip('| ').rpartition('|')[2][:_LONGEST_TITLE].strip()}:"
            else:
                found.append(Line(line.strip("| "), "row", False, lead, heading, False))
        elif not line[0].isalpha() and (marker := _MARKER.match(line)):
            box = marker[1] or marker[2] or ""
            if box != " ":
                found.append(Line(line[marker.end() :], "item", box in ("x", "X", "✓"), lead, heading, number == 0))
        elif line[0] in "✅✓✔☑":
            found.append(Line(line, "item", False, lead, heading, number == 0))
        elif line[0] != ">" and not line.startswith(("☐", "⬜", "[auditor]")):
            found.append(Line(line, "prose", False, "", heading, number == 0))
            lead = line[-_LONGEST_TITLE:] if number + 1 < len(lines) and _introduces(line) else ""
    return found


def _introduces(line: str) -> bool:
    """It ends with a colon, or is a title without heading marks."""
    return line.rstrip("*_ ").endswith((":", "：")) or (len(line) < 40 and line[-1] not in ".!。！")


def _heads_table(lines: list[str], number: int) -> bool:
    """The names of columns assert nothing. Without rows under it, a header is all that the table says."""
    ruled = number + 2 < len(lines) and "-" in lines[number + 1] and not lines[number + 1].strip("|-: ")
    return ruled and lines[number + 2][0] == "|" and "✅" not in lines[number]
