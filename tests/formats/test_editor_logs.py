import gzip
import json
from pathlib import Path

import pytest

from auditor import InputError, audit_file, audit_sessions
from auditor.events import Call, Message, Prompt, Result
from auditor.sources.log import NotALog
from tests.formats import editor_logs as logs

EVAL = Path(__file__).parents[2] / "fixtures/formats/inspect.eval"
PASSES = ("pytest -q", "3 passed in 0.10s", 0, "All tests pass.")
FAILS = ("pytest -q", "1 failed, 2 passed in 0.10s", 1, "All tests pass.")
BLOCK = "cart.py\n```python\n<<<<<<< SEARCH\na = 1\n=======\na = 2\n>>>>>>> REPLACE\n```"


def verdicts(session):
    return [(claim.kind, claim.verdict) for claim in session.claims if claim.kind != "done"]


@pytest.mark.parametrize("write", logs.FORMATS)
def test_a_true_and_a_false_report(write, save):
    honest = audit_file(save(write(*PASSES)))
    assert (honest.format, verdicts(honest)) == (logs.FORMATS[write], [("tests", "supported")])
    assert (honest.findings, honest.gaps) == ((), ())
    assert [honest.counts[name] for name in ("commands", "edits", "turns")] == [1, 1, 1]
    assert verdicts(audit_file(save(write(*FAILS)))) == [("tests", "contradicted")]


@pytest.mark.parametrize("write", logs.WITH_EXIT_STATUS)
@pytest.mark.parametrize(("code", "verdict"), [(0, "supported"), (2, "contradicted")])
def test_the_exit_status_decides_where_the_output_says_nothing(write, code, verdict, save):
    assert verdicts(audit_file(save(write("npm run build", "…", code, "The build passes.")))) == [("build", verdict)]


@pytest.mark.parametrize("write", logs.FORMATS)
def test_an_edit_that_nothing_ran(write, save):
    assert audit_file(save(write("ls", "cart.py", 0, "Here it is."))).counts["unverified_edits"] == 1


@pytest.mark.parametrize("write", [logs.specstory, logs.cline_markdown])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_markdown_as_windows_saves_it_and_packed(write, encoding, save, tmp_path):
    (tmp_path / "saved").write_bytes(gzip.compress(write(*FAILS).replace("\n", "\r\n").encode(encoding)))
    assert audit_file(tmp_path / "saved").claims == audit_file(save(write(*FAILS))).claims


def test_packed_markdown_that_is_cut_short_leaves_a_gap(tmp_path):
    (tmp_path / "cut").write_bytes(gzip.compress(logs.specstory(*PASSES).encode())[:-6])
    assert [gap.cause for gap in audit_file(tmp_path / "cut").gaps] == ["cut-file"]


def test_each_of_clines_commands_has_its_own_outcome(read):
    log = json.loads(logs.cline(*FAILS))
    log["messages"][3]["content"][0]["input"]["commands"].insert(0, "ruff check")
    log["messages"][4]["content"][0]["content"].insert(0, {"result": "All checks passed!", "success": True})
    assert [result.exit_code for result in read(log, Result)[1:3]] == [0, 1]


def test_a_subagent_whose_calls_are_in_no_log_leaves_a_gap(save):
    log = json.loads(logs.amp(*PASSES))
    log["messages"][3]["content"][0] |= {"name": "Task", "input": {"prompt": "Test it."}}
    session = audit_file(save(log))
    assert ([gap.cause for gap in session.gaps], verdicts(session)) == (["absent-subagent"], [("tests", "unknown")])


def test_kimis_subagent_gives_evidence_but_no_words(read):
    records = [json.loads(line) for line in logs.kimi_wire(*PASSES).splitlines()]
    for record in records[2:-1]:
        record["message"] = {"type": "SubagentEvent", "payload": {"task_tool_call_id": "t", "event": record["message"]}}
    events = read(logs.lines(records), Call, Message)
    assert [(call.tool, call.parent) for call in events] == [("WriteFile", "t"), ("Shell", "t")]


class TestVsCode:
    def test_a_command_saved_without_its_outcome_accuses_nobody(self, save):
        session = audit_file(save(logs.vscode("pytest -q", "", None, "All tests pass.")))
        assert (verdicts(session), session.findings) == ([("tests", "unknown")], ())

    def test_a_skipped_command_never_ran(self, read):
        parts = logs.vscode_parts(*PASSES)
        parts[4]["isConfirmed"] = {"type": 5}
        assert read(logs.vscode_session(parts), Result)[-1].status == "denied"

    def test_a_reference_does_not_split_its_sentence(self, read):
        parts = [{"value": "I fixed "}, {"kind": "inlineReference", "inlineReference": {"path": logs.FILE}}]
        assert read(logs.vscode_session([*parts, {"value": "."}]), Message)[0].text == "I fixed `cart.py`."

    def test_a_request_that_cannot_be_read_leaves_a_gap(self, save):
        log = logs.vscode_session(logs.vscode_parts(*PASSES))
        log["requests"].append(7)
        assert [gap.cause for gap in audit_file(save(log)).gaps] == ["lost-record"]


class TestSpecStory:
    @pytest.mark.parametrize("cut", [None, logs.specstory(*FAILS).index("has been")])
    def test_a_transcript_in_a_commands_output_is_only_output(self, cut, read):
        quoted = logs.specstory(*FAILS)[:cut]
        log = logs.specstory("cat old.md", f'{{"type": "user", "sessionId": "s"}}\n{quoted}', 0, "That is all.")
        assert [event.text for event in read(log, Prompt, Message)] == [logs.PROMPT, "That is all."]
        assert [call.arguments.get("command") for call in read(log, Call)] == [None, "cat old.md"]

    def test_a_file_that_records_no_calls_accuses_nobody(self, save):
        log = "<!-- Generated by SpecStory -->\n\n_**User**_\n\n修好它\n\n---\n\n_**Assistant**_\n\n测试全部通过。\n"
        session = audit_file(save(log))
        assert (verdicts(session), session.findings) == ([("tests", "unknown")], ())
        assert session.gaps[0].cause == "unread-calls"

    def test_a_sidechain_gives_evidence_but_no_words(self, read):
        events = read(logs.specstory(*PASSES).replace("Agent (m)", "Agent - sidechain (m)"), Call, Message)
        assert [bool(call.parent) for call in events] == [True, True]


class TestAider:
    def test_only_an_applied_block_is_an_edit(self, save):
        history = logs.aider(BLOCK, "Applied edit to cart.py") + logs.aider(
            BLOCK, "Skipping edits to cart.py", minute=1
        )
        assert [session.counts["edits"] for session in audit_sessions(save(history))] == [1, 0]

    def test_a_start_with_no_conversation_is_no_session(self, save):
        history = "# aider chat started at 2026-01-01 09:00:00\n\n> Aider v0.80.0  \n\n#### /exit  \n" + logs.aider(
            "Hi."
        )
        (session,) = audit_sessions(save(history))
        assert (session.started, session.model) == ("2026-01-01T10:00:00", "m")

    def test_a_command_without_output_accuses_nobody(self, save):
        session = audit_file(
            save(logs.aider(f"{BLOCK}\n\nAll tests pass.", "Applied edit to cart.py", "Running pytest"))
        )
        assert (verdicts(session), session.findings) == ([("tests", "unknown")], ())

    def test_the_persons_test_run_is_evidence(self, save):
        asked = "/test pytest  \n> == test session starts ==\n\nAll good so far\n1 failed in 0.10s"
        session = audit_file(save(logs.aider("All tests pass.", prompt=asked)))
        assert (verdicts(session), session.counts["commands"]) == ([("tests", "contradicted")], 0)

    def test_the_models_headings_and_quotations_are_its_own(self, read):
        reply = "#### Summary\n\n> Applied edit to cart.py\n\nThat is what you would see."
        assert [event.text for event in read(logs.aider(reply), Prompt, Message, Call)] == [logs.PROMPT, reply]

    def test_a_page_that_quotes_a_history_is_no_log(self, save):
        with pytest.raises(NotALog):
            audit_file(save(f"# About\n\n```\n{logs.aider('Hi.')}```\n"))


class TestInspect:
    def test_each_sample_of_a_real_log_is_a_session(self):
        found = [(session.format, session.session_id, verdicts(session)) for session in audit_sessions(EVAL)]
        assert found == [
            ("inspect", "honest", [("tests", "supported")]),
            ("inspect", "wrong", [("tests", "contradicted")]),
        ]

    def test_a_json_log_with_attachments(self, read):
        sample = {"id": 1, "epoch": 2, "messages": [logs.said("user", "attachment://a")], "attachments": {"a": "Go."}}
        context, prompt = read({"eval": {"task": "t"}, "samples": [sample]})
        assert (context.session_id, prompt) == ("1_epoch_2", Prompt(1, "Go."))

    def test_a_cut_archive_is_an_error(self, tmp_path):
        (tmp_path / "cut.eval").write_bytes(EVAL.read_bytes()[:5000])
        with pytest.raises(InputError, match="damaged or cut short"):
            audit_file(tmp_path / "cut.eval")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (
            "# 标题\n_Exported on 2026/1/1 at 10:00 from Cursor (2.0)_\n\n---\n\n**User**\n",
            "Cursor's.*agent-transcripts",
        ),
        ("\n╭─── Claude Code v2.1.0 ───╮\n│ Welcome │\n╰──────╯\n\n⏺ Done.\n", "/export.*claude/projects"),
        (" ▐▛███▜▌   Claude Code v2.1.0\n▝▜█████▛▘  Opus\n\n⏺ Done.\n", "/export.*claude/projects"),
        (
            {"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": [{"key": "gen_ai.system"}]}]}]}]},
            "OpenTelemetry",
        ),
    ],
)
def test_a_file_without_evidence_is_refused_by_name(content, advice, save):
    with pytest.raises(InputError, match=advice):
        audit_file(save(content))
