"""Turns words as written into the values that a program receives."""

import re

from auditor.patterns import compiled

_PART = r"""'([^']*+)'|\$'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)"|\\(.)|\$(\w++|\{[^{}]{1,200}+\})"""
_IN_QUOTES = r"""\\([$`"\\\n])|\$(\w++|\{[^{}]{1,200}+\})"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_EXPANSION_BUDGET = 2_000_000


def quote(word: str) -> str:
    """The word, in single quotes if a shell would otherwise split or expand it. Wildcards stay active."""
    if word and not re.search(r"[^\w@%+=:,./*~-]", word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def unescape(text: str) -> str:
    """Reads `\\n` and its like, as `printf` does."""
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text) if "\\" in text else text


def assigned_name(word: str) -> str:
    """The NAME of `NAME=value`, else an empty string."""
    name, equals, _ = word.partition("=")
    return name if equals and name.removesuffix("+").isidentifier() else ""


class Variables:
    """The values that this command gave its variables. Any other variable stays as written."""

    __slots__ = ("_budget", "values")

    def __init__(self) -> None:
        self.values = {"HOME": "~", "TMPDIR": "/tmp", "TEMP": "/tmp", "PWD": "."}
        self._budget = _EXPANSION_BUDGET

    def arguments(self, words: list[str]) -> list[str]:
        """The words as the program would get them, as far as the variables are known."""
        arguments: list[str] = []
        for word in words:
            if "'" not in word and '"' not in word and "$" not in word and "\\" not in word:
                arguments.append(word)
            elif word[0] == "$" and word.strip("${}") in self.values:
                value = self.expand(word)
                arguments += [value] if "$(" in value else value.split()
            else:
                arguments.append(self.expand(word))
        return arguments

    def expand(self, word: str) -> str:
        """One word without its quotes, and with the known variables filled in."""
        first, inner = word[:1], word[1:-1]
        is_one_string = first in ("'", '"') and word[-1] == first and first not in inner
        if is_one_string and (first == "'" or not inner.endswith("\\")):
            return inner if first == "'" else self.interpolate(inner)
        return compiled(_PART, re.S).sub(self._part, word)

    def interpolate(self, text: str) -> str:
        """Expands text that stands in double quotes or a heredoc."""
        return compiled(_IN_QUOTES).sub(self._quoted_part, text) if "$" in text or "\\" in text else text

    def _quoted_part(self, found: re.Match[str]) -> str:
        return found[1].strip("\n") if found[1] else self._value(found[2])

    def _part(self, found: re.Match[str]) -> str:
        literal, escaped, quoted, character, name = found.groups()
        if name:
            return self._value(name)
        if quoted:
            return self.interpolate(quoted)
        return unescape(escaped) if escaped else literal or character or ""

    def _value(self, written: str) -> str:
        name, has_default, default = written.strip("{}").partition(":-")
        value = self.values.get(name, default if has_default else None)
        if value is None or len(value) > self._budget:
            return f"${written}"
        self._budget -= len(value)
        return value
