"""Reads the value of `--judge`."""

from collections.abc import Callable
from functools import partial

from auditor.judge.backends.base import Backend, JudgeSpecError
from auditor.judge.backends.clients import LAUNCHES, Client
from auditor.judge.backends.endpoints import Anthropic, OpenAI
from auditor.judge.backends.programs import Command

_KINDS: dict[str, Callable[[str], Backend]] = {
    **{program: partial(Client, program) for program in LAUNCHES},
    "openai": OpenAI,
    "anthropic": Anthropic,
    "command": Command,
}


def backend_for(spec: str) -> Backend:
    """The back end that `KIND` or `KIND:DETAIL` names. Starts nothing. Raises JudgeSpecError."""
    kind, _, detail = spec.strip().partition(":")
    if kind not in _KINDS:
        raise JudgeSpecError("unknown", spec=spec)
    return _KINDS[kind](detail.strip())
