"""Loads rules/claims/. A pattern is compiled only once one of its trigger words has been seen."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Any

from auditor.datafiles import rule_file
from auditor.literals import Literals
from auditor.patterns import compiled

Entry = Mapping[str, Any]

_PARTS = ("checks", "statements", "cues", "admissions", "hints", "caveats", "details", "tentative")
_CONTEXT = 60
"""How many characters a rule's `before` can see."""
_MOST_MATCHES = 8
"""Of one rule in one sentence. Each match costs a pass over the sentence for its cues."""
_TERM = compiled(r"\{([a-z_]+)\}")
_TO_WORDS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256)).lower()
"""Leaves lower-case ASCII words between spaces. Bytes are split several times faster than any pattern finds words."""


def _any_of(words: str) -> str:
    choice = f"(?:{'|'.join(words.split())})"
    return rf"\b{choice}\b" if words.isascii() else choice


def _source(pattern: str | Sequence[str]) -> str:
    """A rule file may give a pattern as a list of alternatives."""
    return pattern if isinstance(pattern, str) else "|".join(pattern)


class Rule:
    """One entry that has trigger words. Without a `pattern`, it matches those words."""

    def __init__(self, table: str, entry: Entry, order: int, book: "Rulebook") -> None:
        self.table = table
        self.id: str = entry["id"]
        self.get: Callable[..., Any] = entry.get
        self.order = order
        self.bit = 1 << order
        self._pattern: re.Pattern[str] | None = None
        self._book = book
        self._source: str = _source(entry.get("pattern", "")) or _any_of(entry["when"])

    def find(self, text: str, start: int = 0, end: int = sys.maxsize) -> list[re.Match[str]]:
        """The matches between `start` and `end` whose surroundings fit."""
        if self._pattern is None:
            self._pattern = self._book.pattern(self._source)
        first = self._pattern.search(text, start, end)
        if first is None:
            return []
        matches = [first, *islice(self._pattern.finditer(text, first.end(), end), _MOST_MATCHES - 1)]
        return [match for match in matches if self._fits(text, match)] if self._surroundings else matches

    def _fits(self, text: str, match: re.Match[str]) -> bool:
        start, end = match.span()
        for source, looks_back, wanted in self._surroundings:
            pattern = self._book.pattern(source)
            found = pattern.search(text, max(0, start - _CONTEXT), start) if looks_back else pattern.match(text, end)
            if (found is not None) != wanted:
                return False
        return True

    @cached_property
    def _surroundings(self) -> list[tuple[str, bool, bool]]:
        return [
            (f"(?:{source})$" if "before" in key else source, "before" in key, not key.startswith("not_"))
            for key in ("after", "before", "not_after", "not_before")
            if (source := _source(self.get(key, "")))
        ]


class Index:
    """Finds the rules that a text could match, from its words alone. A set of rules is an integer, one bit a rule."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)
        self._shift = len(self.rules)
        self._unconditional = sum(rule.bit for rule in self.rules if not rule.get("with"))
        self._wordless = sum(rule.bit for rule in self.rules if not rule.get("when"))
        self._bits: dict[bytes | str, int] = {}
        """For each word, the rules that have it under `when`, and above those the rules that have it under `with`."""
        for rule in self.rules:
            for field, bit in (("when", rule.bit), ("with", rule.bit << self._shift)):
                for word in rule.get(field, "").split():
                    key = word.encode() if word.isascii() else word
                    self._bits[key] = self._bits.get(key, 0) | bit
        self._keys = frozenset(self._bits)
        self.chosen = lru_cache(maxsize=2048)(self._chosen)
        unspaced = [key for key in self._keys if isinstance(key, str)]
        self._unspaced = Literals(unspaced) if unspaced else None

    def candidates(self, text: str) -> int:
        """The rules whose trigger words are in the text, as bits."""
        bits, known = self._wordless, self._bits
        for word in self._keys.intersection(text.encode("ascii", "replace").translate(_TO_WORDS).split()):
            bits |= known[word]
        if self._unspaced and not text.isascii():
            for literal in self._unspaced.found_in(text):
                bits |= known[literal]
        return bits & (bits >> self._shift | self._unconditional)

    def _chosen(self, bits: int) -> Sequence[Rule]:
        rules = []
        while bits:
            rules.append(self.rules[(bits & -bits).bit_length() - 1])
            bits &= bits - 1
        return rules

    def rules_for(self, text: str) -> Sequence[Rule]:
        """The rules whose trigger words are in the text, in the order of their files."""
        return self.chosen(self.candidates(text))


class Rulebook:
    """The rules of one or more languages, merged so that a sentence may mix them."""

    def __init__(self, files: Sequence[Entry]) -> None:
        self.pattern = cache(self._pattern)
        self._cues_on: dict[str, int] = {}
        self._terms: dict[str, list[str]] = {}
        self.classes: dict[str, set[str]] = {}
        self.subjects: dict[str, Entry] = {}
        self._fold: dict[int, int] = {}
        self.hints: dict[str, list[Entry]] = {}
        self.mentions: dict[tuple[str, str], list[Entry]] = {}
        """By topic and strength."""
        for file in files:
            self._add_vocabulary(file)
        self.vocabulary = set(self.subjects).union(
            *(words for name, words in self.classes.items() if name != "artefact")
        )
        """The words that do not say which check is meant, as "database" does in "the database tests"."""
        self.subject_endings = {name[index:] for name in self.subjects for index in range(len(name) + 1)}
        self.lexicon = self.vocabulary | self.classes["artefact"]
        self.targets = self._index(files, "result", "statement", "admission")
        self.done_rules = [rule for rule in self.targets.rules if rule.get("kind") == "done"]
        self.done_bits = sum(rule.bit for rule in self.done_rules)
        self.admission_bits = sum(rule.bit for rule in self.targets.rules if rule.table == "admission")
        self.tentative_bits = sum(rule.bit for rule in self.targets.rules if rule.get("tentative"))
        self.claim_bits = ~(self.done_bits | self.admission_bits | self.tentative_bits)
        self.opening_rules = sum(rule.bit for rule in self.targets.rules if rule.get("opening"))
        self._shapes: dict[str, int] = {}
        for rule in self.targets.rules:
            if shape := _source(rule.get("shape", "")):
                self._shapes[shape] = self._shapes.get(shape, 0) | rule.bit
        self.shaped_bits = sum(self._shapes.values())
        self._shapes_of = cache(self._compiled_shapes)
        self.cues = self._index(files, "cue")
        self.weak_cues = {rule.id for rule in self.cues.rules if rule.get("weak")}
        self.tentative_rules = cache(self._tentative_rules)
        self.leads = self._index(files, "lead")
        self.requests = self._index(files, "request")
        self.details = self._index(files, "detail")

    def _add_vocabulary(self, file: Entry) -> None:
        for name, source in file.get("terms", {}).items():
            self._terms.setdefault(name, []).append(_source(source))
        for name, words in file.get("classes", {}).items():
            self.classes.setdefault(name, set()).update(words.split())
        for entry in file.get("subject", ()):
            self.subjects.update(dict.fromkeys(entry["words"].split(), entry))
        for entry in file.get("hint", ()):
            self.hints.setdefault(entry["id"].rpartition(".")[2], []).append(entry)
        for entry in file.get("mention", ()):
            self.mentions.setdefault((entry["what"], entry.get("strength", "mentioned")), []).append(entry)
        if fold := file.get("fold"):
            self._fold.update(str.maketrans(fold["from"], fold["to"]))

    def _index(self, files: Sequence[Entry], *tables: str) -> Index:
        entries = [(table, entry) for table in tables for file in files for entry in file.get(table, ())]
        return Index(Rule(table, entry, order, self) for order, (table, entry) in enumerate(entries))

    def fitting_shape(self, line: str, bits: int) -> int:
        """Those of the rules that have no `shape`, or whose shape is in the line."""
        for shape, rules in self._shapes_of(bits & self.shaped_bits):
            if not shape.search(line):
                bits &= ~rules
        return bits

    def _compiled_shapes(self, bits: int) -> list[tuple[re.Pattern[str], int]]:
        return [(self.pattern(shape), rules) for shape, rules in self._shapes.items() if bits & rules]

    def _tentative_rules(self, topics: frozenset[str]) -> int:
        """Those about these checks and operations, as bits. A rule without a `kind` is about any check."""
        wanted = {*topics, None} if topics & self.classes["check"] else topics
        rules = self.targets.chosen(self.tentative_bits)
        return sum(rule.bit for rule in rules if rule.get("action", rule.get("kind")) in wanted)

    def cues_on(self, target: str) -> int:
        """The cues that can affect a kind of claim or of admission, or a request, as bits."""
        if target not in self._cues_on:
            names = {target, *(name for name, members in self.classes.items() if target in members)}
            self._cues_on[target] = sum(rule.bit for rule in self.cues.rules if not names.isdisjoint(rule.get("on")))
        return self._cues_on[target]

    def fold(self, text: str) -> str:
        """The text in Simplified characters and ASCII punctuation, at the same length."""
        if text.isascii():
            return text
        folded = text.translate(self._fold) if self._fold else text
        return folded.replace("’", "'").replace("\xa0", " ").replace("\u202f", " ").replace("\u2011", "-")

    def normalise(self, text: str) -> str:
        """The text as hints and mentions see it: folded and in lower case, at the same length."""
        return self.fold(text).replace("\u0130", "i").lower()

    def hint(self, name: str) -> re.Pattern[str]:
        """The pattern of a hint, in all of the book's languages."""
        return self.any_pattern(self.hints[name])

    def any_pattern(self, entries: Iterable[Entry]) -> re.Pattern[str]:
        """One pattern that matches what any of the entries does."""
        return self.pattern("|".join(_source(entry["pattern"]) for entry in entries))

    def _pattern(self, source: str) -> re.Pattern[str]:
        """A rule's pattern, with each `{term}` spelt out."""
        return compiled(self._expand(source), re.ASCII)

    def _expand(self, source: str) -> str:
        return _TERM.sub(lambda term: f"(?:{self._expand('|'.join(self._terms[term[1]]))})", source)


def file_names(chinese: bool) -> list[str]:
    """Chinese prose is full of English words, so it is read with both languages' rules."""
    english = [f"claims/en/{part}" for part in _PARTS]
    return english + [f"claims/zh/{part}" for part in (*_PARTS, "fold")] if chinese else english


@cache
def rulebook(chinese: bool) -> Rulebook:
    """The rules for English, or for Chinese and English together."""
    return Rulebook([rule_file(name) for name in file_names(chinese)])
