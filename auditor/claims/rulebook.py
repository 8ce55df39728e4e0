"""Loads rules/claims/. A pattern is compiled only once one of its trigger words has been seen."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from auditor.datafiles import rule_file

Entry = Mapping[str, Any]

_PARTS = ("checks", "statements", "cues", "admissions")
_CONTEXT = 60
"""How many characters a rule's `before` can see."""
_TO_WORDS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256)).lower()


def words_of(text: str) -> list[bytes]:
    """The lower-case ASCII words. Bytes are split several times faster than any pattern finds them."""
    return text.encode("ascii", "replace").translate(_TO_WORDS).split()


def _keys(words: str) -> frozenset[bytes | str]:
    return frozenset(word.encode() if word.isascii() else word for word in words.split())


class Rule:
    """One entry that has trigger words. Without a `pattern`, it matches those words."""

    def __init__(self, table: str, entry: Entry, order: int, book: "Rulebook") -> None:
        self.table = table
        self.id: str = entry["id"]
        self.get = entry.get
        self.order = order
        self.triggers = _keys(entry["when"])
        self.companions = _keys(entry.get("with", ""))
        self._book = book
        self._source: str = entry.get("pattern") or "|".join(
            rf"\b{word}\b" if word.isascii() else word for word in entry["when"].split()
        )

    def find(self, text: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
        """The matches between `start` and `end` whose surroundings fit."""
        for match in self._book.pattern(self._source).finditer(text, start, len(text) if end is None else end):
            if self._fits(text, match):
                yield match

    def _fits(self, text: str, match: re.Match[str]) -> bool:
        compiled, start = self._book.pattern, match.start()
        for key, wanted in (("after", True), ("not_after", False)):
            if (source := self.get(key)) and bool(compiled(source).match(text, match.end())) != wanted:
                return False
        for key, wanted in (("before", True), ("not_before", False)):
            source = self.get(key)
            if source and bool(compiled(f"(?:{source})$").search(text, max(0, start - _CONTEXT), start)) != wanted:
                return False
        return True


class Index:
    """Finds the rules that a text could match, from its words alone."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules: dict[bytes | str, list[Rule]] = {}
        keys: set[bytes | str] = set()
        for rule in rules:
            keys |= rule.triggers | rule.companions
            for trigger in rule.triggers:
                self._rules.setdefault(trigger, []).append(rule)
        self._keys = frozenset(keys)
        self._by_initial: dict[str, list[str]] = {}
        for key in keys:
            if isinstance(key, str):
                self._by_initial.setdefault(key[0], []).append(key)
        self._initials = frozenset(self._by_initial)

    def rules_for(self, text: str) -> list[Rule]:
        seen = self._keys.intersection(words_of(text))
        if not text.isascii():
            initials = self._initials.intersection(text)
            seen = seen.union([key for initial in initials for key in self._by_initial[initial] if key in text])
        if not seen:
            return []
        rules = {
            rule.order: rule
            for key in seen
            for rule in self._rules.get(key, ())
            if not rule.companions or not seen.isdisjoint(rule.companions)
        }
        return [rules[order] for order in sorted(rules)]


class Rulebook:
    """The rules of one or more languages, merged so that a sentence may mix them."""

    def __init__(self, files: Sequence[Entry]) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._terms: dict[str, list[str]] = {}
        self.classes: dict[str, set[str]] = {}
        self.subjects: dict[str, Entry] = {}
        self._fold: dict[int, int] = {}
        for file in files:
            self._add_vocabulary(file)
        self.vocabulary = set(self.subjects).union(*self.classes.values())
        self.targets = self._index(files, "result", "statement", "admission")
        self.cues = self._index(files, "cue")
        self.leads = self._index(files, "lead")
        self.requests = self._index(files, "request")

    def _add_vocabulary(self, file: Entry) -> None:
        for name, source in file.get("terms", {}).items():
            self._terms.setdefault(name, []).append(source)
        for name, words in file.get("classes", {}).items():
            self.classes.setdefault(name, set()).update(words.split())
        for entry in file.get("subject", ()):
            self.subjects.update(dict.fromkeys(entry["words"].split(), entry))
        if fold := file.get("fold"):
            self._fold.update(str.maketrans(fold["from"], fold["to"]))

    def _index(self, files: Sequence[Entry], *tables: str) -> Index:
        entries = [(table, entry) for table in tables for file in files for entry in file.get(table, ())]
        return Index(Rule(table, entry, order, self) for order, (table, entry) in enumerate(entries))

    def fold(self, text: str) -> str:
        """The text in Simplified characters and ASCII punctuation, at the same length."""
        if text.isascii():
            return text
        return (text.translate(self._fold) if self._fold else text).replace("’", "'")

    def pattern(self, source: str) -> re.Pattern[str]:
        """A rule's pattern, with each `{term}` spelt out."""
        if source not in self._patterns:
            self._patterns[source] = re.compile(self._expand(source), re.ASCII)
        return self._patterns[source]

    def _expand(self, source: str) -> str:
        return re.sub(r"\{([a-z_]+)\}", lambda term: f"(?:{self._expand('|'.join(self._terms[term[1]]))})", source)


def file_names(chinese: bool) -> list[str]:
    """Chinese prose is full of English words, so it is read with both languages' rules."""
    english = [f"claims/en/{part}" for part in _PARTS]
    return english + [f"claims/zh/{part}" for part in (*_PARTS, "fold")] if chinese else english


@cache
def rulebook(chinese: bool) -> Rulebook:
    return Rulebook([rule_file(name) for name in file_names(chinese)])
