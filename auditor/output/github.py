"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterable, Iterator

from auditor.model import Finding, InputError, Session
from auditor.output import receipts
from auditor.output.text import defuse, one_line, project_path
from auditor.output.view import LogResult, Totals, View, ranked_notes

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """An annotation for each finding shown and each error, then the totals."""
    totals = Totals(view)
    for result in results:
        totals.add(result)
        if isinstance(result, InputError):
            yield _command("error", one_line(str(result)), title="auditor")
            continue
        for finding in view.entries(result):
            yield from _annotations(finding, result, view)
        for level, note in ranked_notes(result):
            text = one_line(note.say(view.language))
            if totals.range:
                yield _command(_COMMANDS[level], f"{one_line(result.path)}: {text}", title="auditor")
            else:
                yield _command(_COMMANDS[level], text, file=project_path(result.path), title="auditor")
    yield totals.summary() + "\n"


def _annotations(finding: Finding, session: Session, view: View) -> Iterator[str]:
    """In a range, one at each source file, with the place in the log as its last line. Otherwise one in the log."""
    level, log = _COMMANDS[finding.level], finding.path or session.path
    text = f"{receipts.message(finding, view)}\n{receipts.plain(receipts.of_finding(finding, view), view)}".rstrip()
    if finding.sources:
        text += f"\n{view.say('at')}  {one_line(log)}:{finding.line}" if finding.line else ""
        for place in finding.sources:
            yield _command(level, text, file=place.path, line=str(place.line), title=finding.rule)
    elif finding.line:
        yield _command(level, text, file=project_path(log), line=str(finding.line), title=finding.rule)
    else:
        yield _command(level, text, title=finding.rule)


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={defuse(one_line(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {listed}::{defuse(message).translate(_IN_MESSAGE)}\n"
