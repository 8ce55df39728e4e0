"""The engine behind audit, check, watch, hook and the library. It keeps the turns and hands each event on."""

from collections.abc import Callable, Iterable
from typing import get_args

from auditor.checks.base import Problem
from auditor.checks.catalogue import CHECKS
from auditor.checks.claims import ClaimChecker, Decided
from auditor.checks.plan_rules import PlanRules
from auditor.checks.turn import Turn
from auditor.checks.unverified_edit import UnverifiedEdit
from auditor.config.settings import Config
from auditor.events import Call, Context, Event, Gap, Message, Notification, Prompt, Result, TurnEnd
from auditor.evidence.calls.questions import Questions
from auditor.evidence.entries import Action, Edit
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.ledger import Ledger
from auditor.evidence.parsed import ToolRole
from auditor.evidence.paths import resolve
from auditor.evidence.recorder import Recorder
from auditor.file_table import FileTable
from auditor.findings import FindingBook
from auditor.model import Claim, Finding, Session
from auditor.plan.progress import Progress
from auditor.prose import MessageFacts, PromptFacts, read_messages
from auditor.tally import Tally
from auditor.wording import Phrase

_NO_CONFIG = Config()
_TOOL_ROLES = get_args(ToolRole)


class Engine:
    """Audits one session, event by event. `feed`, `end_turn` and `finish` return new or changed findings.

    With `timeline`, its session lists every run and edit. With `explain`, it keeps `decisions`.
    """

    def __init__(self, config: Config = _NO_CONFIG, timeline: bool = False, explain: bool = False) -> None:
        self.config = config
        self._ledger = Ledger(config)
        self._interpreter = Interpreter(config)
        self._recorder = Recorder(self._ledger, self._interpreter)
        self._questions = Questions()
        self._turn = Turn()
        self._start_checks()
        self._claims = ClaimChecker(self._ledger, self._turn, config, explain)
        self._book = FindingBook(self._ledger, config)
        self._timeline = timeline
        self._tally = Tally(timeline)
        self._table = FileTable(self._ledger)
        self._earlier_gaps: list[Gap] = []
        self._read_ahead: dict[str, MessageFacts] = {}
        self._reporting = True
        self._recalled_last = False
        self.on_action: Callable[[Action], None] | None = None
        """Told of each call that has a result. An engine with one cannot be saved."""

    @property
    def claims(self) -> list[Claim]:
        """Every claim so far, with its verdict."""
        return self._claims.claims

    @property
    def decisions(self) -> list[Decided]:
        """How each wording was judged, also those that proved to be no claim. Empty without `explain`."""
        return self._claims.decisions

    @property
    def findings(self) -> list[Finding]:
        """Every finding so far, in its latest state."""
        return list(self._book.findings.values())

    @property
    def gaps(self) -> list[Gap]:
        """All that was not read so far, in order."""
        return list(dict.fromkeys([*self._earlier_gaps, *(gap for _, gap in self._ledger.gaps)]))

    @property
    def other_language(self) -> bool:
        """Whether much of the prose so far is in a language with no rules, so that its claims were not read."""
        return self._tally.other_language

    @property
    def ledger(self) -> Ledger:
        """The runs and edits so far."""
        return self._ledger

    @property
    def turn(self) -> int:
        """How many prompts of the person there have been."""
        return self._ledger.turn

    @property
    def table(self) -> FileTable:
        """The files changed so far, and what checked them."""
        return self._table

    @property
    def plans(self) -> Progress:
        """What the log has shown of the session's plans."""
        return next(check.progress for check in self._checks if isinstance(check, PlanRules))

    def feed(self, event: Event) -> list[Finding]:
        """Takes the log's next event."""
        self._feed(event)
        return self._book.take_changes()

    def feed_all(self, events: Iterable[Event]) -> list[Finding]:
        """Does what feeding each event does, but faster, since it does one kind of work at a time."""
        events = list(events)
        self._read_ahead = read_messages([one.text for one in events if isinstance(one, Message)], self.config.claims)
        self._interpreter.read_ahead(events)
        for event in events:
            self._feed(event)
        self._read_ahead = {}
        return self._book.take_changes()

    def recall(self, event: Event) -> None:
        """Takes an event of a past turn as evidence, and judges nothing."""
        self._reporting = False
        self._recalled_last = True
        try:
            self._take(event)
        finally:
            self._reporting = True

    def end_turn(self) -> list[Finding]:
        """The agent has handed back. `done` and unverified edits are judged now."""
        self._close_turn()
        return self._book.take_changes()

    def judge_unverified(self, edits: list[Edit]) -> list[Finding]:
        """Reports these unverified edits, newest first, without waiting for the turn's end."""
        self._raise([UnverifiedEdit(self._ledger, self._turn, self.config).problem(edits)])
        return self._book.take_changes()

    def finish(self) -> list[Finding]:
        """The log has ended."""
        return self.end_turn()

    def session(self, path: str = "", format: str = "", notes: Iterable[Phrase] = ()) -> Session:
        """The audit so far."""
        findings = sorted(self.findings, key=lambda finding: (finding.turn, finding.line))
        claims = sorted(self.claims, key=lambda claim: claim.line)
        session = self._tally.session(path, format, tuple(claims), tuple(findings), tuple(notes), tuple(self.gaps))
        return session._replace(files=self._table.files())

    def start_session(self) -> None:
        """Drops the claims, findings and counts so far, so that `session` covers only what follows. Ids go on."""
        self._forget_evidence()
        self._earlier_gaps = []
        self._table.clear()
        self._claims.claims = []
        self._book.findings.clear()
        self._tally = Tally(self._timeline)

    def drop_history(self) -> None:
        """Forgets the claims, and the findings that can no longer change. Later findings are the same without them."""
        self._claims.claims.clear()
        self._book.drop_history()
        self._table.clear()

    def _forget_evidence(self) -> None:
        self._earlier_gaps = self.gaps
        self._table.set_aside()
        self._ledger.forget()
        self._book.stop_following()
        self._start_checks()

    def _start_checks(self) -> None:
        self._checks = [check(self._ledger, self._turn, self.config) for check in CHECKS]
        self._watchers = {role: [check for check in self._checks if check.watches(role)] for role in _TOOL_ROLES}

    def _feed(self, event: Event) -> None:
        if self._recalled_last and isinstance(event, Prompt) and not event.midturn:
            self.recall(TurnEnd(event.line))  # What a recalled turn left open is no finding either.
        self._recalled_last = False
        self._take(event)

    def _take(self, event: Event) -> None:
        if isinstance(event, Prompt) and not event.midturn:
            self._start_turn()
        self._book.ids.take(event)
        if isinstance(event, Call):
            self._on_call(event)
        elif isinstance(event, Result):
            self._on_actions(self._recorder.settle(event))
            self._ledger.recent.add_lookup(event, self._ledger.clock, self.turn)
            if answer := self._questions.answer_in(event):
                self._turn.add_prompt(PromptFacts(answer), midturn=True)
        elif isinstance(event, Message):
            self._on_message(event)
        elif isinstance(event, Prompt):
            self._turn.add_prompt(PromptFacts(event.text), event.midturn)
            self._tally.note_prompt(event)
            self._ledger.note_text("prompt", event.line, event.text)
        elif isinstance(event, TurnEnd):
            self._close_turn(event.interrupted)
        elif isinstance(event, Notification):
            self._recorder.note_notification(event)
            self._ledger.note_text("notice", event.line, event.text)
        elif isinstance(event, Context):
            self._on_context(event)
        elif isinstance(event, Gap):
            self._ledger.add_gap(event)

    def _on_context(self, context: Context) -> None:
        if context.separate:
            self._forget_evidence()
        if context.cwd:
            self._ledger.project.enter(resolve(context.cwd, ""))
        self._ledger.resumed |= context.resumed
        self._ledger.model = context.model or self._ledger.model
        self._tally.note_context(context)

    def _start_turn(self) -> None:
        self._close_turn()
        self._ledger.start_turn()
        self._recorder.start_turn()
        self._book.start_turn()
        self._turn.start(self._ledger.clock)

    def _on_call(self, call: Call) -> None:
        use = self._recorder.begin(call)
        if use.role == "inert":
            self._ledger.recent.note_lookup(call)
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
            self._ledger.recent.add_action(action)
            for check in self._watchers[action.use.role]:
                if problems := check.on_action(action):
                    self._raise(problems)
            self._tally.note_action(action)
            if self.on_action:
                self.on_action(action)
            self._table.note_entries(len(action.runs) + len(action.edits))
            if action.edits or any(run.outcome == "passed" or run.kinds for run in action.runs):
                self._book.resolve_fixed(action.runs)
            if action.runs and self._reporting:
                self._raise(self._claims.on_action(action))

    def _on_message(self, message: Message) -> None:
        self._on_actions(self._recorder.settle_unanswered())
        self._ledger.note_text("message", message.line, message.text)
        if not self._reporting or not message.text.strip():
            return
        facts = self._read_ahead.get(message.text) or MessageFacts(message.text, self.config.claims)
        self._tally.note_message(facts)
        self._turn.add_message(facts, message.line, self._ledger.clock)
        self._book.resolve_disclosed(facts, self._turn)
        self._raise(self._claims.on_message(facts, message.line))

    def _close_turn(self, interrupted: bool = False) -> None:
        self._on_actions(self._recorder.settle_unanswered())
        turn, closing = self._turn, self._turn.closing
        if closing is not None and not interrupted:
            closing = closing.as_closing()
            for check in (self._claims, *self._checks):
                self._raise(check.on_close(closing))
            self._tally.note_turn(self._ledger, turn.since)
        for check in self._checks:
            self._raise(check.on_hand_back())
        if closing is not None or interrupted or not self._reporting:
            turn.restart(self._ledger.clock)

    def _raise(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            if self._reporting:
                self._book.add(problem)
