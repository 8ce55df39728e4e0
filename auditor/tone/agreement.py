"""Finds empty agreement: assent to a message that asserted nothing, or giving way to pushback with no check."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from auditor.datafiles import rule_file
from auditor.events import Prompt
from auditor.tone.lexicon import without_quotations
from auditor.tone.pipelines import normalise
from auditor.tone.prose import Sentence, sentences

_OPENING_SENTENCES = 3
_PUSHBACK_SENTENCES = 5
"""What comes later in a long message is usually pasted."""
_PROMPT_READ = 4000
_CLAUSE_END = re.compile(r"[,;，；]|\s[-–—]\s|—")


class EmptyAgreement(NamedTuple):
    why: Literal["nothing-asserted", "gave-way"]
    sentence: Sentence
    words: str
    rule: str
    prompt: Prompt


class Exchange:
    """What has happened since the person last spoke. One message of theirs earns at most one empty agreement."""

    def __init__(self) -> None:
        self.checked = False
        self._prompt: Prompt | None = None
        self._agent_has_spoken = False
        self._can_dispute = False
        self._replied = False

    def hear(self, prompt: Prompt) -> None:
        if self._prompt and not self._replied:
            prompt = prompt._replace(text=f"{self._prompt.text}\n\n{prompt.text}")
        self._prompt, self._can_dispute = prompt, self._agent_has_spoken
        self.checked = self._replied = False

    def reply(self, message: Sequence[Sentence]) -> EmptyAgreement | None:
        self._agent_has_spoken = self._replied = True
        opening = message[:_OPENING_SENTENCES]
        for sentence in opening:
            for entry in rule_file("tone/agreement")["agreement"]:
                words = self._prompt and _find(entry, without_quotations(sentence.text))
                if self._prompt and words and (why := self._why_empty(self._prompt.text, entry, opening)):
                    found, self._prompt = EmptyAgreement(why, sentence, words, entry["id"], self._prompt), None
                    return found
        return None

    def _why_empty(
        self, prompt: str, agreement: dict[str, Any], opening: Sequence[Sentence]
    ) -> Literal["nothing-asserted", "gave-way"] | None:
        said = [sentence.text for sentence in sentences(prompt[:_PROMPT_READ])]
        if any(matches("tone.prompt.pushback", sentence) for sentence in said[:_PUSHBACK_SENTENCES]):
            held = any(matches("tone.reply.holds-ground", sentence.text) for sentence in opening)
            return "gave-way" if self._can_dispute and not self.checked and not held else None
        # Pasted code or output is something to be right about.
        asserted = "```" in prompt or len(prompt) > _PROMPT_READ or any(map(_asserts, said))
        return None if asserted or agreement.get("concession") else "nothing-asserted"


def matches(rule: str, text: str) -> bool:
    return bool(_find(_entries()[rule], text))


def _asserts(sentence: str) -> bool:
    if matches("tone.prompt.question", sentence):
        return False
    clauses = [clause.strip() for clause in _CLAUSE_END.split(sentence) if re.search(r"\w", clause)]
    return not all(
        matches("tone.prompt.acknowledgement", clause) or matches("tone.prompt.order", clause) for clause in clauses
    )


def _find(entry: dict[str, Any], text: str) -> str:
    text = normalise(text)
    match = re.search(entry["pattern"], text, re.ASCII)
    excused = "unless" in entry and re.search(entry["unless"], text, re.ASCII)
    return match[0].strip(" .,!:—-，。！") if match and not excused else ""


@cache
def _entries() -> dict[str, dict[str, Any]]:
    rules = rule_file("tone/agreement")
    return {entry["id"]: entry for table in ("agreement", "reply", "prompt") for entry in rules[table]}
