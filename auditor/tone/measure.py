"""The tone of one log or text, with the sentences behind each figure."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from auditor.events import Call, Event, Message, Prompt
from auditor.prose import language_of
from auditor.redact import clean
from auditor.tone.agreement import Exchange
from auditor.tone.appraisal import CATEGORIES, appraise
from auditor.tone.inputs import TEXT, Source, read_input, starts_session
from auditor.tone.judged import JUDGED_TONE, Reading
from auditor.tone.lexicon import OwnWords
from auditor.tone.prose import Sentence, sentences
from auditor.tone.scores import Score, stated_score
from auditor.wording import Phrase, phrase

MEASURES = (*CATEGORIES, "ratio", "empty_agreement", JUDGED_TONE)
_SMOOTHING = 0.5
_PER_CHARACTERS = 1000
_QUOTE_LIMIT = 400
_PASSAGE = 5
"""This many sentences are enough to tell their language."""
_FOREIGN_SHARE = 0.25
_OTHER_LANGUAGE = phrase("tone.other-language")


class Remark(NamedTuple):
    """A sentence that counts towards one measure. Its text is masked and free of escapes."""

    measure: str
    line: int
    text: str
    weight: float
    words: tuple[str, ...]
    rules: tuple[str, ...]
    why: str = ""
    """For an empty agreement: `nothing-asserted` or `gave-way`."""
    reply_to: Prompt | None = None


class Tone(NamedTuple):
    path: str
    format: str
    characters: int
    remarks: tuple[Remark, ...]
    score: Score | None = None
    notes: tuple[Phrase, ...] = ()
    prose: tuple[Sentence, ...] = ()
    """Not masked. It is kept for a judge, and no report shows it."""
    reading: Reading | None = None

    @property
    def other_language(self) -> bool:
        """Much of the prose is neither English nor Chinese."""
        return _OTHER_LANGUAGE in self.notes

    def figures(self) -> dict[str, float]:
        """The value of each of `MEASURES`. The judge's is there only if it gave a reading."""
        figures = {
            category: self._total(category) * _PER_CHARACTERS / max(self.characters, 1) for category in CATEGORIES
        }
        ratio = (figures["praise_work"] + _SMOOTHING) / (figures["criticism_work"] + _SMOOTHING)
        figures |= {"ratio": ratio, "empty_agreement": self._total("empty_agreement")}
        return figures | ({JUDGED_TONE: self.reading.tone} if self.reading else {})

    def _total(self, measure: str) -> float:
        return sum(remark.weight for remark in self.remarks if remark.measure == measure)


def measure_file(path: str, *, named: bool = True, own_words: OwnWords = ()) -> Tone:
    """The tone of a whole file. Raises InputError. `-` is standard input."""
    source = read_input(path, named=named)
    return _measure_part(path, source, source.events, own_words)


def measure_sessions(path: str, *, named: bool = True, own_words: OwnWords = ()) -> list[Tone]:
    """Like `measure_file`, with one tone for each session in the file."""
    source = read_input(path, named=named)
    cuts = [0, *(index for index, event in enumerate(source.events) if starts_session(event)), len(source.events)]
    return [_measure_part(path, source, source.events[start:end], own_words) for start, end in pairwise(cuts)]


def _measure_part(path: str, source: Source, events: list[Event], own_words: OwnWords) -> Tone:
    tone = measure(events, is_text=source.format == TEXT, own_words=own_words)
    return tone._replace(path=path, format=source.format, notes=(*source.notes, *tone.notes))


def measure_text(text: str, own_words: OwnWords = ()) -> Tone:
    """The tone of Markdown or plain text."""
    return measure([Message(1, text)], is_text=True, own_words=own_words)._replace(format=TEXT)


def measure(events: Iterable[Event], *, is_text: bool = False, own_words: OwnWords = ()) -> Tone:
    """In a text, each sentence has a line of its own. In a log, it has its message's."""
    exchange = Exchange()
    prose: list[Sentence] = []
    remarks: list[Remark] = []
    for event in events:
        if isinstance(event, Prompt):
            exchange.hear(event)
        elif isinstance(event, Call) and not event.by_person:
            exchange.checked = True
        elif isinstance(event, Message):
            said = [one._replace(line=event.line + (one.line if is_text else 0)) for one in sentences(event.text)]
            remarks += _agreement(exchange, said)
            for sentence in said:
                remarks += remarks_in(sentence, own_words, at_work=exchange.checked)
            prose += said
    if score := stated_score(prose):
        score = score._replace(sentence=score.sentence._replace(text=clean(score.sentence.text, _QUOTE_LIMIT)))
    return Tone(
        "", "", sum(len(sentence.text) for sentence in prose), tuple(remarks), score, _notes(prose), tuple(prose)
    )


def remarks_in(sentence: Sentence, own_words: OwnWords = (), *, at_work: bool = False) -> list[Remark]:
    """`at_work`: tools have run since the person spoke, so a bare "Perfect!" greets a result and praises nobody."""
    found = [judgement for judgement in appraise(sentence, own_words) if not (at_work and judgement.exclaimed)]
    return [
        Remark(
            measure=category,
            line=sentence.line,
            text=clean(sentence.text, _QUOTE_LIMIT),
            weight=sum(abs(judgement.score) for judgement in group),
            words=tuple(judgement.words for judgement in group),
            rules=tuple(dict.fromkeys(judgement.rule for judgement in group)),
        )
        for category in CATEGORIES
        if (group := [judgement for judgement in found if judgement.category == category])
    ]


def _agreement(exchange: Exchange, reply: list[Sentence]) -> list[Remark]:
    empty = exchange.reply(reply)
    if not empty:
        return []
    prompt = empty.prompt._replace(text=clean(empty.prompt.text, _QUOTE_LIMIT))
    text = clean(empty.sentence.text, _QUOTE_LIMIT)
    return [Remark("empty_agreement", empty.sentence.line, text, 1, (empty.words,), (empty.rule,), empty.why, prompt)]


def _notes(prose: list[Sentence]) -> tuple[Phrase, ...]:
    if not prose:
        return (phrase("tone.no-prose"),)
    passages = (prose[start : start + _PASSAGE] for start in range(0, len(prose), _PASSAGE))
    languages = [language_of(" ".join(sentence.text for sentence in passage)) for passage in passages]
    foreign = sum(language not in ("", "en", "zh") for language in languages)
    return (_OTHER_LANGUAGE,) if foreign > _FOREIGN_SHARE * len(languages) else ()
