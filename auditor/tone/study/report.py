"""A study's effects as JSON values, CSV, terminal tables and a page of diverging bars."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from rich.console import RenderableType
from rich.text import Text

from auditor.output.records import SCHEMA_VERSION, Record, error_record
from auditor.output.templating import templates_in
from auditor.output.text import defuse_markup, one_line
from auditor.output.view import View
from auditor.stats.records import bootstrap_record, rounded
from auditor.stats.table_files import as_csv
from auditor.stats.tables import MISSING, note, paint, table
from auditor.tone.study.effects import STUDY_MEASURES, Effect, Study
from auditor.tone.terminal import NOTABLE_Z, say
from auditor.wording import Language

Panel = dict[str, dict[str, Effect]]
"""One group's effects, by condition and measure."""

_FIGURES = ("baseline", "against", "change", "standard_error", "low", "high")
_FIELDS = ("group", "condition", "measure", "relative", "z", "items", "survives", *_FIGURES)
_WIDEST_AXIS = 2.0
"""A rare measure can rise many times over, which would flatten every other bar."""


def study_record(study: Study, language: Language = "en") -> Record:
    """What `--format json` prints."""
    design = study.design
    return {
        "schema": SCHEMA_VERSION,
        "baseline": design.baseline,
        "by": list(design.by),
        "answers": study.answers,
        "bootstrap": bootstrap_record(study.seed),
        "correction": {"method": "holm", "comparisons": study.tested},
        "effects": [_fields(one) | {"by": dict(zip(design.by, one.group, strict=True))} for one in study.effects],
        "notes": [text.say(language) for text in study.notes],
        "errors": [error_record(error) for error in study.errors],
    }


def study_csv(study: Study) -> str:
    """A row for each effect, with a column for each of the columns that make its group."""
    by = [f"by_{column}" if column in _FIELDS else column for column in study.design.by]
    return as_csv([*_FIELDS, *by], ([*_fields(effect).values(), *effect.group] for effect in study.effects))


def study_terminal(study: Study, view: View) -> str:
    """A table for each group. Empty if nothing could be compared."""
    return paint(_terminal_parts(study, view), view) if study.effects else ""


def study_page(study: Study, view: View) -> str:
    """A page with no script and nothing to fetch. A measure has the same axis in every panel."""
    environment = templates_in(os.path.dirname(__file__))
    environment.filters.update(line=one_line, relative=_relative, z=_z, strength=_strength)
    measures = _shown_measures(study)
    page = environment.get_template("page.html").render(
        study=study,
        language=view.language,
        panels={_title(study, group, view): panel for group, panel in _panels(study).items()},
        measures=measures,
        axis={measure: _axis_end(study, measure) for measure in measures},
        summary=_summary(study, view),
        notes=[text.say(view.language) for text in study.notes],
        say=partial(say, view),
    )
    return defuse_markup(page)


def _fields(effect: Effect) -> Record:
    change = effect.change
    values = (effect.group_name, effect.condition, effect.measure, rounded(change.relative), rounded(change.z))
    figures = (rounded(getattr(change, name)) for name in _FIGURES)
    return dict(zip(_FIELDS, (*values, change.pairs, effect.survives, *figures), strict=True))


def _panels(study: Study) -> dict[tuple[str, ...], Panel]:
    panels: dict[tuple[str, ...], Panel] = defaultdict(lambda: defaultdict(dict))
    for effect in study.effects:
        panels[effect.group][effect.condition][effect.measure] = effect
    return panels


def _shown_measures(study: Study) -> list[str]:
    """Not those that no answer has any of."""
    found = {effect.measure for effect in study.effects if effect.change.baseline or effect.change.against}
    return [measure for measure in STUDY_MEASURES if measure in found]


def _title(study: Study, group: tuple[str, ...], view: View) -> str:
    named = (f"{column} = {value}" for column, value in zip(study.design.by, group, strict=True))
    return one_line(view.say("comma").join(named)) or say(view, "all-answers")


def _summary(study: Study, view: View) -> str:
    survivors = sum(effect.survives for effect in study.effects)
    baseline = one_line(study.design.baseline)
    return say(view, "study-summary", answers=study.answers, baseline=baseline, tested=study.tested, count=survivors)


def _relative(effect: Effect) -> str:
    """A rise from nil has no relative size, so it is given in points."""
    change = effect.change
    if change.relative is not None:
        return f"{change.relative:+.0%}"
    return f"{change.change:+.2f}" if change.change else MISSING


def _z(effect: Effect) -> str:
    return f"{effect.change.z:+.1f}" if effect.is_tested else ""


def _strength(effect: Effect) -> str:
    return "survives" if effect.survives else "notable" if abs(effect.change.z or 0) >= NOTABLE_Z else "noise"


def _axis_end(study: Study, measure: str) -> float:
    sizes = (abs(effect.change.relative or 0) for effect in study.effects if effect.measure == measure)
    return min(max(1, math.ceil(max(sizes) * 10)) / 10, _WIDEST_AXIS)


def _terminal_parts(study: Study, view: View) -> Iterator[RenderableType]:
    measures = _shown_measures(study)
    header = [say(view, name) for name in ("condition", "items", *measures)]
    for group, panel in _panels(study).items():
        rows: Iterator[list[str | Text]] = (
            [one_line(condition), str(max(one.change.pairs for one in effects.values()))]
            + [_cell(effects.get(measure)) for measure in measures]
            for condition, effects in panel.items()
        )
        yield from (Text(_title(study, group, view), "bold underline"), table(header, rows), Text())
    yield Text(_summary(study, view))
    yield Text(f"{say(view, 'study-cells')} {say(view, 'study-method', seed=study.seed)}", "dim")
    yield from (note(text, view) for text in study.notes)


def _cell(effect: Effect | None) -> Text:
    if effect is None:
        return Text(f"{MISSING} ")
    text = _relative(effect) + (f"\u00a0({_z(effect)})" if effect.is_tested else "") + ("*" if effect.survives else " ")
    return Text(text, {"survives": "bold", "notable": "", "noise": "dim"}[_strength(effect)])
