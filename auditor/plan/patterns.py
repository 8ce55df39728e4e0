"""A plan's regular expressions, which were written for `grep -E` or for Go."""

import regex

# Escapes and bracket expressions are passed over. A brace that starts no count is a literal to grep and Go, but
# `regex` would read `/users/{i}` as leave to match loosely.
_SPECIAL = regex.compile(r"\\[pPx]\{\w++\}|\\.|\[\^?\]?(?:\[:\w++:\]|\\.|[^\]\\])*+\]|\{(?![\d,]++\})", regex.DOTALL)
_TRANSLATED = {"{": r"\{", r"\<": r"(?:\m|<)", r"\>": r"(?:\M|>)"}


def compiled(pattern: str) -> "regex.Pattern[str]":
    """The pattern, ready to search with. Raises `ValueError` if it is not valid."""
    try:
        return regex.compile(_SPECIAL.sub(lambda found: _TRANSLATED.get(found[0], found[0]), pattern), regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {getattr(error, 'msg', error)}") from None


def occurs(pattern: str, text: str, seconds: float) -> bool:
    """Whether the pattern matches anywhere in the text. Raises `TimeoutError` if the search takes too long."""
    return compiled(pattern).search(text.replace("\r\n", "\n"), timeout=max(seconds, 0.001)) is not None
