"""Finds which of many literals a text holds, in one pass over it."""

from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation


class Literals:
    def __init__(self, literals: Iterable[str]) -> None:
        # This automaton is the quickest to build, which matters to the stop hook, and searches as fast as the others.
        automaton = AhoCorasick(set(literals), store_patterns=True, implementation=Implementation.NoncontiguousNFA)
        self._find = automaton.find_matches_as_strings

    def found_in(self, text: str) -> set[str]:
        try:
            return set(self._find(text, True))
        except UnicodeEncodeError:  # A lone surrogate.
            return self.found_in(text.encode(errors="replace").decode())
