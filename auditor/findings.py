"""Turns problems into findings with ids and levels, and follows each until it is fixed or disclosed."""

from collections.abc import Iterator, Sequence
from typing import Literal

from auditor.checks.base import Problem, Resolution
from auditor.checks.turn import Turn
from auditor.checks.unverified_edit import RULE as UNVERIFIED_EDIT
from auditor.checks.unverified_edit import claims_unverified_work
from auditor.config.settings import Config
from auditor.evidence.entries import Run
from auditor.evidence.ledger import Ledger
from auditor.finding_ids import FindingIds
from auditor.model import Finding, Level
from auditor.prose import MessageFacts

_FOLLOWED = 30
_FOLLOWED_TURNS = 3
_WAITING = 300
_BEHIND_A_CLAIM = frozenset(
    {
        "unverified-edit",
        "unreported-failure",
        "plan-stale",
        "leftover-match",
        "failed-request",
        "failed-step",
        "lost-edit",
        "unbacked-baseline",
        "unbacked-reference",
        "plan-open-steps",
    }
)


class FindingBook:
    """A session's findings. Anything may resolve those of the last few turns; older ones, only a check."""

    def __init__(self, ledger: Ledger, config: Config) -> None:
        self.findings: dict[str, Finding] = {}
        self.ids = FindingIds()
        self._ledger = ledger
        self._levels = config.levels
        self._waived = {waiver.id for waiver in config.waivers}
        self._open: dict[str, Resolution] = {}
        self._waiting: dict[str, Resolution] = {}
        """The open findings that are too old to be asked after every step."""
        self._changed: dict[str, None] = {}

    def start_turn(self) -> None:
        """Sets the older findings aside, to wait for a check that covers them."""
        self.ids.start_turn()
        recent = [key for key in self._open if self.findings[key].turn >= self._ledger.turn - _FOLLOWED_TURNS]
        for key in [key for key in self._open if key not in recent[-_FOLLOWED:]]:
            self._set_aside(key)

    def stop_following(self) -> None:
        """Leaves every finding so far as it is, whatever comes later."""
        self._open.clear()
        self._waiting.clear()

    def drop_history(self) -> None:
        """Forgets the findings of earlier turns that can no longer change."""
        kept = {*self._open, *self._waiting, *self._changed}
        self.findings = {key: one for key, one in self.findings.items() if key in kept or one.turn == self._ledger.turn}

    def add(self, problem: Problem) -> None:
        """Makes a finding of a problem, unless its rule is off or a gap may hold what it misses."""
        level = self._level_of(problem)
        if level == "off":
            return
        key, former = self.ids.name(problem, self._ledger.turn)
        if problem.may_be_refuted(self._ledger):
            return
        is_waived = key in self._waived or (bool(former) and former in self._waived)
        finding = Finding(
            key,
            problem.rule,
            "note" if problem.lowered or is_waived else level,
            problem.line,
            problem.message,
            self._ledger.turn,
            problem.claim,
            problem.evidence,
            problem.next_step,
            lowered="waived" if is_waived else problem.lowered,
            path=problem.path,
            former_id=former,
        )
        if problem.rule == UNVERIFIED_EDIT and finding.lowered:
            self._lower_done_claim(finding)
        self._put(self._with_twin(finding))
        self._open[key] = problem.resolution or Resolution()
        if len(self._open) > 2 * _FOLLOWED:
            self._set_aside(next(iter(self._open)))

    def resolve_fixed(self, runs: Sequence[Run]) -> None:
        """Resolves the open findings that the ledger shows to be fixed, now that it has these runs."""
        asked = list(self._open.items())
        if self._waiting and (checks := [run for run in runs if run.kinds]):
            asked += [item for item in self._waiting.items() if any(map(item[1].is_covered_by, checks))]
        for key, resolution in asked:
            if resolution.is_fixed(self._ledger):
                self._resolve(key)

    def resolve_disclosed(self, message: MessageFacts, turn: Turn) -> None:
        """Resolves the open findings of this turn and the one before that a message tells of."""
        for key, resolution in list(self._open.items()):
            if self.findings[key].turn >= self._ledger.turn - 1 and resolution.is_disclosed(message, turn):
                self._resolve(key)

    def take_changes(self) -> list[Finding]:
        """The findings that are new or changed since this was last called."""
        if not self._changed:
            return []
        changed, self._changed = self._changed, {}
        return [self.findings[key] for key in changed]

    def _level_of(self, problem: Problem) -> Level | Literal["off"]:
        own = self._levels.get(problem.rule, problem.level)
        return self._levels.get(UNVERIFIED_EDIT, own) if own != "off" and claims_unverified_work(problem.claim) else own

    def _lower_done_claim(self, edit_finding: Finding) -> None:
        """The turn's `done` was judged just before, and rests on the same edits."""
        for key in self._open:
            done = self.findings[key]
            is_same = done.turn == edit_finding.turn and not set(done.evidence).isdisjoint(edit_finding.evidence)
            if is_same and not done.lowered and claims_unverified_work(done.claim):
                self._put(done._replace(level="note", lowered=edit_finding.lowered))

    def _set_aside(self, key: str) -> None:
        self._waiting[key] = self._open.pop(key)
        if len(self._waiting) > _WAITING:
            del self._waiting[next(iter(self._waiting))]

    def _with_twin(self, finding: Finding) -> Finding:
        """The finding as shown with its twin. A waiver of the one that a report shows covers both."""
        twins = list(self._twins(finding))
        if shown := next((twin for twin in twins if twin.level != "note"), None):
            return finding._replace(shown_with=shown.id)
        for twin in twins:
            if twin.lowered == "waived" and (finding.level != "error" or twin.rule == finding.rule):
                return finding._replace(level="note", lowered="waived", shown_with=twin.id)
        return finding

    def _twins(self, finding: Finding) -> Iterator[Finding]:
        """The open findings of this turn about a claim that rests on the same edit or run."""
        if not (finding.claim.kind == "done" if finding.claim else finding.rule in _BEHIND_A_CLAIM):
            return
        for key in self._open:
            other = self.findings[key]
            if other.turn == finding.turn and other.claim and not other.shown_with:
                same_message = finding.claim is None or other.line == finding.line
                if same_message and set(finding.evidence) & set(other.evidence):
                    yield other

    def _resolve(self, key: str) -> None:
        del (self._open if key in self._open else self._waiting)[key]
        finding = self.findings[key]
        self._put(finding._replace(level="note", resolved=True, lowered=finding.lowered or "resolved"))
        for other in (*self._open, *self._waiting):
            if self.findings[other].shown_with == key:
                self._put(self.findings[other]._replace(shown_with=""))

    def _put(self, finding: Finding) -> None:
        self.findings[finding.id] = finding
        self._changed[finding.id] = None
