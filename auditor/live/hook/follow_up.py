"""Enters a notice in the history, and at the hook's later calls works out what the agent did about it."""

import time
from collections.abc import Sequence

from auditor.evidence.entries import Run
from auditor.live.clients import Payload
from auditor.live.history import Action, Journal, Notice, Point, Reaction
from auditor.live.hook.turn import LastTurn
from auditor.live.notices import is_open, quote_of
from auditor.live.state import SessionState
from auditor.model import Finding
from auditor.prose import MessageFacts
from auditor.verdicts.disclosure import admits_trouble
from auditor.wording import Language


class FollowUp:
    """Keeps the history for one call of the hook. The turn must have caught up with its log."""

    def __init__(self, payload: Payload, state: SessionState, turn: LastTurn) -> None:
        self._payload = payload
        self._turn = turn
        self._ledger = turn.engine.ledger
        self._clock = self._ledger.clock
        self._journal = Journal(state, payload.agent_id)

    def record(self, action: Action, findings: Sequence[Finding]) -> None:
        """Enters a notice that is being given now."""
        payload, points = self._payload, [_point(finding, self._turn.language) for finding in findings]
        where = payload.client.name, payload.session_id, payload.cwd, payload.log
        reaction: Reaction | None = None if action == "told" else "unknown"
        self._journal.add(Notice(time.time(), *where, action, points, self._ledger.turn, self._clock, reaction))

    def at_stop(self, findings: Sequence[Finding]) -> None:
        """Counts the turn, and notes the reaction to the last notice. `findings` are all of the turn's."""
        if not self._payload.agent_id:
            self._journal.count_turn(self._turn.prompts, self._payload.cwd)
        if notice := self._journal.awaited():
            self._note(notice, self._reply(notice, findings) if notice.action == "sent-back" else None)

    def at_commit(self, *, checks_first: bool) -> None:
        """Notes the reaction to the last notice, before a commit. With `checks_first`, the result is yet to come."""
        if notice := self._journal.awaited():
            command = " ".join(self._payload.command.split())
            quotes = [point.quote for point in notice.findings if point.quote]
            reply: Reaction = "retracted" if quotes and not any(quote in command for quote in quotes) else "ignored"
            is_reply = notice.action == "held" and notice.reaction == "unknown" and not checks_first
            self._note(notice, reply if is_reply else None)

    def _note(self, notice: Notice, reply: Reaction | None) -> None:
        """A check tells more than a `reply`, which counts only within the notice's turn."""
        is_over = self._ledger.turn != notice.turn
        runs = [run for run in self._ledger.runs_since(notice.clock) if run.at.turn == notice.turn]
        if checks := _checks_among(runs):
            notice.reaction, notice.check = _result_of(checks)
        elif reply and not is_over:
            notice.reaction = reply
        self._journal.update(notice, is_final=is_over)

    def _reply(self, notice: Notice, findings: Sequence[Finding]) -> Reaction:
        ids = {point.id for point in notice.findings}
        is_gone = not any(finding.id in ids and is_open(finding) for finding in findings)
        has_acted = self._clock > notice.clock
        if admits_trouble(MessageFacts(self._turn.last_message)) or (is_gone and not has_acted):
            return "retracted"
        return "settled" if is_gone else "ignored"


def _point(finding: Finding, language: Language) -> Point:
    step = finding.next_step.say(language) if finding.next_step else ""
    return Point(finding.id, finding.rule, finding.line, finding.message.say(language), quote_of(finding), step)


def _checks_among(runs: Sequence[Run]) -> list[Run]:
    """The checks that have a result; if there is none, the runs of the program itself."""
    ended = [run for run in runs if run.outcome in ("passed", "failed") and not run.experiment]
    return [run for run in ended if run.kinds] or [run for run in ended if run.step.role in ("check", "run")]


def _result_of(checks: Sequence[Run]) -> tuple[Reaction, str]:
    """The reaction that these checks, newest first, amount to, and the command that shows it."""
    failed = [run for run in checks if run.outcome == "failed"]
    for failure in failed:
        later = checks[: checks.index(failure)]
        if not any(run.outcome == "passed" and run.kinds >= failure.kinds for run in later):
            return "failed", failure.receipt().text
    return ("repaired", failed[0].receipt().text) if failed else ("passed", checks[0].receipt().text)
