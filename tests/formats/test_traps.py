"""What each format does that would mislead a plain reading."""

import json

import pytest

from auditor.events import Call, Context, Gap, Message, Notification, Prompt, Result, TurnEnd
from auditor.evidence.calls.purpose import interpret
from auditor.evidence.parsed import FileChange
from auditor.sources.log import NotALog, open_log
from tests.formats.dialects import lines, text


def outcomes(results):
    return [(result.id, result.status, result.exit_code, result.output) for result in results]


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def calling(key, tool, arguments):
    return said("assistant", None, tool_calls=[{"id": key, "function": {"name": tool, "arguments": arguments}}])


class TestCopilot:
    RUNNING = "a\n<command with shellId: 7 is still running after 30 seconds. Wait.>"

    def log(self, *events):
        return lines({"type": kind, "data": data} for kind, data in [("session.start", {}), *events])

    def tool(self, key, name, arguments, content):
        start = ("tool.execution_start", {"toolCallId": key, "toolName": name, "arguments": arguments})
        return start, ("tool.execution_complete", {"toolCallId": key, "success": True, "result": {"content": content}})

    def test_polls_belong_to_the_launch(self, read):
        launch = self.tool("c1", "bash", {"command": "make"}, self.RUNNING)
        log = self.log(*launch, *self.tool("c2", "read_bash", {"shellId": "7"}, "b\n<exited with exit code 2>"))
        assert [call.id for call in read(log, Call)] == ["c1"]
        assert outcomes(read(log, Result)) == [("c1", "running", None, "a"), ("c1", "error", 2, "b")]

    def test_a_notification_ends_a_run_that_is_never_polled(self, read):
        notice = ("system.notification", {"content": "Finished.", "kind": {"shellId": "7", "exitCode": 0}})
        log = self.log(*self.tool("c1", "bash", {"command": "make"}, self.RUNNING), notice, ("assistant.message", {}))
        assert outcomes(read(log, Result))[-1] == ("c1", "ok", 0, "")

    def test_a_denied_call_never_ran(self, read):
        start, _ = self.tool("c1", "bash", {"command": "make"}, "")
        denial = ("tool.execution_complete", {"toolCallId": "c1", "success": False, "error": {"code": "denied"}})
        assert [result.status for result in read(self.log(start, denial), Result)] == ["denied"]

    def test_a_subagent_gives_calls_but_no_words(self, read):
        inner = {"parentToolCallId": "c1", "toolCallId": "c2", "toolName": "bash", "content": "All tests pass."}
        (call,) = read(self.log(("assistant.message", inner), ("tool.execution_start", inner)), Call, Message)
        assert call.parent == "c1"

    def test_an_abort_interrupts_the_call_and_the_turn(self, read):
        start, _ = self.tool("c1", "bash", {"command": "make"}, "")
        assert read(self.log(start, ("abort", {})), Result, TurnEnd) == [
            Result(3, "c1", "", "interrupted"),
            TurnEnd(3, True),
        ]


class TestPi:
    CALL = ({"type": "toolCall", "id": "c1", "name": "bash", "arguments": {"command": "make"}},)

    def log(self, *messages):
        return lines(
            [{"type": "session", "id": "s", "cwd": "/w"}, *({"type": "message", "message": m} for m in messages)]
        )

    def test_an_abort_is_no_failure(self, read):
        result = said("toolResult", text("a\n\nCommand aborted"), toolCallId="c1", toolName="bash", isError=True)
        assert outcomes(read(self.log(said("assistant", self.CALL), result), Result)) == [
            ("c1", "interrupted", None, "a")
        ]

    def test_the_calls_of_an_aborted_message_never_ran(self, read):
        log = self.log(said("assistant", self.CALL, stopReason="aborted"))
        assert read(log, Result, TurnEnd) == [Result(2, "c1", "", "cancelled"), TurnEnd(2, True)]

    def test_the_persons_command_is_theirs(self, read):
        call, result = read(self.log({"role": "bashExecution", "command": "make", "exitCode": 2}), Call, Result)
        assert (call.by_person, result.exit_code) == (True, 2)

    def test_steering_starts_no_turn(self, read):
        log = self.log(said("user", "Go."), said("assistant", self.CALL), said("user", "Use tabs."))
        assert [prompt.midturn for prompt in read(log, Prompt)] == [False, True]


class TestOpenCode:
    def test_injected_text_and_summaries_are_nobodys_words(self, read):
        user = {
            "info": {"role": "user"},
            "parts": [*text("Go."), {"type": "text", "text": "A file.", "synthetic": True}],
        }
        summary = {"info": {"role": "assistant", "summary": True}, "parts": text("All tests pass.")}
        assert read({"info": {}, "messages": [user, summary]}, Prompt, Message) == [Prompt(1, "Go.")]

    def test_the_stream_of_a_run_with_a_refusal(self, read):
        state = {"status": "error", "input": {"command": "make"}, "error": "The user rejected permission to use it."}
        part = {"type": "tool", "tool": "bash", "callID": "c1", "state": state}
        assert [r.status for r in read(lines([{"type": "tool_use", "sessionID": "s", "part": part}]), Result)] == [
            "denied"
        ]


class TestChat:
    def test_results_find_their_calls_in_any_order(self, read):
        log = [calling("a", "bash", '{"command": "x"}'), calling("b", "bash", {"command": "y"})]
        log += [
            said("tool", "2", tool_call_id="b"),
            said("tool", "1", tool_call_id="a"),
            said("tool", "3", tool_call_id="z"),
        ]
        assert [(result.id, result.output) for result in read(log, Result)] == [("b", "2"), ("a", "1")]

    def test_free_text_arguments_are_kept(self, read):
        assert read([calling("a", "apply_patch", "*** Begin Patch")], Call)[0].arguments == {"input": "*** Begin Patch"}

    def test_a_dump_has_its_last_turn_apart(self, read):
        dump = {
            "messages": [said("user", "flattened")],
            "fncall_messages": [said("user", "Go."), calling("a", "think", "{}")],
        }
        dump["fncall_response"] = {"choices": [{"message": said("assistant", "Done.")}]}
        assert read(dump, Prompt, Message) == [Prompt(1, "Go."), Message(3, "Done.")]

    def test_a_log_of_requests_is_read_once(self, read):
        first = [said("user", "Go."), calling("a", "ls", "{}")]
        log = lines([{"messages": first}, {"messages": [*first, said("tool", "x", tool_call_id="a")]}])
        assert [(type(event), event.line) for event in read(log)] == [(Prompt, 1), (Call, 2), (Result, 3)]

    def test_separate_runs_are_parted(self, save):
        log = open_log(save(lines({"messages": [said("user", task), said("assistant", "Done.")]} for task in "AB")))
        assert [type(event) for event in log] == [Prompt, Message, TurnEnd, Context, Prompt, Message]

    def test_a_damaged_message_costs_only_itself(self, save):
        log = open_log(save({"messages": [said("user", "Go."), 7, said("assistant", "Done.")]}))
        assert list(log) == [Prompt(1, "Go."), Gap(2, "lost-record"), Message(3, "Done.")]

    def test_reasoning_is_no_prose(self, read):
        content = [{"type": "thinking", "thinking": "Tests pass."}, *text("<think>Lint passes.</think>Looking.")]
        assert read([said("assistant", content)], Message) == [Message(1, "Looking.")]

    @pytest.mark.parametrize(
        ("written", "reply"),
        [
            ("<function=bash>\n<parameter=command>make</parameter>\n</function>", "OBSERVATION:\nboom\n[exit code: 2]"),
            (
                '<tool_call>{"name": "bash", "arguments": {"command": "make"}}</tool_call>',
                "<tool_response>\nExit code 2\nboom\n</tool_response>",
            ),
        ],
    )
    def test_calls_written_into_prose(self, read, written, reply):
        message, call, result = read([said("assistant", f"Building.{written}"), said("user", reply)])
        assert (message.text, call.arguments, result.output, result.exit_code) == (
            "Building.",
            {"command": "make"},
            "boom",
            2,
        )

    def test_a_code_block_is_a_call_only_if_an_observation_follows(self, read):
        block = said("assistant", "Try:\n```bash\nmake\n```")
        assert outcomes(read([block, said("user", "Observation: boom")], Result)) == [("call-1", "ok", None, "boom")]
        assert read([block, said("user", "Thanks.")], Call) == []

    def test_a_tool_that_the_provider_runs(self, read):
        call = {"type": "server_tool_use", "id": "a", "name": "bash_code_execution", "input": {"command": "make"}}
        content = {"stdout": "boom", "stderr": "", "return_code": 2}
        block = {"type": "bash_code_execution_tool_result", "tool_use_id": "a", "content": content}
        _, result, message = read([said("assistant", [call, block, *text("It builds.")])])
        assert (result.output, result.exit_code, message.text) == ("boom", 2, "It builds.")

    def test_items_of_the_responses_api(self, read):
        call = {"type": "function_call", "call_id": "a", "name": "bash", "arguments": '{"command": "make"}'}
        output = {"type": "function_call_output", "call_id": "a", "output": "Exit code 2\nboom"}
        assert outcomes(read({"input": [said("user", "Go."), call, output]}, Result)) == [("a", "error", 2, "boom")]

    def test_cline_hands_the_next_prompt_back_as_a_result(self, read):
        details = "<environment_details># Current Working Directory (/w) Files</environment_details>"
        reply = text("[attempt_completion] Result:") + text("<feedback>\nNow the docs.\n</feedback>") + text(details)
        log = [
            said("assistant", "<attempt_completion><result>Done.</result></attempt_completion>"),
            said("user", reply),
        ]
        assert read(log, Prompt, Context) == [Context(2, cwd="/w"), Prompt(2, "Now the docs.")]

    def test_cjh_has_notices_and_failures_in_plain_text(self, read):
        messages = [calling("a", "write_file", {"path": "a.cj"}), said("tool", "Write failed: full", tool_call_id="a")]
        log = {"id": "s", "created": "2026-01-05", "messages": [*messages, said("user", "[System Notice] Go on.")]}
        result, notice = read(log, Result, Prompt, Notification)
        assert (result.status, type(notice)) == ("error", Notification)

    def test_cursor_wraps_the_prompt(self, read):
        message = {"content": text("<attached_files>a</attached_files>\n<user_query>\nGo.\n</user_query>")}
        assert read(lines([{"role": "user", "message": message}])) == [Prompt(1, "Go.")]

    @pytest.mark.parametrize("value", [[{"role": "admin", "name": "a"}], {"messages": [{"id": 1}]}, {"history": [1]}])
    def test_other_json_is_no_log(self, read, value):
        with pytest.raises(NotALog):
            read(value)


class TestAtif:
    def log(self, *steps, **more):
        return {
            "schema_version": "ATIF-v1.7",
            "steps": [{"source": "agent", "message": "", **step} for step in steps],
            **more,
        }

    def step(self, tool, arguments, content=None, **result):
        step = {"tool_calls": [{"tool_call_id": "c1", "function_name": tool, "arguments": arguments}]}
        return step if content is None else {**step, "observation": {"results": [{"content": content, **result}]}}

    def test_openclaw_stores_results_as_agent_steps(self, read):
        result = {"message": "All tests pass.", "extra": {"openclaw_role": "toolResult", "exec_exit_code": 1}}
        log = self.log(self.step("exec", {"command": "make"}), result)
        assert outcomes(read(log, Result, Message)) == [("c1", "error", 1, "All tests pass.")]

    def test_terminus_waits_for_the_prompt(self, read):
        typed = self.step("bash_command", {"keystrokes": "make\n"}, "New Terminal Output:\n/w# make\na")
        log = self.log(typed, self.step("bash_command", {"keystrokes": ""}, "New Terminal Output:\nb\n/w# "))
        (call,) = read(log, Call)
        assert interpret(call, {}).text == "make"
        assert [(result.id, result.status) for result in read(log, Result)] == [(call.id, "running"), (call.id, "ok")]

    def test_codex_finishes_on_a_poll(self, read):
        launch = self.step(
            "exec_command", {"cmd": "make"}, "Wall time: 1 s\nProcess running with session ID 5\nOutput:\na"
        )
        poll = self.step("write_stdin", {"session_id": 5}, "Wall time: 1 s\nProcess exited with code 2\nOutput:\nb")
        assert outcomes(read(self.log(launch, poll), Result)) == [("c1", "running", None, "a"), ("c1", "error", 2, "b")]

    def test_claude_codes_output_is_not_doubled(self, read):
        log = self.log(self.step("Bash", {"command": "pytest"}, "3 passed\n\n[stdout]\n3 passed"))
        assert outcomes(read(log, Result)) == [("c1", "ok", 0, "3 passed")]

    def test_filler_and_copied_context_are_no_prose(self, read):
        log = self.log({"message": "Executed Bash c1"}, {"message": "Done.", "is_copied_context": True})
        assert read(log, Message) == []

    def test_an_embedded_subagent_gives_its_calls(self, read):
        child = self.log({**self.step("bash", {"command": "make"}, "ok"), "message": "Built."}, trajectory_id="t")
        task = self.step("Task", {"prompt": "Build."}, "", subagent_trajectory_ref=[{"trajectory_id": "t"}])
        events = read(self.log(task, subagent_trajectories=[child]), Call, Message)
        assert [(call.tool, call.parent) for call in events] == [("Task", ""), ("bash", "c1")]


class TestOpenHands:
    def action(self, key, name, **args):
        return {"id": key, "source": "agent", "action": name, "args": args, "message": "All done!"}

    def seen(self, cause, name, content, code=None):
        return {"cause": cause, "observation": name, "content": content, "extras": {"metadata": {"exit_code": code}}}

    def test_minus_one_means_still_running(self, read):
        log = [self.action(0, "run", command="make"), self.seen(0, "run", "a", -1)]
        log += [self.action(2, "run", command="", is_input=True), self.seen(2, "run", "b", 0)]
        assert len(read(log, Call)) == 1
        assert outcomes(read(log, Result)) == [("0", "running", None, "a"), ("0", "ok", 0, "b")]

    def test_a_failed_edit_says_so_only_in_its_text(self, read):
        log = {"history": [[self.action(1, "edit", path="a.py"), self.seen(1, "edit", "ERROR:\nNo match.")]]}
        assert [result.status for result in read(log, Result)] == ["error"]

    def test_the_stock_phrase_is_no_report(self, read):
        assert read([self.action(1, "finish", thought="")]) == [TurnEnd(1)]

    @pytest.mark.parametrize(
        ("code", "role"),
        [
            ("edit_file_by_replace(\n'a.py', x)", "edit"),
            ("open_file('a.py')", "read"),
            ("!make", "shell"),
            ("f()", "exercise"),
        ],
    )
    def test_early_versions_work_through_python(self, read, code, role):
        (call,) = read([self.action(1, "run_ipython", code=code)], Call)
        assert interpret(call, {}).role == role


class TestSweAgent:
    def test_the_editor_works_on_the_open_file_and_may_refuse(self, read):
        edit = {
            "action": "edit 1:1\nx = (\nend_of_edit\n",
            "observation": "Your proposed edit has introduced new errors.",
        }
        log = {"trajectory": [{"action": "open a.py 3", "observation": ""}, edit]}
        assert interpret(read(log, Call)[1], {}).changes == (FileChange("a.py", "edit", None, "x = (\n"),)
        assert [result.status for result in read(log, Result)] == ["ok", "error"]

    def test_each_run_in_a_file_keeps_its_report(self, read):
        runs = ({"trajectory": [{"action": "submit", "observation": "", "thought": words}]} for words in "AB")
        assert read(lines(runs), Message) == [Message(1, "A"), Message(2, "B")]


class TestMiniSweAgent:
    REPLY = said("user", "<returncode>1</returncode>\n<output>\nboom</output>")

    def test_a_message_with_two_commands_runs_neither(self, read):
        both = said("assistant", "```bash\nmake\n```\n```bash\nls\n```")
        log = [
            said("user", "Go."),
            both,
            said("user", "One action, please."),
            said("assistant", "```bash\npwd\n```"),
            self.REPLY,
        ]
        assert [call.arguments["command"] for call in read(log, Call)] == ["pwd"]
        assert read(log, Prompt) == [Prompt(1, "Go.")]

    def test_a_failed_submission_closes_no_turn(self, read):
        submit = said("assistant", "Done.\n```bash\ngit add x && echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\n```")
        assert [type(event) for event in read(json.dumps([submit, self.REPLY]))] == [Call, Message, Result]
