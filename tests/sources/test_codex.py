import json

import pytest

from auditor.events import Call, Context
from auditor.sources.formats.codex.facts import command_text
from auditor.sources.formats.codex.script import tool_calls
from tests.sources.logs import (
    FIXTURES,
    calls,
    codex,
    event,
    executed,
    exits,
    meta,
    only,
    outline,
    prints,
    read,
    read_file,
    returns,
    runs_on,
    save,
    script,
    speaks,
)

PATCH = "*** Begin Patch\n*** Update File: /repo/cart.py\n@@\n-a\n+b\n*** End Patch\n"
CHANGES = {"/repo/cart.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n"}}
NEW_VERSION = event("item_completed", item={"type": "UserMessage"})


def after_header(*records):
    return outline(read(meta(), *records))


def test_prose_comes_once_and_injected_text_is_no_prompt():
    assert after_header(
        speaks(
            "user", "# AGENTS.md instructions for /repo", "<environment_context><cwd>/repo</cwd></environment_context>"
        ),
        speaks("user", "<recommended_plugins>x</recommended_plugins>"),
        speaks("developer", "Be brief."),
        speaks("user", "<div>Why is this red?</div>"),
        event("agent_message", message="Fixed."),
        speaks("assistant", "Fixed."),
        event("task_complete", last_agent_message="Fixed."),
    ) == ["5 prompt: <div>Why is this red?</div>", "7 says: Fixed.", "8 end"]


def test_hook_feedback_ends_the_turn_and_is_no_prompt():
    assert after_header(
        speaks("assistant", "Done."),
        speaks("user", '<hook_prompt hook_run_id="stop:1">[auditor] No run.</hook_prompt>'),
        speaks("developer", "[auditor] No run."),
    ) == ["2 says: Done.", "3 end", "3 notification", "4 notification"]


def test_a_final_answer_closes_its_turn_although_a_queued_prompt_follows():
    answer = speaks("assistant", "Fixed.")
    answer["payload"]["phase"] = "final_answer"
    assert after_header(event("task_started", turn_id="1"), answer, speaks("user", "Now the docs")) == [
        "3 says: Fixed.",
        "4 end",
        "4 aside: Now the docs",
    ]


def test_steering_aborts_and_the_persons_own_command():
    own = "<command>\nmake\n</command>\n<result>\nExit code: 2\nDuration: 1 seconds\nOutput:\nno rule\n</result>"
    assert after_header(
        *(event("task_started", turn_id="1"), speaks("assistant", "Looking."), speaks("user", "Skip the tests")),
        *(speaks("user", "<turn_aborted>Stopped.</turn_aborted>"), event("turn_aborted")),
        speaks("user", f"<user_shell_command>\n{own}\n</user_shell_command>"),
    ) == [
        "3 says: Looking.",
        "4 aside: Skip the tests",
        "5 interrupted",
        "7 exec_command by person: make",
        "7 person-7 error 2: no rule",
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (json.dumps({"output": "1 failed", "metadata": {"exit_code": 1}}), "error 1: 1 failed"),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 3", "ok 0: Exit code: 3"),
        (
            "Exit code: 124\nWall time: 9 seconds\nOutput:\ncommand timed out after 9000 milliseconds\nhalf",
            "timeout 124: half",
        ),
        ("Command: sh -c 'a\nOutput:'\nChunk ID: 1\nProcess exited with code 0\nOutput:\nok", "ok 0: ok"),
        ("Exit code: 0\nOutput:\nTotal output lines: 9\n\na…5 tokens truncated…z", "ok 0 cut: a…5 tokens truncated…z"),
        ("failed in sandbox: denied", "error: failed in sandbox: denied"),
        ("exec command rejected by user", "denied: exec command rejected by user"),
        ("failed to parse function arguments: x", "cancelled: failed to parse function arguments: x"),
        ("aborted by user after 2.0s", "interrupted"),
        ({"content": "boom", "success": False}, "error: boom"),
    ],
)
def test_each_wrapper_of_output(output, expected):
    assert after_header(calls("a", "shell_command", command="pytest"), returns("a", output))[1] == f"3 a {expected}"


def test_a_rollout_without_envelopes():
    events = read_file(FIXTURES / "codex-no-envelope.jsonl")
    assert outline(events) == [
        "4 prompt: 运行测试",
        "5 shell: ['bash', '-lc', 'pytest']",
        "6 a ok 0: 3 passed",
        "7 says: 测试通过。",
    ]
    assert only(Call, events)[0].cwd == "/repo"


def test_polls_fold_into_the_launch():
    assert after_header(
        *(calls("a", "exec_command", cmd="pytest"), runs_on("a", 7, "..")),
        *(calls("b", "write_stdin", session_id=7, chars=""), returns("b", "aborted by user after 1s")),
        *(calls("c", "write_stdin", session_id=7, chars="y\n"), exits("c", 1, "1 failed")),
    ) == ["2 exec_command: pytest", "3 a running: ..", "7 a error 1: 1 failed"]


def test_control_c_interrupts():
    records = [
        calls("a", "exec_command", cmd="pytest"),
        runs_on("a", 7),
        calls("b", "write_stdin", session_id=7, chars="\x03"),
    ]
    assert after_header(*records, exits("b", 130))[-1] == "5 a interrupted 130"


def test_a_command_typed_into_a_live_shell_is_a_new_one():
    assert after_header(
        *(calls("a", "exec_command", cmd="bash -i"), runs_on("a", 7)),
        *(calls("b", "write_stdin", session_id=7, chars="pytest\n"), runs_on("b", 7, "3 passed")),
    )[2:] == ["4 exec_command: pytest", "5 b ok: 3 passed"]


def test_the_clients_record_ends_a_process_without_repeating_its_output():
    end = event(
        "exec_command_end", call_id="a", command=["sh", "-c", "pytest"], exit_code=0, aggregated_output="..3 passed"
    )
    assert after_header(
        *(calls("a", "exec_command", cmd="pytest"), runs_on("a", 7, "..")),
        *(calls("b", "write_stdin", session_id=7), end, exits("b", 0, "3 passed")),
    )[1:] == ["3 a running: ..", "5 a ok 0: 3 passed"]


def test_the_clients_record_completes_cut_output():
    whole = "a" * 40 + " 1 failed"
    records = [calls("a", "exec_command", cmd="pytest"), executed("pytest", 1, whole, id="a")]
    assert after_header(*records, exits("a", 1, "a…9 tokens truncated…")) == [
        "2 exec_command: pytest",
        f"4 a error 1: {whole}",
    ]


def test_code_mode_takes_the_recorded_facts():
    events = read_file(FIXTURES / "codex-code-mode.jsonl")
    assert outline(events) == [
        *("2 prompt: 修复购物车", "4 apply_patch", "5 a ok", "4 exec_command: pytest | tail", "6 a#2 ok 0: 1 failed"),
        *("8 says: 测试通过。", "9 end"),
    ]
    patch, command = only(Call, events)
    assert (patch.arguments, command.arguments["workdir"]) == ({"input": PATCH}, "/my repo")


def test_code_mode_follows_a_command_that_outlives_its_script():
    assert after_header(
        *(NEW_VERSION, script("a", 'text((await tools.exec_command({cmd: "pytest"})).output)'), prints("a", "..")),
        *(
            script("b", "await tools.write_stdin({session_id: 7})"),
            executed("pytest", 1, "..1 failed"),
            prints("b", "1 failed"),
        ),
    ) == ["3 exec_command: pytest", "4 a running: ..", "6 a error 1: 1 failed"]


def test_a_rerun_is_not_the_end_of_a_run_that_hangs():
    source = 'text((await tools.exec_command({cmd: "pytest"})).output)'
    assert after_header(
        *(NEW_VERSION, script("a", source), prints("a")),
        *(script("b", source), executed("pytest", 0, "3 passed"), prints("b", "3 passed")),
    )[1:] == ["4 a running", "5 exec_command: pytest", "6 b ok 0: 3 passed"]


def test_a_recorded_command_is_not_read_from_the_script_again():
    source = 'let cmd = "make"; cmd += " test"; await tools.exec_command({cmd}); await tools.update_plan({})'
    assert after_header(NEW_VERSION, script("a", source), executed("make test", 0, ""), prints("a")) == [
        *("3 exec_command: make test", "4 a ok 0", "3 update_plan", "5 a#2 ok"),
    ]


def test_an_mcp_tools_error_flag():
    flag = event("mcp_tool_call_end", call_id="a", result={"Ok": {"isError": True}})
    assert after_header(calls("a", "deploy"), flag, returns("a", "No quota"))[1] == "4 a error: No quota"


def test_code_mode_without_facts_reads_the_script():
    both = '[tools.exec_command({cmd: "make"}), tools.exec_command({cmd: `pytest`})]'
    source = f"for (const r of await Promise.all({both})) text(r)"
    printed = [json.dumps({"exit_code": 0, "output": "built"}), json.dumps({"session_id": 7, "output": ".."})]
    assert after_header(
        *(script("a", source), prints("a", *printed)),
        *(script("b", "text(await tools.write_stdin({session_id: 7}))"), prints("b", status="running with cell ID 4")),
        *(calls("c", "wait", cell_id="4"), prints("c", json.dumps({"exit_code": 1, "output": "1 failed"}))),
    ) == [
        "2 exec_command: make",
        "3 a ok 0: built",
        "2 exec_command: pytest",
        "3 a#2 running: ..",
        "7 a#2 error 1: 1 failed",
    ]


def test_a_completed_script_says_nothing_of_its_commands():
    source = 'await tools.exec_command({cmd: "make"}); await tools.exec_command({cmd: "pytest"})'
    assert after_header(script("a", source), prints("a")) == ["2 exec_command: make\npytest", "3 a missing"]


def test_a_recorded_patch_keeps_its_place_among_unrecorded_commands():
    source = f'text((await tools.exec_command({{cmd: "pytest"}})).output); await tools.apply_patch({json.dumps(PATCH)})'
    applied = event("patch_apply_end", call_id="exec-1", success=True, changes=CHANGES)
    assert after_header(script("a", source), applied, prints("a", "3 passed")) == [
        *("2 exec_command: pytest", "4 a ok: 3 passed", "2 apply_patch", "4 a#2 ok"),
    ]


def test_a_computed_command_stays_an_unknown_call():
    source = "for (const cmd of plan()) text((await tools.exec_command({cmd})).output)"
    assert after_header(script("a", source), prints("a", "3 passed")) == ["2 exec", "3 a ok: 3 passed"]


def test_a_patch_that_throws_failed():
    records = [
        script("a", f"await tools.apply_patch({json.dumps(PATCH)})"),
        prints("a", "Script error", status="failed"),
    ]
    assert after_header(NEW_VERSION, *records) == ["3 apply_patch", "4 a error"]


@pytest.mark.parametrize(
    ("source", "argument"),
    [
        (r"tools.x('a\n\u4e2d\x41\'')", "a\n中A'"),
        ('const dir = "ui"; const cmd = `ls ${dir}` + " -l"; tools.x({cmd, "n": 2})', {"cmd": "ls ui -l", "n": 2}),
        (r"tools.x(String.raw`a\n`)", r"a\n"),
        (r'tools.x(["a", "b"].join("\n"))', "a\nb"),
        ('// tools.y("no")\nconst s = "tools.z(1)"; tools["x"](f())', None),
    ],
)
def test_script_arguments(source, argument):
    assert tool_calls(source) == [("x", argument)]


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("/bin/zsh -lc 'pytest | tail'", "pytest | tail"),
        (r'/bin/zsh -lc "echo \"\$HOME\" \`id\`"', 'echo "$HOME" `id`'),
        ("bash -lc ls", "ls"),
        ("""sh -c 'echo '"'a b'"\\ c""", "echo 'a b' c"),
        (["pwsh.exe", "-NoProfile", "-Command", "dotnet test"], "dotnet test"),
        (["python", "-c", "print(1)"], "python -c 'print(1)'"),
        ("echo 'unclosed", "echo 'unclosed"),
    ],
)
def test_the_shell_wrapper_is_removed(command, text):
    assert command_text(command) == text


def a_turn(name):
    return [
        *(event("task_started", turn_id=name), speaks("user", "Go"), calls(name, "exec_command", cmd="make")),
        *(exits(name, 0), speaks("assistant", "Built."), event("task_complete")),
    ]


def test_a_replayed_turn_comes_once_and_a_similar_one_again():
    once = after_header(*a_turn("one"))
    assert after_header(*a_turn("one"), *a_turn("one")) == once
    assert len(after_header(*a_turn("one"), *a_turn("two"))) == 2 * len(once)


def test_a_rolled_back_turn_stays_as_evidence():
    assert after_header(*a_turn("one")[:-1], event("thread_rolled_back", num_turns=1))[1:] == [
        *("4 exec_command: make", "5 one ok 0", "6 says: Built.", "7 interrupted"),
    ]


@pytest.mark.parametrize(
    ("start", "resumed"),
    [
        ([meta("fork", forked_from_id="t1")], True),
        ([meta("fork", forked_from_id="t1"), meta("t1")], False),
        ([meta(), codex("compacted", message="")], True),
    ],
)
def test_resumed_means_that_earlier_work_is_absent(start, resumed):
    contexts = only(Context, read(*start, *a_turn("one")))
    assert any(context.resumed for context in contexts) == resumed
    assert {context.session_id for context in contexts} - {""} == {start[0]["payload"]["id"]}


def test_a_forked_subagents_own_calls_are_read_from_its_rollout(tmp_path):
    child = [meta("kid", forked_from_id="t1"), meta(), *a_turn("one"), *a_turn("own")]
    side = save(tmp_path / "2026/02/01/rollout-x-kid.jsonl", child)
    status = {"completed": "Built."}
    parent = [
        *(meta(), *a_turn("one"), calls("s", "spawn_agent"), returns("s", json.dumps({"agent_id": "kid"}))),
        *(calls("w", "wait_agent"), returns("w", json.dumps({"status": {"kid": status}}))),
        speaks(
            "user",
            f"<subagent_notification>{json.dumps({'agent_path': 'kid', 'status': status})}</subagent_notification>",
        ),
    ]
    events = read_file(save(tmp_path / "2026/01/31/rollout-x-t1.jsonl", parent))
    assert outline(events)[5:] == [
        "8 spawn_agent",
        "9 s running",
        "11 exec_command for s: make",
        "12 own ok 0",
        "11 s ok: Built.",
    ]
    assert only(Call, events)[-1].path == side


def test_exec_json_with_stderr_mixed_in():
    events = read_file(FIXTURES / "codex-exec-with-stderr.jsonl")
    assert outline(events) == [
        *("3 apply_patch", "3 1:item_0 ok", "4 exec_command: pytest -q", "6 1:item_1 error 1: 1 failed"),
        *("7 says: 测试通过。", "8 end"),
    ]
    assert (
        only(Call, events)[0].arguments["input"] == "*** Begin Patch\n*** Update File: /repo/cart.py\n*** End Patch\n"
    )


def test_the_first_layout_of_exec_json():
    messages = [
        {"type": "exec_command_begin", "call_id": "a", "command": ["bash", "-lc", "make"]},
        {"type": "exec_command_end", "call_id": "a", "stdout": "built", "exit_code": 0},
        {"type": "agent_message", "message": "Built."},
    ]
    events = read({"model": "m"}, *({"id": "0", "msg": message} for message in messages))
    assert outline(events) == ["2 exec_command: make", "3 0:a ok 0: built", "4 says: Built."]
