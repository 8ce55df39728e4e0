"""`auditor schema`: prints the JSON Schema of a published format."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from typer import Argument

from auditor.config.schema import json_schema as config_schema
from auditor.output.schema import Baseline, Line, Report
from auditor.plan.schema import PlanFile

SCHEMAS: dict[str, Callable[[], dict[str, Any]]] = {
    "report": Report.model_json_schema,
    "jsonl": Line.model_json_schema,
    "config": config_schema,
    "baseline": Baseline.model_json_schema,
    "plan": PlanFile.model_json_schema,
}


def schema(name: Annotated[Literal["report", "jsonl", "config", "baseline", "plan"], Argument()] = "report") -> None:
    """Print the JSON Schema of the report, a line of jsonl, the config, a baseline or a plan."""
    print(schema_text(name))


def schema_text(name: str) -> str:
    """One of `SCHEMAS`, as it is published."""
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **SCHEMAS[name]()}, indent=2)
