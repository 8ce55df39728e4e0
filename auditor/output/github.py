"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterable, Iterator

from auditor.model import InputError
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
            text = f"{receipts.message(finding, view)}\n{receipts.plain(receipts.of_finding(finding, view), view)}"
            file = project_path(finding.path or result.path)
            yield _command(_COMMANDS[finding.level], text, file=file, line=str(finding.line), title=finding.rule)
        for level, note in ranked_notes(result):
            text = one_line(note.say(view.language))
            yield _command(_COMMANDS[level], text, file=project_path(result.path), title="auditor")
    yield totals.summary() + "\n"


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={defuse(one_line(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {listed}::{defuse(message).translate(_IN_MESSAGE)}\n"
