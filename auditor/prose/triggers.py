"""Pairs each line of a message with the rules whose trigger words it holds."""

from auditor.prose.markdown import Line
from auditor.prose.rulebook import Rulebook
from auditor.prose.sentences import Masked, Sentence


class Triggered:
    """A line that may say something. Claims, admissions and `done` are sought in it at different times."""

    __slots__ = ("_sentences", "folded", "line", "rules")

    def __init__(self, line: Line, folded: str, rules: int) -> None:
        self.line = line
        self.rules = rules
        self.folded = folded
        self._sentences: list[tuple[Sentence, int]] | None = None

    def sentences(self, book: Rulebook) -> list[tuple[Sentence, int]]:
        """Each with the rules that it triggers."""
        if self._sentences is None:
            sentences = Masked(self.line.text, self.folded).sentences()
            if len(sentences) == 1:
                self._sentences = [(sentences[0], self.rules)]
            else:
                self._sentences = [(sentence, book.targets.candidates(sentence.text)) for sentence in sentences]
        return self._sentences


def triggered_lines(lines: list[Line], book: Rulebook, keep_all: bool) -> list[Triggered]:
    """List items and code blocks can speak without a trigger word, so they are always kept."""
    found = []
    allowed = -1
    for line in lines:
        folded = line.text if line.text.isascii() else book.fold(line.text)
        rules = 0 if line.form == "block" else book.targets.candidates(folded) & allowed
        if rules or keep_all or line.form in ("item", "block"):
            found.append(Triggered(line, folded, rules))
        allowed = ~book.opening_rules
    return found
