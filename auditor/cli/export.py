"""`auditor export`: writes one log as normalised events."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Annotated

import jsonlines
from typer import Argument, Option

from auditor.cli.overwriting import refuse_overwrite
from auditor.cli.writing import write_stdout
from auditor.files import write_file
from auditor.sources.formats.common.values import Record
from auditor.sources.formats.exported import HEADER, event_record, header_record, masked, note_record
from auditor.sources.log import Log, open_log

_BATCH = 200
# jsonlines would use orjson where it is installed, and that refuses the lone surrogates that logs hold.
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def export(
    log: Annotated[str, Argument(help="A session log of any format, or - for standard input.", metavar="LOG")],
    output: Annotated[str, Option("--output", "-o", help="Write to this file.", metavar="FILE")] = "-",
    mask: Annotated[bool, Option(help="Mask keys and passwords, and drop terminal escapes.")] = True,
) -> None:
    """Write a log as normalised events, one JSON object a line. `auditor audit` reads them back."""
    opened = open_log(log)
    refuse_overwrite(output, [log], may_replace=HEADER)
    records = _records(opened)
    chunks = _as_lines(map(masked, records) if mask else records)
    if output == "-":
        write_stdout(chunks, utf8=True)
    else:
        write_file(output, chunks, private=not mask)


def _records(log: Log) -> Iterator[Record]:
    events = iter(log)
    first = list(islice(events, 1))  # the format is known only once something has been read
    yield header_record(log.format)
    yield from map(event_record, chain(first, events))
    yield from map(note_record, log.notes)


def _as_lines(records: Iterable[Record]) -> Iterator[str]:
    records = iter(records)
    while batch := list(islice(records, _BATCH)):
        text = io.StringIO()
        jsonlines.Writer(text, dumps=_ENCODER.encode).write_all(batch)
        yield text.getvalue()
