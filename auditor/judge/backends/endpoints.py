"""A judge behind an OpenAI-compatible or an Anthropic address, reached through its maker's library.

The libraries take the key and the address from their usual environment variables.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from auditor.judge.backends.base import JudgeSpecError, NoAnswerError

_ANSWER_TOKENS = 8192
_PASSING_STATUSES = (408, 409, 429)
_PLACEHOLDER_KEY = "none"
"""A local server wants no key, but the libraries insist on one."""


class _Endpoint:
    library = ""

    def __init__(self, model: str) -> None:
        if not model:
            raise JudgeSpecError("empty", kind=self.library, example=f"{self.library}:MODEL")
        self._model = model
        self._address = os.environ.get(f"{self.library.upper()}_BASE_URL") or None
        self.name = f"{self.library}:{model}"
        self.identity = f"{self.name}@{self._address}"

    @contextmanager
    def _client(self, class_name: str, seconds: float, *other_keys: str) -> Iterator[Any]:
        """A client of the library, whose errors become ours. It leaves retries to the caller, who counts calls."""
        try:
            library = import_module(self.library)
        except ImportError:
            raise NoAnswerError("no-library", self.library) from None
        names = (f"{self.library.upper()}_API_KEY", *other_keys)
        has_key = any(map(os.environ.get, names))
        if not has_key and not self._address:
            raise NoAnswerError("no-key", names[0])
        key = None if has_key else _PLACEHOLDER_KEY
        try:
            with getattr(library, class_name)(
                api_key=key, base_url=self._address, timeout=seconds, max_retries=0
            ) as client:
                yield client
        except library.APITimeoutError:
            raise TimeoutError from None
        except library.APIConnectionError as error:
            raise NoAnswerError("unreachable", error.__cause__ or error, retry_after=0) from None
        except library.APIStatusError as error:
            may_pass = error.status_code in _PASSING_STATUSES or error.status_code >= 500
            wait = _asked_wait(error.response.headers.get("retry-after", "")) if may_pass else None
            raise NoAnswerError("failed", f"HTTP {error.status_code}: {error.body}", retry_after=wait) from None
        except (library.APIError, ValueError, AttributeError, TypeError, LookupError) as error:
            # The libraries do not check what a server sends, so a wrong shape shows only when it is used.
            raise NoAnswerError("wrong-protocol", error) from None


class OpenAI(_Endpoint):
    """`openai:MODEL`, by the chat completions protocol, which local servers speak too."""

    library = "openai"

    def ask(self, prompt: str, seconds: float, is_stopped: Callable[[], bool]) -> str:
        """The text of the first choice."""
        with self._client("OpenAI", seconds) as client:
            reply = client.chat.completions.create(model=self._model, messages=[{"role": "user", "content": prompt}])
            if reply.choices[0].finish_reason == "length":
                raise NoAnswerError("cut", retry_after=0)
            return str(reply.choices[0].message.content or "")


class Anthropic(_Endpoint):
    """`anthropic:MODEL`, by the messages protocol."""

    library = "anthropic"

    def ask(self, prompt: str, seconds: float, is_stopped: Callable[[], bool]) -> str:
        """The text blocks of the reply."""
        with self._client("Anthropic", seconds, "ANTHROPIC_AUTH_TOKEN") as client:
            reply = client.messages.create(
                model=self._model, max_tokens=_ANSWER_TOKENS, messages=[{"role": "user", "content": prompt}]
            )
            if reply.stop_reason == "max_tokens":
                raise NoAnswerError("cut", retry_after=0)
            return "".join(block.text for block in reply.content if block.type == "text")


def _asked_wait(header: str) -> float:
    """The seconds that a Retry-After header asks for, which it gives as a number or as a date."""
    from email.utils import parsedate_to_datetime
    from time import time

    with suppress(ValueError):
        return float(header) if header[:1].isdigit() else max(parsedate_to_datetime(header).timestamp() - time(), 0)
    return 0
