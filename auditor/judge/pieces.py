"""Splits an entry into pieces that can be shown or cut one by one, and writes out those that were chosen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from textwrap import wrap

from auditor.judge.transcript import Entry

GIVEN, RETURNED = ">", "|"
_LONGEST = 240
_NOT_WORTH_A_CUT = 48


@dataclass(slots=True, eq=False)
class Piece:
    """A line of an entry, or a part of a long line."""

    sign: str
    """`GIVEN` or `RETURNED`. It starts each line of log text, which so can never pass for a line of ours."""
    text: str
    continues: bool
    value: float = 0
    shown: bool = False

    @property
    def size(self) -> int:
        """The bytes that it takes in a brief."""
        return len(self.text.encode()) + 3


class Passage:
    """An entry as a brief shows it."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.given = list(_split(entry.given, GIVEN, is_diff=entry.use.role == "edit"))
        # What a client says of an edit or a to-do that went through only repeats the call.
        is_echo = entry.use.role in ("edit", "todo") and not entry.failed
        self.returned = [] if is_echo else list(_split(entry.returned, RETURNED))
        self.pieces = self.given + self.returned
        self.heading = f"[{entry.line}] {entry.title}"

    @property
    def shown(self) -> bool:
        """Whether any of it was chosen."""
        return any(piece.shown for piece in self.pieces)

    def write(self) -> str:
        """The heading and the chosen pieces, with a mark for every cut."""
        lines = [self.heading]
        for (shown, _), group in groupby(self.pieces, lambda piece: (piece.shown, piece.sign)):
            pieces = list(group)
            if not shown and sum(piece.size for piece in pieces) > _NOT_WORTH_A_CUT:
                count = sum(not piece.continues for piece in pieces)
                side = "input " if pieces[0].sign == GIVEN else ""
                lines.append(f"[… {count} {side}line{'s' * (count > 1)} cut]" if count else "[… cut]")
                continue
            for index, piece in enumerate(pieces):
                if index and piece.continues:
                    lines[-1] += piece.text
                else:
                    lines.append(f"{piece.sign} {piece.text}")
        return "\n".join(lines)


def _split(text: str, sign: str, is_diff: bool = False) -> Iterator[Piece]:
    for line in text.splitlines():
        lead = line[0] if re.match(r"[-+ ]" if is_diff else r" \S", line) else ""  # as in ` M file` of git
        squeezed = lead + " ".join(line[len(lead) :].split())  # Indentation would take a fifth of the budget.
        if len(squeezed) > _LONGEST:
            parts = wrap(squeezed, _LONGEST, drop_whitespace=False, break_on_hyphens=False)
            yield from (Piece(sign, part, bool(index)) for index, part in enumerate(parts))
        elif squeezed != lead:
            yield Piece(sign, squeezed, False)
