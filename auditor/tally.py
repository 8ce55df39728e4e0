"""A session's figures and facts: everything in its report but the claims and findings."""

from collections import Counter

from auditor.checks.unverified_edit import unverified_edits
from auditor.events import Context, Gap, Prompt
from auditor.evidence.entries import Action, Edit, Run, order_of
from auditor.evidence.ledger import Ledger
from auditor.gaps import describe
from auditor.model import Claim, Evidence, Finding, Request, Session
from auditor.prose import MessageFacts
from auditor.redact import clean
from auditor.wording import Phrase, phrase

_FACT_LIMIT = 300
_REQUEST_LIMIT = 1000
_FOREIGN_SHARE = 0.25
_MESSAGES_READ_IN_FULL = 200
_LATER_SAMPLE = 7


class Tally:
    """Counts what goes by. It also keeps the timeline, if one is wanted."""

    def __init__(self, timeline: bool) -> None:
        self.commands = 0
        self._counts: Counter[str] = Counter()
        self._facts = {"session_id": "", "model": "", "project": "", "started": ""}
        self._languages: Counter[str] = Counter()
        self._timeline: dict[int, list[Evidence]] | None = {} if timeline else None
        self._requests: list[Request] = []
        self._counted_edits: dict[int, int] = {}

    def note_context(self, context: Context) -> None:
        """Keeps the first value given for each fact about the session."""
        given = {
            "session_id": context.session_id,
            "model": context.model,
            "project": context.cwd,
            "started": context.timestamp,
        }
        for name, value in given.items():
            if value and not self._facts[name]:
                self._facts[name] = clean(value, _FACT_LIMIT)

    def note_prompt(self, prompt: Prompt) -> None:
        """Keeps what a turn asked, to go with the timeline."""
        if self._timeline is not None and not prompt.midturn:
            self._requests.append(Request(prompt.line, clean(prompt.text.strip(), _REQUEST_LIMIT)))

    def note_action(self, action: Action) -> None:
        """Counts a call's edits, and enters them and its runs in the timeline."""
        if not action.edits and self._timeline is None:
            return
        edits = [edit for edit in action.edits if edit.applied and edit.path and edit.how != "format"]
        # A call is recorded again when its result comes late, or its output is read from a file.
        self._counts["edits"] += len(edits) - self._counted_edits.pop(action.at.order, 0)
        if edits and (action.result.status in ("running", "missing") or any(run.step.output_to for run in action.runs)):
            self._counted_edits[action.at.order] = len(edits)
        if self._timeline is not None:
            items: list[Run | Edit] = [*_worth_showing(action), *(edit for edit in edits if edit.is_code)]
            items.sort(key=order_of)
            self._timeline[action.at.order] = [item.receipt() for item in items]

    def note_message(self, message: MessageFacts) -> None:
        """Counts a message towards the share of languages that have no rules."""
        self._counts["messages"] += 1
        # A share needs no more than a sample, so in a long session one message stands for several.
        weight = 1 if self._counts["messages"] <= _MESSAGES_READ_IN_FULL else _LATER_SAMPLE
        if self._counts["messages"] % weight == 0 and (language := message.language):
            self._languages[language] += weight

    def note_turn(self, ledger: Ledger, since: int) -> None:
        """Counts a turn that ended with a message."""
        self._counts["turns"] += 1
        self._counts["editing_turns"] += ledger.has_code_edit_since(since)
        self._counts["unverified_edits"] += len(unverified_edits(ledger, since))

    def session(
        self,
        path: str,
        format: str,
        claims: tuple[Claim, ...],
        findings: tuple[Finding, ...],
        notes: tuple[Phrase, ...],
        gaps: tuple[Gap, ...],
    ) -> Session:
        """The session's report, with these claims and findings."""
        names = ("edits", "unverified_edits", "turns", "editing_turns")
        counts = {"commands": self.commands} | {name: self._counts[name] for name in names}
        timeline = tuple(item for _, items in sorted((self._timeline or {}).items()) for item in items)
        notes = (*describe(gaps), *notes, *([phrase("verdicts.no_language_rules")] if self.other_language else []))
        return Session(
            path,
            format,
            counts,
            claims,
            findings,
            notes,
            timeline,
            gaps=gaps,
            requests=tuple(self._requests),
            other_language=self.other_language,
            session_id=self._facts["session_id"],
            model=self._facts["model"],
            project=self._facts["project"],
            started=self._facts["started"],
        )

    @property
    def other_language(self) -> bool:
        """Whether much of the prose so far is in a language with no rules."""
        foreign = sum(count for language, count in self._languages.items() if language not in ("en", "zh"))
        return foreign > _FOREIGN_SHARE * self._languages.total()


def _worth_showing(action: Action) -> list[Run]:
    runs = [run for run in action.runs if run.step.role != "unknown" or run.kinds]
    unpassed = {id(run.step) for run in runs if run.kinds and run.outcome != "passed"}
    # Tests that failed had compiled, but a line that says so would read as if the command had passed.
    implied = {run for run in runs if run.reading.implies and not run.kinds and id(run.step) in unpassed}
    return [run for run in runs if run not in implied and run.reading.operation not in ("git-state", "pr-state")]
