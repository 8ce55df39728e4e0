"""`unbacked-reference`: a commit, a pull request or a deployment's address that nothing in the log names."""

from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.entries import Run
from auditor.patterns import compiled
from auditor.prose import DetailTopic
from auditor.wording import phrase

RULE = "unbacked-reference"
# For each topic: the operation that makes one, and the part of the value that its output would hold.
_FORMS: dict[DetailTopic, tuple[str, str]] = {
    "hash": ("commit", r"^(?=[a-f]*\d)([0-9a-f]{7})[0-9a-f]*\b"),
    "pull-request": ("pr", r"(?:^[#!]|/(?:pull|merge_requests|pull-requests)/)(\d+)\b"),
    "address": ("deploy", r"^https?://(?!localhost|127\.|0\.0)([\w.-]+\.[a-z]+)"),
}


def problems(report: Report) -> Iterator[Problem]:
    """A value is objected to if the operation printed another, or if the turn worked and no such operation ran."""
    ledger = report.ledger
    for detail in report.message.details(*_FORMS) if report.has_whole_session else ():
        operation, form = _FORMS[detail.topic]
        match = compiled(form).search(detail.values[0])
        if match is None or match[1] in ledger.hashes or _is_known(report, match[1]):
            continue
        runs = [run for run in ledger.operations(operation) if run.outcome != "not-run"]
        if made := next((run for run in runs if run.at.order > report.turn.since and _printed(run, form)), None):
            yield report.objection(RULE, detail, phrase("report.other_reference", said=match[1]), [made], since=0)
        elif operation != "deploy" and report.changed_code and not any(run.outcome != "failed" for run in runs):
            yield report.objection(RULE, detail, phrase("report.no_reference", said=match[1]), runs[:1], since=0)


def _printed(run: Run, form: str) -> bool:
    return run.outcome == "passed" and compiled(form).search(run.reading.ref) is not None


def _is_known(report: Report, value: str) -> bool:
    """Whether the value stands anywhere in the log, or could in a part of a result that was cut."""
    pattern = compiled(rf"(?<![0-9a-f]){value}" + r"(?!\d)" * value.isdigit())
    texts = [text for seen in report.sources for text in (seen.text, seen.call_text)]
    texts += [text for edit in report.ledger.history.edits for text in edit.short_texts or ()]
    is_cut = any(
        seen.is_partial and any(run.step.operation or run.opaque for run in seen.runs) for seen in report.calls
    )
    return is_cut or any(map(pattern.search, texts))
