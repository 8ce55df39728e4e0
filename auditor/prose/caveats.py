"""Finds where a message holds something back, without needing to know what.

Trouble can be told in endless ways, but nearly all of them use a contrast, a denial, a remainder or an obstacle.
Whether a caveat is about a given failure is for the caller to settle, from the names and counts in the log.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from auditor.patterns import compiled
from auditor.prose.hints import find_hint, has_hint
from auditor.prose.language import has_han
from auditor.prose.mentions import numbers_in
from auditor.prose.rulebook import rulebook
from auditor.prose.statements import Admission, Assertion, Strength

_CLAUSE_END = compiled(r"[,;] |[，；—]| (?=but )")
_COMMAND = compiled(r"`[^` ]++ [^`]*+`")


class Caveats:
    """The caveats of one message. Each is a `HINTED` admission of failure whose `sentence` is only its clause."""

    def __init__(self, sentences: Sequence[str], claims: Sequence[Assertion]) -> None:
        self._sentences = sentences
        self._claims = claims

    @cached_property
    def all(self) -> list[Admission]:
        """In the order of the message."""
        return [one for sentence in self._sentences for one in self._found_in(sentence)]

    @cached_property
    def numbers(self) -> frozenset[int]:
        """The counts in the message, except those of trouble that is denied or mended."""
        return _numbers(self._rest)

    def within(self, claim: Assertion) -> list[Admission]:
        """Those in the claim's sentence."""
        return self._found_in(_plain(claim.sentence))

    def following(self, claim: Assertion) -> list[Admission]:
        """Those in the sentence after the claim's."""
        return self._found_in(self._sentence_after(claim))

    def dates(self, claim: Assertion) -> bool:
        """Whether the claim's sentence or the next says that a change came after what is claimed."""
        words = claim.sentence.replace(claim.quote, "¤", 1)
        return has_hint("dates-the-run", f"{words} {self._sentence_after(claim)}")

    def dwells_on(self, term: str) -> bool:
        """Whether a word starts with a term from the log, other than where success is claimed or trouble mended."""
        return re.search(rf"(?a)(?<![^\W_]){re.escape(term.lower())}", self._rest.lower()) is not None

    def reports_on(self, tool: str) -> bool:
        """Whether it speaks of what a tool printed, as opposed to quoting a command to run."""
        rest = _COMMAND.sub(" ", self._rest)
        clauses = [clause.lower().strip(" .`") for line in rest.split("\n") for clause in _CLAUSE_END.split(line)]
        about_it = (one for one in clauses if tool and tool in one)
        return any(one.startswith(f"{tool} ") or has_hint("tells-of-output", one) for one in about_it)

    @cached_property
    def _rest(self) -> str:
        return "\n".join(map(self._without_successes, self._sentences))

    def _sentence_after(self, claim: Assertion) -> str:
        return next((after for one, after in pairwise(self._sentences) if _plain(claim.sentence) in one), "")

    def _without_successes(self, sentence: str) -> str:
        """Both kinds of span are found first, since either may hold a part of the other."""
        spans = [match.span() for match in find_hint("all-clear", sentence)]
        for claim in self._claims:
            if _plain(claim.sentence) in sentence and not has_hint("makes-exception", claim.quote):
                spans += [match.span() for match in re.finditer(re.escape(_plain(claim.quote)), sentence)]
        for start, end in spans:
            sentence = f"{sentence[:start]}{' ' * (end - start)}{sentence[end:]}"
        return re.sub(" +", " ", sentence)

    def _found_in(self, sentence: str) -> list[Admission]:
        clauses = (one for one in _CLAUSE_END.split(self._without_successes(sentence)) if has_hint("caveat", one))
        return [Admission("failure", one, strength=Strength.HINTED, numbers=_numbers(one)) for one in clauses]


def ticks_deliverables(lines: Sequence[str], claims: Sequence[Assertion], claim: Assertion) -> bool:
    """Whether the claim is ticked, and so is a line that claims nothing. Ticks then mean "written", not "passed"."""
    ticked = [line for line in lines if has_hint("tick", line)]
    claimed = {_plain(one.sentence) for one in claims if one.kind != "done"}
    is_ticked = any(_plain(claim.sentence) in line for line in ticked)
    return is_ticked and any(all(words not in line for words in claimed) for line in ticked)


def _plain(words: str) -> str:
    return words.replace("*", "")


def _numbers(text: str) -> frozenset[int]:
    book = rulebook(has_han(text))
    return numbers_in(book.normalise(text), book)
