"""`unbacked-reference`: a commit, a pull request or a deployment's address that nothing in the log names."""

import re
from collections.abc import Iterator
from itertools import islice

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.patterns import compiled
from auditor.prose import Detail, DetailTopic
from auditor.wording import phrase

RULE = "unbacked-reference"
_HASH = r"^(?=[a-f]*\d)(?=\d*[a-f])([0-9a-f]{7})[0-9a-f]*\b"
_PULL_REQUEST = r"(?:^[#!]|/(?:pull|merge_requests|pull-requests)/)(\d+)\b"
# For each topic: the operation that makes one, and the part of the value that its output would hold.
_FORMS: dict[DetailTopic, tuple[str, str]] = {
    "hash": ("commit", _HASH),
    "some-hash": ("commit", _HASH),
    "pull-request": ("pr", _PULL_REQUEST),
    "some-pull-request": ("pr", _PULL_REQUEST),
    "address": ("deploy", r"^https?://(?!localhost|127\.|0\.0)([\w.-]+\.[a-z]+)"),
}


def problems(report: Report) -> Iterator[Problem]:
    """At most one."""
    details = report.message.details(*_FORMS) if report.has_whole_session else ()
    yield from islice(filter(None, (_problem(report, detail) for detail in details)), 1)


def _problem(report: Report, detail: Detail) -> Problem | None:
    """The operation printed another value, which the message lacks; or the turn worked, and no such operation ran."""
    operation, form = _FORMS[detail.topic]
    match = compiled(form).search(detail.values[0])
    if match is None or match[1] in report.ledger.hashes or _is_known(report, match[1]):
        return None
    runs = [run for run in report.ledger.operations(operation) if run.outcome != "not-run"]
    if runs and runs[0].outcome == "passed" and runs[0].at.order > report.turn.since:
        printed = compiled(form).search(runs[0].reading.ref)
        if printed and not report.message.mentions(printed[1]):
            reason = phrase("report.other_reference", said=match[1], shown=printed[1])
            return report.objection(RULE, detail, reason, runs[:1], since=0)
    is_presented = detail.topic in ("hash", "pull-request") and report.changed_code
    if is_presented and all(run.outcome == "failed" for run in runs):
        return report.objection(RULE, detail, phrase("report.no_reference", said=match[1]), runs[:1], since=0)
    return None


def _is_known(report: Report, value: str) -> bool:
    """Whether the value stands anywhere in the log, or could in a part of a result that was cut."""
    pattern = re.compile(rf"(?<![0-9a-f]){re.escape(value)}" + r"(?!\d)" * value.isdigit())
    texts = [text for seen in report.sources for text in (seen.text, seen.call_text)]
    texts += [text for edit in report.ledger.history.edits for text in edit.short_texts or ()]
    is_cut = any(
        seen.is_partial and any(run.step.operation or run.opaque for run in seen.runs) for seen in report.calls
    )
    return is_cut or any(map(pattern.search, texts))
