"""Asks the judge that a hook entry names about the report with which the agent stops."""

from auditor.config.settings import Config
from auditor.events import Event
from auditor.judge.asking import Judge, JudgeSpecError, Unanswered
from auditor.judge.opinion import judge_last_report
from auditor.live.clients import Payload
from auditor.live.hook.reading import read_turn
from auditor.live.state import SessionState
from auditor.model import Finding
from auditor.wording import Phrase

JUDGE_SECONDS = 90.0
"""Half of the time after which a client ends the hook, and the rules' findings with it."""


def objections(spec: str, payload: Payload, config: Config, state: SessionState) -> list[Finding] | Phrase:
    """The judge's findings, or why there is no answer. It is called once at most, since the person is waiting."""
    try:
        judge = Judge(spec, max_calls=1, timeout=JUDGE_SECONDS)
    except JudgeSpecError as error:
        return error.reason
    events: list[Event] = []
    read_turn(payload, config, state, observe=events.append)
    answer = judge_last_report(events, judge, config)
    return answer.reason if isinstance(answer, Unanswered) else answer
