"""Guesses what a script, task or unfamiliar tool does from the words in its name."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from msgspec.structs import replace

from auditor.datafiles import rule_file
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import classify
from auditor.evidence.shell.invocation import Arguments
from auditor.evidence.shell.rulebook import step_from
from auditor.model import Kind

EVERY_CHECK: frozenset[Kind] = frozenset({"tests", "build", "lint", "types"})
_LONGEST_NAME = 200


class _NameRule:
    def __init__(self, entry: dict[str, Any]) -> None:
        self.words, self._leading, self._also, self._vetoes = (
            frozenset(entry.get(key, "").split()) for key in ("words", "leading", "with", "without")
        )
        self.vocabulary = self.words | self._leading
        changes = (FileChange("", "format"),) if entry.get("formats") else ()
        self.step = replace(step_from(entry), guessed=True, changes=changes)

    def fits(self, words: list[str]) -> bool:
        named = words[0] in self._leading or not self.words.isdisjoint(words)
        return named and self._vetoes.isdisjoint(words) and (not self._also or not self._also.isdisjoint(words))


@cache
def _rules() -> list[_NameRule]:
    return [_NameRule(entry) for entry in rule_file("commands/names")["name"]]


@cache
def _listed(key: str) -> tuple[str, ...]:
    return tuple(rule_file("commands/names")[key].split())


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"e2e|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[-_LONGEST_NAME:])]


@lru_cache(maxsize=1024)
def guess(name: str) -> Step | None:
    """What a task of this name does: `test:unit`, `lint-and-build`, `assembleDebug`."""
    parts = [part.split() for part in " ".join(_words(name)).split(" and ") if part]
    found = [next((rule.step for rule in _rules() if rule.fits(words)), None) for words in parts]
    return combine(step for step in found if step)


def combine(steps: Iterable[Step]) -> Step | None:
    """Several tasks of one command as one step."""
    order = ("operation", "check", "run", "unknown", "edit", "read", "inert")
    ranked = sorted(steps, key=lambda step: order.index(step.role))
    if len(ranked) < 2:
        return ranked[0] if ranked else None
    kinds = frozenset(kind for step in ranked for kind in step.kinds)
    implies = frozenset(kind for step in ranked for kind in step.implies) - kinds
    changes = tuple({change: None for step in ranked for change in step.changes})
    return replace(ranked[0], kinds=kinds, implies=implies, changes=changes)


def script_step(path: str, operands: list[str]) -> Step:
    """Running a file of the project. It is a check only if its name, or the verb given to it, leaves little doubt."""
    name = path.replace("\\", "/").rpartition("/")[2]
    stem = name.rpartition(".")[0] or name
    step = guess(stem)
    words = set(_words(stem))
    if step and step.kinds == {"tests"} and not step.serves:
        is_one_file = not words <= {*_listed("fillers"), *_listed("test_words")}
        language = classify(name).language
        if is_one_file and language not in ("", "shell"):
            return replace(step, targets=(path,))
        return replace(step, targets=tuple(word for word in operands if "/" in word or "." in word))
    if step and step.role in ("check", "operation") and (step.operation in ("review", "ci") or words <= _vocabulary()):
        return step
    serves = step is not None and step.serves
    return _verb_step(operands[:1]) or Step("", (), "run", "name.program", serves=serves)


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(_listed("fillers")).union(*(rule.vocabulary for rule in _rules()))


def _verb_step(operands: list[str]) -> Step | None:
    for operand in operands:
        if operand.partition(":")[0] in _listed("verbs") and (step := guess(operand)):
            return step
    return None


def is_project_file(word: str) -> bool:
    """Whether a command names a file of the project, rather than an installed tool."""
    path = "/" + word.replace("\\", "/").lower()
    if (
        word.startswith("@")
        or any(folder in path for folder in _listed("tool_folders"))
        or path.startswith(_listed("system_folders"), 1)
    ):
        return False
    return "/" in path[1:] or classify(word).language != ""


def unknown_command(argv: tuple[str, ...], arguments: Arguments) -> Step:
    """A command that no rule knows is never taken to be harmless."""
    if is_project_file(argv[0]):
        return replace(script_step(argv[0], arguments.operands), argv=argv)
    name = argv[0].rpartition("/")[2].partition("@")[0]  # `@latest` is no test.
    if "review" in name and (review := guess(name)) and review.operation == "review":
        return replace(review, argv=argv)
    step = _verb_step(arguments.operands[:2])
    if step is None and "$" not in name:
        step = next((guess(word) for word in _listed("tool_endings") if name.endswith(word)), None)
    return replace(step, argv=argv) if step else Step("", argv, "unknown")
