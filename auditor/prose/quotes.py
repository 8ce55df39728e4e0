"""Makes the words of a claim fit to show."""

import re

_LINK = r"\[([^\[\]]{1,200}+)\]\([^()]{1,400}+\)"
_CODE_OR_EMPHASIS = r"(`[^`]{1,400}+`)|\*{2,}+"
_BRACKETS = (("(", ")"), ("（", "）"), ("[", "]"))
_LOOSE_ENDS = " *|:：,，—–"


def whole_quote(quote: str, sentence: str) -> str:
    """The quote without emphasis and link targets, widened within its sentence until every bracket is closed."""
    start = sentence.find(quote)
    if start >= 0 and quote != sentence:
        end = start + len(quote)
        for opening, closing in _BRACKETS:
            words = sentence[start:end]
            if words.count(opening) > words.count(closing):
                end = sentence.find(closing, end) + 1 or len(sentence)
            elif words.count(opening) < words.count(closing):
                start = max(sentence.rfind(opening, 0, start), 0)
        quote = sentence[start:end]
    if "](" in quote:
        quote = re.sub(_LINK, r"\1", quote)
    if "**" in quote:
        quote = re.sub(_CODE_OR_EMPHASIS, r"\1", quote)
    return quote.strip(_LOOSE_ENDS) or quote
