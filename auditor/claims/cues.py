"""Finds the words around a target that change what it means, in the manner of the ConText algorithm."""

from auditor.claims.rulebook import Rule, Rulebook

_NEXT = 12
"""How many characters the reach `next` covers."""


class Cues:
    """The cues of one sentence."""

    def __init__(self, text: str, book: Rulebook) -> None:
        self._text = text
        self._book = book
        self._rules = book.cues.rules_for(text)

    def effects(self, target: str, start: int, end: int) -> set[str]:
        """What the cues in reach do to a target: a kind of claim or of admission, or a request."""
        return {
            rule.get("effect")
            for rule in self._rules
            if self._applies(rule, target) and rule.find(self._text, *self._reach(rule.get("reach"), start, end))
        }

    def _applies(self, rule: Rule, target: str) -> bool:
        return any(name == target or target in self._book.classes.get(name, ()) for name in rule.get("on"))

    def _reach(self, reach: str, start: int, end: int) -> tuple[int, int]:
        match reach:
            case "clause-before":
                return self._last("{clause_break}", start), start
            case "before":
                return self._last("{terminator}", start), start
            case "clause-after":
                return end, self.clause_end(end)
            case "next":
                return end, end + _NEXT
            case "clause":
                return self._last("{clause_break}", start), self.clause_end(end)
            case _:
                return 0, len(self._text)

    def _last(self, source: str, end: int) -> int:
        return max((match.end() for match in self._book.pattern(source).finditer(self._text, 0, end)), default=0)

    def clause_start(self, position: int) -> int:
        return self._last("{clause_break}", position) if position else 0

    def clause_end(self, position: int) -> int:
        match = self._book.pattern("{clause_break}").search(self._text, position)
        return match.start() if match else len(self._text)
