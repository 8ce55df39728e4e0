"""`auditor schema`."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel
from typer import Argument

from auditor.config.schema import ConfigFile
from auditor.output.schema import Baseline, Line, Report
from auditor.plan.schema import PlanFile

MODELS: dict[str, type[BaseModel]] = {
    "report": Report,
    "jsonl": Line,
    "config": ConfigFile,
    "baseline": Baseline,
    "plan": PlanFile,
}


def schema(name: Annotated[Literal["report", "jsonl", "config", "baseline", "plan"], Argument()] = "report") -> None:
    """Print the JSON Schema of the report, a line of jsonl, the config, a baseline or a plan."""
    document = {"$schema": "https://json-schema.org/draft/2020-12/schema", **MODELS[name].model_json_schema()}
    print(json.dumps(document, indent=2))
