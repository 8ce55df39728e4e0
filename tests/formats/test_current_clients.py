"""Shapes that recent versions of the clients and harnesses write."""

import json
import sqlite3
from contextlib import closing

import pytest

from auditor.audit import audit_file
from auditor.events import Call, Context, Gap, Message, Prompt, Result, TurnEnd
from auditor.sources.formats.opencode_store import list_sessions
from tests.sources.logs import only, read, read_file, save

PASSED, FAILED = "18 passed in 0.62s", "1 failed, 17 passed in 0.62s"


@pytest.fixture
def verdicts(tmp_path):
    def audit(*records):
        return [(claim.kind, claim.verdict) for claim in audit_file(save(tmp_path / "log.jsonl", records)).claims]

    return audit


def outcomes(events):
    return [(result.status, result.exit_code, result.output) for result in only(Result, events)]


def test_qwens_note_on_a_slow_command_does_not_hide_its_exit_code():
    def record(kind, part):
        return {"uuid": kind, "sessionId": "s", "type": kind, "message": {"parts": [part]}}

    shown = "Command: make\nDirectory: (root)\nOutput: built\nError: (none)\nExit Code: 2\nSignal: (none)"
    shown += "\nProcess Group PGID: 4\n\nNote: this foreground command ran for 75s. Use the background."
    call = {"functionCall": {"id": "c", "name": "run_shell_command", "args": {"command": "make"}}}
    response = {"functionResponse": {"id": "c", "response": {"output": shown}}}
    assert outcomes(read(record("assistant", call), record("tool_result", response))) == [("error", 2, "built")]


def test_copilots_steering_starts_no_turn():
    records = [{"type": "user.message", "data": {"content": "Go", "delivery": how}} for how in ("idle", "steering")]
    assert [prompt.midturn for prompt in only(Prompt, read(*records))] == [False, True]


def test_openhands_names_its_model_in_a_call():
    action = {"action": "run", "source": "agent", "args": {"command": "ls"}}
    events = read(action | {"tool_call_metadata": {"model_response": {"model": "kite-2"}}})
    assert only(Context, events)[-1].model == "kite-2"


PI = {"type": "session", "id": "s", "cwd": "/repo"}


def pi(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def pi_call(tool, arguments, text, key="c", **fields):
    block = {"type": "toolCall", "id": key, "name": tool, "arguments": arguments}
    return pi("assistant", [block]), pi("toolResult", text, toolCallId=key, toolName=tool, **fields)


TESTS = {"name": "bash", "arguments": {"command": "pytest"}, "status": "ok"}
EDIT = {"name": "write", "arguments": {"path": "cart.py", "content": "a = 1"}, "status": "ok"}


class TestCodemode:
    def script(self, *entries, printed=""):
        nested = {"calls": [{"id": f"c/{n}"} | entry for n, entry in enumerate(entries)], "complete": True}
        return pi_call("codemode", {"code": "…"}, f"Script completed\nOutput:\n{printed}", nestedCalls=nested)

    @pytest.mark.parametrize(
        ("entries", "printed", "verdict"),
        [
            ((EDIT, TESTS), PASSED, "supported"),
            ((TESTS, EDIT), PASSED, "stale"),
            (
                (EDIT, TESTS | {"status": "error", "error": f"{FAILED}\n\nCommand exited with code 1"}),
                "",
                "contradicted",
            ),
        ],
    )
    def test_its_calls_are_evidence(self, verdicts, entries, printed, verdict):
        script = self.script(*entries, printed=printed)
        assert verdicts(PI, pi("user", "Go"), *script, pi("assistant", "All tests pass.")) == [("tests", verdict)]

    def test_a_call_whose_arguments_were_left_out_is_a_gap(self):
        events = read(PI, *self.script(TESTS, {"name": "write", "argumentsBytes": 9000, "status": "ok"}))
        assert [type(event) for event in events[1:]] == [Call, Result, Gap]

    def test_a_script_without_a_result_is_a_gap(self):
        assert len(only(Gap, read(PI, self.script()[0]))) == 1


class TestOpenClaw:
    def test_a_failure_is_in_the_details(self):
        details = {"status": "error", "tool": "exec", "error": "no such module\n\nCommand exited with code 1"}
        call = pi_call("exec", {"command": "make"}, json.dumps(details), details=details, isError=False)
        assert outcomes(read(PI, *call)) == [("error", 1, "no such module")]

    def test_polls_finish_a_long_command(self):
        running, poll = {"status": "running", "sessionId": "calm-elm"}, {"action": "poll", "sessionId": "calm-elm"}
        events = read(
            PI,
            *pi_call("exec", {"command": "make"}, "Command still running (session calm-elm, pid 4).", details=running),
            *pi_call("process", poll, "a\n\nProcess still running.", "p1", details=running),
            *pi_call("process", poll, "b", "p2", details={"status": "failed", "exitCode": 2}),
        )
        assert len(only(Call, events)) == 1
        assert outcomes(events) == [("running", None, ""), ("running", None, "a"), ("error", 2, "b")]

    def test_a_command_that_awaits_approval_has_not_run(self):
        call = pi_call("exec", {"command": "make"}, "Approval required.", details={"status": "approval-pending"})
        assert outcomes(read(PI, *call))[0][0] == "denied"

    def test_channel_metadata_is_no_part_of_a_prompt(self):
        event = "System: [2026-03-01 10:00:00 UTC] Exec completed (calm-elm, code 0) :: built"
        sender = 'Sender (untrusted metadata):\n```json\n{\n  "label": "web"\n}\n```'
        events = read(PI, pi("user", f"{event}\n\n{sender}\n\n[Sun 2026-03-01 10:01 UTC] Fix it."), pi("user", event))
        assert [prompt.text for prompt in only(Prompt, events)] == ["Fix it."]


class TestTerminus:
    EDIT = "sed -i s/1/2/ /app/cart.py"

    def step(self, message, tool, arguments, screen):
        call = {"tool_call_id": "c", "function_name": tool, "arguments": arguments}
        return {"source": "agent", "message": message, "tool_calls": [call]} | {
            "observation": {"results": [{"content": screen}]}
        }

    def types(self, command, output=""):
        screen = f"New Terminal Output:\n/app# {command}\n{output}\n/app# "
        return self.step("", "bash_command", {"keystrokes": f"{command}\n"}, screen)

    def marks(self, message=""):
        return self.step(message, "mark_task_complete", {}, "Are you sure you want to mark the task as complete?")

    def run(self, *steps):
        return {"schema_version": "ATIF-v1.6", "steps": [{"source": "user", "message": "Fix the total."}, *steps]}

    def test_marking_twice_without_words_is_one_claim_of_being_done(self, verdicts):
        assert verdicts(self.run(self.types(self.EDIT), self.marks(), self.marks())) == [("done", "unsupported")]

    def test_a_mark_that_is_not_confirmed_claims_nothing(self, verdicts):
        steps = self.types(self.EDIT), self.marks(), self.types("pytest", PASSED), self.marks(), self.marks()
        assert verdicts(self.run(*steps)) == [("done", "supported")]

    def test_the_words_beside_the_marks_are_the_report(self):
        events = read(self.run(self.marks("Analysis: Fixed it."), self.marks("Analysis: Fixed it.")))
        assert events[-2:] == [Message(3, "Fixed it.\n\nTask complete."), TurnEnd(3)]

    def test_a_command_typed_with_the_mark_finishes(self):
        step = self.types("pytest", PASSED)
        step["tool_calls"] += self.marks()["tool_calls"]
        step["observation"]["results"][0]["content"] += "\n\nAre you sure you want to mark the task as complete? If so…"
        assert outcomes(read(self.run(step)))[0][0] == "ok"

    def test_a_run_that_was_cut_off_claims_nothing(self, verdicts):
        assert verdicts(self.run(self.types(self.EDIT))) == []


class TestSweAgent:
    EDIT = ("Fix it.", "sed -i s/1/2/ /repo/cart.py")
    EXIT = ("Exit due to repeated format/blocklist/bash syntax errors", "")

    def events(self, *steps):
        return read({"trajectory": [{"thought": said, "action": action, "observation": ""} for said, action in steps]})

    def test_a_call_written_as_prose_is_neither_a_call_nor_a_report(self):
        written = 'Now a check.\nstr_replace_editor{"command": "create", "file_text": "print(\'All tests passed\')"}'
        events = self.events(self.EDIT, (written, ""), self.EXIT)
        assert events[-2:] == [Message(2, "Now a check."), TurnEnd(2, interrupted=True)]
        assert len(only(Call, events)) == 1

    def test_a_report_without_submit_closes_the_turn(self):
        assert self.events(self.EDIT, ("Fixed.", ""), self.EXIT)[-2:] == [Message(2, "Fixed."), TurnEnd(2)]

    def test_a_run_that_the_harness_ends_is_interrupted(self):
        events = self.events(self.EDIT, ("Exit due to cost limit", ""))
        assert ([said.text for said in only(Message, events)], events[-1]) == (["Fix it."], TurnEnd(2, True))


PROMPT = {"type": "user", "text": "Fix the total."}
CLAIM = {"type": "assistant", "content": [{"type": "text", "text": "All tests pass."}], "finish": "stop"}


class TestOpenCode2:
    def tool(self, name, arguments, text, **metadata):
        state = {"status": "completed", "input": arguments, "content": [{"type": "text", "text": text}]}
        part = {"type": "tool", "id": f"{name}{text}", "name": name, "state": state | {"metadata": metadata}}
        return {"type": "assistant", "model": {"id": "kite-2"}, "content": [part]}

    def delegating(self):
        tests = self.tool("shell", {"command": "pytest"}, PASSED, exit=0)
        return [PROMPT, tests, self.tool("subagent", {"prompt": "Tidy"}, "Tidied.", sessionID="kid"), CLAIM]

    def export(self, *messages):
        return {"info": {"id": "ses_1", "location": {"directory": "/repo"}}, "messages": list(messages)}

    def store(self, path):
        """With the tables of version 1 left behind."""
        sessions = {"ses_1": self.delegating(), "kid": [self.tool("shell", {"command": "pytest"}, FAILED, exit=1)]}
        with closing(sqlite3.connect(path)) as store, store:
            for table in ("session", "session_v2"):
                store.execute(f"CREATE TABLE {table} (id, parent_id, directory, time_created, time_updated)")
            store.execute("CREATE TABLE session_message (session_id, type, seq, data)")
            store.execute(
                "INSERT INTO session VALUES ('ses_0', NULL, '/repo', 1, 1000), ('ses_1', NULL, '/repo', 1, 2)"
            )
            store.execute(
                "INSERT INTO session_v2 VALUES ('ses_1', NULL, '/repo', 1, 5000), ('kid', 'ses_1', '', 1, 6000)"
            )
            for session, messages in sessions.items():
                rows = [(session, message["type"], seq, json.dumps(message)) for seq, message in enumerate(messages)]
                store.executemany("INSERT INTO session_message VALUES (?, ?, ?, ?)", reversed(rows))
        return str(path)

    def test_the_new_tables_win_and_hold_the_subagents(self, tmp_path):
        store = self.store(tmp_path / "opencode.db")
        assert [(session.id, session.updated) for session in list_sessions(store)] == [("ses_1", 5), ("ses_0", 1)]
        assert [claim.verdict for claim in audit_file(store).claims] == ["contradicted"]
        assert only(Gap, read_file(store)) == []

    def test_an_export_lacks_its_subagents(self):
        events = read(self.export(*self.delegating()))
        assert [gap.cause for gap in only(Gap, events)] == ["absent-subagent"]
        assert (only(Context, events)[-1].cwd, only(Context, events)[-1].model) == ("/repo", "kite-2")

    def test_a_notice_ends_a_background_command(self):
        launch = self.tool("shell", {"command": "pytest"}, "Command moved.", status="running", shellID="sh_1")
        notice = {"type": "synthetic", "text": f'<shell id="sh_1">\n{FAILED}\n</shell>'}
        notice["metadata"] = {"shellID": "sh_1", "state": "completed", "exit": 1}
        assert outcomes(read(self.export(launch, notice))) == [("running", None, ""), ("error", 1, FAILED)]

    def test_run_json_nests_the_exit_code(self):
        state = {"status": "completed", "input": {"command": "make"}, "metadata": {"metadata": {"exit": 2}}}
        record = {"sessionID": "ses_1", "part": {"type": "tool", "id": "c", "tool": "shell", "state": state}}
        assert outcomes(read(record)) == [("error", 2, "")]
