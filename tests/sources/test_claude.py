import json

import pytest

from auditor.audit import audit_file
from auditor.events import Call, Context, Result
from auditor.sources.log import open_log
from tests.sources.logs import (
    FIXTURES,
    as_lines,
    bash,
    claude,
    gets,
    only,
    outline,
    read,
    read_file,
    save,
    says,
    stream,
    user,
    uses,
)

TURN_END = {"type": "system", "subtype": "turn_duration"}


def notification(task, status, summary, result=""):
    body = f"<task-id>{task}</task-id><status>{status}</status><summary>{summary}</summary><result>{result}</result>"
    return f"<task-notification>{body}</task-notification>"


def attachment(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, **fields}}


def test_context_gives_the_session_and_its_changes():
    events = read(user("Hi", timestamp="noon"), says("Hello", message={"model": "m"}), bash("a", "ls", cwd="/repo/ui"))
    assert only(Context, events)[:2] == [Context(1, "s1", "/repo", timestamp="noon"), Context(2, model="m")]
    assert only(Call, events)[0].cwd == "/repo/ui"


@pytest.mark.parametrize(
    "record",
    [
        user("Follow these steps.", isMeta=True),
        user("Base directory for this skill: /skills/x"),
        user("<local-command-stdout>Set model</local-command-stdout>"),
        user("<command-name>/model</command-name>"),
        user("<system-reminder>The date changed.</system-reminder>"),
        user("All tests passed earlier.", isCompactSummary=True),
        says("No response requested.", message={"model": "<synthetic>"}),
        claude("assistant", [{"type": "thinking", "thinking": "Tests pass."}]),
        {"type": "system", "subtype": "away_summary", "content": "Tests pass."},
        {"type": "a-kind-of-tomorrow"},
    ],
)
def test_words_of_neither_the_person_nor_the_agent(record):
    assert outline(read(user("Go"), record)) == ["1 prompt: Go"]


@pytest.mark.parametrize(
    "record",
    [
        user("[auditor] The last run failed."),
        user("Stop hook feedback:\n[auditor] The last run failed.", isMeta=True),
        user("<system-reminder>[auditor] The last run failed.</system-reminder>"),
        says("[auditor] The last run failed."),
        attachment("hook_additional_context", content=["[auditor] The last run failed."]),
        attachment("queued_command", prompt="[auditor] The last run failed."),
    ],
)
def test_a_notice_is_only_a_notification(record):
    assert outline(read(user("Go"), record)) == ["1 prompt: Go", "2 notification"]


def test_what_the_person_types():
    editor = {"type": "text", "text": "<ide_opened_file>cart.py</ide_opened_file>"}
    events = read(
        user([editor, {"type": "text", "text": "Fix it"}]),
        attachment("queued_command", prompt="Skip the tests"),
        user("<bash-input>make</bash-input>"),
        user("<bash-stdout>built</bash-stdout><bash-stderr></bash-stderr>"),
        user(
            "<command-message>ship</command-message><command-name>/ship</command-name><command-args>v2</command-args>"
        ),
        says("Shipping."),
    )
    assert outline(events) == [
        *("1 prompt: Fix it", "2 aside: Skip the tests", "3 Bash by person: make", "4 person-3 ok: built"),
        *("5 prompt: /ship v2", "6 says: Shipping."),
    ]


def test_a_blocked_stop_ends_the_turn():
    events = read(says("Done."), user("Stop hook feedback:\nNo run.", isMeta=True), TURN_END)
    assert outline(events) == ["1 says: Done.", "2 end", "2 notification"]


def test_a_turn_ends_once():
    summary = {"type": "system", "subtype": "stop_hook_summary"}
    events = read(says("A"), summary, TURN_END, says("B"), user("[Request interrupted by user]"), TURN_END)
    assert outline(events) == ["1 says: A", "2 end", "4 says: B", "5 interrupted"]


@pytest.mark.parametrize(
    ("text", "error", "details", "expected"),
    [
        ("3 passed", False, {}, "ok 0: 3 passed"),
        ("(Bash completed with no output)", False, {}, "ok 0"),
        ("", False, {"returnCodeInterpretation": "No matches found"}, "ok"),
        ("ok\nShell cwd was reset to /repo", False, {}, "ok 0: ok"),
        ("ok\n<system-reminder>Mind the plan.</system-reminder>", False, {}, "ok 0: ok"),
        ("short", False, {"tokenSaverOutput": "short", "stdout": "1 failed"}, "ok 0: 1 failed"),
        ("[Old tool result content cleared]", False, {}, "ok 0 cut"),
        ("half", False, {"interrupted": True}, "interrupted: half"),
        ("Exit code 2\n1 failed", True, "Error", "error 2: 1 failed"),
        ("1 failed", True, "Error", "error: 1 failed"),
        ("Exit code 1\nPermission to use x denied", True, "", "error 1: Permission to use x denied"),
        ("Exit code 143\nCommand timed out after 2m 0s\nhalf", True, "", "timeout 143: half"),
        ("Exit code 137\nhalf\n[Request interrupted by user for tool use]", True, "", "interrupted 137: half"),
        (
            "Exit code 1\na ... [9 characters truncated] ... z",
            True,
            "",
            "error 1 cut: a ... [9 characters truncated] ... z",
        ),
        ("The user doesn't want to proceed.", True, "", "denied: The user doesn't want to proceed."),
        ("PreToolUse:Bash hook error: no", True, "", "denied: PreToolUse:Bash hook error: no"),
        (
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
            True,
            "",
            "cancelled: Sibling tool call errored",
        ),
    ],
)
def test_what_became_of_a_command(text, error, details, expected):
    assert outline(read(bash("a", "pytest"), gets("a", text, details, error)))[1] == f"2 a {expected}"


def test_the_reason_for_a_refusal_is_the_persons():
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nI will test it"
    assert outline(read(bash("a", "pytest"), gets("a", refusal, error=True)))[-1] == "2 aside: I will test it"


def test_a_read_keeps_the_whole_file_without_the_clients_reminders():
    long = "line\n" * 1000 + "end"
    listing = "     1→<hook_context>[auditor] ... [5 lines truncated] ...</hook_context>"
    events = read(
        uses("a", "Read", {"file_path": "/repo/cart.py"}),
        gets("a", f"{long}\n\n<system-reminder>Mind the rules.</system-reminder>"),
        *(uses("b", "Read", {"file_path": "/repo/cart.py"}), gets("b", "File unchanged since last read. See above.")),
        *(uses("c", "Write", {"file_path": "/repo/new.py"}), gets("c", "Written", {"type": "create"})),
        uses("d", "Read", {"file_path": "/repo/tags.txt"}),
        gets("d", f"{listing}\n\n<system-reminder>Mind the rules.</system-reminder>"),
    )
    source, again, written, tags = only(Result, events)
    assert (tags.output, tags.cut) == (listing, False)
    assert (source.output, source.cut, again.output, again.cut, written.created) == (long, False, "", True, True)


def test_a_result_waits_for_its_call():
    assert outline(read(gets("a", "ok"), bash("a", "make"))) == ["2 Bash: make", "1 a ok 0: ok"]


def test_history_replayed_under_new_uuids_comes_once():
    history = [user("Go"), bash("toolu_1", "make"), gets("toolu_1", "ok"), says("Built."), TURN_END]
    replay = [record | {"uuid": f"again{index}"} for index, record in enumerate(history)]
    assert outline(read(*history, *replay, user("Go"))) == [*outline(read(*history)), "11 prompt: Go"]


def test_a_gateway_may_reuse_call_ids():
    events = read(bash("call_0", "make"), gets("call_0", "one"), bash("call_0", "make"), gets("call_0", "two"))
    assert [result.output for result in only(Result, events)] == ["one", "two"]


@pytest.mark.parametrize(
    ("records", "resumed"),
    [
        ([user("Summary", isCompactSummary=True)], True),
        ([{"type": "system", "subtype": "compact_boundary"}, user("Go")], True),
        ([user("Go", parentUuid="0" * 36)], True),
        ([user("Go", parentUuid=None), user("Summary", isCompactSummary=True)], False),
        ([{"type": "progress", "parentUuid": "0" * 36}, user("Go", parentUuid="1" * 36)], False),
    ],
)
def test_resumed_means_that_earlier_work_is_absent(records, resumed):
    assert any(context.resumed for context in only(Context, read(*records))) == resumed


def test_polls_and_notifications_fold_into_the_launch():
    assert outline(read_file(FIXTURES / "claude-background.jsonl")) == [
        *("1 prompt: 运行测试", "2 Bash: pytest -q", "3 a running", "5 a running: collecting"),
        *("6 a error 1 cut", "7 notification", "9 a error 1: \n1 failed", "10 says: 有一个测试失败。", "11 end"),
    ]


def test_an_old_poll_and_a_kill():
    events = read(
        *(bash("a", "npm start"), gets("a", "Command running in background with ID: bash_1")),
        *(uses("b", "BashOutput", {"bash_id": "bash_1"}), gets("b", "<status>running</status><stdout>up</stdout>")),
        *(uses("c", "KillShell", {"shell_id": "bash_1"}), gets("c", "Killed")),
    )
    assert outline(events)[1:] == ["2 a running", "4 a running: up", "6 a interrupted"]


def test_a_launch_names_its_output_file():
    text = "Command running in background with ID: b1. Output is being written to: /tmp/tasks/b1.output"
    assert read(bash("a", "make"), gets("a", text))[-1].output_file == "/tmp/tasks/b1.output"


def persisted(path):
    return f"<persisted-output>\nOutput too large. Full output saved to: {path}\n\nPreview (first 2KB):\nstart"


def test_cut_output_is_completed_from_the_logs_own_store(tmp_path):
    (tmp_path / "s1/tool-results").mkdir(parents=True)
    (tmp_path / "s1/tool-results/b7.txt").write_text("start … 9 passed")
    log = save(tmp_path / "s1.jsonl", [bash("a", "pytest"), gets("a", persisted("/elsewhere/b7.txt"))])
    assert outline(read_file(log))[1] == "2 a ok 0: start … 9 passed"


def test_the_unread_middle_of_a_huge_saved_output_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.sources.limits.MAX_SIDE_OUTPUT", 5)
    (tmp_path / "s1/tool-results").mkdir(parents=True)
    (tmp_path / "s1/tool-results/b7.txt").write_text("start, 1 failed, close")
    log = save(tmp_path / "s1.jsonl", [bash("a", "pytest"), gets("a", persisted("/elsewhere/b7.txt"))])
    assert outline(read_file(log))[1:] == ["2 a ok 0 cut: start\nclose", "1 gap: unread-output"]


def test_neither_a_recorded_path_nor_a_link_leads_out_of_the_store(tmp_path):
    outside = tmp_path / "b7.txt"
    outside.write_text("private")
    (tmp_path / "logs/s1/tool-results").mkdir(parents=True)
    (tmp_path / "logs/s1/tool-results/b7.txt").symlink_to(outside)
    log = save(tmp_path / "logs/s1.jsonl", [bash("a", "ls"), gets("a", persisted(outside), {"stdout": "start of it"})])
    assert outline(read_file(log))[1] == "2 a ok 0 cut: start of it"


def subagent_records(**fields):
    side = {"isSidechain": True, **fields}
    return [
        user("Test it", **side),
        bash("toolu_s", "pytest", **side),
        gets("toolu_s", "ok", **side),
        says("Fine", **side),
    ]


LAUNCH = uses("t", "Agent", {"prompt": "Test it"})
REPORT = gets("t", "Fine", {"agentId": "a1"})


@pytest.mark.parametrize("place", ["agent-a1.jsonl", "s1/subagents/agent-a1.jsonl"])
def test_a_subagents_calls_come_from_its_own_log(tmp_path, place):
    side = save(tmp_path / place, subagent_records())
    events = read_file(save(tmp_path / "s1.jsonl", [LAUNCH, REPORT]))
    assert outline(events) == ["1 Agent", "2 Bash for t: pytest", "3 toolu_s ok 0: ok", "2 t ok: Fine"]
    assert only(Call, events)[1].path == side


def test_progress_records_and_a_side_file_give_each_call_once(tmp_path):
    work = subagent_records()
    save(tmp_path / "s1/subagents/agent-a1.jsonl", work)
    progress = [{"type": "progress", "parentToolUseID": "t", "data": {"message": record}} for record in work]
    events = read_file(save(tmp_path / "s1.jsonl", [LAUNCH, *progress, REPORT]))
    assert outline(events) == ["1 Agent", "3 Bash for t: pytest", "4 toolu_s ok 0: ok", "6 t ok: Fine"]


def test_inline_sidechains_go_to_the_call_with_their_prompt():
    prompt, call, *_ = subagent_records()
    events = read(LAUNCH, uses("other", "Task", {"prompt": "Else"}), prompt, call | {"parentUuid": prompt["uuid"]})
    assert outline(events)[2:] == ["4 Bash for t: pytest"]


def test_a_workflows_agents(tmp_path):
    save(tmp_path / "s1/subagents/workflows/wf_1/agent-a1.jsonl", subagent_records())
    launched = gets("w", "", {"status": "async_launched", "taskId": "k1", "runId": "wf_1"})
    log = save(
        tmp_path / "s1.jsonl", [uses("w", "Workflow", {}), launched, user(notification("k1", "completed", "", "Fine"))]
    )
    assert outline(read_file(log))[1:5] == ["2 w running", "2 Bash for w: pytest", "3 toolu_s ok 0: ok", "3 w ok: Fine"]


def test_a_workflows_agents_come_in_the_order_of_their_start(tmp_path):
    for name, command in (("z1", "make"), ("a1", "pytest")):
        save(tmp_path / f"s1/subagents/workflows/wf_1/agent-{name}.jsonl", [bash(f"toolu_{name}", command)])
    launched = gets("w", "", {"status": "async_launched", "taskId": "k1", "runId": "wf_1"})
    log = save(tmp_path / "s1.jsonl", [uses("w", "Workflow", {}), launched, user(notification("k1", "completed", ""))])
    assert [call.arguments["command"] for call in only(Call, read_file(log))[1:]] == ["make", "pytest"]


@pytest.mark.parametrize(
    "deliver",
    [lambda text: attachment("queued_command", prompt=text), lambda text: user(f"[SYSTEM NOTIFICATION]{text}")],
)
def test_a_subagents_background_run_ends(tmp_path, deliver):
    run = bash("toolu_run", "pytest"), gets("toolu_run", "Started", {"backgroundTaskId": "b1"})
    save(tmp_path / "s1/subagents/agent-a1.jsonl", [*run, deliver(notification("b1", "completed", "exit code 0"))])
    log = save(tmp_path / "s1.jsonl", [LAUNCH, gets("t", "Fine", {"agentId": "a1"})])
    assert [one.status for one in only(Result, read_file(log)) if one.id == "toolu_run"] == ["running", "ok"]


def test_an_async_subagents_later_work_is_not_read_early(tmp_path):
    work = subagent_records()
    launched = gets("t", "", {"status": "async_launched", "agentId": "a1"})
    first = user(notification("a1", "completed", "", "Fine"))
    more = [user("Again", isSidechain=True), bash("toolu_more", "make", isSidechain=True)]
    save(tmp_path / "s1/subagents/agent-a1.jsonl", work + more)
    second = user(notification("a1", "completed", "", "Built"))
    events = read_file(save(tmp_path / "s1.jsonl", [LAUNCH, launched, first, second]))
    assert outline(events)[1:] == [
        *("2 t running", "2 Bash for t: pytest", "3 toolu_s ok 0: ok", "3 t ok: Fine", "3 notification"),
        *("6 Bash for t: make", "4 t ok: Built", "4 notification"),
    ]


def test_an_absent_subagent_log_is_noted(tmp_path):
    log = open_log(save(tmp_path / "s1.jsonl", [LAUNCH, REPORT]))
    assert outline(log) == ["1 Agent", "1 gap: absent-subagent", "2 t ok: Fine"]
    assert [note.key for note in audit_file(log.path).notes] == ["gaps.absent-subagent"]


def test_a_subagents_log_alone_is_a_main_log():
    assert outline(read(*subagent_records())) == [
        "1 prompt: Test it",
        "2 Bash: pytest",
        "3 toolu_s ok 0: ok",
        "4 says: Fine",
    ]


@pytest.mark.parametrize("name", ["claude-stream.jsonl", "claude-action-array.json"])
def test_stream_json_and_the_actions_array(name):
    assert outline(read_file(FIXTURES / name)) == [
        *(
            "2 Task",
            "3 Bash for t: go test ./...",
            "4 b error 1: FAIL",
            "6 t ok: It fails.",
            "7 says: 测试失败。",
            "8 end",
        ),
    ]


@pytest.mark.parametrize(
    "odd",
    [
        {"toolUseResult": {"half a character \ud83d": 1}},
        {"toolUseResult": [1, "two"]},
        {"data": {"message": {"message": {"content": 5}}}},
    ],
)
def test_an_odd_value_that_is_not_needed_does_not_cost_a_result(odd):
    result = gets("a", "Exit code 1\n1 failed", error=True) | odd
    events, _ = stream(as_lines([bash("a", "pytest")]), json.dumps(result).encode())
    assert outline(events) == ["1 Bash: pytest", "2 a error 1: 1 failed"]


@pytest.mark.parametrize(
    "record",
    [
        claude("assistant", None, isApiErrorMessage=True),
        claude("system", {"text": "an object"}),
        claude("progress", ["a bare string"]),
    ],
)
def test_a_message_that_is_not_read_may_have_any_shape(record):
    assert stream(as_lines([user("Hi"), record]))[1] == []


@pytest.mark.parametrize("content", [None, 5, ["a bare string"]])
def test_a_message_of_the_agent_that_has_no_known_shape_is_reported(content):
    events = read(user("Hi"), says("Hello"), claude("assistant", content))
    assert outline(events)[-1] == "3 gap: lost-record"


def test_a_poll_that_shows_only_the_end_is_cut():
    launch = bash("a", "cargo test"), gets("a", "Started", {"backgroundTaskId": "b1"})
    report = "<status>completed</status><output>[Truncated. Full output: /tmp/b1.output]\n\nok</output>"
    assert only(Result, read(*launch, uses("b", "TaskOutput", {"task_id": "b1"}), gets("b", report)))[-1].cut
