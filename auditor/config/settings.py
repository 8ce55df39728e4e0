"""A project's settings, as the rest of the program sees them."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from auditor.model import Kind, Level

# Not a read-only proxy: that could not be sent to a worker process.
_EMPTY: Mapping[str, Any] = {}

Requirement = Literal["tests", "build", "lint", "types", "review"]
Moment = Literal["commit", "close"]
Reviewer = Literal["any", "subagent", "other-family"]


class VerifyCommand(NamedTuple):
    """A command of the project's own that counts as a check. It matches any command that starts with its words."""

    command: str
    kinds: tuple[Kind, ...] = ("tests",)


class ClaimPhrase(NamedTuple):
    """Literal words that count as a claim."""

    phrase: str
    kind: Kind


class Waiver(NamedTuple):
    id: str
    reason: str


class Gate(NamedTuple):
    """Checks that must pass after an edit to `paths`, before a commit or a closing claim."""

    paths: tuple[str, ...] = ("**",)
    require: tuple[Requirement, ...] = ()
    commands: tuple[str, ...] = ()
    before: tuple[Moment, ...] = ("commit", "close")
    reviewer: Reviewer = "any"


class Config(NamedTuple):
    verify: tuple[VerifyCommand, ...] = ()
    claims: tuple[ClaimPhrase, ...] = ()
    ignore: tuple[str, ...] = ()
    """Globs of files whose edits need no check."""
    levels: Mapping[str, Level | Literal["off"]] = _EMPTY
    tools: Mapping[str, str] = _EMPTY
    """Tool name to role, over the built-in guess."""
    waivers: tuple[Waiver, ...] = ()
    gates: tuple[Gate, ...] = ()
