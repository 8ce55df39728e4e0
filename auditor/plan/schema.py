"""A plan as pydantic sees it: the published schema, and the words for a mistake."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from auditor.config.spelling import did_you_mean
from auditor.plan.outline import RULE_TYPES, Status, spelled
from auditor.plan.patterns import compiled


def _valid_pattern(pattern: str) -> str:
    compiled(pattern)
    return pattern


def _valid_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http:// or https:// URL")
    return url


def _valid_id(name: str) -> str:
    if not name.isprintable() or name != name.strip():
        raise ValueError("must be one line, with no space around it")
    return name


Text = Annotated[str, StringConstraints(pattern=r"\S")]
Pattern = Annotated[str, Field(min_length=1, description="A regular expression."), AfterValidator(_valid_pattern)]
StepId = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_valid_id)]
HttpStatus = Annotated[int, Field(ge=100, le=599)]
Count = Annotated[int, Field(ge=0)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Rule(_Table):
    timeout: float | None = Field(None, gt=0, le=86400, description="Seconds. PlansM's own verifiers ignore it.")

    @model_validator(mode="after")
    def _spellings_agree(self) -> Self:
        written = self.model_dump()
        for field in ("subject", "pattern", "code"):
            values = spelled(written, field)
            if len(set(values.values())) > 1:
                raise ValueError(f"{' and '.join(f'`{key}`' for key in values)} disagree; keep one")
        if not spelled(written, "subject"):
            raise ValueError("needs `file` or `path`")
        return self


class CommandExpect(_Table):
    exit_code: Count | None = Field(None, description="0 if absent.")
    stdout_contains: Pattern | None = None
    stdout_regex: Pattern | None = None


class CommandRule(_Rule):
    """A shell command ends with the expected status and output."""

    type: Literal["command"]
    cmd: Text
    expect: CommandExpect | None = None


class FileExistsRule(_Rule):
    """A file or folder exists. `file` and `path` mean the same."""

    type: Literal["file_exists"]
    file: Text | None = None
    path: Text | None = None


class FileContainsRule(_Rule):
    """A file matches a pattern. `file` and `path` mean the same."""

    type: Literal["file_contains"]
    file: Text | None = None
    path: Text | None = None
    pattern: Pattern


class HttpExpect(_Table):
    http_status: HttpStatus | None = Field(None, description="200 if absent.")
    status: HttpStatus | None = None
    body_contains: Pattern | None = None


class HttpRule(_Rule):
    """A request gets the expected status and body."""

    type: Literal["http"]
    url: Annotated[str, AfterValidator(_valid_url)]
    method: Annotated[str, StringConstraints(pattern="^[A-Za-z]+$")] | None = Field(None, description="GET if absent.")
    expect: HttpExpect | None = None
    expect_status: HttpStatus | None = None
    expect_body: Pattern | None = None


class GlobExpect(_Table):
    min_count: Count | None = None
    max_count: Count | None = None
    exact_count: Count | None = Field(None, description="Overrides the other two.")

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.exact_count is None and self.max_count is not None and (self.min_count or 0) > self.max_count:
            raise ValueError("`min_count` is above `max_count`")
        return self


class GlobRule(_Rule):
    """Some files fit a glob, and every one of them matches a pattern."""

    type: Literal["glob_pattern_check"]
    glob: Text
    pattern: Pattern
    expect: GlobExpect | None = None


AnyRule = CommandRule | FileExistsRule | FileContainsRule | HttpRule | GlobRule


class StepEntry(_Table):
    """A piece of work, and the rules that show it to be done."""

    id: StepId
    objective: str = ""
    status: Status = Field("PENDING", description="Written by a verifier, and never trusted by one.")
    verify: list[Annotated[AnyRule, Field(discriminator="type")]] = Field(min_length=1, description="All must hold.")
    depends_on: list[str] | None = None
    allow_paths: list[Text] | None = Field(None, description="Globs of the files that the step may change.")


class PlanFile(_Table):
    """A PlansM plan, in any of its dialects."""

    schema_url: str = Field("", alias="$schema")
    version: Literal[1] = 1
    current_step: str | None = None
    invariants: list[str] | None = Field(None, description="Prose for the agent. Nothing checks it.")
    steps: list[StepEntry] = Field(min_length=1)


_TABLES: dict[tuple[str, ...], type[BaseModel]] = {
    (): PlanFile,
    ("steps",): StepEntry,
    ("command",): CommandRule,
    ("command", "expect"): CommandExpect,
    ("file_exists",): FileExistsRule,
    ("file_contains",): FileContainsRule,
    ("http",): HttpRule,
    ("http", "expect"): HttpExpect,
    ("glob_pattern_check",): GlobRule,
    ("glob_pattern_check", "expect"): GlobExpect,
}
_PLAIN_WORDS = {
    "missing": "is missing",
    "model_type": "must be an object",
    "model_attributes_type": "must be an object",
    "too_short": "must not be empty",
    "string_too_short": "must not be empty",
    "string_pattern_mismatch": "is empty or malformed",
    "union_tag_not_found": f"needs a `type`; choose from {', '.join(RULE_TYPES)}",
}


def mistakes(document: Any) -> list[str]:
    """What is wrong with a plan, each with its place. Empty for a valid one."""
    try:
        plan = PlanFile.model_validate(document)
    except ValidationError as rejection:
        return [f"{_place(error['loc'])}: {_problem(error)}" for error in rejection.errors()]
    return list(_broken_links(plan))


def _broken_links(plan: PlanFile) -> Iterator[str]:
    ids = Counter(step.id for step in plan.steps)
    yield from (f"{count} steps have the id `{name}`" for name, count in ids.items() if count > 1)
    if plan.current_step and plan.current_step not in ids:
        yield f"current_step: no step is called `{plan.current_step}`; {did_you_mean(plan.current_step, ids)}"
    for step in plan.steps:
        for name in step.depends_on or ():
            if name not in ids:
                yield f"step `{step.id}` depends on `{name}`, which is missing; {did_you_mean(name, ids)}"
    try:
        TopologicalSorter({step.id: step.depends_on or () for step in plan.steps}).prepare()
    except CycleError as error:
        yield f"the dependencies form a cycle: {' -> '.join(reversed(error.args[1]))}"


def _place(location: tuple[str | int, ...]) -> str:
    """As jq would write it. pydantic puts a rule's type after its index."""
    parts = location[:4] + location[5:]
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".") or "the plan"


def _problem(error: ErrorDetails) -> str:
    location, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        table = _TABLES[tuple(map(str, location[4:-1] or location[:-1][:1]))]
        keys = (field.alias or name for name, field in table.model_fields.items())
        return f"unknown key; {did_you_mean(str(location[-1]), keys)}"
    if kind == "union_tag_invalid":
        return f"unknown type `{error['ctx']['tag']}`; {did_you_mean(error['ctx']['tag'], RULE_TYPES)}"
    if location == ("version",):
        return f"this auditor reads version 1, not {error['input']!r}"
    return _PLAIN_WORDS.get(kind) or error["msg"].removeprefix("Value error, ").replace("Input should", "must")
