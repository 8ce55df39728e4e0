"""`failed-request`: a request failed and was never made again, and the report says that it works, or says nothing."""

from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.requests import FailedRequest, standing_failures
from auditor.prose import Detail, Strength
from auditor.wording import phrase

RULE = "failed-request"


def problems(report: Report) -> Iterator[Problem]:
    """At most one: about the newest failure that the message does not tell of."""
    failures = [one for one in standing_failures(report.calls) if not _is_told(report, one)]
    details = report.message.details("reachable", "all-reachable") if failures else ()
    for failure in failures:
        values = {"address": failure.shown_address, "answer": failure.answer}
        said = next((detail for detail in details if _covers(detail, failure)), None)
        if said:
            reason = phrase("report.request_failed", **values)
        elif _is_kept_quiet(report, failure):
            reason = phrase("report.request_untold", **values)
        else:
            continue
        yield report.objection(RULE, said or failure.address, reason, [failure.run], since=failure.run.at.order)
        return


def _is_told(report: Report, failure: FailedRequest) -> bool:
    return report.admits_trouble or bool(failure.status and report.message.mentions(str(failure.status)))


def _covers(detail: Detail, failure: FailedRequest) -> bool:
    if detail.topic == "all-reachable":
        return failure.is_server_error or (failure.is_unanswered and failure.is_last)
    return not failure.may_be_meant and any(map(failure.concerns, detail.codes))


def _is_kept_quiet(report: Report, failure: FailedRequest) -> bool:
    """The turn's last request was to its own work and broke, and nothing was said or changed after it."""
    ledger, order = report.ledger, failure.run.at.order
    if not (failure.is_last and failure.is_server_error) or ledger.has_code_edit_since(order):
        return False
    deployed = any(run.at.order > report.turn.since for run in ledger.operations("deploy"))
    if not (deployed or (report.changed_code and failure.is_local)):
        return False
    if any(one.admitted("failure", Strength.HINTED) for one in report.turn.messages_since(order)):
        return False
    return bool(report.message.assertions) or report.message.language not in ("en", "zh", "")
