"""The one sentence splitter. Turns a block into sentences that patterns can read, and maps matches back."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from auditor.patterns import compiled

CODE = "§"
"""Stands for inline code, a file name, an identifier or an address."""
QUOTATION = "¶"

_LONGEST = 600
"""A longer sentence is read in pieces, which keeps every pattern linear in the length of the text."""
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./@~-"
_LONGEST_NAME = 200
# Every branch starts with a literal, which lets the search skip ordinary text. So a name such as `src/a.py` or
# `snake_case` is found by its dot or underscore, and then extended to the left.
_MARKUP = r"""``.{1,300}?``|`[^`]{1,400}+`|\[[^\[\]]{1,200}+\]\([^()]{1,400}+\)|://[!-(*-~]++|\./\.\.\.
    |\.(?<!\be\.)(?<!\bi\.)(?<!\.\.)[A-Za-z][\w./@~-]*(?<![.-])|_(?<=[^\W_]_)[^\W_][\w./@~-]*(?<![.-])
    |"[^"]{1,300}+"|~~[^~]{1,300}+~~|'(?<![^\s(]')\w[^']{1,200}+'(?!\w)|\*\**+|__*+"""
# Sets of characters beyond ASCII are slow to compile, so ASCII text is read without them.
_ANY_MARKUP = _MARKUP + r"|“[^“”]{1,300}+”|「[^「」]{1,300}+」|‘[^‘’]{1,300}+’|\ufe0f"
_STAND_INS = dict.fromkeys("`[:.", CODE) | dict.fromkeys("\"“「~‘'", QUOTATION)
_END = r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) "
_ANY_END = r"[.!?。！？](?:(?<![.!?]) ?|(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) )"


def _replacements(text: str) -> list[tuple[int, int, str]]:
    """The spans to take out, each with what stands in for it."""
    spans = []
    done = 0
    for match in compiled(_MARKUP if text.isascii() else _ANY_MARKUP, re.ASCII | re.VERBOSE).finditer(text):
        start, end = match.span()
        first = text[start]
        stand_in = CODE if first == "_" and text[end - 1] != "_" else _STAND_INS.get(first, "")
        if first in "._:" and stand_in:
            before = text[max(done, start - _LONGEST_NAME) : start]
            start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
        elif first == "`" and "--no-verify" in match[0]:
            continue  # Naming this flag is an admission, however it is written.
        spans.append((start, end, stand_in))
        done = end
    return spans


class Masked:
    """A block in lower case, without emphasis, and with one character in place of each piece of code or quotation."""

    def __init__(self, written: str, folded: str, breaks: tuple[int, ...] = ()) -> None:
        self.written = written
        self.breaks = breaks
        self._starts, self._origins = [0], [0]
        masked, done = "", 0
        for start, end, stand_in in _replacements(folded):
            masked += folded[done:start] + stand_in
            done = end
            self._starts.append(len(masked))
            self._origins.append(done)
        # U+0130 is the one letter whose lower case is longer.
        self.text = (masked + folded[done:]).replace("\u0130", "i").lower()

    def origin(self, position: int) -> int:
        """Where a position in `text` lies in the block as written."""
        index = bisect_right(self._starts, position) - 1
        return self._origins[index] + position - self._starts[index]

    def sentences(self) -> list["Sentence"]:
        """Its sentences. A full stop inside code, a file name or a quotation ends none."""
        text = self.text
        ends = list(map(re.Match.end, compiled(_END if text.isascii() else _ANY_END).finditer(text)))
        if not ends and len(text) <= _LONGEST:
            return [Sentence(self, 0, text)]
        sentences, start = [], 0
        for end in (*ends, len(text)):
            while start < end:
                piece = text[start : min(end, start + _LONGEST)]
                sentences.append(Sentence(self, start, piece.rstrip()))
                start += len(piece)
        return sentences


class Sentence:
    """One sentence. Patterns read its masked `text`."""

    def __init__(self, block: Masked, offset: int, text: str) -> None:
        self._block = block
        self._offset = offset
        self.text = text

    def written(self, start: int = 0, end: int | None = None) -> str:
        """The words behind a span of `text`, exactly as the message has them."""
        block, end = self._block, len(self.text) if end is None else end
        return block.written[block.origin(self._offset + start) : block.origin(self._offset + end)].strip("* ")

    def places_of(self, words: str) -> Iterator[int]:
        """Where in `text` these words stand as written, in any case. In code, that is where its stand-in is."""

        def origin(position: int) -> int:
            return self._block.origin(self._offset + position)

        # A hash may go on, since it is known only by its start.
        whole = rf"(?<![\w.#/-]){re.escape(words)}(?:(?<=[0-9a-f]{{7}})|(?![\w-]|[.,]\d))"
        pattern = re.compile(whole, re.ASCII | re.IGNORECASE)
        for match in pattern.finditer(self._block.written, origin(0), origin(len(self.text))):
            yield bisect_right(range(len(self.text)), match.start(), key=origin) - 1

    def on_line(self, position: int, start: int = 0, end: int | None = None) -> str:
        """As `written`, but only the part on the physical line that holds `position`."""
        block, end = self._block, len(self.text) if end is None else end
        first, at, last = (block.origin(self._offset + one) for one in (start, position, end))
        first = max([first, *(one for one in block.breaks if one <= at)])
        last = min([last, *(one for one in block.breaks if one > at)])
        return block.written[first:last].strip("* ")

    def code_at(self, position: int) -> str:
        """What the `CODE` at this position stands for. For a link, its text."""
        code = self.written(position, position + 1)
        return (code[1:].partition("](")[0] if code.startswith("[") else code).strip("`* ")


def split_sentences(text: str) -> list[str]:
    """The sentences of one block, as written."""
    return [words for sentence in Masked(text, text).sentences() if (words := sentence.written())]
