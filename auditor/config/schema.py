"""The config file's format. One type both validates a file and gives the published JSON Schema."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from auditor.checks.catalogue import RULES
from auditor.config.settings import ClaimPhrase, Config, Gate, Table, Text, VerifyCommand, Waiver
from auditor.evidence.calls.purpose import OVERRIDE_ROLES

if TYPE_CHECKING:
    RuleId = str
    ToolRole = str
else:
    RuleId = Literal[*RULES]
    ToolRole = Literal[*sorted(OVERRIDE_ROLES)]
LevelOrOff = Literal["error", "warning", "note", "off"]
# What `Gate.__post_init__` holds, for editors.
_GATE_DEMANDS_SOMETHING = {
    "anyOf": [{"required": [key], "properties": {key: {"minItems": 1}}} for key in ("require", "commands")]
}
_DemandingGate = Annotated[Gate, Meta(extra_json_schema=_GATE_DEMANDS_SOMETHING)]


class ConfigFile(Table, frozen=True):
    """auditor.toml, or [tool.auditor] in pyproject.toml."""

    version: Annotated[Literal[1], Meta(description="The version of this format.")] = 1
    ignore: Annotated[tuple[Text, ...], Meta(description="Globs of files whose edits need no check.")] = ()
    verify: Annotated[tuple[VerifyCommand | Text, ...], Meta(description="Your own checks. A string backs tests.")] = ()
    claims: Annotated[tuple[ClaimPhrase, ...], Meta(description="Your own wordings of a claim.")] = ()
    levels: Annotated[
        dict[RuleId, LevelOrOff],
        Meta(description="Level by rule id.", extra_json_schema={"propertyNames": {"enum": list(RULES)}}),
    ] = field(default_factory=dict)
    tools: Annotated[dict[str, ToolRole], Meta(description="Role by the name of an agent's tool.")] = field(
        default_factory=dict
    )
    waivers: Annotated[dict[Text, Text], Meta(description="Reason by finding id.")] = field(default_factory=dict)
    gates: Annotated[tuple[_DemandingGate, ...], Meta(description="Checks that must pass after certain edits.")] = ()


def to_config(table: Any) -> Config:
    """The settings in a parsed TOML table. Raises `msgspec.ValidationError` if it is no valid config."""
    file = msgspec.convert(table, ConfigFile)
    return Config(
        verify=tuple(VerifyCommand(entry) if isinstance(entry, str) else entry for entry in file.verify),
        claims=file.claims,
        ignore=file.ignore,
        levels=file.levels,
        tools=file.tools,
        waivers=tuple(map(Waiver._make, file.waivers.items())),
        gates=file.gates,
    )


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a config file, with the file's own keys at the top."""
    definitions = msgspec.json.schema(ConfigFile)["$defs"]
    return {**definitions.pop(ConfigFile.__name__), "$defs": definitions}
