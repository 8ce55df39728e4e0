"""Damaging any one record of a log never turns a flagged claim into a supported one."""

import json
import random

import pytest

from auditor.audit import audit_file
from auditor.model import FLAGGED, InputError
from tests.formats import dialects
from tests.formats.dialects import FAILING, PASSING, Edit, Script

# Each has a passing run that would back the claim if the step after it were lost.
SCRIPTS = {
    "contradicted": Script("Fix the total.", [Edit(), PASSING, FAILING], "All tests pass."),
    "stale": Script("Fix the total.", [PASSING, Edit()], "All tests pass."),
}


def damaged_lines(line, chance):
    """The line cut short, without its start, overwritten, split, and as JSON that has lost its meaning."""
    cut = chance.randrange(1, len(line) - 1)
    yield from (line[:cut], line[cut:], "\0" * len(line), line[:cut] + "\n" + line[cut:])
    yield from map(json.dumps, damaged_records(json.loads(line), chance))


def damaged_records(record, chance):
    yield from ({}, None, {f"x{key}": value for key, value in record.items()})
    for key in record.keys() & {"type", "role", "message", "payload", "data", "source"}:
        yield record | {key: chance.choice([None, 7])}


def damaged_logs(text, chance):
    try:
        document = json.loads(text)
    except ValueError:
        lines = text.splitlines()
        for index, line in enumerate(lines):
            for damaged in damaged_lines(line, chance):
                yield "\n".join([*lines[:index], damaged, *lines[index + 1 :], ""])
        return
    lists = [document] if isinstance(document, list) else [v for v in document.values() if isinstance(v, list)]
    for records in lists:
        for index, record in enumerate(records):
            for records[index] in damaged_records(record, chance):
                yield json.dumps(document)
            records[index] = record
    yield from (text[: chance.randrange(len(text))] for _ in range(4))


def verdicts(path, text):
    path.write_text(text, encoding="utf-8")
    try:
        return {claim.verdict for claim in audit_file(path).claims if claim.kind == "tests"}
    except InputError:
        return set()


@pytest.mark.parametrize("write", dialects.WITH_RESULTS)
def test_damage_to_one_record_never_makes_a_flagged_claim_supported(write, tmp_path):
    chance, path = random.Random(11), tmp_path / "log"
    for script in SCRIPTS.values():
        sound = write(script)
        assert verdicts(path, sound) & FLAGGED
        assert [text for text in damaged_logs(sound, chance) if "supported" in verdicts(path, text)] == []
