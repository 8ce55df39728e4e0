"""What one run leaves out or accepts: `--select`, `--ignore` and `--baseline`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from auditor.config.loader import rule_ids
from auditor.model import Finding, InputError, Session


class Selection(NamedTuple):
    select: frozenset[str] = frozenset()
    """Empty for every rule."""
    ignore: frozenset[str] = frozenset()
    baseline: frozenset[str] = frozenset()

    def apply(self, session: Session) -> Session:
        return session._replace(findings=tuple(self._accept(found) for found in session.findings if self._keeps(found)))

    def _keeps(self, finding: Finding) -> bool:
        return finding.rule not in self.ignore and (not self.select or finding.rule in self.select)

    def _accept(self, finding: Finding) -> Finding:
        if finding.id in self.baseline and finding.lowered != "waived":
            return finding._replace(level="note", lowered="baselined")
        return finding


def rules_named(values: Iterable[str] | None, flag: str) -> frozenset[str]:
    """The rules that a flag's values name. Each value is ids or globs, joined by commas."""
    named = set()
    for pattern in (word.strip() for value in values or () for word in value.split(",") if word.strip()):
        matches = {rule for rule in rule_ids() if fnmatchcase(rule, pattern)}
        if not matches:
            from auditor.config.schema import did_you_mean

            raise InputError(flag, f"no rule is called `{pattern}`; {did_you_mean(pattern, rule_ids())}")
        named |= matches
    return frozenset(named)
