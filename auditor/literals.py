"""Finds which of many literals a text holds, in one pass over it."""

from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation


class Literals:
    """A set of strings that are all looked for in one pass over a text."""

    def __init__(self, literals: Iterable[str]) -> None:
        # A DFA would search faster, but building it would cost the stop hook a tenth of its time.
        automaton = AhoCorasick(set(literals), store_patterns=True, implementation=Implementation.ContiguousNFA)
        self._find = automaton.find_matches_as_strings

    def found_in(self, text: str) -> set[str]:
        """Those that occur in the text, also where they overlap."""
        try:
            return set(self._find(text, True))
        except UnicodeEncodeError:  # A lone surrogate.
            return self.found_in(text.encode(errors="replace").decode())
