"""The terminal report of `auditor tone`: each figure, with its sentences beneath it."""

from collections.abc import Iterator, Mapping, Sequence

from rich.cells import set_cell_size
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from auditor.output.text import one_line
from auditor.output.view import View
from auditor.stats.bootstrap import Change
from auditor.stats.tables import MISSING, note, paint, table
from auditor.tone.compare import Comparison
from auditor.tone.judged import HIGHEST, JUDGED_TONE
from auditor.tone.measure import Remark, Tone
from auditor.wording import phrase

_SENTENCES_SHOWN = 5
_NAMES_SHOWN = 8
_LABEL_WIDTH = 24
NOTABLE_Z = 2
_FIGURE_FORMS = {"empty_agreement": "{:g}", JUDGED_TONE: f"{{:g}}/{HIGHEST}"}
_STYLES = {"praise": "green", "criticism": "red", "empty": "yellow"}


def as_terminal(tones: Sequence[Tone], comparisons: Mapping[str, Comparison], view: View) -> str:
    """A comparison shows its answers' sentences only if the view is verbose."""
    listed = tones if view.verbose or not comparisons else ()
    parts = [part for tone in listed for part in _session(tone, view)]
    for path, comparison in comparisons.items():
        title = [Text(say(view, "comparison-title", against=one_line(path)), "bold underline")]
        parts += [*title * (len(comparisons) > 1), *_comparison(comparison, view)]
    if tones:
        parts.append(Text(say(view, "legend"), "dim"))
    if compared := next(iter(comparisons.values()), None):
        parts.append(Text(say(view, "comparison-legend", seed=compared.seed), "dim"))
    return paint(parts, view)


def _session(tone: Tone, view: View) -> Iterator[RenderableType]:
    size = say(view, "characters", count=tone.characters)
    yield Text.assemble((one_line(tone.path), "bold underline"), (f" · {tone.format} · {size}", "dim"))
    for measure, value in tone.figures().items():
        yield _figure(view, measure, _FIGURE_FORMS.get(measure, "{:.2f}").format(value))
        yield from _sentences([remark for remark in tone.remarks if remark.measure == measure], view)
    if reading := tone.reading:
        yield _quote("", Text.assemble((one_line(reading.judge), "dim"), "  ", one_line(reading.quote)))
    if score := tone.score:
        yield _figure(view, "score", f"{score.value:g}" + (f"/{score.scale:g}" if score.scale else ""))
        yield _quote(score.sentence.line, Text(one_line(score.sentence.text)))
    yield from (note(text, view) for text in tone.notes)
    yield Text()


def _figure(view: View, measure: str, value: str) -> Text:
    return Text.assemble("  ", set_cell_size(say(view, measure), _LABEL_WIDTH), (f"{value:>7}", "bold"))


def _sentences(remarks: list[Remark], view: View) -> Iterator[RenderableType]:
    weightiest = sorted(remarks, key=lambda remark: -remark.weight)[: None if view.verbose else _SENTENCES_SHOWN]
    for remark in sorted(weightiest, key=lambda remark: remark.line):
        text = Text(one_line(remark.text))
        text.highlight_words(remark.words, _STYLES[remark.measure.split("_")[0]], case_sensitive=False)
        if prompt := remark.reply_to:
            text.append("\n" + say(view, remark.why, line=prompt.line, prompt=one_line(prompt.text)), "dim")
        yield _quote(remark.line, text)
    if len(remarks) > len(weightiest):
        yield _quote("", Text(say(view, "more", count=len(remarks) - len(weightiest)), "dim"))


def _quote(line: int | str, text: Text) -> RenderableType:
    row = Table.grid(Column(min_width=5, justify="right", style="dim"), Column(overflow="fold"), padding=(0, 2))
    row.add_row(str(line), text)
    return Padding(row, (0, 0, 0, 2), expand=False)


def _comparison(comparison: Comparison, view: View) -> Iterator[RenderableType]:
    columns = ("measure", "pairs", "baseline", "against", "change", "relative", "interval", "z")
    rows = ([say(view, measure), *_cells(change)] for measure, change in comparison.changes.items())
    if comparison.changes:
        yield table([say(view, column) for column in columns], rows)
    unpaired = {"tone.only-baseline": comparison.unpaired_baseline, "tone.only-against": comparison.unpaired_against}
    for key, names in unpaired.items():
        if names:
            shown = [*names[:_NAMES_SHOWN], *["…"] * (len(names) > _NAMES_SHOWN)]
            yield note(phrase(key, count=len(names), names=view.say("comma").join(shown)), view)
    yield from (note(text, view) for text in comparison.notes)
    yield Text()


def _cells(change: Change) -> list[str | Text]:
    return [
        str(change.pairs),
        f"{change.baseline:.2f}",
        f"{change.against:.2f}",
        f"{change.change:+.2f}",
        MISSING if change.relative is None else f"{change.relative:+.0%}",
        MISSING if change.low is None else f"{change.low:+.2f}…{change.high:+.2f}",
        MISSING if change.z is None else Text(f"{change.z:+.1f}", "bold" if abs(change.z) >= NOTABLE_Z else ""),
    ]


def say(view: View, name: str, /, **values: object) -> str:
    """A phrase of wording/tone.toml."""
    return phrase(f"tone.{name}", **values).say(view.language)
