"""`auditor schema`."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel
from typer import Argument

from auditor.config.schema import ConfigFile
from auditor.output.schema import Baseline, Line, Report

MODELS: dict[str, type[BaseModel]] = {"report": Report, "jsonl": Line, "config": ConfigFile, "baseline": Baseline}


def schema(name: Annotated[Literal["report", "jsonl", "config", "baseline"], Argument()] = "report") -> None:
    """Print the JSON Schema of the report, a line of jsonl, the config or a baseline."""
    document = {"$schema": "https://json-schema.org/draft/2020-12/schema", **MODELS[name].model_json_schema()}
    print(json.dumps(document, indent=2))
