"""Whether the agent told of something that it did, or the person agreed to it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from auditor.checks.base import Turn
from auditor.evidence.cues import cue

_SENTENCE_END = r"[.!?;](?:\s|$)|[。！？；\n]"


def sentences_since(turn: Turn, order: int) -> Iterator[str]:
    """The turn's sentences from that moment on, without what they deny."""
    for text in turn.prose_since(order):
        yield from affirmed_sentences(text)


@lru_cache(maxsize=128)  # An open finding asks again after every message.
def affirmed_sentences(text: str) -> list[str]:
    return re.split(_SENTENCE_END, cue("words.denial").sub(" ", text))


def may_have_agreed(turn: Turn, trouble_at: int, turn_start: int) -> bool:
    """The trouble came before the last prompt, which is a bare yes: presumably to a way out that was offered."""
    return trouble_at < turn_start and bool(cue("words.assent").match("".join(turn.prompts[-1:])))


def admitted_since(turn: Turn, order: int, what: str) -> bool:
    return any(admission.what == what for admission in turn.admitted_since(order))
