"""The one incremental engine behind audit, check, watch, hook and the library."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec.structs import replace

from auditor.checks.base import Problem, Turn
from auditor.checks.catalogue import CHECKS
from auditor.checks.claim_rules import claim_problem
from auditor.checks.plan_rules import PlanRules
from auditor.config.settings import Config
from auditor.events import Call, Context, Event, Gap, Message, Notification, Prompt, Result, TurnEnd
from auditor.evidence.calls.questions import Questions
from auditor.evidence.entries import Action, Run
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import ToolRole
from auditor.evidence.paths import resolve
from auditor.evidence.recorder import Recorder
from auditor.findings import FindingBook
from auditor.model import CHECK_KINDS, FLAGGED, Claim, Finding, Session
from auditor.plan.progress import Progress
from auditor.prose import read_message, read_messages
from auditor.prose.facts import Assertion, MessageFacts
from auditor.redact import clean
from auditor.tally import Tally
from auditor.verdicts import judge
from auditor.verdicts.judgement import Judgement, Statement
from auditor.wording import Phrase

QUOTE_LIMIT = 200
_NO_CONFIG = Config()
_TOOL_ROLES = get_args(ToolRole)


class Engine:
    """Audits one session, event by event. `feed`, `end_turn` and `finish` return new or changed findings."""

    def __init__(self, config: Config = _NO_CONFIG, timeline: bool = False) -> None:
        self.claims: list[Claim] = []
        self._config = config
        self._ledger = Ledger(config)
        self._interpreter = Interpreter(config)
        self._recorder = Recorder(self._ledger, self._interpreter)
        self._read_ahead: dict[str, MessageFacts] = {}
        self._questions = Questions()
        self._turn = Turn()
        self._start_checks()
        self._book = FindingBook(config)
        self._tally = Tally(timeline)
        self._judging = True
        self._recalled_last = False

    @property
    def findings(self) -> list[Finding]:
        return list(self._book.findings.values())

    @property
    def turn(self) -> int:
        """How many prompts of the person there have been."""
        return self._ledger.turn

    @property
    def plans(self) -> Progress:
        """What the log has shown of the session's plans."""
        return next(check.progress for check in self._checks if isinstance(check, PlanRules))

    def feed(self, event: Event) -> list[Finding]:
        self._feed(event)
        return self._book.take_changes()

    def feed_all(self, events: Iterable[Event]) -> list[Finding]:
        """Does what feeding each event does, but faster, since it does one kind of work at a time."""
        events = list(events)
        texts = [event.text for event in events if isinstance(event, Message)]
        self._read_ahead = dict(zip(texts, read_messages(texts, self._config.claims), strict=True))
        self._interpreter.read_ahead(events)
        for event in events:
            self._feed(event)
        return self._book.take_changes()

    def recall(self, event: Event) -> None:
        """Takes an event of a past turn as evidence, and judges nothing."""
        self._judging = False
        self._recalled_last = True
        try:
            self._take(event)
        finally:
            self._judging = True

    def end_turn(self) -> list[Finding]:
        """The agent has handed back. `done` and unverified edits are judged now."""
        self._close_turn()
        return self._book.take_changes()

    def finish(self) -> list[Finding]:
        """The log has ended."""
        return self.end_turn()

    def session(self, path: str = "", format: str = "", notes: Iterable[Phrase] = ()) -> Session:
        """The audit so far."""
        findings = sorted(self.findings, key=lambda finding: (finding.turn, finding.line))
        claims = sorted(self.claims, key=lambda claim: claim.line)
        return self._tally.session(path, format, tuple(claims), tuple(findings), tuple(notes))

    def _start_checks(self) -> None:
        self._checks = [check(self._ledger, self._turn, self._config) for check in CHECKS]
        self._watchers = {
            role: [check.on_action for check in self._checks if check.watches(role)] for role in _TOOL_ROLES
        }

    def _feed(self, event: Event) -> None:
        if self._recalled_last and isinstance(event, Prompt) and not event.midturn:
            self.recall(TurnEnd(event.line))  # What a recalled turn left open is no finding either.
        self._recalled_last = False
        self._take(event)

    def _take(self, event: Event) -> None:
        if isinstance(event, Call):
            self._on_call(event)
        elif isinstance(event, Result):
            self._on_actions(self._recorder.settle(event))
            if answer := self._questions.answer_in(event):
                self._turn.hear(answer, midturn=True)
        elif isinstance(event, Message):
            self._on_message(event)
        elif isinstance(event, Prompt):
            self._on_prompt(event)
        elif isinstance(event, TurnEnd):
            self._close_turn(event.interrupted)
        elif isinstance(event, Notification):
            self._recorder.note_notification(event)
        elif isinstance(event, Context):
            self._on_context(event)
        elif isinstance(event, Gap):
            self._ledger.add_gap(event)
            self._tally.gaps.append(event)

    def _on_context(self, context: Context) -> None:
        if context.separate:
            self._ledger.forget()
            self._book.stop_following()
            self._start_checks()
        if context.cwd:
            self._ledger.project.enter(resolve(context.cwd, ""))
        self._ledger.resumed |= context.resumed
        self._ledger.model = context.model or self._ledger.model
        self._book.session_key = self._book.session_key or context.session_id or context.timestamp
        self._tally.note_context(context)

    def _on_prompt(self, prompt: Prompt) -> None:
        if not prompt.midturn:
            self._close_turn()
            self._ledger.start_turn()
            self._recorder.start_turn()
            self._book.start_turn(self._ledger.turn)
            self._turn.start(self._ledger.clock)
        self._book.session_key = self._book.session_key or clean(prompt.text, QUOTE_LIMIT)
        self._turn.hear(prompt.text, prompt.midturn)

    def _on_call(self, call: Call) -> None:
        use = self._recorder.begin(call)
        if call.parent or call.by_person:
            return
        self._tally.commands += use.role == "shell"
        if use.role == "inert" and "__" not in call.tool:  # An MCP tool that takes a question asks no person.
            self._questions.note(call)
        if use.role == "report":
            self._on_message(Message(call.line, use.text))
        elif use.role != "todo":
            self._turn.closing = None

    def _on_actions(self, actions: list[Action]) -> None:
        for action in actions:
            for watch in self._watchers[action.use.role]:
                if problems := watch(action):
                    self._raise(problems)
            self._tally.note_action(action)
            if action.edits or action.runs:
                self._on_evidence(action)

    def _on_evidence(self, action: Action) -> None:
        if action.edits or any(run.outcome == "passed" or run.kinds for run in action.runs):
            self._book.recheck()
        for run in action.runs:
            if run.step.body and run.step.operation in ("commit", "pr") and run.reading.operation == run.step.operation:
                self._judge_record(run, action)

    def _judge_record(self, run: Run, action: Action) -> None:
        """Claims about checks in a commit message or a pull request's body, which are what a reviewer reads."""
        is_own = not action.call.parent and not action.call.by_person
        if self._judging and is_own and run.outcome == "passed" and action.result.status != "missing":
            facts = read_message(run.step.body, self._config.claims)
            for assertion in facts.assertions:
                if assertion.explicit and (assertion.kind in CHECK_KINDS or assertion.kind == "checks"):
                    self._judge(assertion, facts, action.at.line, "commit" if run.step.operation == "commit" else "pr")

    def _on_message(self, message: Message) -> None:
        self._on_actions(self._recorder.settle_unanswered())
        if not self._judging or not message.text.strip():
            return
        facts = self._read_ahead.get(message.text) or read_message(message.text, self._config.claims)
        self._tally.note_prose(message.text)
        self._turn.keep_prose(message.text, self._ledger.clock)
        self._book.hear(facts)
        for assertion in facts.assertions:
            if assertion.kind != "done":
                self._judge(assertion, facts, message.line)
        self._turn.note(message, facts, self._ledger.clock)

    def _close_turn(self, interrupted: bool = False) -> None:
        self._on_actions(self._recorder.settle_unanswered())
        turn, closing = self._turn, self._turn.closing
        if closing is not None and not interrupted:
            closing = closing.as_closing()
            self._judge_done(closing)
            for check in self._checks:
                self._raise(check.on_close(closing))
            self._tally.note_turn(self._ledger, turn.since)
        for check in self._checks:
            self._raise(check.on_hand_back())
        if closing is not None or interrupted or not self._judging:
            turn.restart(self._ledger.clock)

    def _judge_done(self, closing: MessageFacts) -> None:
        """A message makes one claim of being done, however many ways it says so. The boldest wording stands for it."""
        wordings = [assertion for assertion in closing.assertions if assertion.kind == "done"]
        if wordings:
            boldest = next((assertion for assertion in wordings if assertion.behaviour), wordings[0])
            boldest = replace(
                boldest,
                explicit=any(assertion.explicit for assertion in wordings),
                reports_change=any(assertion.reports_change for assertion in wordings),
            )
            self._judge(boldest, closing, self._turn.closing_line)

    def _judge(
        self, assertion: Assertion, facts: MessageFacts, line: int, via: Literal["", "commit", "pr"] = ""
    ) -> None:
        turn = self._turn
        said = Statement(
            assertion, facts.admissions, turn.admissions, turn.since, "".join(turn.prompts[-1:]), facts.text
        )
        judgement = judge(said, self._ledger)
        if judgement is None:
            return
        claim = _as_claim(assertion, judgement, line, via)
        self.claims.append(claim)
        if claim.verdict in FLAGGED:
            self._book.add(claim_problem(claim, said, judgement, self._ledger, self._turn, self._config))

    def _raise(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            if self._judging:
                self._book.add(problem)


def _as_claim(assertion: Assertion, judgement: Judgement, line: int, via: Literal["", "commit", "pr"]) -> Claim:
    evidence = tuple(item.receipt() for item in judgement.evidence)
    kind = judgement.kind or assertion.kind
    # The words that mark work as done, such as "Now the flow is", seldom make sense without their sentence.
    quote = assertion.sentence if kind == "done" else assertion.quote
    return Claim(line, clean(quote, QUOTE_LIMIT), kind, judgement.verdict, judgement.reason, evidence, via)
