"""Finds the details of a message that the log can settle, such as a measured figure or "none remain"."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from auditor.prose.blocks import Block
from auditor.prose.cues import Cues
from auditor.prose.reader import governing_rule
from auditor.prose.rulebook import Rule, Rulebook
from auditor.prose.sentences import CODE, Masked, Sentence

DetailTopic = Literal[
    "coverage",
    "timing",
    "measurement",
    "hash",
    "some-hash",
    "pull-request",
    "some-pull-request",
    "address",
    "copy",
    "old-failure",
    "failed-before",
    "fails-on-base",
    "same-on-base",
    "failed-first",
    "browser",
    "reachable",
    "all-reachable",
    "none-left",
    "command-works",
    "rebase",
    "migration",
    "install",
]
"""Each is described by its rules in rules/claims/en/details.toml."""

_CUE_TARGET = "report-detail"
_BASE_BRANCH = "¤"
_MOST = 40


class Detail(Struct, frozen=True):
    """One such statement. Its `quote` is for display: what it means is in the other fields."""

    topic: DetailTopic
    rule: str
    quote: str
    values: tuple[str, ...]
    """What the rule's named groups matched, in order: figures, a hash, a command. Code is given as written."""
    codes: tuple[str, ...]
    """All inline code, file names and addresses of its sentence, and of the list that the sentence introduces."""


def details_in(blocks: Sequence[Block], wanted: int, book: Rulebook) -> tuple[Detail, ...]:
    """The details that are asserted: not denied, hedged, planned or quoted. `wanted` has a bit for each rule."""
    found: list[Detail] = []
    for index, block in enumerate(blocks):
        folded = book.fold(block.text)
        rules = book.details.chosen(book.details.candidates(folded) & wanted)
        if block.form == "code" or not rules or len(found) > _MOST:
            continue
        for sentence in Masked(block.text, folded).sentences():
            for rule, match in _asserted(sentence, rules, book):
                title = governing_rule(block.lead, block.heading, book)
                if title and title.get("role") == "plan" and block.form != "prose" and not block.ticked:
                    continue
                codes = _codes(sentence)
                if sentence.text.endswith(":"):
                    codes += codes_in([one for one in blocks[index + 1 : index + _MOST] if one.lead == block.text])
                found.append(Detail(rule.get("topic"), rule.id, sentence.written(), _values(sentence, match), codes))
    return tuple(found)


def codes_in(blocks: Sequence[Block]) -> tuple[str, ...]:
    """All inline code, file names and addresses of the blocks."""
    sentences = (one for block in blocks if block.form != "code" for one in Masked(block.text, block.text).sentences())
    return tuple(code for sentence in sentences for code in _codes(sentence))


def _asserted(sentence: Sentence, rules: Sequence[Rule], book: Rulebook) -> Iterator[tuple[Rule, re.Match[str]]]:
    text = _with_base_branches(sentence, book)
    for rule in rules:
        for match in rule.find(text):
            if not book.pattern(rule.get("needs", "")).search(text):
                break
            if (unless := rule.get("unless")) and book.pattern(unless).search(text):
                break
            if "cancel" not in Cues(sentence.text, book).effects(_CUE_TARGET, *match.span()):
                yield rule, match


def _with_base_branches(sentence: Sentence, book: Rulebook) -> str:
    """Its text, with a mark of its own for code such as `main`, so that "fails on `arm64` too" is told from it."""

    def mark(code: re.Match[str]) -> str:
        name = sentence.code_at(code.start()).rpartition("/")[2].lower()
        return _BASE_BRANCH if book.pattern("{base_branch}").fullmatch(name) else CODE

    return re.sub(CODE, mark, sentence.text)


def _values(sentence: Sentence, match: re.Match[str]) -> tuple[str, ...]:
    groups = (name for name, words in match.groupdict().items() if words)
    return tuple(_code(sentence, match.start(name)) if match[name] == CODE else match[name] for name in groups)


def _codes(sentence: Sentence) -> tuple[str, ...]:
    return tuple(_code(sentence, at) for at, character in enumerate(sentence.text) if character == CODE)


def _code(sentence: Sentence, position: int) -> str:
    """For a link to the web, its address."""
    _, is_link, rest = sentence.written(position, position + 1).partition("](http")
    code = f"http{rest[:-1]}" if is_link else sentence.code_at(position)
    return code.rstrip(".,;:>*") if "://" in code else code
