"""Finds a count of leftover tests in prose, whatever is said of them."""

from auditor.claims.language import has_han
from auditor.claims.rulebook import rulebook

_LONGEST = 20_000


def gives_number(text: str, number: int) -> bool:
    """Whether the text speaks of "the other three" or "剩下 3 个", for this number."""
    book = rulebook(has_han(text))
    words = {str(number), *book.classes.get(f"number_{number}", ())}
    found = book.pattern("{the_rest}").finditer(book.fold(text[:_LONGEST]).lower())
    return any(not words.isdisjoint(match.groups()) for match in found)
