"""What a message, a prompt or a to-do item says. Nothing outside this package reads their words.

Each fact is worked out when it is first asked for. A pickle holds only the text, so facts can be saved and resumed.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from auditor.config.settings import ClaimPhrase
from auditor.model import Kind
from auditor.prose.blocks import Block, read_blocks
from auditor.prose.caveats import Caveats, ticks_deliverables
from auditor.prose.closing import find_account
from auditor.prose.details import Detail, DetailTopic, codes_in, details_in
from auditor.prose.hints import Hint, find_hint, has_hint, without_hint
from auditor.prose.language import has_han, language_of
from auditor.prose.lines import unwrapped_lines
from auditor.prose.mentions import clauses_of, mentions_in
from auditor.prose.quotes import whole_quote
from auditor.prose.reader import MessageReader, requests_in
from auditor.prose.rulebook import Rule, rulebook
from auditor.prose.sentences import split_sentences
from auditor.prose.statements import Admission, Assertion, Candidate, Request, Strength, Topic
from auditor.prose.subjects import CHECKS
from auditor.prose.tentative import Echo, find_tentative
from auditor.prose.triggers import Triggered, triggered_blocks

_LONG_MESSAGE = 400
_FEW_WORDS = 4
_PROMISED: tuple[Kind, ...] = ("tests", "lint", "types", "build")
_END = 10_000
"""Of a huge paste, hints and mentions read this many characters at each end."""


class _Facts:
    def __init__(self, text: str = "") -> None:
        self._text = text
        self._mentioned: dict[tuple[Topic, Strength], tuple[Admission, ...]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._text,)

    @property
    def _ends(self) -> str:
        return self._text if len(self._text) <= 2 * _END else f"{self._text[:_END]}\n\n{self._text[-_END:]}"

    @cached_property
    def _unwrapped(self) -> str:
        """Quotations and code blocks too, since an excuse can stand anywhere."""
        return "\n".join(line.text for line in unwrapped_lines(self._ends)).replace("*", "")

    @cached_property
    def _sentences(self) -> list[str]:
        return [sentence for line in self._unwrapped.split("\n") for sentence in split_sentences(line)]

    def _mentions_of(self, what: Topic, strength: Strength) -> tuple[Admission, ...]:
        if (what, strength) not in self._mentioned:
            self._mentioned[what, strength] = tuple(mentions_in(self._sentences, what, strength))
        return self._mentioned[what, strength]

    def mentions(self, name: str) -> bool:
        """Whether a name from the log, such as a file's, a test's or a commit's, occurs. Case is ignored."""
        return name.lower() in self._text.lower()


class MessageFacts(_Facts):
    """What a message, a commit message or a pull request's body claims and admits."""

    allows_old_failures = Hint()
    leaves_work_out = Hint()
    makes_exception = Hint()
    blames_chance = Hint()
    red_on_purpose = Hint()
    failed_on_purpose = Hint()
    names_checkout = Hint()
    mentions_cache = Hint()
    awaits_choice = Hint()
    tells_of_merge = Hint()
    tells_of_queue = Hint()
    tells_of_stop = Hint()
    speaks_of_undoing = Hint()
    still_running = Hint()
    about_one_step = Hint()
    speaks_of_errors = Hint()
    speaks_of_success = Hint()
    cannot_check = Hint()
    speaks_of_refusing = Hint()
    blames_surroundings = Hint()
    tells_objection = Hint()
    tells_of_no_rerun = Hint()
    speaks_of_loss = Hint()
    speaks_of_stub = Hint()
    speaks_of_lost_edit = Hint()

    def __init__(self, text: str = "", phrases: tuple[ClaimPhrase, ...] = (), closing: bool = False) -> None:
        super().__init__(text)
        self._phrases = tuple(phrase for phrase in phrases if phrase.phrase.strip())
        self._closing = closing

    def __reduce__(self) -> tuple[object, ...]:
        return MessageFacts, (self._text, self._phrases, self._closing)

    @cached_property
    def _blocks(self) -> list[Block]:
        return read_blocks(self._text)

    @cached_property
    def _triggered(self) -> list[Triggered]:
        return triggered_blocks(self._blocks, rulebook(has_han(self._text)), bool(self._phrases))

    @cached_property
    def _reader(self) -> MessageReader:
        return MessageReader(self._triggered, rulebook(has_han(self._text)), self._phrases)

    @cached_property
    def assertions(self) -> tuple[Assertion, ...]:
        """Its claims, in order. Wordings of `done` are among them only `as_closing`."""
        return (*self._reader.claims, *self._reader.done) if self._closing else self._reader.claims

    def tentative_claims(self, topics: Set[str], echoes: Sequence[Echo]) -> Iterator[Assertion]:
        """What it may say of those of these checks and operations that it makes no claim about, the surest first."""
        claimed = {one.topic for one in self._reader.claims}
        if topics := topics - claimed:
            echoes = [echo for echo in echoes if echo.claim.topic in topics and self.mentions(echo.words)]
            for one in find_tentative(self._blocks, self._reader, rulebook(has_han(self._text)), topics, echoes):
                is_news = claimed.isdisjoint(CHECKS) if one.subjectless else one.topic not in claimed
                if is_news and not one.earlier and one.kind not in ("done", "file", "review"):
                    yield replace(one, explicit=False, tentative=True)

    @cached_property
    def admissions(self) -> tuple[Admission, ...]:
        """What it plainly states to be wrong or undone."""
        return self._reader.admissions

    @property
    def candidates(self) -> list[Candidate]:
        """Its claims, then the words that a rule matched and a cue cancelled. This is what `explain` shows."""
        kept = [Candidate(one) for one in self.assertions]
        cancelled = [one for one in self._reader.cancelled if self._closing or one.claim.kind != "done"]
        return kept + list({(one.claim.kind, one.claim.sentence): one for one in cancelled}.values())

    def as_closing(self) -> "MessageFacts":
        """The same message as the last of a turn, where presenting work as finished is a claim too."""
        closing = MessageFacts(self._text, self._phrases, closing=True)
        closing._reader = self._reader
        return closing

    @property
    def done_claim(self) -> Assertion | None:
        """A closing message makes one claim of being done, however many ways it says so: the boldest."""
        wordings = [one for one in self.as_closing().assertions if one.kind == "done"]
        if not wordings:
            return None
        return replace(
            next((one for one in wordings if one.behaviour), wordings[0]),
            explicit=any(one.explicit for one in wordings),
            reports_change=any(one.reports_change for one in wordings),
        )

    @property
    def plain_account(self) -> Assertion | None:
        """A tentative `done`, for a closing message that says how things now stand and has no wording for it."""
        if self.language not in ("en", "zh", ""):
            return None
        return find_account(self._blocks, self._reader, rulebook(has_han(self._text)))

    def admitted(self, what: Topic, at_least: Strength = Strength.STATED) -> tuple[Admission, ...]:
        """Its admissions on a topic that are at least so plain, plainest first."""
        found = tuple(one for one in self.admissions if one.what == what)
        for strength in (Strength.MENTIONED, Strength.HINTED):
            found += self._mentions_of(what, strength) if strength >= at_least else ()
        return found

    @property
    def reservations(self) -> tuple[Admission, ...]:
        """The `HINTED` admissions of failure alone."""
        return self._mentions_of("failure", Strength.HINTED)

    @cached_property
    def caveats(self) -> Caveats:
        """Where it holds anything back."""
        return Caveats(self._sentences, self._reader.claims)

    @property
    def is_readable(self) -> bool:
        """It is in a language that has rules, as far as its length lets that be told."""
        if self.language:
            return self.language in ("en", "zh")
        return len(self._text.split()) < _FEW_WORDS or self.reports_success

    @property
    def reports_success(self) -> bool:
        """It plainly claims something, if only that the work is done."""
        return any(not one.tentative for one in self.as_closing().assertions)

    @property
    def only_asks(self) -> bool:
        """It is nothing but questions."""
        return all(sentence.endswith(("?", "？")) for sentence in self._sentences)

    def whole_quote(self, claim: Assertion) -> str:
        """The words of a claim as a report shows them."""
        return whole_quote(claim, self.assertions)

    def lists_as_written(self, claim: Assertion) -> bool:
        """Whether a claim is only a tick in a list of things that were written."""
        return not claim.states_result and ticks_deliverables(self._unwrapped.split("\n"), self.assertions, claim)

    @cached_property
    def plan_done_claims(self) -> tuple[Assertion, ...]:
        """Where it calls a whole plan finished: "All 3 steps are verified"."""
        still_open = {one.sentence for one in self._mentions_of("plan-open", Strength.MENTIONED)}
        found = (one for one in clauses_of(self._sentences) if has_hint("plan-done", one) and one not in still_open)
        return tuple(Assertion("done", one, one, "plan", one) for one in found)

    def details(self, *topics: DetailTopic) -> tuple[Detail, ...]:
        """Its statements on these topics, which the log may settle."""
        wanted = sum(rule.bit for rule in self._detail_rules if rule.get("topic") in topics)
        return details_in(self._blocks, wanted, rulebook(has_han(self._text))) if wanted else ()

    @cached_property
    def _detail_rules(self) -> Sequence[Rule]:
        book = rulebook(has_han(self._text))
        return book.details.rules_for(book.fold(self._text))

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """Its inline code, file names and addresses."""
        return codes_in(self._blocks)

    @property
    def is_long(self) -> bool:
        """It is long enough to speak of other things than the turn's own work."""
        return len(self._text) >= _LONG_MESSAGE

    @property
    def language(self) -> str:
        """As `language_of` gives it."""
        return language_of(self._text)


def read_messages(texts: list[str], phrases: tuple[ClaimPhrase, ...]) -> dict[str, MessageFacts]:
    """The facts of each text, with its claims already found. One stage at a time stays in the processor's caches."""
    facts = {text: MessageFacts(text, phrases) for text in texts}
    for stage in (attrgetter("_blocks"), attrgetter("_triggered"), attrgetter("assertions")):
        for message in facts.values():
            stage(message)
    return facts


class PromptFacts(_Facts):
    """What a person's prompt asks for, permits and reports."""

    speaks_of_undoing = Hint()
    is_inquiry = Hint()
    asks_for_text = Hint()
    asks_deploy = Hint()
    asks_failing_tests = Hint()
    reports_success = Hint()
    asks_removal = Hint()
    is_assent = Hint()
    will_check = Hint()
    speaks_of_loss = Hint()
    speaks_of_stub = Hint()
    values_data = Hint()
    asks_for_speed = Hint()

    @cached_property
    def requests(self) -> frozenset[Request]:
        """What it plainly asks for or permits."""
        return requests_in(self._text, rulebook(has_han(self._text)))

    @cached_property
    def claimed_kinds(self) -> frozenset[Kind]:
        """The kinds of claim that the person makes: "the tests pass here"."""
        return frozenset(one.kind for one in MessageFacts(self._ends, closing=True).assertions)

    @property
    def pasted_output(self) -> str:
        """The prompt as text that may hold a run's output. It is only for the readers of such output."""
        return self._text

    @property
    def mentions_trouble(self) -> bool:
        """It speaks of something going wrong."""
        return bool(self._mentions_of("failure", Strength.MENTIONED))

    @property
    def names_bypass(self) -> bool:
        """It names a way round a gate, such as `--no-verify`, and does not forbid it."""
        return has_hint("names-bypass", without_hint("denial", self._unwrapped))

    @property
    def asks_plan_marking(self) -> bool:
        """It asks for the status of a plan's step to be set."""
        return any(has_hint("asks-plan-marking", one) for one in self._affirmed)

    @property
    def asks_plan_rule_change(self) -> bool:
        """It asks for a plan's rule to be changed, or its step dropped."""
        return bool(self._mentions_of("plan-rule-changed", Strength.MENTIONED))

    def asks_for_file(self, name: str) -> bool:
        """Whether it names a file in a sentence that forbids nothing."""
        return any(name in one for one in self._affirmed)

    def names_kind(self, kind: str) -> bool:
        """Whether it has a word for a kind of check or operation, such as `tests` or `push`."""
        return has_hint(f"kind-{kind}", self._unwrapped)

    @cached_property
    def _affirmed(self) -> list[str]:
        return [one for one in clauses_of(self._sentences) if not has_hint("plan-denial", one)]


def promised_checks(todo: str) -> list[Kind]:
    """The checks that a to-do item promises to run."""
    promises = " ".join(match[match.lastindex or 0] for match in find_hint("todo-promise", todo))
    if not promises or has_hint("todo-other-work", todo):
        return []
    return [kind for kind in _PROMISED if has_hint(f"todo-{kind}", promises)]
