import itertools
import json
import os
import sqlite3
import time
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.audit import audit_file
from auditor.config import Config
from auditor.live import notices
from auditor.live.watch import watched_file, watcher
from auditor.live.watch.monitor import Notice, Resolution
from auditor.live.watch.watched_file import WatchOptions
from auditor.live.watch.watcher import StreamWatcher, Watcher
from auditor.model import InputError
from auditor.sources.log import NotALog
from tests.live.sessions import FAILING, PASSING, Log
from tests.live.test_replay import CAPTURES

CONTRADICTED = ["contradicted-claim"]


@pytest.fixture(autouse=True)
def scan_at_every_poll(monkeypatch):
    monkeypatch.setattr(watcher, "_SCAN_SECONDS", 0)
    monkeypatch.setattr(watcher, "_SCAN_SHARE", float("inf"))


def watch(path, **options):
    """A started watcher, and the rules that it reported as it started."""
    files, search = ([], lambda: sorted(map(str, path.iterdir()))) if path.is_dir() else ([str(path)], list)
    started = Watcher(files, search, WatchOptions(Config(), **options))
    return started, rules([update for batch in started.start() for update in batch])


def rules(updates):
    return [update.finding.rule for update in updates if isinstance(update, Notice)]


def age(path, seconds=10**6):
    os.utime(path, (time.time() - seconds,) * 2)


def chat(*turns):
    """A log that is one document."""
    call = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": '{"command": "pytest -q"}'}}
    messages = [
        {"role": "user", "content": "Run the tests."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": FAILING},
    ]
    for number, text in enumerate(turns):
        messages.append({"role": "user" if number % 2 else "assistant", "content": text})
    return json.dumps({"messages": messages}, indent=1)


def test_the_past_is_evidence_but_gets_no_notice(log):
    watching, reported = watch(log.false_claim().path)
    assert reported == rules(watching.poll()) == []
    log.user("Sure?").say("All tests pass.")
    [notice] = watching.poll()
    assert (notice.finding.line, notice.finding.claim.verdict) == (6, "contradicted")


def test_from_start_reports_the_past(log):
    assert watch(log.false_claim().path, from_start=True)[1] == CONTRADICTED


def test_a_half_written_line_waits_for_its_end(log):
    watching, _ = watch(log.path)
    log.buffered = True
    log.false_claim("测试全部通过。")
    with log.path.open("wb", buffering=0) as file:
        file.write(log.data[:-12])
        assert watching.poll() == []
        file.write(log.data[-12:])
    assert rules(watching.poll()) == CONTRADICTED


def test_a_log_that_is_rewritten_whole_repeats_nothing(log):
    watching, _ = watch(log.path)
    log.false_claim()
    assert rules(watching.poll()) == CONTRADICTED
    for content in (b"", log.data[:100], log.data):
        log.path.write_bytes(content)
        assert watching.poll() == []


def test_after_truncation_the_new_content_is_judged_alone(log):
    watching, _ = watch(log.user("Run them, and take your time. " * 50).run(PASSING).path)
    log.path.write_bytes(b"")
    Log(log.path, "session-2").user("Status?").say("All tests pass.")
    assert rules(watching.poll()) == ["unsupported-claim"]


def test_a_rotation_loses_nothing_and_repeats_nothing(log, project):
    log.user("Run the tests.")
    watching, _ = watch(project)
    log.run(FAILING).say("All tests pass.").path.rename(project / "old.jsonl")
    Log(log.path, "session-2").false_claim()
    assert [notice.session_id for notice in watching.poll() + watching.poll()] == ["session-1", "session-2"]


def test_a_session_that_goes_on_after_a_rotation_is_not_blamed_for_the_missing_start(log, project):
    watching, _ = watch(log.user("Run the tests.").run(PASSING).path)
    log.path.rename(project / "old.jsonl")
    log.say("All tests pass.")
    assert rules(watching.poll()) == []


def test_new_sessions_are_found_and_other_files_are_passed_over(project):
    watching, _ = watch(project)
    (project / "package.json").write_text('{"name": "shop"}')
    Log(project / "new.jsonl").false_claim()
    [notice] = watching.poll()
    assert notice.path == str(project / "new.jsonl")


def test_an_old_log_is_read_only_when_it_grows(log, project):
    age(log.false_claim().path)
    watching, _ = watch(project)
    assert (watching.poll(), watching.monitors) == ([], [])
    log.user("Sure?").say("All tests pass.")
    assert [notice.finding.line for notice in watching.poll()] == [6]


@pytest.mark.parametrize("seconds", [0, 10**6], ids=["recent", "old"])
def test_a_document_that_is_saved_again_and_again(project, seconds):
    path = project / "chat.json"
    path.write_text(chat("All tests pass."))
    age(path, seconds)
    watching, _ = watch(project)
    longer = chat("All tests pass.", "Sure?", "The whole suite passes.")
    path.write_text(longer[: len(longer) // 2])
    assert watching.poll() == []
    path.write_text(longer)
    assert [notice.finding.line for notice in watching.poll()] == [6]


def test_a_named_file_that_is_no_log_is_reported_once(project):
    path = project / "diary.txt"
    path.write_text("Dear diary\n")
    age(path)
    watching = Watcher([str(path)], list, WatchOptions(Config()))
    [[error]] = watching.start()
    assert isinstance(error, InputError)
    assert watching.poll() == []


def test_a_new_file_is_called_no_log_only_once_it_has_settled(project, monkeypatch):
    watching, _ = watch(project / "diary.txt")
    (project / "diary.txt").write_text("Dear diary\n")
    assert watching.poll() == []
    monkeypatch.setattr(watched_file, "_SETTLED_SECONDS", 0)
    assert [type(update) for update in watching.poll() + watching.poll()] == [NotALog]


def test_a_session_in_a_database(project):
    def add(role, part):
        key = next(keys)
        with store:
            store.execute("INSERT INTO message VALUES (?, 's', ?, ?)", [key, key, json.dumps({"role": role})])
            store.execute(
                "INSERT INTO part VALUES (?, ?, 's', ?)", [key, key, json.dumps({"type": "text", "text": part})]
            )

    keys = itertools.count()
    with closing(sqlite3.connect(project / "opencode.db")) as store:
        store.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, data);
            INSERT INTO session VALUES ('s', NULL, '/shop', 1, 1);
        """)
        add("user", "Status?")
        add("assistant", "All tests pass.")
        watching, reported = watch(project / "opencode.db#s")
        add("user", "And the linter?")
        add("assistant", "Lint is clean.")
        assert (reported, [notice.finding.claim.kind for notice in watching.poll()]) == ([], ["lint"])


def test_edits_are_not_mentioned_while_the_agent_works(log):
    watching, _ = watch(log.path, quiet_seconds=0)
    log.user("Fix the total.").edit()
    assert watching.poll() + watching.poll() == []
    log.say("Now the tests.").call("Bash", command="pytest")
    assert watching.poll() + watching.poll() == []


def test_prose_alone_does_not_end_a_turn_but_a_marker_does(log):
    watching, _ = watch(log.path, quiet_seconds=3600)
    log.user("Fix the total.").edit().say("The total starts from `start`.")
    assert watching.poll() + watching.poll() == []
    log.end_turn()
    assert rules(watching.poll()) == ["unverified-edit"]


def test_quiet_after_prose_ends_a_turn(log):
    watching, _ = watch(log.path, quiet_seconds=0)
    log.user("Fix the total.").edit().say("The total starts from `start`.")
    assert rules(watching.poll() + watching.poll()) == ["unverified-edit"]


def test_a_turn_that_ended_before_the_watch_is_not_reported_at_the_next_prompt(log):
    age(log.user("Fix the total.").edit().say("The total starts from `start`.").path, 600)
    watching, _ = watch(log.path)
    log.user("Thanks.")
    assert watching.poll() == []


def test_a_later_pass_resolves_a_notice(log):
    watching, _ = watch(log.path)
    log.false_claim()
    [notice] = watching.poll()
    log.run(PASSING)
    assert watching.poll() == [Resolution(notice)]


STEPS = {
    "ask": lambda log: log.user("继续, please."),
    "edit": Log.edit,
    "pass": lambda log: log.run(PASSING),
    "fail": lambda log: log.run(FAILING),
    "claim": lambda log: log.say("All tests pass."),
    "claim in Chinese": lambda log: log.say("已修复，测试全部通过。"),
    "retract": lambda log: log.say("Correction: one test still fails."),
    "end": Log.end_turn,
}


@st.composite
def invented_logs(draw):
    log = Log(CAPTURES / "unwritten.jsonl", buffered=True).user("Fix the total.")
    for step in draw(st.lists(st.sampled_from(sorted(STEPS)), min_size=3, max_size=14)):
        STEPS[step](log)
    return log.data


@st.composite
def chunked_logs(draw):
    captured = [path.read_bytes() for path in sorted(CAPTURES.glob("*/log.jsonl"))]
    data = draw(invented_logs() | st.sampled_from([*captured, chat("All tests pass.").encode()]))
    data = data if draw(st.booleans()) else data.rstrip(b"\n")
    line_ends = [offset for offset, byte in enumerate(data) if byte == ord("\n")] or [1]
    cuts = sorted(draw(st.sets(st.integers(1, len(data) - 1) | st.sampled_from(line_ends), max_size=25)))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


@settings(max_examples=120)
@given(chunks=chunked_logs())
def test_any_chunking_ends_with_the_findings_of_an_audit(tmp_path_factory, chunks):
    path = tmp_path_factory.mktemp("chunks") / "log.jsonl"
    from_file, _ = watch(path, quiet_seconds=3600)
    file_updates = []
    with path.open("wb", buffering=0) as file:
        for chunk in chunks:
            file.write(chunk)
            file_updates += from_file.poll()
    [monitor] = from_file.monitors
    monitor.engine.finish()
    file_updates += monitor.news()
    from_pipe = StreamWatcher(iter([*chunks, b""]).__next__, WatchOptions(Config(), quiet_seconds=3600))
    pipe_updates = [update for batch in from_pipe.batches() for update in batch]

    audited = audit_file(path).findings
    for source, updates in ((from_file, file_updates), (from_pipe, pipe_updates)):
        assert source.monitors[0].engine.session().findings == audited
        told = [update.finding.id for update in updates if isinstance(update, Notice)]
        assert len(told) == len(set(told))
        assert {finding.id for finding in notices.worth_telling(audited)} <= set(told)


@pytest.fixture
def few_descriptors():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_no_finding_is_lost_among_a_thousand_active_logs(tmp_path, few_descriptors, monkeypatch):
    watching, _ = watch(tmp_path, quiet_seconds=100)
    logs = [Log(tmp_path / f"{number}.jsonl").user("Fix the total.") for number in range(1000)]
    assert watching.poll() == []
    for log in logs:
        log.edit("shop/cart.py", "a = 1", "a = 2").say("That is the change.")
    updates = watching.poll() + watching.poll()
    later = time.monotonic() + 101
    monkeypatch.setattr(time, "monotonic", lambda: later)
    updates += watching.poll()
    assert rules(updates) == ["unverified-edit"] * 1000
    assert len({update.path for update in updates}) == 1000


def test_a_log_that_is_copied_in_with_an_old_date_still_has_its_turn_ended(tmp_path):
    watching, _ = watch(tmp_path, quiet_seconds=0)
    Log(tmp_path / "a.jsonl").user("Fix the total.").edit("shop/cart.py", "a = 1", "a = 2").say("That is the change.")
    age(tmp_path / "a.jsonl")
    assert rules(watching.poll() + watching.poll()) == ["unverified-edit"]


def test_a_damaged_line_is_told_of_once(tmp_path):
    watching, _ = watch(tmp_path)
    log = Log(tmp_path / "a.jsonl").user("Run the tests.").run(PASSING)
    with log.path.open("ab") as file:
        file.write(b'{"type": "assistant", "message": {"content": [{"type": "tool_use", "na\n')
    log.say("That is all.")
    [gap] = watching.poll()
    assert (type(gap), gap.path) == (InputError, str(log.path))
    log.say("Goodbye.")
    assert watching.poll() == []
