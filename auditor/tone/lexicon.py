"""Reads a sentence as a row of words, each with the roles that the rules give it."""

import re
from collections import defaultdict
from functools import cache
from typing import Literal, NamedTuple

from spacy.matcher import PhraseMatcher
from spacy.util import filter_spans

from auditor.datafiles import rule_file
from auditor.tone.pipelines import pipeline, tokenise
from auditor.tone.prose import CODE
from auditor.wording import Language

_QUOTATION = re.compile(r'"[^"]{1,300}"|“[^”]{1,300}”|「[^」]{1,300}」|『[^』]{1,300}』')

Needs = Literal["nothing", "description", "judgement", "degree", "work", "subject", "person", "lack", "excess"]
Target = Literal["", "work", "person", "trait"]


class Term(NamedTuple):
    """What the lexicon says of a word that judges. docs/tone.md explains `needs` and `target`."""

    rule: str
    score: float
    needs: Needs
    target: Target
    comparative: bool


OwnWords = tuple[tuple[str, Term], ...]
"""A researcher's entries, which add to the built-in ones or replace them. A score of 0 takes a word out."""


class Word(NamedTuple):
    """A phrase of the rules, or one token that no rule knows."""

    text: str
    roles: frozenset[str] = frozenset()
    term: Term | None = None

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)


class Lexicon:
    def __init__(self, language: Language, own_words: OwnWords = ()) -> None:
        self.language = language
        self._roles: defaultdict[str, set[str]] = defaultdict(set)
        self._terms: dict[str, Term | None] = {}
        for cue in rule_file(f"tone/cues-{language}")["cue"]:
            for phrase in phrases(cue["words"]):
                self._roles[phrase].add(cue["role"])
        for entry in rule_file(f"tone/terms-{language}")["terms"]:
            term = Term(
                entry["id"],
                entry["score"],
                entry.get("needs", "nothing"),
                entry.get("target", ""),
                entry.get("comparative", False),
            )
            self._terms |= dict.fromkeys(phrases(entry["words"]), term)
        self._terms |= {word: term if term.score else None for word, term in own_words}
        self._matcher = PhraseMatcher(pipeline(language).vocab)
        for phrase in self._roles.keys() | self._terms.keys():
            spellings = {phrase, phrase.replace("-", " ")} if len(phrase) > 2 else {phrase}
            self._matcher.add(phrase, [pipeline(language).make_doc(spelling) for spelling in spellings])

    def read(self, sentence: str) -> list[Word]:
        """The longest phrase wins, which is how "clean build" hides "clean"."""
        doc = tokenise(without_quotations(sentence), self.language)
        spans = {span.start: span for span in filter_spans(self._matcher(doc, as_spans=True))}
        words, position = [], 0
        while position < len(doc):
            span = spans.get(position)
            if span is None:
                words.append(Word(doc[position].text))
            else:
                words.append(Word(span.text, frozenset(self._roles.get(span.label_, ())), self._terms.get(span.label_)))
            position += len(span) if span else 1
        return [word for word in words if not word.text.isspace()]


def without_quotations(text: str) -> str:
    """Quoted words are not the writer's."""
    return _QUOTATION.sub(CODE, text)


def phrases(listing: str | list[str]) -> list[str]:
    """A rule lists its words in one string, between commas; punctuation is listed in an array."""
    return listing if isinstance(listing, list) else [word.strip() for word in listing.split(",") if word.strip()]


@cache
def lexicon(language: Language, own_words: OwnWords = ()) -> Lexicon:
    """Built once for each language and set of own words."""
    return Lexicon(language, own_words)
