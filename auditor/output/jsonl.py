"""One line for each log, written as soon as it is audited."""

from collections.abc import Iterable, Iterator

from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, dumps, error_record, range_record, session_record
from auditor.output.view import LogResult, View


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """A line for a range of commits, each session and each error."""
    for result in results:
        if isinstance(result, InputError):
            record = {"type": "error", **error_record(result)}
        elif result.commits is not None:
            record = {"type": "range", **range_record(result, view.language)}
        else:
            record = {"type": "session", **session_record(result, view.language)}
        yield dumps({"schema": SCHEMA_VERSION, **record}) + "\n"
