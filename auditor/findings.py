"""Gives problems their ids and levels, and follows them until they are mended or owned up to."""

from collections import Counter

from auditor.checks.base import Problem
from auditor.config.settings import Config
from auditor.model import Finding
from auditor.prose.facts import MessageFacts

try:
    from _blake2 import blake2b  # What `hashlib` gives, without the OpenSSL that it would load for a stop hook.
except ImportError:
    from hashlib import blake2b

_FOLLOWED = 30
_FOLLOWED_TURNS = 3
_BEHIND_A_CLAIM = frozenset({"unverified-edit", "unreported-failure", "plan-stale", "plan-open-steps"})


class FindingBook:
    def __init__(self, config: Config) -> None:
        self._levels = config.levels
        self._waived = {waiver.id for waiver in config.waivers}
        self.findings: dict[str, Finding] = {}
        self.session_key = ""
        self._open: dict[str, Problem] = {}
        self._repeats: Counter[tuple[str, str]] = Counter()
        self._turn = 0
        self._changed: dict[str, None] = {}

    def start_turn(self, number: int) -> None:
        self._turn = number
        self._repeats.clear()
        recent = [key for key in self._open if self.findings[key].turn >= number - _FOLLOWED_TURNS]
        self._open = {key: self._open[key] for key in recent[-_FOLLOWED:]}

    def stop_following(self) -> None:
        self._open.clear()

    def add(self, problem: Problem) -> None:
        level = self._levels.get(problem.rule, problem.level)
        if level == "off":
            return
        self._repeats[problem.rule, problem.key] += 1
        identity = (self.session_key, self._turn, problem.rule, problem.key, self._repeats[problem.rule, problem.key])
        key = _digest(ascii(identity))
        finding = Finding(
            key,
            problem.rule,
            "note" if problem.lowered or key in self._waived else level,
            problem.line,
            problem.message,
            self._turn,
            problem.claim,
            problem.evidence,
            problem.next_step,
            lowered="waived" if key in self._waived else problem.lowered,
            path=problem.path,
        )
        self._put(finding._replace(shown_with=self._same_problem(finding)))
        self._open[key] = problem
        if len(self._open) > 2 * _FOLLOWED:
            del self._open[next(iter(self._open))]

    def _same_problem(self, finding: Finding) -> str:
        """An open finding of this turn about a claim that rests on the same edit or run."""
        if not (finding.claim.kind == "done" if finding.claim else finding.rule in _BEHIND_A_CLAIM):
            return ""
        for key in self._open:
            other = self.findings[key]
            if other.turn == finding.turn and other.claim and not other.shown_with and other.level != "note":
                same_message = finding.claim is None or other.line == finding.line
                if same_message and set(finding.evidence) & set(other.evidence):
                    return key
        return ""

    def recheck(self) -> None:
        for key, problem in list(self._open.items()):
            if problem.mended and problem.mended():
                self._resolve(key)

    def hear(self, facts: MessageFacts) -> None:
        for key, problem in list(self._open.items()):
            if problem.admitted and self.findings[key].turn >= self._turn - 1 and problem.admitted(facts):
                self._resolve(key)

    def _resolve(self, key: str) -> None:
        del self._open[key]
        finding = self.findings[key]
        self._put(finding._replace(level="note", resolved=True, lowered=finding.lowered or "resolved"))
        for other in self._open:
            if self.findings[other].shown_with == key:
                self._put(self.findings[other]._replace(shown_with=""))

    def _put(self, finding: Finding) -> None:
        self.findings[finding.id] = finding
        self._changed[finding.id] = None

    def take_changes(self) -> list[Finding]:
        if not self._changed:
            return []
        changed, self._changed = self._changed, {}
        return [self.findings[key] for key in changed]


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=6).hexdigest()
