"""Whatever a field holds, a reader gives well-formed events or a plain refusal."""

import json
from contextlib import suppress
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.events import Call, Result, Status
from auditor.evidence.calls.purpose import OVERRIDE_ROLES, interpret
from auditor.evidence.edits.patches import read_patch
from auditor.model import InputError
from auditor.sources.formats.common.harness_output import unwrap
from auditor.sources.formats.exported import ExportReader, event_record
from auditor.sources.salvage import leading_values
from auditor.sources.stream import EventStream
from tests.formats import dialects
from tests.rule_files import rule_tables

KEYS = st.sampled_from([name for rule in rule_tables("tools", "argument") for name in rule["names"]])
TOOLS = st.sampled_from([example.split()[0] for rule in rule_tables("tools", "tool") for example in rule["hit"]])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("write", dialects.EVERY)
@settings(max_examples=60)
@given(data=st.data())
def test_a_log_with_wrong_values_gives_sound_events(write, data):
    records = [value for value, _ in leading_values(write(dialects.SAMPLE)).values]
    places = list(slots(records))
    for index, value in data.draw(
        st.dictionaries(st.integers(0, len(places) - 1), VALUES, min_size=1, max_size=4)
    ).items():
        holder, key = places[index]
        holder[key] = value
    stream, called = EventStream(), set()
    with suppress(InputError):
        for event in stream.push(dialects.lines(records).encode()) + stream.close():
            assert list(ExportReader().feed(event_record(event), 1)) == [event]  # this checks each field's type
            called |= {event.id} if isinstance(event, Call) else set()
            assert not isinstance(event, Result) or event.id in called


@settings(max_examples=400)
@given(TOOLS | st.text(), st.dictionaries(KEYS, VALUES, max_size=4), st.sampled_from([None, *OVERRIDE_ROLES]))
def test_any_call_gets_a_role(tool, arguments, override):
    use = interpret(Call(1, "c", tool, arguments), {"*": override} if override else {})
    texts = [use.text, use.cwd, use.agent, *use.reads, *(change.path for change in use.changes)]
    assert all(isinstance(text, str) for text in texts)
    assert bool(use.changes) == (use.role == "edit")


@given(*[st.lists(st.text("ab -+*@\\", max_size=6), min_size=1, max_size=5)] * 2)
def test_a_patch_gives_back_its_two_sides(old, new):
    body = "".join(f"-x{line}\n" for line in old) + "".join(f"+y{line}\n" for line in new)
    expected = [("f.py", "\n".join(f"x{line}" for line in old), "\n".join(f"y{line}" for line in new))]
    for head in ("*** Update File: f.py\n@@\n", "--- a/f.py\n+++ b/f.py\n@@ -1 +1 @@\n"):
        assert [(change.path, change.old, change.new) for change in read_patch(head + body)] == expected


@given(st.text() | VALUES.map(json.dumps), st.sampled_from(["", "make"]))
def test_any_output_unwraps(text, command):
    output = unwrap(text, command)
    assert output.status in get_args(Status)
    assert not (output.exit_code and output.status == "ok")
