"""Turns a line into sentences that patterns can read, and maps what they match back to the words as written."""

import re
from bisect import bisect_right
from collections.abc import Iterator

CODE = "§"
"""Stands for inline code, a file name, an identifier or an address."""
QUOTATION = "¶"

_STAND_INS: dict[str | None, str] = {"code": CODE, "quotation": QUOTATION}
_LONGEST = 600
"""A longer sentence is read in pieces, which keeps every pattern linear in the length of the text."""
_MARKUP = re.compile(
    r"""(?P<code>``.{1,300}?``|`[^`]{1,400}+`|\[[^\[\]]{1,200}+\]\([^()]{1,400}+\)|https?://[!-(*-~]++
          |(?<![\w./@~-])(?=[\w/@~-]*+\.[A-Za-z]|[a-zA-Z0-9/-]++_[a-zA-Z0-9])(?!e\.g|i\.e)[\w./@~-]*[\w/])
      |(?P<quotation>"[^"]{1,300}+"|“[^“”]{1,300}+”|「[^「」]{1,300}+」|~~[^~]{1,300}+~~|‘[^‘’]{1,300}+’
          |(?<![^\s(])'\w[^']{1,200}+'(?!\w))
      |\*++|\ufe0f|(?<=\ )\ ++|(?<!\w)_++|_++(?!\w)""",
    re.ASCII | re.VERBOSE,
)
_END = re.compile(r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?: |$)|[。！？] ?")


class Masked:
    """A line in lower case, without emphasis, and with one character in place of each piece of code or quotation."""

    def __init__(self, written: str, folded: str) -> None:
        self.written = written
        self._starts, self._origins = [0], [0]
        pieces, done, length = [], 0, 0
        for match in _MARKUP.finditer(folded):
            if match.lastgroup == "code" and "--no-verify" in match[0]:
                continue  # Naming this flag is an admission, however it is written.
            stand_in = _STAND_INS.get(match.lastgroup, "")
            pieces.append(folded[done : match.start()] + stand_in)
            length += len(pieces[-1])
            done = match.end()
            self._starts.append(length)
            self._origins.append(done)
        # U+0130 is the one letter whose lower case is longer.
        self.text = ("".join(pieces) + folded[done:]).replace("\u0130", "i").lower()

    def origin(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        return self._origins[index] + position - self._starts[index]

    def sentences(self) -> Iterator["Sentence"]:
        start = 0
        for end in [*(match.end() for match in _END.finditer(self.text)), len(self.text)]:
            for piece in range(start, end, _LONGEST):
                yield Sentence(self, piece, self.text[piece : min(end, piece + _LONGEST)].rstrip())
            start = end


class Sentence:
    def __init__(self, line: Masked, offset: int, text: str) -> None:
        self._line = line
        self._offset = offset
        self.text = text

    def written(self, start: int = 0, end: int | None = None) -> str:
        """The words behind a span of `text`, exactly as the message has them."""
        line, end = self._line, len(self.text) if end is None else end
        return line.written[line.origin(self._offset + start) : line.origin(self._offset + end)].strip("* ")

    def code_at(self, position: int) -> str:
        """What the `CODE` at this position stands for. For a link, its text."""
        code = self.written(position, position + 1)
        return (code[1:].partition("](")[0] if code.startswith("[") else code).strip("`* ")
