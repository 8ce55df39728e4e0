"""Subagents' logs in Claude Code, Codex and Gemini CLI. The shapes are those that tests/e2e gets from the clients."""

import gzip
import json
from pathlib import Path

import pytest

from auditor.audit import audit_file
from auditor.events import Call, Gap, Message, Result
from auditor.sources.stream import EventStream
from tests.sources.logs import (
    as_lines,
    bash,
    calls,
    codex,
    event,
    exits,
    gets,
    meta,
    only,
    read,
    read_file,
    returns,
    save,
    says,
    speaks,
    user,
    uses,
)

PASSED, FAILED = "18 passed in 0.62s", "1 failed, 17 passed in 0.62s"


def at(second, *records):
    return [record | {"timestamp": f"2026-03-01T10:00:{second:02d}.000Z"} for record in records]


def story(events):
    """The commands, the words and the gaps, in order."""
    told = (event for event in events if isinstance(event, Call | Message | Gap))
    words = (
        one.text if isinstance(one, Message) else one.cause if isinstance(one, Gap) else command_of(one) for one in told
    )
    return [word for word in words if word]


def command_of(call):
    return call.arguments.get("command") or call.arguments.get("cmd")


def verdicts(path):
    return [claim.verdict for claim in audit_file(path).claims if claim.kind == "tests"]


class Claude:
    def __init__(self, folder):
        self.folder = folder

    def run(self, command, output="", code=0):
        key = f"toolu_{command}{code}"
        return [bash(key, command), gets(key, f"Exit code {code}\n{output}" if code else output, error=bool(code))]

    def say(self, text):
        return [says(text)]

    def start(self, name):
        return [uses(name, "Agent", {"prompt": "Tidy the cart."})]

    def launch(self, name):
        return [*self.start(name), gets(name, "", {"status": "async_launched", "agentId": name})]

    def end(self, name):
        return [gets(name, "Tidied.", {"agentId": name})]

    def notify(self, name):
        body = f"<task-id>{name}</task-id><status>completed</status><result>Tidied.</result>"
        return [user(f"<task-notification>{body}</task-notification>")]

    def child(self, name, records):
        return save(self.folder / f"s1/subagents/agent-{name}.jsonl", records)

    def main(self, records):
        return save(self.folder / "s1.jsonl", [*at(0, user("Fix the cart.")), *records])


class Codex:
    def __init__(self, folder):
        self.folder = folder

    def run(self, command, output="", code=0):
        return [calls(f"{command}{code}", "exec_command", cmd=command), exits(f"{command}{code}", code, output)]

    def say(self, text):
        return [speaks("assistant", text)]

    def activity(self, call_id, kind, name):
        item = {"type": "SubAgentActivity", "id": call_id, "kind": kind}
        return event("item_completed", item=item | {"agent_thread_id": name, "agent_path": f"/root/{name}"})

    def launch(self, name):
        spawn = calls(name, "spawn_agent", task_name=name, message="Tidy the cart.")
        return [spawn, self.activity(name, "started", name), returns(name, json.dumps({"task_name": f"/root/{name}"}))]

    def notify(self, name):
        text = f"Message Type: FINAL_ANSWER\nTask name: /root\nSender: /root/{name}\nPayload:\nTidied."
        return [codex("response_item", type="agent_message", author=f"/root/{name}", content=[{"text": text}])]

    start, end = launch, notify

    def child(self, name, records):
        return save(self.folder / f"rollout-x-{name}.jsonl", [*at(1, meta(name)), *records])

    def main(self, records):
        return save(self.folder / "rollout-x-t1.jsonl", [*at(0, meta(), speaks("user", "Fix the cart.")), *records])


class Gemini:
    def __init__(self, folder):
        self.folder = folder

    def call(self, key, tool, arguments, **fields):
        return [{"id": key, "type": "gemini", "toolCalls": [{"id": key, "name": tool, "args": arguments, **fields}]}]

    def run(self, command, output="", code=0):
        shown = f"Output: {output}\nExit Code: {code}"
        fields = {"status": "success", "resultDisplay": shown}
        return self.call(f"{command}{code}", "run_shell_command", {"command": command}, **fields)

    def say(self, text):
        return [{"id": text, "type": "gemini", "content": text}]

    def start(self, name):
        return self.call(name, "invoke_agent", {"prompt": "Tidy the cart."}, status="scheduled")

    def end(self, name):
        return self.call(name, "invoke_agent", {}, status="success", agentId=name, resultDisplay="Tidied.")

    def child(self, name, records):
        return save(self.folder / f"s1/{name}.jsonl", [{"sessionId": name, "projectHash": "0"}, *records])

    def main(self, records):
        prompt = {"id": "p", "type": "user", "content": "Fix the cart."}
        return save(self.folder / "session.jsonl", [{"sessionId": "s1", "projectHash": "0"}, prompt, *records])


@pytest.fixture(params=[Claude, Codex, Gemini])
def client(request, tmp_path):
    return request.param(tmp_path)


@pytest.fixture(params=[Claude, Codex])
def background(request, tmp_path):
    return request.param(tmp_path)


def pass_then_delegate(client):
    before = at(1, *client.run("pytest", PASSED), *client.start("kid"))
    return client.main([*before, *at(8, *client.end("kid")), *at(9, *client.say("All tests pass."))])


def test_a_subagents_failed_run_contradicts_its_parent(client):
    side = client.child("kid", at(3, *client.run("pytest", FAILED, 1)))
    log = pass_then_delegate(client)
    assert verdicts(log) == ["contradicted"]
    assert [(call.parent, call.path) for call in only(Call, read_file(log))][-1] == ("kid", side)


def test_work_behind_a_report_comes_before_it_whatever_the_clocks_say(client):
    client.child("kid", at(30, *client.run("pytest", FAILED, 1)))
    assert verdicts(pass_then_delegate(client)) == ["contradicted"]


def test_a_packed_subagent_log_is_read(client):
    side = Path(client.child("kid", at(3, *client.run("pytest", FAILED, 1))))
    Path(f"{side}.gz").write_bytes(gzip.compress(side.read_bytes()))
    side.unlink()
    assert verdicts(pass_then_delegate(client)) == ["contradicted"]


def test_an_absent_log_is_a_gap_before_the_report(client):
    events = read_file(pass_then_delegate(client))
    assert story(events) == ["pytest", "absent-subagent", "All tests pass."]
    (gap,) = only(Gap, events)
    assert (gap.call_id, events[events.index(gap) + 1].id) == ("kid", "kid")


@pytest.mark.parametrize(
    ("kind", "task", "verdict"),
    [
        ("general-purpose", "Tidy the cart.", "unknown"),
        ("Explore", "Find out how the tests are run.", "supported"),
        ("code-reviewer", "Review the diff.", "supported"),
        ("code-reviewer", "Review the diff and fix what you find.", "unknown"),
    ],
)
def test_an_absent_subagent_casts_doubt_only_if_it_could_act(tmp_path, kind, task, verdict):
    client = Claude(tmp_path)
    start = uses("kid", "Agent", {"subagent_type": kind, "prompt": task})
    log = client.main([*client.run("pytest", PASSED), start, *client.end("kid"), says("All tests pass.")])
    assert verdicts(log) == [verdict]


@pytest.mark.parametrize("place", [0, -1], ids=["first", "last"])
def test_a_damaged_record_of_a_subagent_is_a_gap_in_its_place(client, place):
    side = Path(client.child("kid", at(3, *client.run("make"))))
    lines = side.read_text().splitlines()
    lines.insert(len(lines) if place else 0, '{"type": "assist')
    side.write_text("\n".join(lines))
    events = read_file(pass_then_delegate(client))
    assert story(events)[1:-1] == (["make", "cut-file"] if place else ["lost-record", "make"])
    assert [(gap.path, gap.line) for gap in only(Gap, events)] == [(str(side), len(lines) if place else 1)]


@pytest.mark.parametrize(("kind", "gaps"), [("api-request-blob", 0), ("assistant-v2", 2)])
def test_claudes_copy_of_a_request_is_no_lost_message(tmp_path, kind, gaps):
    client, record = Claude(tmp_path), {"type": kind, "message": {"role": "user", "content": "Context"}}
    client.child("kid", [record, *client.run("make")])
    assert len(only(Gap, read_file(client.main([record, *client.start("kid"), *client.end("kid")])))) == gaps


def test_an_empty_subagent_log_is_a_gap(client):
    Path(client.child("kid", [])).write_text("")
    assert story(read_file(pass_then_delegate(client)))[1] == "cut-file"


def test_parallel_subagents_are_merged_by_time(client):
    client.child("a", [*at(2, *client.run("one")), *at(4, *client.run("three"))])
    client.child("b", [*at(3, *client.run("two")), *at(5, *client.run("four"))])
    ends = [*at(6, *client.end("b")), *at(7, *client.end("a"))]
    log = client.main([*at(1, *client.start("a"), *client.start("b")), *ends, *at(9, *client.say("Over."))])
    assert story(read_file(log)) == ["one", "two", "three", "four", "Over."]


def test_a_nested_subagents_calls_belong_to_the_main_agents_call(client):
    client.child("inner", at(3, *client.run("one")))
    client.child("kid", [*at(2, *client.start("inner")), *at(4, *client.end("inner")), *at(5, *client.run("two"))])
    events = read_file(pass_then_delegate(client))
    assert story(events) == ["pytest", "one", "two", "All tests pass."]
    assert {call.parent for call in only(Call, events)[2:]} == {"kid"}


def test_subagents_that_name_each_other_are_read_once(client):
    client.child("a", [*at(2, *client.run("one"), *client.start("kid")), *at(3, *client.end("kid"))])
    client.child("kid", [*at(2, *client.start("a")), *at(4, *client.end("a"))])
    assert story(read_file(pass_then_delegate(client))).count("one") == 1


def test_a_background_subagents_calls_are_placed_by_their_own_times(background):
    background.child("kid", [*at(2, *background.run("one")), *at(5, *background.run("three"))])
    own = [*at(3, *background.run("two")), *at(4, *background.say("Waiting."))]
    log = background.main([*at(1, *background.launch("kid")), *own, *at(6, *background.notify("kid"))])
    events = read_file(log)
    assert story(events) == ["one", "two", "Waiting.", "three"]
    assert [(one.status, one.output) for one in only(Result, events) if one.id == "kid"] == [
        ("running", ""),
        ("ok", "Tidied."),
    ]


def test_a_run_after_a_background_edit_is_not_made_stale_by_the_late_report(background):
    background.child("kid", at(2, *background.run("sed -i s/1/2/ cart.py")))
    after = [*at(3, *background.run("pytest", PASSED)), *at(4, *background.notify("kid"))]
    log = background.main([*at(1, *background.launch("kid")), *after, *at(5, *background.say("All tests pass."))])
    assert verdicts(log) == ["supported"]


def test_a_background_subagent_that_never_reports_still_counts(background):
    background.child("kid", at(3, *background.run("sed -i s/1/2/ cart.py")))
    before = at(1, *background.run("pytest", PASSED), *background.launch("kid"))
    assert verdicts(background.main([*before, *at(5, *background.say("All tests pass."))])) == ["stale"]


def test_a_background_subagent_without_a_log_is_a_gap_while_it_runs(background):
    log = background.main([*at(1, *background.launch("kid")), *at(5, *background.say("All tests pass."))])
    assert story(read_file(log)) == ["absent-subagent", "All tests pass."]


def test_a_subagent_log_that_appears_and_grows_is_followed(background):
    log = background.main(at(1, *background.launch("kid")))
    stream = EventStream(log)
    events = stream.push(Path(log).read_bytes())
    side = Path(background.child("kid", at(2, *background.run("one"))))
    more = as_lines(at(4, *background.run("two")))
    side.write_bytes(side.read_bytes() + more[:20])
    events += stream.push(as_lines(at(3, *background.say("Waiting."))))
    side.write_bytes(side.read_bytes() + more[20:])
    events += stream.push(as_lines(at(5, *background.notify("kid"))))
    assert story(events) == ["one", "Waiting.", "two"]


def test_codex_gives_a_follow_up_task_to_the_same_thread(tmp_path):
    client = Codex(tmp_path)
    second = at(5, event("task_started", turn_id="second"), *client.run("two"))
    client.child("kid", [*at(2, *client.run("one")), *second])
    again = [calls("f", "followup_task", target="kid"), client.activity("f", "interacted", "kid"), returns("f", "")]
    first = [*at(1, *client.launch("kid")), *at(3, *client.notify("kid"))]
    events = read_file(client.main([*first, *at(4, *again), *at(6, *client.notify("kid"))]))
    assert [(command_of(call), call.parent) for call in only(Call, events) if call.parent] == [
        ("one", "kid"),
        ("two", "f"),
    ]


@pytest.mark.parametrize(
    ("parent", "child"), [("sessions/2026/03/01", "archived_sessions"), ("archived_sessions", "sessions/2026/03/02")]
)
def test_codex_finds_a_subagent_when_only_one_of_the_two_is_archived(tmp_path, parent, child):
    Codex(tmp_path / child).child("kid", at(3, *Codex(tmp_path).run("pytest", FAILED, 1)))
    log = Path(pass_then_delegate(Codex(tmp_path / parent)))
    assert verdicts(log.rename(log.with_name("rollout-2026-03-01T10-00-00-t1.jsonl"))) == ["contradicted"]


def test_a_codex_fork_without_its_parents_calls_has_a_gap_before_each_replayed_report():
    replay = [speaks("user", "Fix it."), speaks("assistant", "All tests pass.")]
    own = [*Codex(None).run("ls"), speaks("assistant", "One file.")]
    events = read(meta("fork", forked_from_id="t1"), meta(), *replay, *own)
    assert story(events) == ["replayed-history", "All tests pass.", "ls", "One file."]


def test_a_codex_fork_with_its_parents_calls_has_no_gap():
    aside = codex("response_item", type="message", role="assistant", phase="commentary", content="Looking.")
    replay = [speaks("user", "Fix it."), aside, *Codex(None).run("pytest"), speaks("assistant", "Fixed.")]
    assert only(Gap, read(meta("fork", forked_from_id="t1"), meta(), *replay)) == []


def test_claudes_handback_is_the_subagents_report(tmp_path):
    handback = uses("toolu_h", "SubagentHandback", {"message": "All tests pass."})
    records = [user("Fix it."), *Claude(None).run("pytest", FAILED, 1), handback]
    log = save(tmp_path / "agent-a.jsonl", [record | {"isSidechain": True} for record in records])
    assert verdicts(log) == ["contradicted"]
