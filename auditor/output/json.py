"""One JSON document, written a session at a time."""

from collections.abc import Iterable, Iterator

from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, dumps, error_record, session_record
from auditor.output.view import Result, View


def render(results: Iterable[Result], view: View) -> Iterator[str]:
    errors = []
    separator = "\n"
    yield f'{{"schema": {SCHEMA_VERSION}, "sessions": ['
    for result in results:
        if isinstance(result, InputError):
            errors.append(error_record(result))
        else:
            yield separator + dumps(session_record(result, view.language))
            separator = ",\n"
    yield f'\n], "errors": {dumps(errors)}}}\n'
