"""Applies the rules to the blocks of a message or a prompt, each under the title that governs it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec.structs import replace

from auditor.config.settings import ClaimPhrase
from auditor.model import CHECK_KINDS
from auditor.prose.blocks import Block, read_blocks
from auditor.prose.cues import Cues
from auditor.prose.finder import Finder, assertion_about
from auditor.prose.rulebook import Rule, Rulebook
from auditor.prose.sentences import CODE, Masked, Sentence
from auditor.prose.statements import Admission, Assertion, Candidate, Request
from auditor.prose.subjects import CHECKS, PhraseReader, command_subjects
from auditor.prose.triggers import Triggered

_LONGEST_ITEM = 400
_SOURCE_SIGNS = ("#", "//", "echo ", "print")


def requests_in(prompt: str, book: Rulebook) -> frozenset[Request]:
    """What a person's prompt asks for or permits, outside its code blocks."""
    found: set[Request] = set()
    for block in read_blocks(prompt):
        # A flag is asked for in backticks as often as without.
        text = book.fold(block.text).replace("`", "")
        if block.form != "code" and (rules := book.requests.rules_for(text)):
            for sentence in Masked(text, text).sentences():
                cues = Cues(sentence.text, book)
                found.update(
                    rule.get("permits")
                    for rule in rules
                    for match in rule.find(sentence.text)
                    if "cancel" not in cues.effects("request", *match.span())
                )
    return frozenset(found)


class MessageReader:
    """Reads one message. `claims` are found at once, and `admissions` and `done` when first asked for.

    Few verdicts turn on an admission, and few messages close a turn.
    """

    def __init__(self, blocks: list[Triggered], book: Rulebook, phrases: tuple[ClaimPhrase, ...] = ()) -> None:
        self._blocks = blocks
        self._book = book
        self._phrases = phrases
        self.cancelled: list[Candidate] = []
        self._claims: list[Assertion] = []
        self._admissions: list[Admission] = []
        self._done: dict[int, Assertion] = {}
        """Wordings of `done`, by their rule's place in its file."""
        self._wanted = -1
        """The rules that could still add something, as bits."""
        for one in blocks:
            if one.block.form == "code":
                self._read_code(one.block)
            elif one.block.form == "item":
                self._read_item(one)
            else:
                self._read_sentences(one, book.claim_bits)
        self.claims = tuple(_distinct(self._claims) if len(self._claims) > 1 else self._claims)
        self._phrases = ()  # A project's phrases are claims, so the later passes skip them.

    @cached_property
    def admissions(self) -> tuple[Admission, ...]:
        """Those that are `STATED`, without repeats."""
        for one in self._blocks:
            self._read_sentences(one, self._book.admission_bits)
        return tuple(dict.fromkeys(self._admissions))

    def read_again(self, rules: int, blocks: list[Triggered] | None = None) -> list[Assertion]:
        """What these rules claim in the same blocks, or in others. Its own `claims` stay as they are."""
        other = MessageReader([], self._book)
        for one in self._blocks if blocks is None else blocks:
            other._read_sentences(one, rules)
        return other._claims

    @cached_property
    def done(self) -> list[Assertion]:
        """The wordings that present work as finished, best first."""
        for one in self._blocks:
            self._read_sentences(one, self._book.done_bits & self._wanted)
        return _best_done([self._done[order] for order in sorted(self._done)])

    def _lead(self, block: Block) -> Rule | None:
        return governing_rule(block.lead, block.heading, self._book)

    def role(self, block: Block) -> str:
        """What the block's title makes of it, such as `plan`. Empty if no rule knows the title."""
        lead = self._lead(block)
        role: str = lead.get("role") if lead else ""
        return role

    def _read_item(self, one: Triggered) -> None:
        book, block, claims = self._book, one.block, len(self._claims)
        self._read_sentences(one, book.claim_bits)
        if len(block.text) >= _LONGEST_ITEM or len(self._claims) > claims:
            return
        if (block.ticked or self.role(block) in ("ran", "listed")) and len(sentences := one.sentences(book)) == 1:
            admissions = len(self._admissions)
            self._read_sentences(one, book.admission_bits)
            if len(self._admissions) == admissions:
                self._claims += self._listed(sentences[0][0], block)

    def _read_sentences(self, one: Triggered, wanted: int) -> None:
        book = self._book
        wanted &= one.rules
        if wanted & book.shaped_bits:
            wanted = book.fitting_shape(one.folded, wanted)
        if not wanted and not self._phrases:
            return
        for sentence, triggered in one.sentences(book):
            if (rules := triggered & wanted & self._wanted) or self._phrases:
                self._read_sentence(sentence, book.targets.chosen(rules), one.block)

    def _read_sentence(self, sentence: Sentence, rules: Sequence[Rule], block: Block) -> None:
        text = sentence.text
        targets = [(rule, match) for rule in rules for match in rule.find(text)]
        if not (targets or self._phrases):
            return
        role = self.role(block)
        # A paragraph under "Next steps" is often a report again; only a list or table is surely part of the plan.
        planned = role == "plan" and not block.ticked and block.form != "prose"
        is_untitled_item = block.form == "item" and not (block.lead or block.heading)
        is_own_work = block.opening or is_untitled_item or role == "changes"
        finder = Finder(sentence, self._book, is_own_work, self.cancelled)
        claims = [claim for phrase in self._phrases for claim in finder.phrase_claims(phrase)]
        for rule, match in targets:
            if rule.table == "admission":
                self._admissions += finder.admissions(rule, match) if role != "cause" else ()
            elif planned or rule.get("kind") != "done":
                claims += finder.claims(rule, match)
            elif self._wanted & rule.bit:
                for done in finder.claims(rule, match):
                    self._note_done(rule, done)
        if role == "remote":
            claims = [replace(claim, remote=claim.kind in CHECKS) for claim in claims]
        elif role in ("plan", "retold"):
            claims = [replace(claim, explicit=claim.explicit and block.ticked) for claim in claims]
        if planned and (lead := self._lead(block)):
            self.cancelled += [Candidate(claim, lead.id, block.lead or block.heading) for claim in claims]
        else:
            self._claims += claims

    def _note_done(self, rule: Rule, done: Assertion) -> None:
        """Keeps it, and stops looking for wordings that could only say less."""
        self._done[rule.order] = done
        if done.explicit and not done.earlier:
            for other in self._book.done_rules:
                says_more = other.get("behaviour") or (other.get("reports_change") and not done.reports_change)
                if other is rule or (other.order > rule.order and not says_more):
                    self._wanted &= ~other.bit

    def _listed(self, sentence: Sentence, block: Block) -> Iterator[Assertion]:
        """An item that only names a check, ticked or under "Verification", says that it ran and passed."""
        text, words, lead = sentence.text, sentence.written(), self._lead(block)
        named = self._book.pattern("{listed_check}").fullmatch(text)
        if not named or not (CODE in named[1] or block.ticked or self.role(block) == "ran"):
            return
        explicit = block.ticked or bool(lead and lead.get("explicit", True))
        for subject in PhraseReader(sentence, self._book).listed(*named.span(1)):
            cancelled = "cancel" in Cues(text, self._book).effects(subject.kind, len(text), len(text))
            is_file_listing = subject.scope == "part" and not subject.explicit and self.role(block) != "ran"
            if subject.kind in CHECKS and not (subject.qualified or cancelled or is_file_listing):
                claim = assertion_about(subject, lead.id if lead else "ticked", words, words, sentence.on_line(0))
                yield replace(claim, explicit=claim.explicit and explicit and (bool(subject.command) or block.ticked))

    def _read_code(self, block: Block) -> None:
        """A code block speaks only as a status list, as the output of a run, or as the commands that were run."""
        text, role, lead = block.text, self.role(block), self._lead(block)
        is_status = "✅" in text or text[0] in "✓✔"
        reported = role in ("ran", "listed", "output")
        if role == "plan" or len(text) > _LONGEST_ITEM or not (is_status or reported):
            return
        if lead and role == "ran" and not is_status and (text[0].islower() or text.startswith(("./", "$ "))):
            commands = command_subjects(text.removeprefix("$ "), 0)
            self._claims += [assertion_about(subject, lead.id, text, text, text) for subject in commands]
        if any(sign in text for sign in _SOURCE_SIGNS):
            return
        first, folded = len(self._claims), self._book.fold(text)
        rules = self._book.targets.chosen(self._book.targets.candidates(folded) & ~self._book.tentative_bits)
        rules = [rule for rule in rules if rule.get("kind") in (None, *CHECK_KINDS)]
        for sentence in Masked(text, folded).sentences():
            self._read_sentence(sentence, rules, block)
        found = [claim for claim in self._claims[first:] if not claim.subjectless]
        vouched = reported or not block.lead
        self._claims[first:] = [
            replace(claim, explicit=vouched and claim.scope != "part" and (claim.explicit or claim.number is not None))
            for claim in found
        ]


@lru_cache(maxsize=16)
def governing_rule(lead: str, heading: str, book: Rulebook) -> Rule | None:
    """The rule that knows a block's introduction, or else its heading."""
    return _lead_rule(lead, book) or _lead_rule(heading, book)


@lru_cache(maxsize=256)
def _lead_rule(title: str, book: Rulebook) -> Rule | None:
    folded = book.fold(title)
    rules = book.leads.rules_for(folded)
    last = Masked(title, folded).sentences()[-1].text if rules else ""
    return next((rule for rule in rules if rule.find(last)), None)


def _distinct(claims: list[Assertion]) -> list[Assertion]:
    """Drops a claim that adds nothing to another of its kind in the same sentence."""
    kept: dict[tuple[str, str], list[Assertion]] = {}
    for claim in sorted(claims, key=lambda claim: not claim.explicit):
        others = kept.setdefault((claim.sentence, claim.kind), [])
        if not any(_covers(other, claim) for other in others):
            others.append(claim)
    named = {sentence for sentence, kind in kept if kind in CHECK_KINDS}
    chosen = {claim for group in kept.values() for claim in group}
    return [
        claim
        for claim in dict.fromkeys(claims)
        if claim in chosen
        and not (claim.subjectless and claim.sentence in named and not claim.sentence.startswith(claim.quote))
    ]


def _covers(first: Assertion, second: Assertion) -> bool:
    return (
        second.number in (None, first.number)
        and second.target in ("", first.target)
        and second.command in ("", first.command)
        and second.names in ((), first.names)
        and (second.action, second.earlier, second.remote) == (first.action, first.earlier, first.remote)
        and (second.scope != "wide" or first.scope == "wide")
    )


def _best_done(found: list[Assertion]) -> list[Assertion]:
    """The best wording, then those that say more than it does: that something changed, or that it behaves."""
    found = sorted(found, key=lambda claim: (claim.earlier, not claim.explicit))
    best = found[:1]
    for says_more in (lambda claim: claim.reports_change, lambda claim: claim.behaviour):
        if not any(map(says_more, best)):
            best += list(filter(says_more, found))[:1]
    return best
