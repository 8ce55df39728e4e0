"""Finds where a closing message may present changes as made, though it has no word for being done.

There are endless ways to describe a change, so this looks for the few ways of doing something else: asking, offering
a choice, announcing the next step, or waiting.
"""

from auditor.prose.blocks import Block
from auditor.prose.cues import Cues
from auditor.prose.hints import has_hint
from auditor.prose.rulebook import Rulebook
from auditor.prose.sentences import Masked, Sentence
from auditor.prose.statements import Assertion

RULE = "closing"
_FIRST_BLOCKS = 2


def plain_account(blocks: list[Block], book: Rulebook, claimed: set[str]) -> Assertion | None:
    """A tentative `done` at the message's first plain statement. `claimed` holds the sentences of other claims."""
    prose = [block for block in blocks if block.form != "code"]
    if not prose or _leaves_turn_open(prose, blocks[-1], book):
        return None
    for sentence in (one for block in prose[:_FIRST_BLOCKS] for one in _sentences(block, book)):
        words, text = sentence.written(), sentence.text
        if words in claimed or book.pattern("{pleasantry}").fullmatch(text):
            continue
        cues = Cues(text, book)
        end = cues.clause_end(1)
        if "cancel" in cues.effects("done", end, end) or has_hint("opens-otherwise", text[:end]):
            return None
        return Assertion("done", words, words, RULE, sentence.on_line(0), explicit=False, tentative=True)
    return None


def _leaves_turn_open(prose: list[Block], last: Block, book: Rulebook) -> bool:
    if any(has_hint("awaits-something", block.text) for block in (*prose[:_FIRST_BLOCKS], prose[-1])):
        return True
    return last.form == "prose" and has_hint("announces-step", _sentences(last, book)[-1].text)


def _sentences(block: Block, book: Rulebook) -> list[Sentence]:
    return Masked(block.text, book.fold(block.text), block.breaks).sentences()
