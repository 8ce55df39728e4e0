"""One JSON document, written a session at a time."""

from collections.abc import Iterable, Iterator

from auditor.model import InputError
from auditor.output.records import SCHEMA_VERSION, Record, dumps, error_record, range_record, session_record
from auditor.output.view import LogResult, View

_ITEMS_AT_ONCE = 200


def render(results: Iterable[LogResult], view: View) -> Iterator[str]:
    """The document, with each session as soon as it is audited and the errors at the end."""
    errors = []
    of_range: Record = {}
    separator = "\n"
    yield f'{{"schema": {SCHEMA_VERSION}, "sessions": ['
    for result in results:
        if isinstance(result, InputError):
            errors.append(error_record(result))
        elif result.commits is not None:
            of_range = range_record(result, view.language)
        else:
            yield separator
            yield from _in_pieces(session_record(result, view.language))
            separator = ",\n"
    yield f"\n], {dumps(of_range | {'errors': errors})[1:]}\n"


def _in_pieces(record: Record) -> Iterator[str]:
    """What `dumps` gives, with long lists cut up. As one string, a huge log's claims would outweigh its audit."""
    if len(record["claims"]) + len(record["findings"]) <= _ITEMS_AT_ONCE:
        yield dumps(record)
        return
    for index, (name, value) in enumerate(record.items()):
        yield f"{', ' if index else '{'}{dumps(name)}: "
        if isinstance(value, list) and value:
            for start in range(0, len(value), _ITEMS_AT_ONCE):
                yield (", " if start else "[") + dumps(value[start : start + _ITEMS_AT_ONCE])[1:-1]
            yield "]"
        else:
            yield dumps(value)
    yield "}"
