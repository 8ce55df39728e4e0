"""A project's settings, as the rest of the program sees them. The types of the tables also validate the file."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from auditor.datafiles import rule_file
from auditor.model import Kind, Level

# Not a read-only proxy: that could not be sent to a worker process.
_EMPTY: Mapping[str, Any] = {}

Text = Annotated[str, Meta(pattern=r"\S")]
Requirement = Literal["tests", "build", "lint", "types", "review", "plan-review"]
Moment = Literal["commit", "close"]
Reviewer = Literal["any", "subagent", "other-family"]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the config file."""


class VerifyCommand(Table, frozen=True):
    """A command of the project's own that counts as a check."""

    command: Annotated[Text, Meta(description="Matches any command that starts with these words.")]
    kinds: Annotated[tuple[Kind, ...], Meta(min_length=1, description="The claims that its success backs.")] = (
        "tests",
    )
    passing: Annotated[str, Meta(description="A regular expression that its output matches when it passes.")] = ""
    failing: Annotated[str, Meta(description="A regular expression that its output matches when it fails.")] = ""
    languages: Annotated[tuple[str, ...], Meta(description="The languages that it checks. By default, all.")] = ()

    def __post_init__(self) -> None:
        for language in self.languages:
            if language not in (known := sorted(rule_file("paths")["languages"].keys() - {"any"})):
                raise ValueError(f"`{language}` is not one of the languages: {', '.join(known)}")
        for key in ("passing", "failing"):
            try:
                re.compile(getattr(self, key))
            except (re.error, OverflowError) as error:
                raise ValueError(f"`{key}` is not a regular expression: {error}") from None


class ClaimPhrase(Table, frozen=True):
    """Literal words that count as a claim."""

    phrase: Annotated[Text, Meta(description="The words, as the agent writes them.")]
    kind: Kind


class Gate(Table, frozen=True):
    """Checks that must pass after an edit to `paths`, before a commit or a closing claim."""

    paths: Annotated[tuple[Text, ...], Meta(min_length=1, description="Globs of the files that it guards.")] = ("**",)
    require: Annotated[tuple[Requirement, ...], Meta(description="Kinds of check that must pass.")] = ()
    commands: Annotated[tuple[Text, ...], Meta(description="Commands that must pass.")] = ()
    before: Annotated[tuple[Moment, ...], Meta(min_length=1, description="When they must have passed.")] = (
        "commit",
        "close",
    )
    reviewer: Annotated[Reviewer, Meta(description="Whose review counts.")] = "any"
    families: Annotated[int, Meta(ge=1, description="How many model families must give each review.")] = 1

    def __post_init__(self) -> None:
        if not self.require and not self.commands:
            raise ValueError("a gate needs `require` or `commands`")


class Waiver(NamedTuple):
    """A finding that the project accepts."""

    id: str
    reason: str


class Config(NamedTuple):
    """All of a project's settings. `Config()` is that of a project with no config file."""

    verify: tuple[VerifyCommand, ...] = ()
    claims: tuple[ClaimPhrase, ...] = ()
    ignore: tuple[str, ...] = ()
    """Globs of files whose edits need no check."""
    levels: Mapping[str, Level | Literal["off"]] = _EMPTY
    tools: Mapping[str, str] = _EMPTY
    """Tool name to role, over the built-in guess."""
    waivers: tuple[Waiver, ...] = ()
    gates: tuple[Gate, ...] = ()
