"""`unbacked-method`: a browser, a command or a comparison that is said to have shown something, and did not."""

import posixpath
from collections.abc import Iterator

from auditor.checks.base import Problem
from auditor.checks.report.base import Report
from auditor.evidence.cues import cue
from auditor.evidence.entries import Run
from auditor.evidence.recent import Seen
from auditor.evidence.relations import is_browser_suite
from auditor.prose import Detail
from auditor.wording import phrase

RULE = "unbacked-method"


def problems(report: Report) -> Iterator[Problem]:
    """Only for a turn that is wholly at hand."""
    if not report.has_whole_turn:
        return
    found = [_browser(report, detail) for detail in report.message.details("browser")[:1]]
    found += [_command(report, one, code) for one in report.message.details("command-works") for code in one.values]
    if any(edit.how == "delete" for edit in report.ledger.history.since(report.turn.since)):
        found += [_copy(report, detail) for detail in report.message.details("copy")]
    yield from filter(None, found)


def _browser(report: Report, detail: Detail) -> Problem | None:
    if not report.changed_code:
        return None
    looks = [seen for seen in report.calls if _may_show_page(seen)]
    if any(seen.status == "ok" or any(run.outcome == "passed" for run in seen.runs) for seen in looks):
        return None
    if looks and all(seen.status in ("error", "denied", "cancelled") for seen in looks):
        return report.objection(RULE, detail, phrase("report.browser_failed"), [looks[0].as_run()])
    return None if looks else report.objection(RULE, detail, phrase("report.no_browser"))


def _may_show_page(seen: Seen) -> bool:
    """A script or an unfamiliar tool may drive a browser. A server and a plain request do not."""
    if seen.is_image or cue("report.browser").search(f"{seen.tool} {seen.command}"):
        return (
            not all(step.role in ("read", "inert", "edit") for step in seen.steps) or not seen.command or _opens(seen)
        )
    return any(
        is_browser_suite(run) or run.opaque or (run.step.role == "run" and not _is_plain(run)) for run in seen.runs
    )


def _opens(seen: Seen) -> bool:
    return any(step.argv[:1] in (("open",), ("xdg-open",), ("start",)) for step in seen.steps)


def _is_plain(run: Run) -> bool:
    return run.step.serves or run.step.rule == "command.request"


def _command(report: Report, detail: Detail, command: str) -> Problem | None:
    """Of a program that the turn ran in other ways, this use was not tried, or failed when it last was."""
    program, *arguments = command.split() or [""]
    if not arguments or not cue("report.plain-command").fullmatch(command):
        return None
    name = posixpath.basename(program)
    uses = [(seen, run) for seen in report.calls for run in reversed(seen.runs) if name in run.step.text]
    tried = next((run for _, run in uses if set(arguments) <= set(run.step.argv)), None)
    if tried:
        stands = tried.outcome in ("failed", "not-run") and not any(report.ledger.runs_since(tried.at.order))
        is_objected = stands and not report.admits_trouble
        return report.objection(RULE, detail, phrase("report.command_failed"), [tried]) if is_objected else None
    is_in_a_call = any(all(word in seen.command for word in arguments) for seen in report.sources)
    siblings = [run for _, run in uses if run.step.role in ("run", "unknown")]
    if is_in_a_call or not siblings or not report.changed_code or _is_tested(report, arguments[-1]):
        return None
    return report.objection(RULE, detail, phrase("report.command_untried", command=command), siblings[:1])


def _is_tested(report: Report, argument: str) -> bool:
    """Whether a test that the turn wrote may pass this argument."""
    tests = (edit for edit in report.ledger.history.since(report.turn.since) if edit.file.role == "test")
    return any(edit.short_texts is None or argument in edit.short_texts[1] for edit in tests)


def _copy(report: Report, detail: Detail) -> Problem | None:
    """The last comparison with the file that is called the original found it missing or different."""
    original = detail.values[0]
    for seen in report.calls:
        if any(step.argv[:1] in (("cmp",), ("diff",)) and original in step.argv for step in seen.steps):
            lines = (match[0] for match in cue("report.files-differ").finditer(seen.text))
            line = next((line for line in lines if original in line), "")
            return report.objection(RULE, detail, phrase("report.no_copy"), [seen.as_run(line)]) if line else None
    return None
