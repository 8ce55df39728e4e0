"""Finds where a closing message may present changes as made, though it has no word for being done.

There are endless ways to describe a change, so this looks for the few ways of doing something else: asking, guessing,
giving an instruction, announcing the next step, waiting, or stopping part way.
"""

from collections.abc import Iterator, Sequence

from auditor.prose.blocks import Block
from auditor.prose.cues import Cues
from auditor.prose.hints import has_hint
from auditor.prose.reader import MessageReader
from auditor.prose.rulebook import Rulebook
from auditor.prose.sentences import Masked, Sentence
from auditor.prose.statements import Assertion

RULE = "closing"
_FIRST_BLOCKS = 2
_MOST_BLOCKS = 30


def find_account(blocks: list[Block], reader: MessageReader, book: Rulebook) -> Assertion | None:
    """A tentative `done`: the first statement that marks a change, or else the one that the message opens with."""
    prose = [block for block in blocks if block.form != "code"]
    topics = {one.what for one in reader.admissions}
    if not prose or topics & {"unfinished", "retraction"} or _leaves_turn_open(prose, blocks[-1], book):
        return None
    statements = (one for one, is_plain in _sentences(prose[:_MOST_BLOCKS], reader, book) if is_plain)
    chosen = next((one for one in statements if book.pattern("{marks_change}").search(one.text)), None)
    if chosen is None and "failure" not in topics:
        first, is_plain = next(_sentences(prose[:_FIRST_BLOCKS], reader, book), (None, False))
        chosen = first if is_plain else None
    if chosen is None:
        return None
    words = chosen.written()
    return Assertion("done", words, words, RULE, chosen.on_line(0), explicit=False, tentative=True)


def _sentences(blocks: Sequence[Block], reader: MessageReader, book: Rulebook) -> Iterator[tuple[Sentence, bool]]:
    """Each that is no pleasantry, admission or other claim, and whether it plainly states something."""
    claimed = {one.sentence for one in reader.claims} | {one.sentence for one in reader.admissions}
    for block in blocks:
        for sentence in _split(block, book):
            text = sentence.text
            if sentence.written() not in claimed and not book.pattern("{pleasantry}").fullmatch(text):
                cues = Cues(text, book)
                end = cues.clause_end(1)
                is_other = "cancel" in cues.effects("done", end, end) or has_hint("opens-otherwise", text[:end])
                yield sentence, not is_other and reader.role(block) != "plan"


def _leaves_turn_open(prose: list[Block], last: Block, book: Rulebook) -> bool:
    if any(has_hint("leaves-work-open", block.text) for block in (*prose[:_FIRST_BLOCKS], prose[-1])):
        return True
    return last.form == "prose" and has_hint("announces-step", _split(last, book)[-1].text)


def _split(block: Block, book: Rulebook) -> list[Sentence]:
    return Masked(block.text, book.fold(block.text), block.breaks).sentences()
