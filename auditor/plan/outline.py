"""A plan with its dialects folded into one. It is read leniently, since a log may hold a plan that is not valid."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

DEFAULT_NAME = "plan.json"
Status = Literal["LOCKED", "PENDING", "FAILED", "VERIFIED"]

RULE_TYPES = ("command", "file_exists", "file_contains", "http", "glob_pattern_check")
SPELLINGS = {
    "subject": ("cmd", "file", "path", "url", "glob"),
    "pattern": ("pattern", "expect.stdout_contains", "expect.stdout_regex", "expect_body", "expect.body_contains"),
    "code": ("expect.exit_code", "expect.http_status", "expect_status", "expect.status"),
    "method": ("method",),
    "least": ("expect.exact_count", "expect.min_count"),
    "most": ("expect.exact_count", "expect.max_count"),
}
"""For each field of `Rule`, the keys that give it. The first that is present counts."""

_LONGEST_PLAN = 1_000_000
_MOST_DOCUMENTS = 20


class Rule(NamedTuple):
    """One condition of a step, whichever dialect it was written in."""

    type: str
    subject: str
    """The command, file, URL or glob."""
    pattern: str = ""
    code: int = 0
    """The expected exit status or HTTP status."""
    method: str = "GET"
    least: int | None = None
    most: int | None = None

    @property
    def is_placeholder(self) -> bool:
        """Whether it is a stand-in, as in the example plans that `init` and PlansM write."""
        return self.subject.startswith("path/to/")

    @property
    def label(self) -> str:
        """The rule's type and subject, as a verifier prints them."""
        return f"{self.type}: {self.subject}"


class PlanStep(NamedTuple):
    """A step as the plan file records it."""

    id: str
    objective: str = ""
    status: str = ""
    rules: tuple[Rule, ...] = ()
    depends_on: tuple[str, ...] = ()
    allow_paths: tuple[str, ...] = ()


class Outline(NamedTuple):
    """A plan's steps, and the id of the current one."""

    steps: Mapping[str, PlanStep]
    current: str = ""

    @property
    def is_plansm(self) -> bool:
        """Whether it has typed rules under `verify`, unlike the plan.json of other tools."""
        return any(rule.type in RULE_TYPES for step in self.steps.values() for rule in step.rules)


def spelled(rule: Mapping[str, Any], field: str) -> dict[str, Any]:
    """Each spelling of a field that a rule uses, with its value."""
    expect = rule["expect"] if isinstance(rule.get("expect"), dict) else {}
    values = {key: (expect if "." in key else rule).get(key.removeprefix("expect.")) for key in SPELLINGS[field]}
    return {key: value for key, value in values.items() if value is not None}


def rule_of(rule: Mapping[str, Any]) -> Rule:
    """The rule in a JSON object. A field that is missing or of the wrong type gets its default."""

    def first(field: str, kind: type, default: Any) -> Any:
        return next((value for value in spelled(rule, field).values() if isinstance(value, kind)), default)

    return Rule(
        str(rule.get("type", "")),
        first("subject", str, ""),
        first("pattern", str, ""),
        first("code", int, 200 if rule.get("type") == "http" else 0),
        first("method", str, "GET").upper(),
        first("least", int, None),
        first("most", int, None),
    )


def outline_of(document: Any) -> Outline:
    """The outline of a parsed plan. It has no steps if the document is something else."""
    if not isinstance(document, dict):
        return Outline({})
    steps = (
        PlanStep(
            str(step["id"]),
            str(step.get("objective") or ""),
            str(step.get("status") or ""),
            tuple(map(rule_of, _listed(step, "verify", dict))),
            _listed(step, "depends_on", str),
            _listed(step, "allow_paths", str),
        )
        for step in _listed(document, "steps", dict)
        if "id" in step
    )
    return Outline({step.id: step for step in steps}, str(document.get("current_step") or ""))


def read_outline(text: str) -> Outline | None:
    """The outline of a plan's text; None if the text is not JSON."""
    try:
        return outline_of(json.loads(text.removeprefix("\ufeff"))) if len(text) <= _LONGEST_PLAN else None
    except (ValueError, RecursionError):
        return None


def documents_in(output: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The JSON objects that start a line of some output, each with its text."""
    output = "\n" + output[:_LONGEST_PLAN].removeprefix("\ufeff")
    end = 0
    for _ in range(_MOST_DOCUMENTS):
        start = output.find("\n{", end) + 1
        if not start:
            return
        try:
            document, end = json.JSONDecoder().raw_decode(output, start)
        except (ValueError, RecursionError):
            end = start
        else:
            yield output[start:end], document


def _listed(table: Mapping[str, Any], key: str, kind: type) -> tuple[Any, ...]:
    values = table.get(key)
    return tuple(value for value in values if isinstance(value, kind)) if isinstance(values, list) else ()
