"""A plan file: reading it strictly, and starting a new one."""

import json
import os
from collections import Counter
from typing import Any, NamedTuple

from auditor.files import write_file
from auditor.model import InputError
from auditor.plan.outline import Outline, outline_of
from auditor.plan.schema import mistakes
from auditor.wording import Language, phrase


class Plan(NamedTuple):
    """A valid plan, with the text that it was read from."""

    text: str
    outline: Outline
    timeouts: dict[str, list[float | None]]
    """For each step, the limit that each of its rules sets itself."""


def read_text(path: str) -> str:
    """The file's text with its own line ends. Raises `InputError` if it cannot be read."""
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except FileNotFoundError:
        raise InputError(path, "there is no such plan; `auditor plan init` starts one") from None
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(path, "not UTF-8 text") from None


def load_plan(path: str) -> Plan:
    """The plan in a file. Raises `InputError`, naming each mistake, if it is not valid."""
    text = read_text(path)
    try:
        document = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"not valid JSON: {error}") from None
    if found := mistakes(document):
        raise InputError(path, "\n  ".join(found))
    timeouts = {step["id"]: [rule.get("timeout") for rule in step["verify"]] for step in document["steps"]}
    return Plan(text, outline_of(document), timeouts)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The second of two `verify` keys would silently replace the first."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"an object has the key `{key}` twice")
    return dict(pairs)


def create_plan(path: str, language: Language) -> None:
    """Writes an example plan. Raises `InputError` if the file exists or cannot be written."""
    text = json.dumps(_example(language), indent=2, ensure_ascii=False) + "\n"
    if os.path.lexists(path):
        raise InputError(path, "already exists, and was left as it is")
    write_file(path, [text])


def _example(language: Language) -> dict[str, Any]:
    """Its rules fail until they are replaced, so that an untouched plan proves nothing."""
    first = {
        "id": "STEP_001",
        "objective": phrase("plan.first_objective").say(language),
        "status": "PENDING",
        "verify": [{"type": "file_contains", "file": "path/to/file", "pattern": "text that it must hold"}],
    }
    second = {
        "id": "STEP_002",
        "objective": phrase("plan.second_objective").say(language),
        "status": "LOCKED",
        "depends_on": ["STEP_001"],
        "verify": [{"type": "command", "cmd": "your-test-command", "expect": {"exit_code": 0}}],
    }
    invariants = [phrase("plan.invariant").say(language)]
    return {"version": 1, "current_step": "STEP_001", "invariants": invariants, "steps": [first, second]}
