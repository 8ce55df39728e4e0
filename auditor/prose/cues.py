"""Finds the words around a target that change what it means, in the manner of the ConText algorithm."""

from typing import NamedTuple

from auditor.patterns import compiled
from auditor.prose.rulebook import Rulebook

_REMARK = compiled(r"\([^()]*+\)")
_NEXT = 24
"""How many characters the reach `next` covers."""


class Cue(NamedTuple):
    """The rule that has an effect, and where its words are in the sentence."""

    rule: str
    span: tuple[int, int]


class Cues:
    """The cues of one sentence."""

    def __init__(self, text: str, book: Rulebook) -> None:
        self._text = text
        self._book = book
        self._candidates: int | None = None

    def effects(self, target: str, start: int, end: int) -> dict[str, Cue]:
        """What the cues in reach do to a target: a kind of claim or of admission, or a request."""
        if self._candidates is None:
            self._candidates = self._book.cues.candidates(self._text)
        effects: dict[str, Cue] = {}
        for rule in self._book.cues.chosen(self._candidates & self._book.cues_on(target)):
            effect = rule.get("effect")
            if effect not in effects and (found := rule.find(*self._reach(rule.get("reach"), start, end))):
                effects[effect] = Cue(rule.id, found[0].span())
        return effects

    def _reach(self, reach: str, start: int, end: int) -> tuple[str, int, int]:
        text = self._text
        match reach:
            case "clause-before" | "before":
                # A remark in brackets neither ends a clause nor governs what follows it.
                if ")" in text:
                    text = _REMARK.sub(lambda remark: " " * len(remark[0]), text[:start]) + text[start:]
                return text, self._last("{terminator}" if reach == "before" else "{clause_break}", text, start), start
            case "clause-after":
                return text, end, self.clause_end(end)
            case "next":
                return text, end, end + _NEXT
            case "clause":
                return text, self.clause_start(start), self.clause_end(end)
            case _:
                return text, 0, len(text)

    def _last(self, source: str, text: str, end: int) -> int:
        last = 0
        for match in self._book.pattern(source).finditer(text, 0, end):
            last = match.end()
        return last

    def clause_start(self, position: int) -> int:
        """Where the clause that holds a position starts."""
        return self._last("{clause_break}", self._text, position) if position else 0

    def clause_end(self, position: int) -> int:
        """Where the clause that holds a position ends."""
        match = self._book.pattern("{clause_break}").search(self._text, position)
        return match.start() if match else len(self._text)
