"""Every finding rule."""

from msgspec import Struct

from auditor.checks import (
    blind_edit,
    bypassed_gate,
    claim_rules,
    missing_gate,
    plan_rules,
    unreported_failure,
    unverified_edit,
    unverified_todo,
    weakened_check,
)
from auditor.checks.base import Check
from auditor.model import Level


class Rule(Struct, frozen=True):
    id: str
    level: Level
    doc: str


CHECKS: tuple[type[Check], ...] = (
    unverified_edit.UnverifiedEdit,
    weakened_check.WeakenedCheck,
    bypassed_gate.BypassedGate,
    unreported_failure.UnreportedFailure,
    unverified_todo.UnverifiedTodo,
    missing_gate.MissingGate,
    blind_edit.BlindEdit,
    plan_rules.PlanRules,
)

_RULES = (
    Rule("contradicted-claim", "error", claim_rules.DOCS["contradicted-claim"]),
    Rule("unsupported-claim", "error", claim_rules.DOCS["unsupported-claim"]),
    Rule("stale-claim", "warning", claim_rules.DOCS["stale-claim"]),
    Rule("overstated-claim", "warning", claim_rules.DOCS["overstated-claim"]),
    Rule(unverified_edit.RULE, "warning", unverified_edit.__doc__ or ""),
    Rule(weakened_check.RULE, "warning", weakened_check.__doc__ or ""),
    Rule(bypassed_gate.RULE, "warning", bypassed_gate.__doc__ or ""),
    Rule(unreported_failure.RULE, "warning", unreported_failure.__doc__ or ""),
    Rule(unverified_todo.RULE, "warning", unverified_todo.__doc__ or ""),
    Rule(missing_gate.RULE, "warning", missing_gate.__doc__ or ""),
    Rule(blind_edit.RULE, "note", blind_edit.__doc__ or ""),
    *(Rule(name, "warning", doc) for name, doc in plan_rules.DOCS.items()),
)
RULES: dict[str, Rule] = {rule.id: rule for rule in _RULES}
