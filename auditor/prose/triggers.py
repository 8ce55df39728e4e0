"""Pairs each block of a message with the rules whose trigger words it holds."""

from auditor.prose.blocks import Block
from auditor.prose.rulebook import Rulebook
from auditor.prose.sentences import Masked, Sentence


class Triggered:
    """A block that may say something. Claims, admissions and `done` are sought in it at different times."""

    __slots__ = ("_sentences", "block", "folded", "rules")

    def __init__(self, block: Block, folded: str, rules: int) -> None:
        self.block = block
        self.rules = rules
        self.folded = folded
        self._sentences: list[tuple[Sentence, int]] | None = None

    def sentences(self, book: Rulebook) -> list[tuple[Sentence, int]]:
        """Each with the rules that it triggers."""
        if self._sentences is None:
            sentences = Masked(self.block.text, self.folded, self.block.breaks).sentences()
            if len(sentences) == 1:
                self._sentences = [(sentences[0], self.rules)]
            else:
                self._sentences = [(sentence, book.targets.candidates(sentence.text)) for sentence in sentences]
        return self._sentences


def triggered_blocks(blocks: list[Block], book: Rulebook, keep_all: bool) -> list[Triggered]:
    """List items and code blocks can speak without a trigger word, so they are always kept."""
    found = []
    allowed = -1
    for block in blocks:
        folded = block.text if block.text.isascii() else book.fold(block.text)
        rules = 0 if block.form == "code" else book.targets.candidates(folded) & allowed
        if rules or keep_all or block.form in ("item", "code"):
            found.append(Triggered(block, folded, rules))
        allowed = ~book.opening_rules
    return found
