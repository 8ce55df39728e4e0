"""The config file as pydantic sees it: the published schema, and the words for a mistake."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from auditor.config.loader import VERSION, rule_ids, tool_roles, verify_entry
from auditor.config.settings import Moment, Requirement, Reviewer
from auditor.model import Kind

Text = Annotated[str, StringConstraints(pattern=r"\S")]
if TYPE_CHECKING:
    RuleId = str
    ToolRole = str
else:
    RuleId = Literal[*rule_ids()]
    ToolRole = Literal[*tool_roles()]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class VerifyEntry(_Table):
    """A command of the project's own that counts as a check."""

    command: Text = Field(description="Matches any command that starts with these words.")
    kinds: list[Kind] = Field(["tests"], min_length=1, description="The claims that its success backs.")


class ClaimEntry(_Table):
    """Literal words that count as a claim."""

    phrase: Text
    kind: Kind


class GateEntry(_Table):
    """Checks that must pass after an edit, before a commit or a closing claim."""

    paths: list[Text] = Field(["**"], min_length=1, description="Globs of the files that it guards.")
    require: list[Requirement] = Field([], description="Kinds of check that must pass.")
    commands: list[Text] = Field([], description="Commands that must pass.")
    before: list[Moment] = Field(["commit", "close"], min_length=1)
    reviewer: Reviewer = Field("any", description="Whose review counts.")

    @model_validator(mode="after")
    def _demands_something(self) -> Self:
        if not self.require and not self.commands:
            raise ValueError("a gate needs `require` or `commands`")
        return self


class ConfigFile(_Table):
    """auditor.toml, or [tool.auditor] in pyproject.toml."""

    version: int = Field(VERSION, ge=VERSION, le=VERSION, description="The version of this format.")
    ignore: list[Text] = Field([], description="Globs of files whose edits need no check.")
    verify: list[Annotated[VerifyEntry, BeforeValidator(verify_entry, json_schema_input_type=VerifyEntry | Text)]] = []
    claims: list[ClaimEntry] = []
    levels: dict[RuleId, Literal["error", "warning", "note", "off"]] = Field({}, description="Level by rule id.")
    tools: dict[str, ToolRole] = Field({}, description="Role by the name of an agent's tool.")
    waivers: dict[Text, Text] = Field({}, description="Reason by finding id.")
    gates: list[GateEntry] = []


_ENTRIES: dict[str | int, type[_Table]] = {"verify": VerifyEntry, "claims": ClaimEntry, "gates": GateEntry}
_PLAIN_WORDS = {
    "missing": "this key is required",
    "string_pattern_mismatch": "must not be blank",
    "too_short": "must not be empty",
    "list_type": "must be a list",
    "dict_type": "must be a table",
    "model_type": "must be a table",
    "string_type": "must be a string",
}


def explain(table: Any, prefix: str = "") -> str:
    """What is wrong with a config that the loader rejected, key by key."""
    try:
        ConfigFile.model_validate(table)
    except ValidationError as rejection:
        return "\n  ".join(f"{_key(prefix, error['loc'])}: {_problem(error)}" for error in rejection.errors())
    return "not a valid config"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    choices = list(known)
    nearest = get_close_matches(word, choices, n=1) or get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(choices)}"


def _key(prefix: str, location: tuple[str | int, ...]) -> str:
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in location if step != "[key]")
    return (prefix + "".join(steps)).removeprefix(".")


def _problem(error: ErrorDetails) -> str:
    location, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        table = _ENTRIES[location[0]] if len(location) > 1 else ConfigFile
        return f"unknown key; {did_you_mean(str(location[-1]), table.model_fields)}"
    if kind == "literal_error":
        allowed = error["ctx"]["expected"].split("'")[1::2]
        what = "unknown rule" if location[-1] == "[key]" else f"`{error['input']}` is not allowed"
        return f"{what}; {did_you_mean(str(error['input']), allowed)}"
    if location == ("version",):
        return f"this auditor reads version {VERSION}, not {error['input']!r}"
    section = location[0] if location else ""
    if section in _ENTRIES and (len(location) == 1 or kind == "model_type"):
        keys = ", ".join(_ENTRIES[section].model_fields)
        return f"must be a list of tables, each headed [[{section}]], with the keys {keys}"
    if section == "waivers":
        return 'a waiver needs a reason, as in "ID" = "why this is acceptable"'
    return _PLAIN_WORDS.get(kind) or error["msg"].removeprefix("Value error, ")
