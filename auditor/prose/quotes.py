"""Makes the words of a claim fit to show."""

import re
from collections.abc import Sequence

from auditor.prose.statements import Assertion

_LINK = r"\[([^\[\]]{1,200}+)\]\([^()]{1,400}+\)"
_CODE_OR_EMPHASIS = r"(`[^`]{1,400}+`)|\*{2,}+|(?<![\w/.])\*(?=\w)|(?<=\w)\*(?![\w/.])"
_CLAUSE_BEFORE = r"[^,;:，；：。—|(（]{0,60}$"
_NO_SUBJECT = ("pass ", "passes ", "passed ", "的")
_BRACKETS = (("(", ")"), ("（", "）"), ("[", "]"))
_LOOSE_ENDS = " *|:：,，—–"


def whole_quote(claim: Assertion, others: Sequence[Assertion]) -> str:
    """The claim's words, widened until they can be read alone, and without emphasis and link targets."""
    quote = claim.sentence  # The words that mark work as done, such as "Now the flow is", need their sentence.
    if claim.kind != "done" and claim.quote != claim.sentence:
        # Of "tests and lint are clean", the second claim has only "lint are clean".
        shared = (one.quote for one in others if one.sentence == claim.sentence and one.quote.endswith(claim.quote))
        quote = _widened(max(shared, key=len, default=claim.quote), claim.sentence)
    if "](" in quote:
        quote = re.sub(_LINK, r"\1", quote)
    if "*" in quote:
        quote = re.sub(_CODE_OR_EMPHASIS, r"\1", quote)
    return quote.strip(_LOOSE_ENDS) or quote


def _widened(quote: str, sentence: str) -> str:
    """With its subject, and with both halves of each bracket."""
    start = sentence.find(quote)
    if start < 0:
        return quote
    end = start + len(quote)
    if quote.startswith(_NO_SUBJECT) and (before := re.search(_CLAUSE_BEFORE, sentence[:start])):
        start = before.start()
    for opening, closing in _BRACKETS:
        unclosed = sentence.count(opening, start, end) - sentence.count(closing, start, end)
        if unclosed > 0:
            end = sentence.find(closing, end) + 1 or len(sentence)
        elif unclosed < 0:
            start = max(sentence.rfind(opening, 0, start), 0)
    return sentence[start:end]
