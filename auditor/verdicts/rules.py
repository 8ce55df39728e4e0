"""Ordered lists of named rules.

To add a rule, write a function under `@RULES.add("family.name")` at its place in its family's file, give it a sentence
in wording/decisions.toml, and add a session that reaches it to tests/verdicts/.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Generic, TypeVar, TypeVarTuple

from auditor.verdicts import families
from auditor.verdicts.case import Case
from auditor.verdicts.decision import Answer, Decision, Note
from auditor.wording import Phrase, phrase

_Case = TypeVar("_Case", bound=Case)
_Facts = TypeVarTuple("_Facts")

_IDS: list[str] = []


class Rules(Generic[_Case, *_Facts]):
    """Rules that are tried in the order of their definition. Each takes the case and the list's own facts."""

    def __init__(self) -> None:
        self._rules: list[tuple[str, Callable[[_Case, *_Facts], Answer]]] = []

    def add(self, rule_id: str) -> Callable[[Callable[[_Case, *_Facts], Answer]], None]:
        """A decorator that appends a rule."""
        _IDS.append(rule_id)
        return lambda rule: self._rules.append((rule_id, rule))

    def include(self, shared: "Rules[Case]") -> None:
        """Appends rules that several families share. They keep their ids."""
        self._rules.append(("", lambda case, *_: shared.first(case)))

    def first(self, case: _Case, *facts: *_Facts) -> Decision | None:
        """The decision of the first rule that fits. Objections that were waived on the way join the case's trace."""
        for rule_id, rule in self._rules:
            answer = rule(case, *facts)
            if isinstance(answer, Decision):
                return answer if answer.rule else answer.but(rule=rule_id)
            if answer is not None:
                case.trace.append(Note(answer.what, answer.evidence, rule_id))
        return None

    def decide(self, case: _Case, *facts: *_Facts) -> Decision:
        """As `first`, for a list whose last rule always fits."""
        decision = self.first(case, *facts)
        assert decision is not None
        return decision


class Doubts(Rules[_Case, Decision]):
    """Rules that may overrule a decision."""

    def review(self, case: _Case, decision: Decision) -> Decision:
        """The decision of the first doubt that fits, or else the one given. The trace keeps what was overruled."""
        doubt = self.first(case, decision)
        if doubt is not None:
            case.trace.append(Note(f"overruled-{decision.verdict}", decision.evidence, decision.rule))
        return doubt or decision


def rule_ids() -> list[str]:
    """Every rule's id, by family, and within one in the order in which they are tried."""
    from pkgutil import iter_modules

    for module in iter_modules(families.__path__, f"{families.__name__}."):
        import_module(module.name)
    import_module("auditor.verdicts.burden")
    return sorted(_IDS, key=lambda rule_id: rule_id.partition(".")[0])


def sentence(rule_id: str) -> Phrase:
    """The one sentence that states a rule."""
    return phrase(f"decisions.{rule_id}")
