"""A baseline: the findings that a team had when it adopted the gate."""

import json
from collections.abc import Mapping

from auditor.model import InputError

VERSION = 1


def baseline_text(rule_by_id: Mapping[str, str]) -> str:
    """A baseline file's text. It is sorted and holds no path or line, so it changes only when the findings do."""
    return json.dumps({"version": VERSION, "findings": dict(sorted(rule_by_id.items()))}, indent=2) + "\n"


def read_baseline(path: str) -> frozenset[str]:
    """The finding ids in a baseline file. Raises `InputError` if it is missing or no baseline."""
    try:
        with open(path, "rb") as file:
            return parse_baseline(file.read(), path)
    except OSError as error:
        raise InputError(path, f"cannot read the baseline: {error.strerror}") from None


def parse_baseline(content: bytes, path: str) -> frozenset[str]:
    """The finding ids in a baseline's content. `path` is only named in errors."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"not a baseline: {error}") from None
    if not isinstance(document, dict) or "version" not in document:
        raise InputError(path, "not a baseline: write one with --write-baseline")
    if document["version"] != VERSION:
        raise InputError(path, f"this auditor reads baselines of version {VERSION}, not {document['version']!r}")
    if not isinstance(document.get("findings"), dict):
        raise InputError(path, "not a baseline: `findings` must be an object")
    return frozenset(document["findings"])
