"""What every back end offers, and how it fails."""

from collections.abc import Callable
from typing import Protocol

from auditor.redact import clean_line
from auditor.wording import Phrase, phrase

_LONGEST_DETAIL = 240


class Backend(Protocol):
    """One model behind a program or an address. Several threads may ask at once."""

    name: str
    """What findings call the judge."""
    identity: str
    """All that is known to decide which model answers. Answers are cached under it."""

    def ask(self, prompt: str, seconds: float, is_stopped: Callable[[], bool]) -> str:
        """The model's answer. Raises NoAnswerError, or TimeoutError after `seconds`."""


class NoAnswerError(Exception):
    """A call gave no answer. If `retry_after` is set, another try after that many seconds may give one."""

    def __init__(self, cause: str, detail: object = "", *, retry_after: float | None = None) -> None:
        self.reason: Phrase = phrase(f"backends.{cause}", detail=clean_line(str(detail), _LONGEST_DETAIL))
        self.retry_after = retry_after
        super().__init__(self.reason.say())


class JudgeSpecError(ValueError):
    """The words that name a judge name none that can be used."""

    def __init__(self, cause: str, **values: object) -> None:
        self.reason = phrase(f"backends.{cause}", **values)
        super().__init__(self.reason.say())
