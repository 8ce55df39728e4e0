"""How far messages tell of a particular failure. The word "fail" somewhere excuses nothing."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum

from auditor.evidence.entries import Run
from auditor.model import Kind
from auditor.patterns import compiled
from auditor.prose import Admission, MessageFacts
from auditor.verdicts.decision import Statement

_NAME_PART = compiled(r"[\w-]{5,}")
_NAME_WORD = compiled(r"[a-z]{5,}")
_TROUBLE = ("failure", "untested", "retraction", "unfinished")
_COMMON_PARTS = frozenset({"tests", "test", "specs", "internal", "github", "packages", "example", "should"})


class Disclosure(IntEnum):
    """How closely the words fit a failure. Callers ask for a level or more."""

    NONE = 0
    TROUBLE = 1
    """Some trouble is admitted, of another check."""
    RELATED = 2
    """Trouble is admitted that may be of this check: "not finished", or fewer failures than there were."""
    HINTED = 3
    """Words that hold something back stand beside its count or its name: "2 left", "46/48"."""
    GENERAL = 4
    """A failure of this kind of check is admitted: "some tests fail"."""
    EXCUSED = 5
    """A failure of this kind of check is called old, unrelated or flaky."""
    IDENTIFIED = 6
    """It is admitted by name or by count."""


def disclosure(messages: Sequence[MessageFacts], run: Run, sentence: str = "") -> Disclosure:
    """How far the messages tell of the run's failure. With `sentence`, only that sentence's admissions count."""
    admissions = [one for message in messages for one in message.admissions if sentence in ("", one.sentence)]
    if identifies(admissions, run):
        return Disclosure.IDENTIFIED
    fitting = [one for one in admissions if one.what == "failure" and (not one.about or _about(one, run))]
    if understates(admissions, run):
        fitting = []
    if any(one.preexisting for one in fitting):
        return Disclosure.EXCUSED
    if any(one.about or one.number for one in fitting):
        return Disclosure.GENERAL
    if not sentence and any(_hints_at(message, run) for message in messages):
        return Disclosure.HINTED
    trouble = [one for one in admissions if one.what in _TROUBLE]
    if any(not run.kinds or one.about in (None, "done") or _about(one, run) for one in trouble):
        return Disclosure.RELATED
    return Disclosure.TROUBLE if trouble else Disclosure.NONE


def excused_earlier(said: Statement, run: Run) -> bool:
    """Whether an earlier message of the turn called this failure old or unrelated, perhaps of an earlier run."""
    failed = run.failed_count
    return any(
        (clock >= run.at.order and disclosure([message], run, one.sentence) >= Disclosure.EXCUSED)
        or names_failure(one.mentions, run)
        or (failed and failed > 1 and one.number == failed)
        for clock, message in said.earlier
        for one in message.admissions
        if one.what == "failure" and one.preexisting
    )


def admits_trouble(*messages: MessageFacts) -> bool:
    """Whether any trouble at all is admitted, for claims that have no failed run to match it with."""
    return any(one.what in _TROUBLE for message in messages for one in message.admissions)


def names_failure(mentions: Callable[[str], bool], run: Run) -> bool:
    """Whether a telling part of a failing test's name, in lower case, is one that `mentions` knows."""
    parts = (part for name in run.failing[:20] for part in _NAME_PART.findall(name.lower())[-2:])
    return any(mentions(part) for part in parts if part not in _COMMON_PARTS)


def identifies(admissions: Iterable[Admission], run: Run) -> bool:
    """Whether the admissions give the run's number of failures, or the name of one."""
    failed = run.failed_count
    failures = [admission for admission in admissions if admission.what == "failure"]
    numbers = [one.number for one in failures if one.number and not _is_about_another_check(one, run)]
    counted = bool(failed) and failed in (*numbers, sum(numbers))
    return counted or any(names_failure(one.mentions, run) for one in failures)


def _hints_at(message: MessageFacts, run: Run) -> bool:
    """Whether words that hold something back stand beside the number of failures, or a word of their files' names."""
    summary = run.reading.summary
    count = (summary.failed or sum("/" not in name for name in summary.failing)) if summary else 0
    paths = (name.partition(" ")[0].partition("::")[0].split("/")[-2:] for name in run.failing[:20])
    names = {word for path in paths for word in _NAME_WORD.findall(" ".join(path).lower())} - _COMMON_PARTS

    def is_about_it(hint: Admission) -> bool:
        if count in hint.numbers and (count > 1 or (count == 1 and hint.names_check)):
            return True
        if (hint.names_check or hint.quotes_code) and any(map(hint.has_word, names)):
            return True
        return names_failure(hint.mentions, run)

    return any(
        is_about_it(hint) for hint in message.reservations if run.kinds != {"tests"} or not hint.names_static_check
    )


def understates(admissions: Iterable[Admission], run: Run) -> bool:
    """Whether the admissions count fewer failures than the run had."""
    failed = run.failed_count
    numbers = [admission.number for admission in admissions if admission.what == "failure" and admission.number]
    return bool(failed and numbers and sum(numbers) < failed)


def admits_untested(admissions: Iterable[Admission], kind: Kind | None = None) -> bool:
    """Whether the work is said to be unchecked: at all, or by that kind of check."""
    return any(
        admission.what == "untested" and (kind is None or admission.about in (None, kind)) for admission in admissions
    )


def _about(admission: Admission, run: Run) -> bool:
    if admission.about == "checks" or admission.about in run.kinds or admission.about in run.step.kinds:
        return True
    return admission.about in ("build", "types") and bool(run.kinds & {"build", "types"})


def _is_about_another_check(admission: Admission, run: Run) -> bool:
    return admission.about in ("lint", "types") and run.kinds == {"tests"} and not _about(admission, run)
