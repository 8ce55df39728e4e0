"""Decides, when an agent stops, whether it is sent back and what the person is told."""

import zlib
from collections.abc import Iterable, Sequence

from auditor.events import Gap
from auditor.gaps import describe
from auditor.live import notices
from auditor.live.clients import Payload
from auditor.live.hook.effects import Effects
from auditor.live.hook.follow_up import FollowUp
from auditor.live.hook.options import HookOptions
from auditor.live.hook.pinned_config import Snapshot
from auditor.live.hook.reading import read_under_first_config
from auditor.live.hook.turn import LastTurn
from auditor.live.inbox import SENT
from auditor.live.state import SessionState, state_root
from auditor.model import Finding, InputError
from auditor.wording import Phrase, phrase

BLOCKS_PER_PROMPT = 2


def answer_stop(payload: Payload, options: HookOptions, state: SessionState) -> dict[str, object]:
    """The fields of the hook's answer to a stop; none if there is nothing to say."""
    if not payload.log:
        raise InputError(payload.client.title, "it keeps no log of this session")
    snapshot, turn, config_news = read_under_first_config(payload, state)
    findings = turn.judge()
    if payload.awaits_subagents:  # The work goes on, so only what was said can be wrong yet.
        findings = [finding for finding in findings if finding.claim]
    answer = _Answer(turn, payload.agent_id, state, options)
    is_final_report = not (payload.agent_id or payload.awaits_subagents)
    if options.judge and is_final_report:
        from auditor.live.hook.second_opinion import objections

        opinion = objections(options.judge, payload, snapshot.config(), state)
        if isinstance(opinion, Phrase):
            answer.add_judge_failure(opinion)
        else:
            findings += opinion
    follow_up = FollowUp(payload, state, turn)
    follow_up.at_stop(findings)
    answer.add_findings(findings, follow_up)
    answer.add_refused_changes(Effects(state, payload.log).refused_changes(findings))
    answer.add_gaps(gap for gap in turn.gaps if not (payload.awaits_subagents and gap.cause == "absent-subagent"))
    answer.add_language()
    if options.plan and is_final_report:
        from auditor.plan.hook import open_steps

        answer.add_plan(open_steps(turn.engine, snapshot.cwd), options.plan_cap)
    if config_news:
        answer.add_config_change(config_news)
    return answer.fields()


def sends_back(finding: Finding, options: HookOptions) -> bool:
    """Whether an open finding is worth the agent's turn under these options. The person hears of the others."""
    return options.mode == "block" and finding.level in ("error", options.block_on) and notices.is_for_agent(finding)


class _Answer:
    """The agent is sent back only after that has been counted on disk; otherwise nothing could end a loop."""

    def __init__(self, turn: LastTurn, agent_id: str, state: SessionState, options: HookOptions) -> None:
        self._turn = turn
        self._agent_id = agent_id
        self._state = state
        self._options = options
        self._may_block = options.mode == "block"
        self._cannot_count = False
        self._to_agent: list[str] = []
        self._to_person: list[str] = []

    def add_findings(self, findings: Sequence[Finding], follow_up: FollowUp) -> None:
        telling = notices.worth_telling(findings)
        blocking = [finding for finding in telling if sends_back(finding, self._options)]
        blocking = [finding for finding in blocking if not self._turn.excuses.cover(finding)]
        # A judge may object anew to each rewording, so it gets one of a prompt's rounds.
        if any(finding.objection for finding in blocking) and not self._count(1, "judge", self._turn.prompts):
            blocking = [finding for finding in blocking if not finding.objection]
        sent = [finding for finding in blocking if self._count(1, SENT, finding.id)]
        if sent and self._count(BLOCKS_PER_PROMPT, "block", self._turn.prompts):
            self._to_agent.append(notices.to_agent(sent, self._turn.language))
            follow_up.record("sent-back", sent)
            sent_ids = {finding.id for finding in sent}
            telling = [finding for finding in telling if finding.id not in sent_ids]
            for finding in findings:
                if finding.shown_with in sent_ids:
                    self._count(1, SENT, finding.id)
        if news := [finding for finding in telling if self._is_news("finding", finding.id)]:
            self._to_person.append(notices.told(phrase("live.to-person"), news, self._turn.language))
            follow_up.record("told", news)

    def add_judge_failure(self, reason: Phrase) -> None:
        self._tell_person(phrase("live.not-judged", reason=reason))

    def add_refused_changes(self, changes: Iterable[tuple[str, Phrase]]) -> None:
        """The person hears of each whether or not the agent owns up to it."""
        for finding_id, words in changes:
            if self._is_news("refused", finding_id):
                self._tell_person(words)

    def add_gaps(self, gaps: Iterable[Gap]) -> None:
        """Tells the person, once, what was not read. The agent is never sent back for it."""
        news = [gap for gap in gaps if self._is_news("gap", gap.cause, gap.line, gap.path)]
        for sentence in describe(gap._replace(path=notices.quoted(gap.path)) for gap in news):
            self._tell_person(phrase("gaps.notice", sentence=sentence))

    def add_language(self) -> None:
        """Tells the person, once a session, if the agent writes in a language whose claims are not read."""
        if not self._agent_id and self._turn.engine.other_language and self._is_news("language"):
            self._tell_person(phrase("live.other-language"))

    def add_plan(self, steps: Sequence[str], cap: int) -> None:
        if not steps:
            return
        values = {"count": len(steps), "steps": notices.listed(steps)}
        if self._may_block and self._count(cap, "plan", self._turn.prompts):
            self._to_agent.append(notices.plain(phrase("live.plan-to-agent", **values), self._turn.language))
        elif self._is_news("plan", self._turn.prompts):
            self._tell_person(phrase("live.plan-to-person", **values))

    def add_config_change(self, now: Snapshot) -> None:
        # A marker's name shows the start of its parts, and the text may hold secrets.
        if self._is_news("config", now.path, zlib.crc32(now.text.encode())):
            path = notices.quoted(now.path)
            self._tell_person(phrase("live.config-changed", path=path) if path else phrase("live.config-removed"))

    def fields(self) -> dict[str, object]:
        if self._cannot_count and self._may_block:
            self._tell_person(phrase("live.no-state", folder=state_root()))
        # Codex drops a block that comes with any other key than these three.
        fields: dict[str, object] = {}
        if self._to_agent:
            fields = {"decision": "block", "reason": "\n".join(self._to_agent)}
        if self._to_person:
            fields["systemMessage"] = "\n".join(self._to_person)
        return fields

    def _tell_person(self, words: Phrase) -> None:
        self._to_person.append(notices.plain(words, self._turn.language))

    def _count(self, cap: int, *counter: object) -> bool:
        try:
            return self._state.within_cap(cap, *counter, agent_id=self._agent_id)
        except OSError:
            self._cannot_count = True
            return False

    def _is_news(self, *marker: object) -> bool:
        return self._count(1, "told", *marker) or self._cannot_count
