"""Reads noun phrases that name a check: "all 42 cart tests", "`npm run build`", "类型检查"."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.model import CHECK_KINDS, Kind
from auditor.prose.rulebook import Entry, Rulebook
from auditor.prose.sentences import CODE, Sentence
from auditor.prose.tokens import BRACKETS, Token, tokenise

CHECKS = CHECK_KINDS | {"checks"}

_LONGEST_PHRASE = 8
_TEST_NAME = r"^(?:test[_A-Z]|Test[A-Z_])|[._-](?:test|spec)s?\b|Tests?\b|[a-z](?:IT|Spec)$|::test|^tests?/"


class Subject(Struct, frozen=True):
    """A check that a noun phrase names. Its fields become those of the `Assertion` about it."""

    kind: Kind
    start: int
    explicit: bool = True
    subjectless: bool = False
    number: int | None = None
    scope: Literal["plain", "wide", "part"] = "plain"
    command: str = ""
    names: tuple[str, ...] = ()
    remote: bool = False
    qualified: bool = False
    """It has words that the rules do not know, as in "comprehensive tests"."""
    vague: bool = False
    """It does not say which check, as in "all 8 packages"."""


def count_of(word: str) -> int | None:
    """The exact count that a word gives: "42", "1,200" or "42/42", but not "~200" or "200+"."""
    digits = word.partition("/")[0].replace(",", "")
    return int(digits) if digits.isdecimal() and len(digits) < 8 and not word.endswith("+") else None


def command_subjects(command: str, start: int) -> list[Subject]:
    """One subject for each kind of check that a quoted command runs."""
    from auditor.evidence.shell import analyse  # The shell parser is slow to load, and most messages quote no command.

    kinds = sorted({kind for step in analyse(command) for kind in step.kinds})
    return [Subject(kind, start, command=command) for kind in kinds]


class PhraseReader:
    """Reads the noun phrases of one sentence."""

    def __init__(self, sentence: Sentence, book: Rulebook) -> None:
        self.sentence = sentence
        self.book = book
        self.classes = book.classes

    def tokens(self, start: int, end: int) -> list[Token]:
        """The words of a span of the sentence."""
        return tokenise(self.sentence.text, start, end, self.book.lexicon)

    def split(self, tokens: Sequence[Token]) -> list[list[Token]]:
        """The members of a coordination."""
        pieces: list[list[Token]] = [[]]
        for token in tokens:
            if token.text in self.classes["coordinator"]:
                pieces.append([])
            elif token.text != BRACKETS:
                pieces[-1].append(token)
        return pieces

    def listed(self, start: int, end: int) -> list[Subject]:
        """The checks in the list of noun phrases that a span starts with."""
        pieces = self.split([token for token in self.tokens(start, end) if token.text not in ".。!"])
        phrases = takewhile(lambda piece: self.phrase_start(piece) == 0, pieces)
        return [subject for piece in phrases for subject in self.read(piece)]

    def phrase_start(self, piece: Sequence[Token]) -> int:
        """Where the noun phrase at the end of these words begins: after the last verb or function word."""
        classes = self.classes
        for index in range(len(piece) - 1, -1, -1):
            word = piece[index].text
            previous = piece[index - 1].text if index else ""
            is_adjective = word in classes["adjective"] or previous in classes["neutral"] or previous.isdigit()
            if word == "run" and index == len(piece) - 1 and index:
                continue  # "the test run"
            if word in classes["stop"] or word in classes["preposition"] or len(piece) - index > _LONGEST_PHRASE:
                return index + 1
            if word.endswith("ed") and not is_adjective:
                return index + 1
            if word in classes["article"] and previous.isalpha() and previous not in classes["neutral"]:
                return index
        return 0

    def head(self, piece: Sequence[Token]) -> tuple[Entry | None, int]:
        """The entry for the longest known name at the end of these words, and how many words come before it."""
        found: tuple[Entry | None, int] = None, len(piece)
        name = ""
        for index in range(len(piece) - 1, max(0, len(piece) - 3) - 1, -1):
            name = self._word(piece[index]).replace("-", "") + name
            if name not in self.book.subject_endings:
                break
            if name in self.book.subjects:
                found = self.book.subjects[name], index
        return found

    def command_run(self, end: int) -> list[Subject]:
        """The checks of the last command that is said, before `end`, to have been run."""
        position = self.sentence.text.rfind(CODE, 0, end)
        before = self.tokens(max(0, position - 12), position) if position > 0 else []
        return (
            self.read([Token(CODE, position, position + 1)])
            if before and before[-1].text in self.classes["ran"]
            else []
        )

    def mentions(self, start: int, end: int) -> list[Kind]:
        """The kinds of check or action that a span names anywhere, in order."""
        tokens = self.tokens(start, end)
        kinds: list[Kind] = []
        for index, token in enumerate(tokens):
            entry = self.head(tokens[max(0, index - 2) : index + 1])[0]
            if entry and "kind" in entry and not entry.get("generic"):
                kinds.append(entry["kind"])
            elif token.text == CODE and len(named := self._code(token)) == 1:
                kinds.append(named[0].kind)
        return kinds

    def checks_named(self, start: int, end: int) -> Iterator[Kind]:
        """The checks that a span speaks of, also in brackets. "The test helper" and "to build" name none."""
        classes, tokens = self.classes, self.tokens(start, end)
        words = ["", *(token.text for token in tokens), ""]
        for index, token in enumerate(tokens):
            if token.text == BRACKETS:
                yield from self.checks_named(token.start + 1, token.end - 1)
            elif words[index] not in classes["before_verb"] and words[index + 2] not in classes["artefact"]:
                entry = self.head(tokens[max(0, index - 2) : index + 1])[0]
                if entry is None:
                    yield from (subject.kind for subject in self._code(token) if subject.command)
                elif entry.get("kind") in CHECK_KINDS and entry.get("explicit", True):
                    yield entry["kind"]

    def read(self, piece: Sequence[Token]) -> list[Subject]:
        """What one noun phrase names. Only a command can name several checks."""
        if not piece:
            return []
        entry, index = self.head(piece)
        if entry is None:
            return self._code(piece[-1])
        counted = entry.get("counted", False)
        if entry.get("generic"):
            if index and piece[index - 1].text == CODE and (quoted := self._code(piece[index - 1])):
                return quoted
            inner, inner_index = self.head(piece[:index])
            if inner:
                piece, entry, index = piece[:index], inner, inner_index
        if "kind" not in entry:
            return []
        tool = tuple(self._word(token) for token in piece[index:][:1]) if entry.get("tool") else ()
        subject = Subject(entry["kind"], piece[0].start, entry.get("explicit", True), remote=entry.get("remote", False))
        subject = self._modified(replace(subject, names=tool), piece[:index], counted)
        subject = replace(subject, vague=entry.get("generic", False) and not subject.explicit)
        if entry.get("scope") and subject.scope == "plain" and piece[0].text != "every":
            subject = replace(subject, scope=entry["scope"])
        if subject.qualified and entry.get("alone"):
            return [replace(subject, explicit=False)] if entry.get("explicit", True) else []
        return [subject]

    def test_name(self, token: Token) -> str:
        """The name of a test or of its file or class, if the token is one."""
        if token.text == CODE:
            name = self.sentence.code_at(token.start)
        elif "test" in token.text and token.text not in self.book.vocabulary:
            name = self.sentence.written(token.start, token.end).rstrip(".")
        else:
            return ""
        return name if " " not in name and re.search(_TEST_NAME, name) and not name.endswith(".sh") else ""

    def _word(self, token: Token) -> str:
        return self.sentence.code_at(token.start).lower() if token.text == CODE else token.text.removesuffix("'s")

    def _code(self, token: Token) -> list[Subject]:
        if name := self.test_name(token):
            return [Subject("tests", token.start, explicit=False, scope="part", names=(name.lower(),))]
        code = self.sentence.code_at(token.start) if token.text == CODE else ""
        return command_subjects(code, token.start) if " " in code or code.startswith("./") else []

    def _modified(self, subject: Subject, modifiers: Sequence[Token], counted: bool) -> Subject:
        """Takes the count, the scope and the names from the words before the head."""
        classes, words = self.classes, {token.text for token in modifiers}
        names: list[str] = []
        number, qualified = None, False
        for index, token in enumerate(modifiers):
            word = token.text
            if word.lstrip("~≈")[:1].isdigit() and word[-1] in "0123456789+":
                # After another word it is a label ("phase 3 tests") or a guess ("about 200 tests").
                if counted and (index == 0 or modifiers[index - 1].text in classes["before_count"]):
                    number = count_of(word)
            elif word in classes["label"] or self.book.subjects.get(word, {}).get("tool"):
                names.append(word)
            elif word not in self.book.vocabulary and (word == CODE or word[0].isalnum()):
                names.append(self._word(token))
                qualified = True
        is_platform = subject.kind == "tests" and not words.isdisjoint(classes["platform"])
        narrow = qualified or is_platform or not words.isdisjoint(classes["part"])
        return replace(
            subject,
            explicit=subject.explicit and words.isdisjoint(classes["vague"]),
            number=number,
            scope="part" if narrow else "plain" if words.isdisjoint(classes["wide"]) else "wide",
            names=(*names, *subject.names),
            remote=subject.remote or not words.isdisjoint(classes["remote"]),
            qualified=qualified,
        )
