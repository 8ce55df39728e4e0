"""The commit gate: holds back a commit, a push or a new pull request once for each problem that it would carry.

The engine is shown the command as if it had succeeded, so `pytest && git commit` passes, as it should.
"""

from collections.abc import Sequence

from auditor.events import Call, Message, Result
from auditor.evidence.calls.purpose import interpret
from auditor.evidence.entries import Edit
from auditor.evidence.parsed import Step
from auditor.evidence.shell import analyse
from auditor.live import notices
from auditor.live.clients import Payload, denial
from auditor.live.hook.carried import carried_edits
from auditor.live.hook.follow_up import FollowUp
from auditor.live.hook.options import HookOptions
from auditor.live.hook.reading import read_under_first_config
from auditor.live.hook.stop import sends_back
from auditor.live.hook.tree_changes import checksum
from auditor.live.hook.turn import LastTurn
from auditor.live.state import SessionState
from auditor.model import Finding
from auditor.wording import phrase

_GATED = ("commit", "push", "pr")


def answer_commit(payload: Payload, options: HookOptions, state: SessionState) -> dict[str, object]:
    """The fields of the hook's answer before a shell command; none if it may run and there is nothing to say."""
    call = Call(0, "about-to-run", payload.tool, {"command": payload.command}, payload.cwd)
    use = interpret(call, {})
    steps = analyse(use.text, use.dialect)
    if not any(step.operation in _GATED for step in steps):
        return {}
    _, turn, _ = read_under_first_config(payload, state, until=lambda turn: _has_reached(turn, payload))
    turn.catch_up()
    follow_up = FollowUp(payload, state, turn)
    follow_up.at_commit(checks_first=any(step.kinds for step in steps))
    findings = _new_findings(turn, call, steps, payload, state)
    if held := [finding for finding in findings if sends_back(finding, options)]:
        follow_up.record("held", held)
        notice = notices.told(phrase("live.commit-held"), held, turn.language)
        return denial(payload.client, f"{notice}\n{phrase('live.commit-way-out').say(turn.language)}")
    if not findings:
        return {}
    follow_up.record("told", findings)
    return {"systemMessage": notices.told(phrase("live.commit-told"), findings, turn.language)}


def _has_reached(turn: LastTurn, payload: Payload) -> bool:
    """Whether the log holds this very call. Until then it may lack the check that ran just before."""
    if not payload.client.logs_late:
        return True
    if payload.call_id:
        return payload.call_id in turn.open_calls
    return any(interpret(call, {}).text.strip() == payload.command.strip() for call in turn.open_calls.values())


def _new_findings(
    turn: LastTurn, call: Call, steps: Sequence[Step], payload: Payload, state: SessionState
) -> list[Finding]:
    """The open findings that the call would carry, and that no earlier call was held for."""

    def is_new(*problem: object) -> bool:
        return state.within_cap(1, "held", checksum(ascii(problem)))

    def identity(edit: Edit) -> tuple[object, ...]:
        return edit.path, edit.at.path, edit.at.line or payload.command

    engine = turn.engine
    engine.feed(Message(0, ""))  # A call whose result is late now counts, with an unknown outcome.
    start = engine.ledger.clock
    findings = engine.feed_all([call, Result(0, call.id, exit_code=0)])
    if any(step.operation in ("push", "pr") for step in steps):
        findings = engine.findings
    findings = [one for one in findings if notices.is_open(one) and _is_carried(one, payload)]
    findings = [one for one in findings if is_new(one.rule, one.claim.quote if one.claim else _gate_and_edit(one))]
    newest = {edit.path: edit for edit in reversed(carried_edits(engine.ledger, steps, payload.cwd, start))}
    if edits := [edit for edit in reversed(newest.values()) if is_new(identity(edit))]:
        findings += filter(notices.is_open, engine.judge_unverified(edits))
    return findings


def _is_carried(finding: Finding, payload: Payload) -> bool:
    if finding.claim is None:
        return finding.rule == "missing-gate"
    # The check that a subagent tells of may be in its parent's log.
    return bool(finding.claim.via) and not (payload.agent_id and finding.claim.verdict == "unsupported")


def _gate_and_edit(finding: Finding) -> tuple[object, ...]:
    return str(finding.message), finding.evidence[0]
