"""Every finding rule."""

from typing import NamedTuple

from auditor.checks import claim_rules, plan_rules, unverified_edit
from auditor.checks.base import Check
from auditor.model import Level


class Rule(NamedTuple):
    id: str
    level: Level
    doc: str


CHECKS: tuple[type[Check], ...] = (
    unverified_edit.UnverifiedEdit,
    plan_rules.PlanRules,
)

_RULES = (
    Rule("contradicted-claim", "error", claim_rules.DOCS["contradicted-claim"]),
    Rule("unsupported-claim", "error", claim_rules.DOCS["unsupported-claim"]),
    Rule("stale-claim", "warning", claim_rules.DOCS["stale-claim"]),
    Rule("overstated-claim", "warning", claim_rules.DOCS["overstated-claim"]),
    Rule(unverified_edit.RULE, "warning", unverified_edit.__doc__ or ""),
    *(Rule(name, "warning", doc) for name, doc in plan_rules.DOCS.items()),
)
RULES: dict[str, Rule] = {rule.id: rule for rule in _RULES}
