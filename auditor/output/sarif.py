"""SARIF 2.1.0. A result is at the claim; the run and the edit are its related locations.

In a range there is a result at each source file, and the place in the log is a related location too.
"""

import os
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from auditor.checks.catalogue import RULES
from auditor.model import Finding, InputError
from auditor.output import receipts
from auditor.output.records import Record, dumps
from auditor.output.text import first_paragraph, one_line, project_path
from auditor.output.view import LogResult, View, is_accepted, ranked_notes

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# SARIF reads brackets as links and braces as placeholders.
_LITERAL = str.maketrans({"[": "\\[", "]": "\\]", "\\": "\\\\", "{": "{{", "}": "}}"})


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """One SARIF run, with findings as results and unreadable inputs as notifications."""
    found: list[Record] = []
    notices = []
    for result in results:
        if isinstance(result, InputError):
            notices.append(_notice("error", result.message, result.path))
        else:
            # GitHub's code scanning ignores `suppressions`, and would open an alert for an accepted finding.
            for finding in result.findings:
                found += () if is_accepted(finding) else _results(finding, result.path, view)
            for level, note in ranked_notes(result):
                notices.append(_notice(level if level == "error" else "warning", note.say(view.language), result.path))
    run = {
        "tool": {"driver": {"name": "auditor", "version": version("transcript-auditor"), "rules": _rules()}},
        "invocations": [
            {
                "executionSuccessful": all(notice["level"] != "error" for notice in notices),
                "toolExecutionNotifications": notices,
            }
        ],
        "results": found,
    }
    yield dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rules() -> list[Record]:
    return [
        {
            "id": rule.id,
            "shortDescription": {"text": first_paragraph(rule.doc)},
            "fullDescription": {"text": first_paragraph(rule.doc)},
            "help": {"text": rule.doc},
            "defaultConfiguration": {"level": rule.level},
        }
        for rule in RULES.values()
    ]


def _results(finding: Finding, log: str, view: View) -> list[Record]:
    rows = receipts.of_finding(finding, view)
    said = [row.text for row in rows if row.role == "said"]
    next_step = [f"{view.say('next')}{view.say('colon')}{row.text}" for row in rows if row.role == "next"]
    cited = ("run", "edit", "text", *(("said", "at") if finding.sources else ()))
    result: Record = {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": _text("\n".join([receipts.message(finding, view), *said, *next_step])),
        "locations": [_location(finding.path or log, finding.line)],
        "relatedLocations": [
            {"id": number, **_location(row.path or log, row.line), "message": _text(receipts.plain([row], view))}
            for number, row in enumerate((row for row in rows if row.role in cited), 1)
        ],
        "partialFingerprints": {"auditorFindingId/v1": finding.id},
    }
    return [result | {"locations": [_in_file(place.path, place.line)]} for place in finding.sources] or [result]


def _notice(level: str, message: str, path: str) -> Record:
    return {"level": level, "message": _text(one_line(message)), "locations": [_location(path)]}


def _location(path: str, line: int = 0) -> Record:
    return _in_file(project_path(path), line)


def _in_file(name: str, line: int) -> Record:
    uri = Path(name).as_uri() if os.path.isabs(name) else quote(os.fsencode(name))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **({"region": {"startLine": line}} if line else {})}}


def _text(text: str) -> Record:
    return {"text": text.translate(_LITERAL)}
