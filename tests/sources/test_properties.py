"""What holds for every log, however it arrives and however it is damaged."""

import gzip
import json
from itertools import pairwise
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.events import Call, Message, Notification, Prompt, Result
from auditor.model import InputError
from auditor.sources.formats.claude.reader import ClaudeReader
from auditor.sources.framing import decode_line
from tests.sources.logs import FIXTURES, as_lines, stream

LOGS = [path.read_bytes() for path in sorted(FIXTURES.iterdir())]
RECORDS = [[json.loads(line) for line in log.splitlines() if line[:2] == b'{"'] for log in LOGS if log[:2] == b'{"']
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=4,
)


def outcome(*chunks):
    """The events and notes, checked for what the engine relies on; or the refusal."""
    try:
        events, notes = stream(*chunks)
    except InputError as error:
        return error.message
    called = set()
    for event in events:
        if isinstance(event, Call):
            assert all(isinstance(text, str) for text in (event.id, event.tool, event.cwd))
            assert isinstance(event.arguments, dict)
            called.add(event.id)
        elif isinstance(event, Result):
            assert event.id in called
            assert isinstance(event.output, str)
        elif isinstance(event, Prompt | Message | Notification):
            assert isinstance(event.text, str)
    return events, notes


@st.composite
def saved_logs(draw):
    log = draw(st.sampled_from(LOGS)).decode().encode(draw(st.sampled_from(["utf-8", "utf-16", "gb18030"])))
    return gzip.compress(log, mtime=0) if draw(st.booleans()) else log


@st.composite
def damaged_logs(draw):
    log = draw(saved_logs())
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(log)))
        junk = draw(st.binary(max_size=4) | st.sampled_from([b"\n", b"\n{", b"\n[\n", b"\n}\n", b'"']))
        log = log[:start] + junk + log[start + draw(st.sampled_from([0, 1, 30, 10_000])) :]
    return log


@st.composite
def misshapen_logs(draw):
    """Valid JSON in which one value, at any depth, is something else."""
    records = json.loads(json.dumps(draw(st.sampled_from(RECORDS))))
    holder, key = records, draw(st.integers(0, len(records) - 1))
    while isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 5)):
        holder = holder[key]
        key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = draw(ANY_JSON)
    return as_lines(records)


@settings(max_examples=400)
@given(damaged_logs(), st.lists(st.integers(0, 3000), max_size=8))
def test_chunks_change_nothing_and_damage_raises_only_input_errors(log, cuts):
    edges = [0, *sorted(cuts), len(log) + 3000]
    assert outcome(*(log[start:end] for start, end in pairwise(edges))) == outcome(log)


@settings(max_examples=400)
@given(misshapen_logs() | damaged_logs())
def test_a_line_reads_the_same_through_its_readers_decoder_and_as_a_dict(log):
    directly = outcome(log)
    with patch.object(ClaudeReader, "line_decoder", lambda: decode_line):
        assert outcome(log) == directly
