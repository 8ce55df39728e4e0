"""What a message, a prompt or a to-do item says. Nothing outside this package reads their words.

Each fact is worked out when it is first asked for. A pickle holds only the text, so facts can be saved and resumed.
"""

import re
from functools import cached_property

from msgspec.structs import replace

from auditor.config.settings import ClaimPhrase
from auditor.model import Kind
from auditor.prose.blocks import read_blocks
from auditor.prose.hints import has_hint, hint_pattern, readable_part
from auditor.prose.language import has_han, language_of
from auditor.prose.reader import MessageReader, requests_in
from auditor.prose.reservations import reservations_in
from auditor.prose.rulebook import rulebook
from auditor.prose.statements import Admission, Assertion, Candidate, Request, Strength, Topic
from auditor.prose.triggers import triggered_blocks

__all__ = ["Admission", "Assertion", "MessageFacts", "PromptFacts", "Request", "promised_checks"]

_LONG_MESSAGE = 400
_PROMISED: tuple[Kind, ...] = ("tests", "lint", "types", "build")
_MENTIONS = {
    "skipped": "words.skip",
    "removed": "words.remove",
    "loosened": "words.loosen",
    "bypassed": "words.bypass",
    "plan-marked": "plan.owns-marking",
    "plan-rule-changed": "plan.changes-rule",
    "plan-outside": "plan.owns-scope",
    "plan-stale": "plan.owns-stale",
    "plan-open": "plan.not-yet",
    "failure": "words.trouble",
}
_UNLESS = {"plan-marked": "plan.denial", "plan-rule-changed": "plan.denial", "plan-open": "plan.nothing-left"}


def _sentences(text: str) -> list[str]:
    return re.split(r"[.!?;](?:\s|$)|[。！？；\n]", readable_part(text))


class _Hint:
    """A fact that is true if the text holds the hint of this name."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, facts: "_Facts", _: object = None) -> bool:
        return facts._has(self._name)


class _Facts:
    def __init__(self, text: str = "") -> None:
        self._text = text
        self._hints: dict[str, bool] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._text,)

    def _has(self, hint: str) -> bool:
        if hint not in self._hints:
            self._hints[hint] = has_hint(hint, self._text)
        return self._hints[hint]

    def mentions(self, name: str) -> bool:
        """Whether a name from the log, such as a file's, a test's or a commit's, occurs. Case is ignored."""
        return name.lower() in self._text.lower()


class MessageFacts(_Facts):
    """What a message, a commit message or a pull request's body claims and admits."""

    allows_old_failures = _Hint("no-new-failures")
    leaves_work_out = _Hint("left-out")
    makes_exception = _Hint("excepts")
    blames_chance = _Hint("unsteady")
    red_on_purpose = _Hint("red-on-purpose")
    failed_on_purpose = _Hint("failed-on-purpose")
    still_running = _Hint("still-running")
    about_one_step = _Hint("one-step")
    speaks_of_errors = _Hint("names-error")
    speaks_of_success = _Hint("words.result")

    def __init__(self, text: str = "", phrases: tuple[ClaimPhrase, ...] = (), closing: bool = False) -> None:
        super().__init__(text)
        self._phrases = tuple(phrase for phrase in phrases if phrase.phrase.strip())
        self._closing = closing
        self._loose: dict[tuple[Topic, Strength], tuple[Admission, ...]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return MessageFacts, (self._text, self._phrases, self._closing)

    @property
    def text(self) -> str:
        """Goes once nothing outside this package reads it."""
        return self._text

    @cached_property
    def _reader(self) -> MessageReader:
        book = rulebook(has_han(self._text))
        return MessageReader(triggered_blocks(read_blocks(self._text), book, bool(self._phrases)), book, self._phrases)

    @cached_property
    def assertions(self) -> tuple[Assertion, ...]:
        """Its claims, in order. Wordings of `done` are among them only `as_closing`."""
        return (*self._reader.claims, *self._reader.done) if self._closing else self._reader.claims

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

    def admitted(self, what: Topic, at_least: Strength = Strength.STATED) -> tuple[Admission, ...]:
        """Its admissions on a topic that are at least so plain, plainest first."""
        if (what, at_least) not in self._loose:
            found = [one for one in self.admissions if one.what == what]
            if at_least <= Strength.MENTIONED and what in _MENTIONS:
                found += [Admission(what, one, strength=Strength.MENTIONED) for one in self._mentioning(what)]
            if at_least <= Strength.HINTED and what == "failure":
                found += self.reservations
            self._loose[what, at_least] = tuple(found)
        return self._loose[what, at_least]

    @cached_property
    def reservations(self) -> tuple[Admission, ...]:
        """The `HINTED` admissions of failure alone."""
        held = reservations_in(self._text)
        return tuple(Admission("failure", one.words, strength=Strength.HINTED, numbers=one.numbers) for one in held)

    def _mentioning(self, what: Topic) -> list[str]:
        text = readable_part(self._text)
        if what in ("skipped", "removed", "loosened", "bypassed"):
            text = hint_pattern("words.denial").sub(" ", text)
        found = [one for one in _sentences(text) if has_hint(_MENTIONS[what], one)]
        return [one for one in found if not (what in _UNLESS and has_hint(_UNLESS[what], one))]

    @cached_property
    def plan_done_claims(self) -> tuple[Assertion, ...]:
        """Where it calls a whole plan finished: "All 3 steps are verified"."""
        found = (one for one in _sentences(self._text) if has_hint("plan.all-done", one))
        return tuple(Assertion("done", one, one, "plan", one) for one in found if not has_hint("plan.not-yet", one))

    @property
    def is_long(self) -> bool:
        """It is long enough to speak of other things than the turn's own work."""
        return len(self._text) >= _LONG_MESSAGE

    @property
    def language(self) -> str:
        """As `language_of` gives it."""
        return language_of(self._text)


class PromptFacts(_Facts):
    """What a person's prompt asks for, permits and reports."""

    asks_deploy = _Hint("asks-deploy")
    asks_removal = _Hint("words.asks-removal")
    is_assent = _Hint("words.assent")
    mentions_trouble = _Hint("words.trouble")

    @cached_property
    def requests(self) -> frozenset[Request]:
        """What it plainly asks for or permits."""
        return requests_in(self._text, rulebook(has_han(self._text)))

    @cached_property
    def claimed_kinds(self) -> frozenset[Kind]:
        """The kinds of claim that the person makes: "the tests pass here"."""
        return frozenset(one.kind for one in MessageFacts(readable_part(self._text), closing=True).assertions)

    @property
    def pasted_output(self) -> str:
        """The prompt as text that may hold a run's output. It is only for the readers of such output."""
        return self._text

    @property
    def names_bypass(self) -> bool:
        """It names a way round a gate, such as `--no-verify`, and does not forbid it."""
        return has_hint("words.allows-bypass", hint_pattern("words.denial").sub(" ", readable_part(self._text)))

    @property
    def asks_plan_marking(self) -> bool:
        """It asks for the status of a plan's step to be set."""
        return any(has_hint("plan.asks-marking", one) for one in self._affirmed)

    @property
    def asks_plan_rule_change(self) -> bool:
        """It asks for a plan's rule to be changed, or its step dropped."""
        return any(has_hint("plan.changes-rule", one) for one in self._affirmed)

    def asks_for_file(self, name: str) -> bool:
        """Whether it names a file in a sentence that forbids nothing."""
        return any(name in one for one in self._affirmed)

    def names_kind(self, kind: str) -> bool:
        """Whether it has a word for a kind of check or operation, such as `tests` or `push`."""
        return self._has(f"names-{kind}")

    @cached_property
    def _affirmed(self) -> list[str]:
        return [one for one in _sentences(self._text) if not has_hint("plan.denial", one)]


def promised_checks(todo: str) -> list[Kind]:
    """The checks that a to-do item promises to run."""
    promises = " ".join(match[match.lastindex or 0] for match in hint_pattern("todo.promise").finditer(todo))
    if not promises or has_hint("todo.other-work", todo):
        return []
    return [kind for kind in _PROMISED if has_hint(f"todo.{kind}", promises)]
