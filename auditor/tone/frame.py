"""Where a judging word stands in its sentence: what modifies it, and what it is said of.

There is no parse. As in ConText, a cue's reach is a distance within the clause.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from auditor.tone.lexicon import Word

Thing = Literal["", "work", "person", "remark", "technical", "self", "pointer"]

_NOUNS: tuple[Thing, ...] = ("technical", "remark", "person", "work")
_SUBJECTS: tuple[Thing, ...] = (*_NOUNS, "self", "pointer")
_MODIFIERS = ("plain", "strong", "soft", "excess", "negator", "more", "filler", "article")
_JOINS = ("and", "or", "comma")
_ENDS = ("break", "comma")
_NOUN_REACH = 2
_WINDOW = 30


class Frame(NamedTuple):
    modifiers: Sequence[Word]
    """The adverbs and negators just before the word."""
    clause: Sequence[Word]
    """The clause up to the word, or up to the list of adjectives that it is in."""
    noun: Thing
    """What it is put before: "a clear *argument*"."""
    linked: bool
    """A particle joins it to that noun: 充分*的*实验."""
    subject: Thing
    subject_adjacent: bool
    """Nothing but a copula and modifiers lies between the subject and the word."""
    after_copula: bool
    opens_clause: bool
    ends_phrase: bool
    listed: bool
    """It follows another judging word: "clear and *concise*"."""
    alternative: bool
    """It follows "or", so a negation before the list reaches it."""


def frame(words: Sequence[Word], index: int) -> Frame:
    before, after = words[max(0, index - _WINDOW) : index], words[index + 1 : index + 1 + _WINDOW]
    own = _modifiers_start(before, len(before))
    first = _list_start(before, own)
    lead = _modifiers_start(before, first)
    start = next((place + 1 for place in reversed(range(lead)) if before[place].has(*_ENDS)), 0)
    verb = lead
    while verb > start and before[verb - 1].has("copula", *_MODIFIERS):
        verb -= 1
    subject, place = _subject(before[start:verb])
    if not subject and (verb == start or before[verb - 1].has("and")):
        subject, place = _subject(before[:verb])[0], -1
    return Frame(
        modifiers=before[own:],
        clause=before[start : first if first < own else len(before)],
        noun=_noun(after),
        linked=any(word.has("link") for word in after[:1]),
        subject=subject,
        subject_adjacent=place >= 0 and start + place == verb - 1,
        after_copula=any(word.has("copula") for word in before[verb:lead]),
        opens_clause=lead == start,
        ends_phrase=not after or after[0].has("tail", "preposition", "and", "or", *_ENDS) or bool(after[0].term),
        listed=first < own,
        alternative=own > 0 and before[own - 1].has("or"),
    )


def _modifiers_start(words: Sequence[Word], end: int) -> int:
    while end and words[end - 1].has(*_MODIFIERS):
        end -= 1
    return end


def _list_start(words: Sequence[Word], end: int) -> int:
    """The first judging word of a list such as "clear, short and well argued", or `end` if there is no list."""
    first = end
    while True:
        while end and words[end - 1].has(*_JOINS):
            end -= 1
        if not end or not words[end - 1].term or words[end - 1].has("negator", "demand", *_NOUNS):
            return first
        first = end - 1
        end = _modifiers_start(words, first)


def _kind(word: Word, kinds: Sequence[Thing]) -> Thing:
    for kind in kinds:
        if kind in word.roles:
            return kind
    return ""


def _noun(after: Sequence[Word]) -> Thing:
    """The last noun of the phrase that follows: "a good *test plan*" is about a plan."""
    noun: Thing = ""
    unknown = 0
    for place, word in enumerate(after):
        kind = _kind(word, _NOUNS)
        joins_list = word.has(*_JOINS) and any(following.term for following in after[place + 1 : place + 3])
        if kind:
            noun = kind
        elif noun:
            break
        elif word.term or joins_list or word.has("link", "strong", "soft"):
            continue
        elif word.roles or (unknown := unknown + 1) > _NOUN_REACH:
            break
    return noun


def _subject(clause: Sequence[Word]) -> tuple[Thing, int]:
    """The last noun, unless it hangs on an earlier one: "the *argument* of the authors"."""
    subject: Thing = ""
    found, hanging = -1, False
    for place, word in enumerate(clause):
        kind = _kind(word, _SUBJECTS)
        if word.has("preposition"):
            hanging = bool(subject)
        elif word.has("copula", "thinks"):
            subject, hanging = ("" if word.has("thinks") else subject), False
        elif word.has("link") and subject == "person":
            subject, found = "work", place
        elif kind and not hanging and (kind != "pointer" or subject in ("", "pointer")):
            owned = subject == "self" and place - found <= _NOUN_REACH
            subject, found = ("self" if owned else kind), place
    return subject, found
