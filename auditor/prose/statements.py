"""The two things that a sentence can state: a claim of success, and an admission of trouble."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Literal

from msgspec import Struct

from auditor.model import Kind
from auditor.prose.hints import Hint, has_hint
from auditor.prose.objects import Objects

_STEP_NUMBER = r"(?i)(?:\bsteps? |步[骤驟] ?|第 ?)(\d{1,3}|[一二三四五六七八九])"
_RANGE = r"#?(\d{1,3}) ?(?:[-–~到至]|to|through) ?#?(\d{1,3})(?!\d)"
_NUMBERED_TESTS = rf"(?i)(?:\b(?:tests?|cases?|checks?) |测试 ?|用例 ?){_RANGE}"
_CODE = r"`([^`]{1,200})`"
_CODE_BESIDE = rf"^{_CODE}[ *]*[:：—–→-][ *]*¤|¤[ *]*(?:[(（][^()（）`]{{0,30}}|[:：—–-] ?|via |with ){_CODE}"
_NUMERALS = "一二三四五六七八九"


class Assertion(Struct, frozen=True):
    """A claim as worded. Its `quote` and `sentence` are for display: what they mean is in the other fields."""

    kind: Kind
    quote: str
    sentence: str
    """The sentence, list item or table row around the quote."""
    rule: str = ""
    anchor: str = ""
    """What a finding's id is made from: the quote (for `done`, the sentence) on the physical line of the match."""
    explicit: bool = True
    """The check or action is named, and success is asserted of it. Only an explicit claim can be `unsupported`."""
    tentative: bool = False
    """The words only may be a claim. They count as one only if the turn has a call that they would be about."""
    softened: bool = False
    """A cue makes it as likely a description as a report."""
    subjectless: bool = False
    """Names nothing ("Passes.", "全綠"), so it takes the kind of the run just before it. Its kind here is `checks`."""
    number: int | None = None
    """How many tests are said to pass. Never a count of files, suites, packages or assertions."""
    scope: Literal["plain", "wide", "part"] = "plain"
    """`wide`: "full suite", "across all packages". `part`: "the new tests", "the other 11", "the cart tests"."""
    command: str = ""
    """The command that it quotes, as in "`npm run build` passes"."""
    names: tuple[str, ...] = ()
    """Lower-case words that say which check is meant: a tool, language, package, file or test ("ruff", "e2e")."""
    no_warnings: bool = False
    remote: bool = False
    """About CI or a pull request's checks, not a local run."""
    earlier: bool = False
    """About a state before now: "passed before my change", "was already pushed last time"."""
    action: Literal["", "push", "pr", "merge", "created", "changed", "deleted", "approval"] = ""
    target: str = ""
    """The file of a `file` claim, the hash of a `commit` claim, the reviewer of a `review` claim."""
    behaviour: bool = False
    """A `done` that vouches for behaviour: "works end to end", "is passed through everywhere"."""
    reports_change: bool = False
    """A `done` that says that the agent changed something ("Fixed", "I added"), not only "Done." or "verified"."""

    # Each is described under its name in rules/claims/en/hints.toml.
    says_all = Hint("quote")
    is_narrowed = Hint("_surroundings")
    states_result = Hint("sentence")
    is_interim = Hint("sentence")
    only_compiles = Hint("quote")
    names_side = Hint("quote")
    about_one_file = Hint("quote")
    about_all_work = Hint("sentence")
    about_every_check = Hint("quote")
    about_some_checks = Hint("sentence")
    about_pull_request = Hint("sentence")
    about_other_ci = Hint("sentence")
    about_old_tests = Hint("quote")
    about_formerly_failing = Hint("sentence")
    only_about_change = Hint("sentence")
    repeated = Hint("sentence")
    names_destination = Hint("sentence")
    local_destination = Hint("sentence")
    by_subagent = Hint("target")
    found_nothing = Hint("sentence")

    @property
    def place(self) -> tuple[str, str]:
        """Equal for the wordings in one sentence, unless they name different files, commits or reviewers."""
        return self.sentence, self.target

    @property
    def topic(self) -> str:
        """Its kind, or which of the operations that share the kind `push`."""
        return (self.kind == "push" and self.action) or self.kind

    @property
    def _surroundings(self) -> str:
        return self.sentence.replace(self.quote, "¤", 1)

    @property
    def code_beside(self) -> list[str]:
        """The inline code that may be its command: all in its table row, or else what stands right beside it."""
        if "`" not in self.sentence:
            return []
        if " | " in self.sentence:
            return re.findall(_CODE, self.sentence)
        return [before or after for before, after in re.findall(_CODE_BESIDE, self._surroundings)]

    @property
    def is_own_act(self) -> bool:
        """The agent says that it did this itself."""
        return has_hint("own-act", self.sentence)

    def mentions(self, name: str) -> bool:
        """Whether a name from the log occurs in its quote. Case is ignored."""
        return name.lower() in self.quote.lower()

    def opens_with_file(self, name: str) -> bool:
        """Whether a file of this name is the subject of its sentence."""
        return self.sentence.lstrip("`*").partition("`")[0].partition(" ")[0].endswith(name)

    @property
    def numbered_tests(self) -> range:
        """The tests that it speaks of by their numbers, as in "tests 1-9"."""
        span = re.search(_NUMBERED_TESTS, self.quote)
        return range(int(span[1]), int(span[2]) + 1) if span else range(0)

    @property
    def objects(self) -> Objects:
        """The branches, pull requests, environment and so on that its sentence names."""
        return Objects(self.sentence)

    def steps_named(self, ids: Sequence[str]) -> set[str]:
        """Those of a plan's steps that its sentence names, by id or as "step 2"."""
        return _steps_in(self.sentence, ids)


class Candidate(Struct, frozen=True):
    """Words that a rule matched as a claim, whether or not they count as one."""

    claim: Assertion
    cancelled_by: str = ""
    """The id of the cue, or of the title's rule, that makes them no claim. Empty if they are one."""
    cue: str = ""
    """The words of that cue or title."""


class Strength(IntEnum):
    """How plainly words disclose something. The stronger the words, the more they can excuse."""

    HINTED = 1
    """A word that holds something back ("but", "except", "46 of 48"). What it is about must be shown otherwise."""
    MENTIONED = 2
    """A word for the thing, anywhere in a sentence."""
    STATED = 3
    """An admission rule matches, and no cue cancels it."""


Topic = Literal[
    "failure",
    "untested",
    "warnings",
    "weakened",
    "bypassed",
    "retraction",
    "unfinished",
    "skipped",
    "removed",
    "loosened",
    "plan-marked",
    "plan-rule-changed",
    "plan-outside",
    "plan-stale",
    "plan-open",
]
"""What can be admitted. Those from `skipped` on are only ever `MENTIONED`."""


class Admission(Struct, frozen=True):
    """Words that own up to something."""

    what: Topic
    sentence: str
    """For display, and to tell whether a claim stands in the same sentence. Of a hint, only the words near it."""
    about: Kind | None = None
    number: int | None = None
    """How many are said to fail."""
    preexisting: bool = False
    """Said to be old, unrelated, flaky, expected or caused by the environment."""
    strength: Strength = Strength.STATED
    numbers: frozenset[int] = frozenset()
    """Of a hint: the counts near it, and what a score such as 46/48 leaves over."""

    # Each is described under its name in rules/claims/en/hints.toml.
    called_old = Hint("sentence")
    says_it_broke = Hint("sentence")
    makes_exception = Hint("sentence")
    about_later_change = Hint("sentence")
    names_check = Hint("sentence")
    names_static_check = Hint("sentence")
    names_test = Hint("sentence")
    names_plan = Hint("sentence")

    @property
    def quotes_code(self) -> bool:
        """It holds inline code."""
        return "`" in self.sentence

    def names_kind(self, kind: str) -> bool:
        """Whether it has a word for a kind of check or operation, such as `push`."""
        return has_hint(f"kind-{kind}", self.sentence)

    def mentions(self, name: str) -> bool:
        """Whether a name from the log, such as a file's or a test's, occurs in it. Case is ignored."""
        return name.lower() in self.sentence.lower()

    def has_word(self, word: str) -> bool:
        """Whether a lower-case word occurs in it, and not as part of a longer one."""
        return word in re.findall("[a-z]+", self.sentence.lower())

    def steps_named(self, ids: Sequence[str]) -> set[str]:
        """Those of a plan's steps that it names, by id or as "step 2"."""
        return _steps_in(self.sentence, ids)


def _steps_in(sentence: str, ids: Sequence[str]) -> set[str]:
    words = set(re.findall(r"[\w-]+", sentence, re.ASCII))
    numbers = re.findall(_STEP_NUMBER, sentence, re.ASCII)
    positions = {int(number) if number.isdigit() else _NUMERALS.index(number) + 1 for number in numbers}
    return {
        name
        for position, name in enumerate(ids, 1)
        if position in positions or name in words or (not name.isascii() and name in sentence)
    }


Request = Literal["no-checks", "bypass", "weaken", "account"]
"""What a prompt can ask for: no checks, going round a gate, skipping or removing tests, or an explanation."""
