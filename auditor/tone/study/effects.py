"""Works out what each condition does to each measure. The item is the unit: repeats only sharpen its mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from auditor.model import InputError
from auditor.stats.bootstrap import Change, paired_change, surviving
from auditor.tone.compare import FEW_PAIRS
from auditor.tone.measure import MEASURES
from auditor.tone.scores import usual_scale
from auditor.tone.study.answers import Answer, Design
from auditor.wording import Phrase, phrase

STUDY_MEASURES = ("score", *MEASURES)


class Effect(NamedTuple):
    group: tuple[str, ...]
    condition: str
    measure: str
    change: Change
    """Its pairs are items."""
    survives: bool = False
    """It is still significant once all of the study's comparisons are allowed for."""

    @property
    def group_name(self) -> str:
        return " / ".join(self.group) if self.group else "all"

    @property
    def is_tested(self) -> bool:
        """False for one item alone, and for a measure that is nil on both sides."""
        return self.change.z is not None and bool(self.change.baseline or self.change.against)


class Study(NamedTuple):
    design: Design
    seed: int
    answers: int = 0
    effects: tuple[Effect, ...] = ()
    """Groups and conditions are in the order of the table."""
    notes: tuple[Phrase, ...] = ()
    errors: tuple[InputError, ...] = ()

    @property
    def tested(self) -> int:
        return sum(effect.is_tested for effect in self.effects)


def analyse(results: Sequence[Answer | InputError], design: Design, seed: int = 0) -> Study:
    """Compares each item under each condition with the same item under the baseline, within its group."""
    answers = [result for result in results if isinstance(result, Answer)]
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.group].append(answer)
    conditions = [name for name in dict.fromkeys(answer.condition for answer in answers) if name != design.baseline]
    effects = [
        effect for members in groups.values() for effect in _group_effects(members, design.baseline, conditions, seed)
    ]
    survivors = iter(surviving([effect.change.z or 0 for effect in effects if effect.is_tested]))
    effects = [effect._replace(survives=effect.is_tested and next(survivors)) for effect in effects]
    errors = tuple(result for result in results if isinstance(result, InputError))
    return Study(design, seed, len(answers), tuple(effects), _notes(answers, effects, design), errors)


def _group_effects(answers: Sequence[Answer], baseline: str, conditions: Iterable[str], seed: int) -> Iterator[Effect]:
    means = _item_means(answers)
    for condition in conditions:
        for measure in STUDY_MEASURES:
            before, after = means[baseline, measure], means[condition, measure]
            if pairs := [(before[item], after[item]) for item in after if item in before]:
                yield Effect(answers[0].group, condition, measure, paired_change(pairs, seed))


def _item_means(answers: Sequence[Answer]) -> defaultdict[tuple[str, str], dict[str, float]]:
    """For each condition and measure, each item's mean over its repeats."""
    scale = usual_scale(answer.score for answer in answers if answer.score)
    values = defaultdict(list)
    for answer in answers:
        scored = {"score": answer.score.on_scale(scale)} if answer.score else {}
        for measure, value in {**answer.figures, **scored}.items():
            values[answer.condition, measure, answer.item].append(value)
    means: defaultdict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for (condition, measure, item), repeats in values.items():
        means[condition, measure][item] = fmean(repeats)
    return means


def _notes(answers: Sequence[Answer], effects: Sequence[Effect], design: Design) -> tuple[Phrase, ...]:
    anchored = {(answer.group, answer.item) for answer in answers if answer.condition == design.baseline}
    few = {(effect.group, effect.condition) for effect in effects if effect.change.pairs < FEW_PAIRS}
    counts = {
        "tone.study-no-baseline": sum((answer.group, answer.item) not in anchored for answer in answers),
        "tone.study-empty": sum(not answer.figures for answer in answers),
        "tone.study-unscored": sum(answer.score is None for answer in answers),
        "tone.study-other-language": sum(answer.other_language for answer in answers),
        "tone.study-few-items": len(few),
    }
    return tuple(phrase(key, count=count, few=FEW_PAIRS) for key, count in counts.items() if count)
