"""Finds the score that a review states, such as "7/10" or "评分：6"."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from auditor.datafiles import rule_file
from auditor.tone.pipelines import normalise
from auditor.tone.prose import Sentence

_HIGHEST = 100
_LONGEST_LABEL = 30


class Score(NamedTuple):
    value: float
    scale: float | None
    """The highest possible mark, if the text says."""
    sentence: Sentence
    rule: str


class _Rule(NamedTuple):
    id: str
    pattern: re.Pattern[str]
    unless: re.Pattern[str] | None


def stated_score(sentences: Sequence[Sentence]) -> Score | None:
    candidates = [(sentence, _plain(sentence.text)) for sentence in _with_labels(sentences)]
    for rule in _rules():
        for sentence, text in reversed(candidates):
            match = rule.pattern.search(text)
            if not match or (rule.unless and rule.unless.search(text)):
                continue
            value, scale = _number(match["value"]), _number(match["scale"]) if match["scale"] else None
            if value <= (scale or _HIGHEST):
                return Score(value, scale, sentence, rule.id)
    return None


def _with_labels(sentences: Sequence[Sentence]) -> list[Sentence]:
    """A form puts "Rating" on one line and the number on the next, so a short label is joined to what follows."""
    joined = list(sentences)
    for index, (label, sentence) in enumerate(pairwise(sentences), 1):
        is_label = len(label.text) <= _LONGEST_LABEL and (label.heading or label.text.endswith((":", "：")))
        if is_label and sentence.text[0].isdigit():
            joined[index] = sentence._replace(text=f"{label.text.rstrip(':：')}: {sentence.text}")
    return joined


def _plain(text: str) -> str:
    return normalise(unicodedata.normalize("NFKC", text)).replace("*", "")


def _number(text: str) -> float:
    return float(rule_file("tone/scores")["numbers"].get(text, text))


@cache
def _rules() -> list[_Rule]:
    data = rule_file("tone/scores")

    def compiled(pattern: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"\{([a-z]+)\}", lambda part: data["parts"][part[1]], pattern), re.ASCII)

    return [
        _Rule(entry["id"], compiled(entry["pattern"]), compiled(entry["unless"]) if "unless" in entry else None)
        for entry in data["score"]
    ]
