"""JUnit XML: a suite for each log, and a case for each finding and each claim."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from auditor.gaps import describe, why_unfinished
from auditor.model import InputError, Session
from auditor.output import receipts
from auditor.output.text import defuse_markup, one_line
from auditor.output.view import LogResult, Totals, View, claims_besides

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """The XML document, in which an input that could not be read is an error."""
    root = Element("testsuites", name="auditor")
    for result in results:
        suite = SubElement(root, "testsuite", name=one_line(result.path))
        if isinstance(result, InputError):
            SubElement(_case(suite, "read"), "error", type="unreadable", message=one_line(result.message))
        else:
            _add_session(suite, result, view)
        _count(suite)
    _count(root)
    indent(root)
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{defuse_markup(tostring(root, encoding="unicode"))}\n'


def _add_session(suite: Element, session: Session, view: View) -> None:
    notes = (one_line(note.say(view.language)) for note in session.notes)
    read = _case(suite, "read")
    if cause := why_unfinished(session):
        SubElement(read, "error", type="incomplete", message=one_line(cause.say(view.language)))
    elif session.gaps:
        SubElement(read, "skipped", type="gap", message=one_line(describe(session.gaps)[0].say(view.language)))
    SubElement(read, "system-out").text = "\n".join([Totals(view, session).summary(), *notes])
    for finding in session.findings:
        case = _case(suite, f"{finding.rule} {finding.id}")
        tag = "failure" if view.is_problem(finding) else "skipped"
        outcome = SubElement(case, tag, type=finding.level, message=receipts.message(finding, view))
        outcome.text = receipts.plain(receipts.of_finding(finding, view), view)
    for claim in claims_besides(session.findings, session):
        case = _case(suite, f"{claim.kind}:{claim.line} {one_line(claim.quote)}")
        if claim.verdict != "supported":
            SubElement(case, "skipped", type=claim.verdict, message=one_line(claim.reason.say(view.language)))


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)


def _count(element: Element) -> None:
    for attribute, tag in _TOTALS.items():
        element.set(attribute, str(sum(1 for _ in element.iter(tag))))
