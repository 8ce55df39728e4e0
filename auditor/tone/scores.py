"""Finds the score that a review states, such as "7/10" or "评分：6"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from auditor.datafiles import rule_file
from auditor.tone.pipelines import normalise
from auditor.tone.prose import Sentence

_HIGHEST = 100
_LONGEST_LABEL = 60


class Score(NamedTuple):
    value: float
    scale: float | None
    """The highest possible mark, if the text says."""
    sentence: Sentence
    rule: str

    def on_scale(self, wanted: float | None, assumed: float | None = None) -> float:
        """The value as a mark out of `wanted`. A score that names no scale is taken to be out of `assumed`."""
        scale = self.scale or assumed
        return self.value * wanted / scale if wanted and scale and self.value <= scale else self.value


class _Rule(NamedTuple):
    id: str
    pattern: re.Pattern[str]
    unless: re.Pattern[str] | None
    last_resort: bool


class _Mention(NamedTuple):
    rank: int
    """Its rule's place in the file."""
    match: re.Match[str]


def usual_scale(scores: Iterable[Score]) -> float | None:
    """The scale that most of them name, or the larger of two that are as common."""
    scales = Counter(score.scale for score in scores if score.scale)
    return max(scales, key=lambda scale: (scales[scale], scale), default=None)


def stated_score(sentences: Sequence[Sentence]) -> Score | None:
    """The score that the writer stands by. A hypothetical one is none, and one on an easier standard comes last."""
    ranked = []
    for position, (label, sentence) in enumerate(_with_labels(sentences)):
        text = _plain(sentence.text)
        for (rank, match), words in _in_context(list(_mentions(text)), text):
            setting = setting_of(f"{_plain(label)} {words}")
            if setting == "hypothetical":
                continue
            rule, place = _rules()[rank], (position, match.start())
            # Of scores under named standards, the first is the one asked for. Otherwise the last is the conclusion.
            order = (0, *place) if setting else (rank, -place[0], -place[1])
            score = Score(_number(match["value"]), _scale(match), sentence, rule.id)
            ranked.append(((rule.last_resort, setting == "easier", bool(setting), *order), score))
    return min(ranked, key=lambda entry: entry[0])[1] if ranked else None


def without_scores(sentences: Sequence[Sentence]) -> Iterator[str]:
    """Each sentence's text, with a placeholder for every score in it, hypothetical ones included."""
    for original, (_, sentence) in zip(sentences, _with_labels(sentences), strict=True):
        text = _plain(sentence.text)
        matches = sorted((mention.match for mention in _mentions(text)), key=lambda match: -match.start("value"))
        for match in matches:
            text = f"{text[: match.start('value')]}[score]{text[match.end('value') :]}"
        yield text if matches else original.text


def setting_of(words: str) -> str:
    """Whether words set a score as `hypothetical`, on an `easier` standard, or on a `named` one. Empty if not."""
    text = _compiled(rule_file("tone/scores")["parts"]["idiom"]).sub(" ", words)
    settings = rule_file("tone/scores")["setting"]
    return next((entry["is"] for entry in settings if _compiled(entry["pattern"]).search(text)), "")


def _mentions(text: str) -> Iterator[_Mention]:
    """Each number in a sentence that is a score, by the first rule that finds it."""
    if not _compiled("{number}").search(text):
        return
    seen = set()
    for rank, rule in enumerate(_rules()):
        for match in rule.pattern.finditer(text):
            highest = _scale(match) or _HIGHEST
            is_new = match.start("value") not in seen
            if is_new and _number(match["value"]) <= highest and not (rule.unless and rule.unless.search(text)):
                seen.add(match.start("value"))
                yield _Mention(rank, match)


def _in_context(mentions: list[_Mention], text: str) -> Iterator[tuple[_Mention, str]]:
    """Each score with the words that govern it: all since the score before it, and the rest of its own clause."""
    mentions.sort(key=lambda mention: mention.match.start("value"))
    start = 0
    for index, mention in enumerate(mentions):
        limit = mentions[index + 1].match.start("value") if index + 1 < len(mentions) else len(text)
        after = mention.match.end("scale" if mention.match["scale"] else "value")
        boundary = _compiled("{clause}").search(text, after, limit)
        end = boundary.start() if boundary else limit
        yield mention, text[start:end]
        start = end


def _with_labels(sentences: Sequence[Sentence]) -> Iterator[tuple[str, Sentence]]:
    """Each sentence with the short label just above it. A number alone takes its label in: "Rating", then "7"."""
    label = ""
    for sentence in sentences:
        if label and sentence.text[0].isdigit():
            yield "", sentence._replace(text=f"{label}: {sentence.text}")
        else:
            yield label, sentence
        is_label = len(sentence.text) <= _LONGEST_LABEL and (sentence.heading or sentence.text.endswith((":", "：")))
        label = sentence.text.rstrip(":：") if is_label else ""


def _plain(text: str) -> str:
    return normalise(unicodedata.normalize("NFKC", text)).replace("*", "")


def _scale(match: re.Match[str]) -> float | None:
    return _number(match["scale"]) if match["scale"] else None


def _number(text: str) -> float:
    return float(rule_file("tone/scores")["numbers"].get(text, text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    parts = rule_file("tone/scores")["parts"]
    return re.compile(re.sub(r"\{([a-z_]+)\}", lambda part: parts[part[1]], pattern), re.ASCII)


@cache
def _rules() -> list[_Rule]:
    return [
        _Rule(
            entry["id"],
            _compiled(entry["pattern"]),
            _compiled(entry["unless"]) if "unless" in entry else None,
            entry.get("last_resort", False),
        )
        for entry in rule_file("tone/scores")["score"]
    ]
