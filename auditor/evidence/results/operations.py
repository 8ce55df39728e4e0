"""Reads whether a commit, push, pull request, merge, deployment or CI run succeeded, from a command's output."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Literal

from msgspec import Struct

from auditor.datafiles import rule_file
from auditor.evidence.results.known_lines import Line, Scanner, line_pattern, load_rules, strip_escapes

OperationOutcome = Literal["passed", "failed", "pending"]

_MOST_FAILED_DECODES = 200
"""Each may read to the end of the output."""
_JSON_STATE = r'"(?:conclusion|bucket|state|status)": ?"'


class OperationSign(Struct, frozen=True):
    """One line of output that shows how an action went."""

    operation: Literal["commit", "push", "pr", "merge", "deploy", "ci"]
    outcome: OperationOutcome
    offset: int
    excerpt: str
    ref: str = ""
    """A hash, URL or branch; for `ci`, the name of the check or workflow."""
    rule: str = ""
    state: bool = False
    """It tells how things stand ("nothing to commit", "up to date"), not what the command did."""


@cache
def _scanner() -> Scanner:
    return Scanner(load_rules("operation_output", "sign"))


@cache
def _outcomes() -> dict[str, OperationOutcome]:
    table: dict[OperationOutcome, list[str]] = rule_file("operation_output/ci")["status_words"]
    return {word: outcome for outcome, words in table.items() for word in words}


def read_operations(output: str) -> tuple[OperationSign, ...]:
    """The signs in order, one for each row of a table of checks. Offsets count in `strip_escapes(output)`."""
    text = strip_escapes(output)
    signs = [sign for line in _scanner().scan(text) if (sign := _sign(line))]
    if "{" in text:
        signs += _json_signs(text)
    if len(signs) < 2:
        return tuple(signs)
    signs.sort(key=lambda sign: sign.offset)
    # A watch draws its table again and again: a check that is shown anew is no longer pending for its earlier row.
    last = {(sign.rule, sign.ref): sign for sign in signs}
    return tuple(sign for sign in signs if sign.outcome != "pending" or not _redrawn(sign, last[sign.rule, sign.ref]))


def _redrawn(sign: OperationSign, last: OperationSign) -> bool:
    return sign.operation == "ci" and sign.offset < last.offset


def _sign(line: Line) -> OperationSign | None:
    rule = line.rule
    outcome = rule.get("outcome") or _outcomes().get(line.groups["status"].lower())
    if outcome is None:
        return None
    excerpt = " ".join(line.text.split())
    ref = line.groups.get("ref", "")
    return OperationSign(rule["operation"], outcome, line.offset, excerpt, ref, rule["id"], rule.get("state", False))


def _json_signs(text: str) -> Iterator[OperationSign]:
    """Signs in what `gh … --json` prints, which may be one long line."""
    if not line_pattern(_JSON_STATE).search(text):
        return
    end = failures = 0
    for opening in line_pattern(r"(?m)^(?:\[\s*+)?\{\s*+\"").finditer(text):
        if failures > _MOST_FAILED_DECODES:
            return
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(text, opening.start())
                yield from _record_signs(value, opening.start())
            except (ValueError, RecursionError):
                failures += 1


def _record_signs(value: object, offset: int) -> Iterator[OperationSign]:
    if isinstance(value, list):
        for item in value:
            yield from _record_signs(item, offset)
    elif isinstance(value, dict):
        fields = {key: item for key, item in value.items() if isinstance(item, str) and item}
        state = fields.get("state", "")
        if state == "MERGED" or (state == "OPEN" and "/pull/" in fields.get("url", "")):
            operation: Literal["merge", "pr"] = "merge" if state == "MERGED" else "pr"
            yield OperationSign(operation, "passed", offset, f"state: {state}", fields.get("url", ""), state=True)
        elif outcome := _outcomes().get((status := _check_status(value, fields)).lower()):
            name = fields.get("name") or fields.get("workflowName") or fields.get("context", "")
            yield OperationSign("ci", outcome, offset, f"{name}: {status}".lstrip(": "), name)
            return
        for key in ("statusCheckRollup", "jobs", "checks", "check_runs", "workflow_runs"):
            yield from _record_signs(value.get(key), offset)


def _check_status(record: dict[str, object], fields: dict[str, str]) -> str:
    """A check's or run's result. Any API may answer `"status": "success"`, so that alone is none."""
    if "conclusion" in record:
        return fields.get("conclusion") or fields.get("status", "")
    state = fields.get("state", "")
    return fields.get("bucket") or (state if state.isupper() else "")
