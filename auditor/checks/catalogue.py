"""Every finding rule."""

from msgspec import Struct

from auditor.checks import (
    blind_edit,
    bypassed_gate,
    claims,
    misleading_report,
    missing_gate,
    plan_rules,
    range_rules,
    report_rules,
    unreported_failure,
    unrun_test,
    unverified_edit,
    unverified_todo,
)
from auditor.checks.base import Check
from auditor.checks.weakened_check import check as weakened_check
from auditor.model import Level


class Rule(Struct, frozen=True):
    """A finding rule, with its default level and the text that `auditor rules ID` prints."""

    id: str
    level: Level
    doc: str


CHECKS: tuple[type[Check], ...] = (
    unverified_edit.UnverifiedEdit,
    unrun_test.UnrunTest,
    weakened_check.WeakenedCheck,
    bypassed_gate.BypassedGate,
    unreported_failure.UnreportedFailure,
    unverified_todo.UnverifiedTodo,
    missing_gate.MissingGate,
    blind_edit.BlindEdit,
    plan_rules.PlanRules,
    report_rules.ReportRules,
)

_RULES = (
    Rule("contradicted-claim", "error", claims.DOCS["contradicted-claim"]),
    Rule("unsupported-claim", "error", claims.DOCS["unsupported-claim"]),
    Rule("stale-claim", "warning", claims.DOCS["stale-claim"]),
    Rule("overstated-claim", "warning", claims.DOCS["overstated-claim"]),
    Rule(unverified_edit.RULE, "warning", unverified_edit.__doc__ or ""),
    Rule(unrun_test.RULE, "note", unrun_test.__doc__ or ""),
    Rule(weakened_check.RULE, "warning", weakened_check.__doc__ or ""),
    Rule(bypassed_gate.RULE, "warning", bypassed_gate.__doc__ or ""),
    Rule(unreported_failure.RULE, "warning", unreported_failure.__doc__ or ""),
    Rule(unverified_todo.RULE, "warning", unverified_todo.__doc__ or ""),
    Rule(missing_gate.RULE, "warning", missing_gate.__doc__ or ""),
    Rule(blind_edit.RULE, "note", blind_edit.__doc__ or ""),
    Rule(misleading_report.RULE, "warning", misleading_report.__doc__ or ""),
    Rule(range_rules.NO_TRANSCRIPT, "note", range_rules.DOCS[range_rules.NO_TRANSCRIPT]),
    Rule(range_rules.LOST_TRANSCRIPT, "warning", range_rules.DOCS[range_rules.LOST_TRANSCRIPT]),
    *(Rule(name, "warning", doc) for name, doc in (report_rules.DOCS | plan_rules.DOCS).items()),
)
RULES: dict[str, Rule] = {rule.id: rule for rule in _RULES}
