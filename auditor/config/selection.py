"""What one run leaves out or accepts: `--select`, `--ignore` and `--baseline`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from auditor.checks.catalogue import RULES
from auditor.config.spelling import did_you_mean
from auditor.model import Finding, InputError, Session


class Selection(NamedTuple):
    """The rules to keep and to drop, and the ids of the findings to accept."""

    select: frozenset[str] = frozenset()
    """Empty for every rule."""
    ignore: frozenset[str] = frozenset()
    baseline: frozenset[str] = frozenset()

    def apply(self, session: Session) -> Session:
        """The session without the findings that are left out, and with those of the baseline as notes."""
        kept = (found for found in session.findings if self.keeps(found.rule))
        return session._replace(findings=tuple(map(self._accept, kept)))

    def keeps(self, rule: str) -> bool:
        """Whether the rule's findings are reported."""
        return rule not in self.ignore and (not self.select or rule in self.select)

    def _accept(self, finding: Finding) -> Finding:
        if not self.baseline.isdisjoint((finding.id, finding.former_id or finding.id)) and finding.lowered != "waived":
            return finding._replace(level="note", lowered="baselined")
        return finding


def rules_named(values: Iterable[str] | None, flag: str) -> frozenset[str]:
    """The rules that a flag's values name. Each value is ids or globs, joined by commas."""
    named = set()
    for pattern in (word.strip() for value in values or () for word in value.split(",") if word.strip()):
        matches = {rule for rule in RULES if fnmatchcase(rule, pattern)}
        if not matches:
            raise InputError(flag, f"no rule is called `{pattern}`; {did_you_mean(pattern, RULES)}")
        named |= matches
    return frozenset(named)
