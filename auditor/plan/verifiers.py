"""Knows a verifier's command in a log, and reads what it printed."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from auditor.evidence.entries import Action, Run
from auditor.evidence.parsed import Step
from auditor.evidence.results.known_lines import strip_escapes
from auditor.plan.outline import DEFAULT_NAME, documents_in

OWN_VERIFIER = "runner.auditor-plan"
_REPORT_WORDS = ("OVERALL:", "Status:", "STEP ", '"ok"')
_HEADING = r"STEP (.{1,200}?):(?: (OK|FAILED))?"
_STATUS = r"\S{1,8} Status: (VERIFIED|FAILED|LOCKED)\b"
_GO_STATUSES = {"OK": "VERIFIED", "FAILED": "FAILED"}


class StepReport(NamedTuple):
    """What a verifier printed about one step."""

    status: str
    rules: tuple[tuple[bool, str], ...] = ()
    """Whether each rule held, and its line."""


class Report(NamedTuple):
    """What one run of a verifier printed."""

    steps: dict[str, StepReport]
    ok: bool | None = None
    """The overall result, if it was printed."""


def is_verifier(step: Step) -> bool:
    """`auditor plan verify` or `plansm verify`. A `verify.sh` may be anything until its output is seen."""
    by_go = step.rule == "runner.go-run" and "verify" in step.argv and any("plansm" in word for word in step.argv)
    return by_go or step.rule in (OWN_VERIFIER, "runner.plansm")


def is_verify_script(step: Step) -> bool:
    """Whether the command runs a script called verify.sh."""
    names = (word.replace("\\", "/").rpartition("/")[2] for word in step.argv[:3])
    return step.role in ("check", "run") and "verify.sh" in names


def plan_named(argv: Sequence[str]) -> str:
    """The plan file that a verifier's arguments name, or else the default one."""
    for word, following in zip(argv, (*argv[1:], ""), strict=True):
        flag, equals, value = word.partition("=")
        if flag in ("--plan", "-plan"):
            return value if equals else following
    return DEFAULT_NAME


def own_output(action: Action, run: Run) -> str:
    """The call's output, unless a report in it may have come from an `echo` or an old file."""
    step = run.step
    others = [other for other in action.steps if other is not step]
    if any(word in other.body for other in others for word in _REPORT_WORDS):
        return ""
    is_redirected = bool(step.output_to and "tee" not in step.filters) or bool(
        re.search(r"(?<!2)> ?/dev/null", step.text)
    )
    is_read_back = any(step.output_to in other.reads for other in others) or (action.result.cut and not others)
    return strip_escapes(action.result.output) if is_read_back or not is_redirected else ""


def read_reports(output: str) -> list[Report]:
    """One for each run of a verifier, in the text or JSON of any of them."""
    reports = [_from_json(document) for _, document in documents_in(output) if isinstance(document.get("ok"), bool)]
    return [report for report in reports if report.steps] or _from_text(output)


def _from_text(output: str) -> list[Report]:
    reports: list[Report] = []
    steps: dict[str, StepReport] = {}
    current = ""
    for line in (line[:1000].strip() for line in output.splitlines()):
        if line in ("OVERALL: OK", "OVERALL: FAILED"):
            reports.append(Report(steps, line.endswith("OK")))
            steps, current = {}, ""
        elif heading := re.fullmatch(_HEADING, line):
            current = heading[1]
            steps[current] = StepReport(_GO_STATUSES.get(heading[2], ""))
        elif current and line.startswith(("✓ ", "✗ ")):
            steps[current] = steps[current]._replace(rules=(*steps[current].rules, (line[0] == "✓", line[2:])))
        elif current and (status := re.match(_STATUS, line)):
            steps[current] = steps[current]._replace(status=status[1])
            current = ""
    return [*reports, Report(steps)] if steps else reports


def _from_json(document: dict[str, Any]) -> Report:
    steps = {}
    for step in _tables(document.get("steps")):
        rules = (
            (rule.get("ok") is True, f"{rule.get('type')}: {rule.get('subject')}")
            for rule in _tables(step.get("rules"))
        )
        steps[str(step.get("id"))] = StepReport(str(step.get("status")), tuple(rules))
    for step in _tables(document.get("results")):
        if "step_id" in step:
            steps[str(step["step_id"])] = StepReport("VERIFIED" if step.get("ok") is True else "FAILED")
    return Report(steps, document["ok"])


def _tables(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
