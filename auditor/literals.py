"""Finds which of many literals a text holds, in one pass over it."""

from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation


class Literals:
    def __init__(self, literals: Iterable[str]) -> None:
        # A DFA would search faster, but building it would cost the stop hook a tenth of its time.
        automaton = AhoCorasick(set(literals), store_patterns=True, implementation=Implementation.ContiguousNFA)
        self._find = automaton.find_matches_as_strings

    def found_in(self, text: str) -> set[str]:
        try:
            return set(self._find(text, True))
        except UnicodeEncodeError:  # A lone surrogate.
            return self.found_in(text.encode(errors="replace").decode())
