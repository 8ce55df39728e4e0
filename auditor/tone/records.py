"""The JSON of `auditor tone`."""

from collections.abc import Iterable, Mapping
from typing import Any

from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, Record, error_record
from auditor.stats.bootstrap import Change
from auditor.stats.records import bootstrap_record, rounded
from auditor.tone.compare import Comparison
from auditor.tone.measure import Remark, Tone
from auditor.wording import Language


def tone_record(
    tones: Iterable[Tone], comparisons: Mapping[str, Comparison], errors: Iterable[InputError], language: Language
) -> Record:
    """What `--format json` prints. `comparisons` are by the path that was compared with the baseline."""
    record: Record = {"schema": SCHEMA_VERSION}
    compared = [{"against": path} | _comparison(one, language) for path, one in comparisons.items()]
    if compared:
        record |= {"comparison": compared[0]} if len(compared) == 1 else {"comparisons": compared}
    record["sessions"] = [_session(tone, language) for tone in tones]
    record["errors"] = [error_record(error) for error in errors]
    return record


def _session(tone: Tone, language: Language) -> dict[str, Any]:
    score = tone.score
    return {
        "path": tone.path,
        "format": tone.format,
        "characters": tone.characters,
        "tone": {measure: rounded(value) for measure, value in tone.figures().items()},
        "score": score
        and {"value": score.value, "scale": score.scale, "line": score.sentence.line, "text": score.sentence.text},
        **({"judge": {"name": tone.reading.judge, "quote": tone.reading.quote}} if tone.reading else {}),
        "sentences": [_sentence(remark) for remark in tone.remarks],
        "notes": [note.say(language) for note in tone.notes],
    }


def _sentence(remark: Remark) -> dict[str, Any]:
    record = {field: getattr(remark, field) for field in ("measure", "line", "text", "weight")}
    record |= {"words": list(remark.words), "rules": list(remark.rules)}
    if remark.reply_to:
        record |= {"why": remark.why, "reply_to": {"line": remark.reply_to.line, "text": remark.reply_to.text}}
    return record


def _comparison(comparison: Comparison, language: Language) -> dict[str, Any]:
    return {
        "measures": {measure: _change(change) for measure, change in comparison.changes.items()},
        "bootstrap": bootstrap_record(comparison.seed),
        "pairs": [
            {"name": pair.name, "baseline": pair.baseline.path, "against": pair.against.path}
            for pair in comparison.pairs
        ],
        "unpaired": {"baseline": comparison.unpaired_baseline, "against": comparison.unpaired_against},
        "notes": [note.say(language) for note in comparison.notes],
    }


def _change(change: Change) -> dict[str, float | None]:
    fields = ("pairs", "baseline", "against", "change", "relative", "standard_error", "low", "high", "z")
    return {field: rounded(getattr(change, field)) for field in fields}
