import json

import pytest

from auditor.audit import audit_file
from auditor.cli.entry import main
from auditor.events import Gap, Message
from auditor.model import InputError
from auditor.sources.log import open_log
from tests.formats import dialects
from tests.formats.dialects import PASSING, SAMPLE, Edit, Run, Script

HEADER = {"type": "auditor-export", "version": 2, "source_format": "openai"}
SECRET = "ghp_" + "aB3dE5" * 6


@pytest.fixture
def export(tmp_path):
    def export(log, *flags):
        assert main(["export", log, "--output", str(tmp_path / "events.jsonl"), *flags]) == 0
        return tmp_path / "events.jsonl"

    return export


@pytest.mark.parametrize("write", dialects.EVERY)
def test_an_export_gets_the_same_audit(save, export, write):
    log = save(write(SAMPLE._replace(steps=[*SAMPLE.steps, Edit(old="fsum", new="max")])))
    before, after = audit_file(log), audit_file(export(log))
    assert before.claims
    assert (after.claims, after.findings, after.counts) == (before.claims, before.findings, before.counts)
    assert [note.say("zh") for note in after.notes] == [note.say("zh") for note in before.notes]


@pytest.mark.parametrize("write", dialects.EVERY)
def test_an_unmasked_export_holds_the_same_events(save, export, write):
    log = save(write(SAMPLE))
    assert list(open_log(str(export(log, "--no-mask")))) == list(open_log(log))


def test_secrets_are_masked_unless_asked(save, export):
    run = Run(f"GITHUB_TOKEN={SECRET} pytest -q", f"using {SECRET}\n{PASSING.output}")
    log = save(dialects.pi(Script(f"Use {SECRET}", [Edit(), run], "All tests pass.")))
    assert SECRET not in export(log).read_text()
    assert [claim.verdict for claim in audit_file(export(log)).claims] == ["supported"]
    assert SECRET in export(log, "--no-mask").read_text()


def test_an_argument_is_masked_by_its_name(save, export):
    log = save(dialects.openai_messages(SAMPLE, [("c1", "login", {"password": "plum-tree", "user": "dev"}, "", None)]))
    (call,) = (record for record in map(json.loads, export(log).read_text().splitlines()) if record["type"] == "call")
    assert call["arguments"] == {"password": "[masked]", "user": "dev"}


def test_standard_output_starts_with_the_header(save, capsys):
    assert main(["export", save(dialects.openai(SAMPLE))]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0]) == HEADER


def test_a_lone_surrogate_survives(save, export):
    log = save([{"role": "assistant", "content": "half \ud83d"}])
    assert list(open_log(str(export(log, "--no-mask")))) == [Message(1, "half \ud83d")]


def test_bad_input_leaves_the_old_output(save, tmp_path, capsys):
    output = tmp_path / "old.jsonl"
    output.write_text("old")
    assert main(["export", save("not a log"), "--output", str(output)]) == 2
    assert output.read_text() == "old"
    assert "not a session log" in capsys.readouterr().err


def test_the_log_is_never_overwritten(save):
    log = save(dialects.pi(SAMPLE))
    assert main(["export", log, "--output", log]) == 2
    assert audit_file(log).format == "pi"


def test_another_version_is_refused(save):
    with pytest.raises(InputError, match="another version"):
        audit_file(save(dialects.lines([{**HEADER, "version": 3}])))


@pytest.mark.parametrize(
    "record",
    [
        {"type": "message", "line": "3", "text": "x"},
        {"type": "message", "line": 3},
        {"type": "result", "line": 3, "id": "c", "status": "fine"},
        {"type": "call", "line": 3, "id": "c", "tool": "bash", "arguments": []},
    ],
)
def test_a_wrong_record_is_a_gap(save, record):
    log = open_log(save(dialects.lines([HEADER, record, {"type": "message", "line": 9, "text": "Hi", "later": 1}])))
    assert list(log) == [Gap(2, "lost-record"), Message(9, "Hi")]
