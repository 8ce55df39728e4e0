"""Puts prompts to a judge: from the cache where it can, else a few at a time, within a cap, and with retries."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import NamedTuple, TypeVar

from auditor.evidence.calls.reviews import family_of
from auditor.judge.backends.base import JudgeSpecError, NoAnswerError
from auditor.judge.backends.specs import backend_for
from auditor.judge.cache import AnswerCache
from auditor.progress_bar import progress_bar
from auditor.wording import Phrase, phrase

__all__ = ["Judge", "JudgeSpecError", "Unanswered"]

T = TypeVar("T")

TRIES = 3
FIRST_WAIT = 1.0
"""Seconds before the first retry. Each later one waits twice as long, or as long as the service asks."""
LONGEST_WAIT = 120.0


class Unanswered(NamedTuple):
    """In place of an answer: why a prompt has none."""

    reason: Phrase


class Judge:
    """A model that the person named. `max_calls` counts retries too, and `timeout` is the seconds for one call."""

    def __init__(
        self, spec: str, max_calls: int | None = None, jobs: int = 4, timeout: float = 180.0, cache: bool = True
    ) -> None:
        self._backend = backend_for(spec)
        self.name = self._backend.name
        # The model's name decides, not the protocol's: `openai:qwen3` is no model of OpenAI.
        self.family = family_of(self.name.partition(":")[2]) or ("" if ":" in self.name else family_of(self.name))
        self.calls = 0
        """How many calls have been made, or are promised to a prompt's first try."""
        self._max_calls, self._jobs, self._timeout = max_calls, jobs, timeout
        self._cache = AnswerCache(self._backend.identity) if cache else None
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._quiet_until = 0.0

    def is_cached(self, prompt: str) -> bool:
        """Whether asking this would cost nothing."""
        return bool(self._cache and self._cache.get(prompt) is not None)

    def ask_all(
        self, prompts: Sequence[str], parse: Callable[[str], T], progress: bool = False
    ) -> list[T | Unanswered]:
        """The parsed answer to each prompt, in order. The cap cuts off the last ones.

        `parse` raises ValueError for an answer of the wrong shape, which is asked for again and never cached.
        """
        answers: dict[str, T | Unanswered] = {}
        for prompt in dict.fromkeys(prompts):
            if self._cache and (kept := self._cache.get(prompt)) is not None:
                with suppress(ValueError):
                    answers[prompt] = parse(kept)
        wanted = [prompt for prompt in dict.fromkeys(prompts) if prompt not in answers and self._take_call()]
        self._stopped.clear()
        with ThreadPoolExecutor(self._jobs) as pool, progress_bar(len(wanted), shown=progress) as advance:
            try:
                asked = {pool.submit(self._ask, prompt, parse): prompt for prompt in wanted}
                for done in as_completed(asked):
                    answers[asked[done]] = done.result()
                    advance()
            finally:
                self._stopped.set()
                pool.shutdown(cancel_futures=True)
        capped = Unanswered(phrase("backends.capped", count=self._max_calls))
        return [answers.get(prompt, capped) for prompt in prompts]

    def _take_call(self) -> bool:
        with self._lock:
            if self._max_calls is not None and self.calls >= self._max_calls:
                return False
            self.calls += 1
            return True

    def _ask(self, prompt: str, parse: Callable[[str], T]) -> T | Unanswered:
        tries = 0
        while True:
            tries += 1
            try:
                return self._ask_once(prompt, parse)
            except NoAnswerError as error:
                wait = error.retry_after
                if wait is None or wait > LONGEST_WAIT or tries == TRIES or not self._take_call():
                    return Unanswered(error.reason)
                # A rate limit holds for every thread, so all of them wait.
                self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
                self._stopped.wait(FIRST_WAIT * 2 ** (tries - 1))

    def _ask_once(self, prompt: str, parse: Callable[[str], T]) -> T:
        if self._stopped.wait(max(self._quiet_until - time.monotonic(), 0)):
            raise KeyboardInterrupt
        try:
            text = self._backend.ask(prompt, self._timeout, self._stopped.is_set)
        except TimeoutError:
            raise NoAnswerError("timed-out", f"{self._timeout:g}") from None
        try:
            answer = parse(text)
        except ValueError as error:
            raise NoAnswerError("wrong-shape", error, retry_after=0) from None
        if self._cache:
            self._cache.put(prompt, text)
        return answer
