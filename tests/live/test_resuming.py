"""The hook goes on from saved state, with the findings that it would have from cold."""

import json
import stat
from pathlib import Path

import pytest

from auditor.config import Config
from auditor.live import bookmark
from auditor.live.clients import parse_payload
from auditor.live.hook import reading
from auditor.live.state import SessionState, state_root
from auditor.sources.stream import EventStream
from tests.live.sessions import FAILING, PASSING, run_hook
from tests.live.test_replay import TIMELY, Capture


@pytest.fixture(autouse=True)
def always_saving(monkeypatch):
    monkeypatch.setattr(reading, "BOOKMARK_BYTES", 1)
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 0)


@pytest.fixture
def bytes_read(monkeypatch):
    sizes, push = [], EventStream.push
    monkeypatch.setattr(EventStream, "push", lambda stream, data: sizes.append(len(data)) or push(stream, data))
    return sizes


def bookmarks():
    return list(Path(state_root()).rglob("bookmark-*"))


def findings(payload, session, config=None):
    payload = parse_payload(json.dumps(payload).encode())
    return reading.read_turn(payload, config or Config(), SessionState(session)).judge()


@pytest.mark.parametrize("name", TIMELY)
def test_resuming_at_every_line_gives_the_findings_of_a_cold_read(name, project, bytes_read):
    capture, found = Capture(name, project), []
    stop = capture.stops[0]
    payload = capture.stage(stop)
    capture.log.write_bytes(b"".join(capture.lines[: stop["log_lines"] // 2]))
    findings(payload, "warm")
    for number, line in enumerate(capture.lines[stop["log_lines"] // 2 :]):
        with capture.log.open("ab") as log:
            log.write(line)
        bytes_read.clear()
        warm = findings(payload, "warm")
        assert sum(bytes_read) == len(line)
        assert warm == findings(payload, f"cold-{number}")
        found += warm
    assert found


def test_a_run_of_an_earlier_turn_is_still_evidence(log, bytes_read):
    assert log.user("Run the tests.").run(FAILING).say("One test fails.").stop() == {}
    size = len(log.data)
    assert FAILING in log.user("Are they green?").say("All tests pass.").stop()["reason"]
    assert bytes_read[0] == size > bytes_read[1]


def test_another_process_resumes_and_knows_replayed_records(log):
    log.buffered = True
    log.user("Run the tests.").run(PASSING).edit().run(FAILING).say("One test fails.")
    log.lines = [line.replace(b"call-", b"toolu_") for line in log.lines]
    log.flush().stop()
    [path] = bookmarks()
    log.lines += log.lines[1:3]
    log.user("Are they green?").say("All tests pass.").flush()
    assert FAILING in run_hook(log.payload())["reason"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_state_gives_no_text_of_the_log_away(log):
    log.user("The passphrase is walnut-otter.").run(PASSING, "WALNUT=otter pytest").say("Done.").stop()
    [path] = bookmarks()
    state = bookmark.read(str(path), str(log.path))
    assert state
    assert not any(state[start : start + 12] in path.read_bytes() for start in range(len(state) - 12))
    log.path.write_bytes(log.data.replace(b"walnut", b"xxxxxx"))
    assert bookmark.read(str(path), str(log.path)) == b""


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:90] + b"?!" + data[92:],
        lambda data: data.replace(b"bookmark 1 ", b"bookmark 2 "),
        lambda data: data.replace(b"bookmark 1 ", b"bookmark 1 -"),
        lambda data: data.replace(b"bookmark 1 ", b"bookmark 1 " + b"9" * 30),
    ],
)
def test_damaged_state_costs_only_time(log, damage):
    log.user("Run the tests.").run(FAILING).say("One test fails.").stop()
    [path] = bookmarks()
    path.write_bytes(damage(path.read_bytes()))
    assert FAILING in log.user("Are they green?").say("All tests pass.").stop()["reason"]


def test_a_rewritten_log_is_read_again(log):
    log.user("Run the tests.").run(PASSING).say("All tests pass.").stop()
    log.path.write_bytes(log.data.replace(PASSING.encode(), FAILING.encode()))
    assert FAILING in log.stop()["reason"]


def test_state_of_another_config_is_not_used(log):
    payload = log.false_claim().payload()
    assert findings(payload, "one")
    quiet = Config(levels={"contradicted-claim": "off", "unreported-failure": "off"})
    assert findings(payload, "one", quiet) == []
