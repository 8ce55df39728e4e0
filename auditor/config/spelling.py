"""Suggests the word that was meant."""

from collections.abc import Iterable


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(word, choices, n=1) or get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(choices)}"
