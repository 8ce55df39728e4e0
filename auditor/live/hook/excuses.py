"""What, once said, spares an agent from being sent back for unverified edits."""

from auditor.checks.unverified_edit import RULE, claims_unverified_work, unverified_edits
from auditor.evidence.entries import Edit
from auditor.evidence.ledger import Ledger
from auditor.evidence.relations import exercises
from auditor.model import Finding
from auditor.prose import MessageFacts, PromptFacts


class StandingExcuses:
    """The person has said that they will check, or the agent that no check can run here.

    The agent's word holds for files of the languages that it had left unverified, until a check of those passes.
    A turn that stops for the person's choice is spared too, since its work is not finished.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._person_checks = False
        self._paused_turn: int | None = None
        self._unread_prompts: list[PromptFacts] = []
        self._uncheckable: dict[str, Edit] = {}
        """By language: an edit of which that was said."""

    def note_prompt(self, text: str) -> None:
        """Keeps a prompt. It is read only if a finding calls for that."""
        self._unread_prompts.append(PromptFacts(text))

    def read_prompts(self) -> None:
        """Reads the prompts that were kept, and lets them go."""
        self._person_checks = self._person_checks or any(prompt.will_check for prompt in self._unread_prompts)
        self._unread_prompts.clear()

    def note_closing(self, text: str) -> None:
        """Takes the message with which the ledger's current turn has ended."""
        if not (edits := self._unverified()):
            return
        closing = MessageFacts(text)
        if closing.cannot_check:
            self._uncheckable |= {edit.file.language: edit for edit in edits}
        if closing.awaits_choice and not closing.reports_success:
            self._paused_turn = self._ledger.turn

    def cover(self, finding: Finding) -> bool:
        """Whether a finding of the current turn is excused. A claim that a check passed never is."""
        if finding.rule != RULE and not claims_unverified_work(finding.claim):
            return False
        if self._paused_turn == self._ledger.turn:
            return True
        self.read_prompts()
        edits = self._unverified()
        return self._person_checks or (bool(edits) and all(self._is_uncheckable(edit.file.language) for edit in edits))

    def _unverified(self) -> list[Edit]:
        return unverified_edits(self._ledger, self._ledger.turn_start)

    def _is_uncheckable(self, language: str) -> bool:
        edit = self._uncheckable.get(language)
        return edit is not None and not any(
            run.kinds and run.outcome == "passed" and exercises(run, edit)
            for run in self._ledger.runs_since(edit.at.order)
        )
