"""Joins a word of success ("pass", "clean", "通过", "✅") to the checks that it is said of."""

import re

from msgspec.structs import replace

from auditor.model import CHECK_KINDS
from auditor.prose.nearby import nearby
from auditor.prose.rulebook import Rule, Rulebook
from auditor.prose.sentences import CODE
from auditor.prose.subjects import CHECKS, PhraseReader, Subject, count_of
from auditor.prose.tokens import BRACKETS, Token

_REACH = 160
"""How far before a word of success its subjects can start."""


def subjects_of(rule: Rule, match: re.Match[str], phrases: PhraseReader) -> list[Subject]:
    """The checks that a matched word of success is said of. Empty if it is said of something else."""
    accepts, near = rule.get("subject"), rule.get("near")
    if accepts in ("after", "object"):
        return _following(match, phrases, accepts == "object")
    if accepts == "around":
        return _around(match, phrases)
    if accepts == "none":
        return [Subject("checks", breath_around(match.end(), phrases.sentence.text, phrases.book)[0], subjectless=True)]
    words = phrases.tokens(max(0, match.start() - _REACH), match.start())
    subjects = [] if accepts == "near" else _preceding(rule, match, words.copy(), phrases)
    none_passed = any(word.text == "0" for word in words[-2:])
    if near and not none_passed and all(subject.subjectless or subject.vague for subject in subjects):
        return nearby(words, phrases, near == "loose") or subjects
    return subjects


def breath_around(position: int, text: str, book: Rulebook) -> tuple[int, int]:
    """The part of a sentence around a position, between turns to trouble or to the next step."""
    first = 0
    for turn in book.pattern("{turns_away}").finditer(text):
        if turn.start() >= position:
            return first, turn.start()
        first = turn.start()
    return first, len(text)


def _around(match: re.Match[str], phrases: PhraseReader) -> list[Subject]:
    text, book = phrases.sentence.text, phrases.book
    start, end = breath_around(match.end(), text, book)
    if end - start > _REACH or book.pattern("{gone_wrong}|{turns_away}|{describes_check}").search(text, start, end):
        return []
    return [Subject(kind, start) for kind in dict.fromkeys(phrases.checks_named(start, end))]


def _preceding(rule: Rule, match: re.Match[str], words: list[Token], phrases: PhraseReader) -> list[Subject]:
    links = _take_links(words, phrases)
    count = _take_count(words, phrases)
    if count:
        links += _take_links(words, phrases)
    labelled = any(_is_mark(link, phrases) for link in links)
    clause = _last_clause(words, phrases)
    verb = "is" if any(link.text == "is" for link in links) else match[0]
    subjects = _coordinated(clause, labelled, verb, phrases)
    if not subjects:
        subjects = _unnamed(rule, clause, links, count, match.start(), phrases)
    subjects = [replace(subject, explicit=False) if _is_loose(rule, subject) else subject for subject in subjects]
    subjects += _spelt_out(subjects, links, match.end(), phrases)
    subjects = [subject for subject in subjects if subject.kind in rule.get("kinds", CHECKS) and subject.number != 0]
    is_counted = rule.get("counts") or (count and "/" in count.text)
    return _counted(subjects, count if is_counted else None, links, match.end(), phrases)


def _is_loose(rule: Rule, subject: Subject) -> bool:
    """The pair can mean something else: "the tests are clean", "the connection test succeeded"."""
    if subject.command:
        return False
    return subject.kind in rule.get("soft_for", ()) or (subject.qualified and rule.get("soft_if_qualified", False))


def _is_mark(link: Token, phrases: PhraseReader) -> bool:
    return link.text == "," or link.text in phrases.classes["mark"]


def _following(match: re.Match[str], phrases: PhraseReader, is_object: bool) -> list[Subject]:
    """As in "✅ Tests" and "verified with `go test`". "✅ Comprehensive tests" says only that they were written."""
    text = phrases.sentence.text
    end = phrases.book.pattern("{list_end}|$").search(text, match.end())
    subjects = phrases.listed(match.end(), end.start() if end else len(text))
    subjects = [subject for subject in subjects if subject.kind in CHECKS]
    if is_object:  # What else a function "passes" is an argument.
        return [replace(one, explicit=not one.qualified) for one in subjects if one.explicit]
    return [subject for subject in subjects if not subject.qualified]


def _take_links(words: list[Token], phrases: PhraseReader) -> list[Token]:
    """Removes what stands between a subject and its result: "are all", "均已", a colon, a remark in brackets."""
    links: list[Token] = []
    classes = phrases.classes
    while words:
        word = words[-1].text
        is_flag = word[0] == "-" or (word == CODE and phrases.sentence.code_at(words[-1].start) == "./...")
        resumes = word == "," and bool(links) and links[-1].text in classes["pronoun"]  # "ran the tests, all pass"
        if not (word in classes["link"] or word in classes["mark"] or is_flag or resumes):
            break
        links.append(words.pop())
    return links


def _take_count(words: list[Token], phrases: PhraseReader) -> Token | None:
    """Removes the number in "Tests: 42 passed", but not the one in "Phase 3 passed"."""
    classes = phrases.classes
    index = len(words) - 1 - bool(words and words[-1].text in classes["measure"])
    if index < 0 or count_of(words[index].text) is None:
        return None
    previous = words[index - 1].text if index else ","
    subject = phrases.book.subjects.get(previous, {})
    is_too_large_for_a_label = len(words[index].text) > 1 and "scope" not in subject
    is_tests = subject.get("counted") or (subject.get("kind") == "tests" and is_too_large_for_a_label)
    leads_count = is_tests or previous in classes["before_count"] or previous in classes["opener"]
    if previous in classes["ordinal"] or (previous.isascii() and previous[0].isalnum() and not leads_count):
        return None
    if previous == "of" and index > 1 and count_of(words[index - 2].text) is not None:
        index -= 2  # "40 of 42 passing"
    count = words[index]
    del words[index:]
    return count


def _last_clause(words: list[Token], phrases: PhraseReader) -> list[Token]:
    classes = phrases.classes
    for index in range(len(words) - 1, -1, -1):
        if words[index].text in classes["mark"] or words[index].text in classes["boundary"]:
            return words[index + 1 :]
    return words


def _coordinated(clause: list[Token], labelled: bool, result: str, phrases: PhraseReader) -> list[Subject]:
    """Walks back over "build, lint and the cart tests" until a verb shows that another clause has been reached."""
    pieces = phrases.split(clause)
    if not pieces[-1]:
        return []
    groups: list[list[Subject]] = []
    for piece in filter(None, reversed(pieces)):
        piece, place = _without_place(piece, phrases)
        start = phrases.phrase_start(piece)
        opened = start == 0 or piece[start - 1].text in phrases.classes["opener"]
        ends_clause = piece[-1].text in phrases.classes["stop"] and start == len(piece)
        if ends_clause or (not opened and (groups or labelled)):
            # In "added docs, tests, and lint passes" the singular verb has one subject.
            groups = groups[:1] if result in phrases.classes["singular"] else groups
            break
        found = phrases.read(piece[start:])
        if not opened and piece[0].text not in phrases.classes["preposition"]:
            found = [replace(subject, explicit=False) for subject in found]  # "the badge shows the build passing"
        if place is not None:
            found = [replace(subject, scope="part", names=(*subject.names, *place)) for subject in found]
        groups.append(found)
        if start:
            break
    if (
        groups
        and not groups[0]
        and (result in phrases.classes["singular"] or clause[-1].text in phrases.classes["pronoun"])
    ):
        return []
    return [subject for group in reversed(groups) for subject in group]


def _without_place(piece: list[Token], phrases: PhraseReader) -> tuple[list[Token], tuple[str, ...] | None]:
    """Splits "tests in `cart.py`", "tests I added" or "tests 1-9" into the phrase and any names that narrow it."""
    classes = phrases.classes
    numbered = len(piece) - (3 if len(piece) > 3 and piece[-2].text in classes["range"] else 1)
    if piece[numbered].text[0].isdigit() and (phrases.head(piece[:numbered])[0] or {}).get("kind") == "tests":
        return piece[:numbered], tuple(token.text for token in piece[numbered::2])
    for index in range(max(1, len(piece) - 6), len(piece) - 1):
        rest = piece[index + 1 :]
        is_relative = piece[index].text in classes["relative"]
        if (is_relative or piece[index].text in classes["preposition"]) and phrases.head(piece[:index])[0]:
            if any(token.text in classes["stop"] for token in rest):
                break
            words = (phrases.sentence.code_at(token.start) if token.text == CODE else token.text for token in rest)
            names = tuple(word.lower() for word in words if word not in phrases.book.vocabulary)
            return piece[:index], names if names or is_relative else None
    return piece, None


def _unnamed(
    rule: Rule, clause: list[Token], links: list[Token], count: Token | None, start: int, phrases: PhraseReader
) -> list[Subject]:
    """A result whose subject is a count, a pronoun, nothing at all, or something that the rules do not know."""
    classes, accepts = phrases.classes, rule.get("subject", "named")
    if accepts not in ("pronoun", "any") or (count and count_of(count.text) == 0):
        return []
    piece = phrases.split(clause)[-1]
    start = min([start, *(token.start for token in (*links, count) if token and token.text[0].isalnum())])
    refers_back = not piece or piece[-1].text in classes["pronoun"] or _starts_afresh(links, phrases)
    if refers_back and (commands := phrases.command_run(start)):
        return commands  # "I ran `make test` and it passed"
    if count and rule.get("counts"):
        named = [token for token in piece if token.text not in classes["link"] and token.text not in classes["ran"]]
        is_part = any(not phrases.book.subjects.get(token.text, {}).get("counted") for token in named)
        return [Subject("tests", start, explicit=False, scope="part" if is_part else "plain")]
    unnamed = Subject("checks", start, explicit=False, subjectless=True)
    if piece and piece[-1].text in classes["everything"]:
        return [Subject("checks", piece[-1].start, explicit=rule.get("explicit", True))]
    if piece and piece[-1].text in classes["pronoun"]:
        unnamed = replace(unnamed, start=piece[-1].start)
    elif not (refers_back or count):
        return _unknown(piece, unnamed, phrases) if accepts == "any" else []
    elif clause and not links and not piece and clause[-1].text != "," and accepts != "any":
        return []  # "simple and green"
    if phrases.mentions(0, start)[-1:] == ["tests"]:
        if ran := phrases.book.pattern("{ran_tests}$").search(phrases.sentence.text, 0, unnamed.start):
            return [Subject("tests", unnamed.start, scope="wide" if ran[1] else "plain")]
        return [replace(unnamed, kind="tests", subjectless=False, scope="part")]  # "I added 3 tests and they pass"
    return [unnamed]


def _starts_afresh(links: list[Token], phrases: PhraseReader) -> bool:
    """A pronoun follows a dash or colon, as in "fixed the parser — all green". The links are last first."""
    mark = next((index for index, link in enumerate(links) if _is_mark(link, phrases)), 0)
    return any(link.text in phrases.classes["pronoun"] for link in links[:mark])


def _unknown(piece: list[Token], unnamed: Subject, phrases: PhraseReader) -> list[Subject]:
    """A script of the project's own, or a part of the project: "the parser package passes"."""
    is_known = phrases.head(piece)[0] and piece[-1].text not in phrases.classes["batch"]
    if phrases.phrase_start(piece) or is_known or piece[0].text in phrases.classes["vague"]:
        return []
    code = phrases.sentence.code_at(piece[-1].start) if piece[-1].text == CODE else ""
    if " " in code or code.startswith("./"):
        return [Subject("checks", piece[0].start, explicit=False, command=code)]
    if not (code.islower() and code.isalpha()) and code.removesuffix("()").isidentifier():
        return []  # A function that "passes" is a step in the code.
    return [replace(unnamed, start=piece[0].start, scope="part")]


def _spelt_out(subjects: list[Subject], links: list[Token], end: int, phrases: PhraseReader) -> list[Subject]:
    """The checks in the brackets of "all checks (lint, tests) pass" or "everything passed: build, lint"."""
    if [subject.kind for subject in subjects] != ["checks"]:
        return []
    spans = [(link.start + 1, link.end - 1) for link in links if link.text == BRACKETS]
    if listing := phrases.book.pattern("{listing}").match(phrases.sentence.text, end):
        spans.append(listing.span(1))
    whole = subjects[0]
    return [
        replace(part, start=whole.start, explicit=part.explicit and whole.explicit, remote=whole.remote)
        for span in spans
        for part in phrases.listed(*span)
        if part.kind in CHECK_KINDS
    ]


def _counted(
    subjects: list[Subject], count: Token | None, links: list[Token], end: int, phrases: PhraseReader
) -> list[Subject]:
    """Gives a count that stands apart ("tests: 42 passed", "tests pass (42/42)") to the one subject it can mean."""
    tests = [subject for subject in subjects if subject.kind == "tests"]
    if len(tests) != 1 or tests[0].number is not None:
        return subjects
    number = count_of(count.text) if count else None
    for position in (*(link.start for link in links if link.text == BRACKETS), end):
        if number is None and (tally := phrases.book.pattern("{tally}").match(phrases.sentence.text, position)):
            number = count_of(tally[1])
    return [replace(subject, number=number) if subject is tests[0] else subject for subject in subjects]
