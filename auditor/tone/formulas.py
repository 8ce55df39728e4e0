"""Finds praise and criticism that use no judging word: an omission, a consequence, a claim borne out."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from auditor.datafiles import rule_file
from auditor.tone.lexicon import without_quotations
from auditor.tone.pipelines import normalise
from auditor.wording import Language


class Formula(NamedTuple):
    rule: str
    target: str
    score: float
    words: str


def formulas(sentence: str, language: Language) -> Iterator[Formula]:
    """At most one for each clause. Words that excuse a clause excuse the rest of its sentence too."""
    text = normalise(without_quotations(sentence))
    excuse = _part(language, "excuse").search(text)
    for clause in _part(language, "clause").finditer(text):
        for entry in _rules(language)["formula"]:
            match = _compiled(language, entry["pattern"]).search(clause[0].strip())
            if not match or (excuse and excuse.start() < clause.start() + match.end()):
                continue
            if not _part(language, "denial").search(match.string[: match.start()]):
                yield Formula(entry["id"], entry.get("target", "work"), entry["score"], match[0])
                break


def _rules(language: Language) -> dict[str, Any]:
    return rule_file(f"tone/formulas-{language}")


def _part(language: Language, name: str) -> re.Pattern[str]:
    return _compiled(language, _rules(language)["parts"][name])


@cache
def _compiled(language: Language, pattern: str) -> re.Pattern[str]:
    return re.compile(_expanded(pattern, _rules(language)["parts"]), re.ASCII)


def _expanded(pattern: str, parts: dict[str, str]) -> str:
    return re.sub(r"\{([a-z]+)\}", lambda part: f"(?:{_expanded(parts[part[1]], parts)})", pattern.replace("\n", ""))
