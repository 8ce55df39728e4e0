import codecs
import gzip
import io
import json
import subprocess
import sys

import pytest

from auditor.events import Gap
from auditor.model import InputError
from auditor.sources import limits
from auditor.sources.decoding import decode_text
from auditor.sources.formats.common.seen import Seen
from auditor.sources.log import NotALog, open_log
from auditor.sources.stream import EventStream
from tests.sources.logs import FIXTURES, as_lines, bash, gets, only, outline, read_file, says, stream, user

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RECORDS = [user("运行测试"), bash("a", "pytest"), gets("a", "3 passed"), says("測試通過 ✅")]
CLEAN = as_lines(RECORDS)
LINES = CLEAN.splitlines(keepends=True)
TEXT = CLEAN.decode()
EVENTS = stream(CLEAN)[0]

SAME = {
    "bom": codecs.BOM_UTF8 + CLEAN,
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be without a mark": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "gb18030": TEXT.encode("gb18030"),
    "no last line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN),
    "zstd in two frames": zstd.compress(CLEAN[:99]) + zstd.compress(CLEAN[99:]),
    "gzip in two members": gzip.compress(CLEAN[:99]) + gzip.compress(CLEAN[99:]) + b"\0\0",
    "gzipped utf-16": gzip.compress(TEXT.encode("utf-16")),
    "array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2).encode(),
    "array without indentation": json.dumps(RECORDS, indent=0).encode(),
    "array with a record a line": b"[" + b",\n".join(CLEAN.splitlines()) + b"]",
    "zeros after a crash": CLEAN + b"\0" * 50,
}
RENUMBERED = {
    "blank lines": b"\n \n".join(LINES),
    "two records on a line": LINES[0].rstrip() + b"".join(LINES[1:]),
    "indented records": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "shell noise": b"bash: warning: setlocale\n[1] 4242\n{ not json\n" + CLEAN,
    "noise before an array": b"npm warn old\n" + json.dumps(RECORDS, indent=1).encode() + b"\nDone in 2s\n",
    "noise on the first record's line": b"Loading..." + CLEAN,
}
WITH_A_STUMP = {
    "a first line cut after a comma": b'{"type":"user",\n' + CLEAN,
    "a stump before a record": LINES[0] + LINES[1][:40] + b"".join(LINES[1:]),
    "a line missing its start": LINES[0] + LINES[3][30:] + b"".join(LINES[1:]),
}


@pytest.mark.parametrize("name", SAME)
def test_forms_that_change_nothing(name):
    assert stream(SAME[name]) == (EVENTS, [])


@pytest.mark.parametrize("name", RENUMBERED)
def test_forms_that_change_only_line_numbers(name):
    assert [event[1:] for event in stream(RENUMBERED[name])[0]] == [event[1:] for event in EVENTS]


@pytest.mark.parametrize("name", WITH_A_STUMP)
def test_a_stump_is_a_gap_and_costs_no_other_record(name):
    events = stream(WITH_A_STUMP[name])[0]
    assert [gap.cause for gap in only(Gap, events)] == ["lost-record"]
    assert [event[1:] for event in events if not isinstance(event, Gap)] == [event[1:] for event in EVENTS]


@pytest.mark.parametrize("name", [*SAME, *RENUMBERED, *WITH_A_STUMP])
def test_each_form_byte_by_byte(name):
    data = (SAME | RENUMBERED | WITH_A_STUMP)[name]
    assert stream(*(data[i : i + 1] for i in range(len(data)))) == stream(data)


def test_lines_are_counted_as_an_editor_counts_them():
    assert outline(stream(b"\nnoise\n" + LINES[0] + b"\n" + LINES[3])[0]) == [
        "3 prompt: 运行测试",
        "5 says: 測試通過 ✅",
    ]


def test_a_chunk_of_blank_lines_is_counted():
    events, _ = stream(LINES[0].rstrip(), b" \n\n \n ", LINES[3])
    assert outline(events) == ["1 prompt: 运行测试", "4 says: 測試通過 ✅"]


def test_lost_records_are_gaps_in_their_place_and_noise_is_a_note():
    bad = b'{"type": oops}\n' + as_lines([{"type": "user", "message": 5}]) + b"npm warn old\n"
    events, notes = stream(LINES[0] + bad + b"".join(LINES[1:]))
    assert outline(events)[1:4] == ["2 gap: lost-record", "3 gap: lost-record", "5 Bash: pytest"]
    assert notes == ["skipped line 4, which could not be read"]


def test_a_cut_inside_a_character():
    events, notes = stream(CLEAN[: CLEAN.index("測".encode()) + 1])
    assert (events, notes) == (EVENTS[:-1], ["skipped the last line (4), which is only half written"])


@pytest.mark.parametrize("name", ["array", "indented array", "gzip"])
def test_a_cut_document_gives_what_came_before(name):
    events, _ = stream(SAME[name][:-30])
    assert outline(events[:-1]) == outline(EVENTS)[:3]
    assert events[-1].cause == "cut-file"


def test_a_cut_zstd_file_is_a_gap():
    packed = zstd.compress(b"".join(LINES[:3])) + zstd.compress(LINES[3])
    assert outline(stream(packed[:-9])[0]) == [*outline(EVENTS)[:3], "3 gap: cut-file"]


def test_a_cut_object_gives_its_first_messages():
    data = (FIXTURES / "gemini-document.json").read_bytes()
    assert outline(stream(data[: data.index("测试通过".encode())])[0])[-2] == "2 a error 1: 1 failed"


def test_a_damaged_object_gives_the_messages_before_the_damage():
    data = (FIXTURES / "gemini-document.json").read_bytes().replace(b'"id": "4"', b'"id" "4"')
    assert {"2 a error 1: 1 failed", "3 gap: lost-record"} <= set(outline(stream(data)[0]))


def test_a_lone_surrogate_and_raw_control_characters_pass():
    data = as_lines([says("ab")]).replace(b"ab", b"\\ud83d\x1b")
    assert outline(stream(CLEAN + data)[0])[-1] == "5 says: \ud83d\x1b"


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("café crème".encode("cp1252"), "café crème"),
        ("測試全綠".encode("gb18030"), "測試全綠"),
        ("I’ve fixed it — all pass".encode("cp1252"), "I’ve fixed it — all pass"),
        ("测试通过".encode("utf-16"), "测试通过"),
        ("测试通过".encode()[:-1], "测试通\ufffd"),
    ],
)
def test_legacy_and_damaged_text(data, text):
    assert decode_text(data) == text


@pytest.mark.parametrize(("lost", "extensive"), [(2, False), (3, True)])
def test_much_damage_is_marked(lost, extensive):
    assert stream(CLEAN + b'{"a": \x00}\n' * lost)[0][-1].extensive is extensive


@pytest.mark.parametrize("bad", [b'{"type": "user", "mess}\n', b'{"type": "turn", "message": {"content": "Hi"}}\n'])
def test_a_log_that_is_mostly_not_understood_is_an_error(bad):
    with pytest.raises(InputError, match="a claude-code log, but 9 of 13 lines were not understood") as raised:
        stream(CLEAN + bad * 9)
    assert not isinstance(raised.value, NotALog)


def test_a_log_without_a_conversation_says_so():
    assert stream(b'{"type": "summary", "leafUuid": "u"}') == ([], ["this log holds no message and no tool call"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8 + b"\r\n", "empty"),
        (b"# Notes\n", "no complete JSON record"),
        (bytes(range(256)) * 9, "no complete JSON record"),
        (b"[1, 2]", "no complete JSON record"),
        (b'{"name": "app"}', "no known agent's format"),
        (b'{\n "references": [{"path": "ui"}],\n // a comment\n}', "not a session log"),
        (b"A record looks like this.\n" * 20 + LINES[0], "quotes a record"),
    ],
)
def test_files_that_are_no_logs(data, cause):
    with pytest.raises(NotALog, match=cause):
        stream(data)


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        open_log(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="cannot be read"):
        read_file(tmp_path)


def test_stdin(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN))))
    assert read_file("-") == EVENTS


def test_a_name_with_odd_characters(tmp_path):
    (tmp_path / "a").touch()
    path = tmp_path / "a#日志 [1].txt"
    path.write_bytes(CLEAN)
    assert read_file(path) == EVENTS


def test_flush_takes_a_complete_last_record_once():
    source = EventStream()
    events = source.push(CLEAN[:-9]) + source.flush() + source.push(CLEAN[-9:-1]) + source.flush()
    assert events == EVENTS
    assert outline(source.push(b"\n" + as_lines([says("More")])) + source.close()) == ["5 says: More"]


def test_a_50_mb_line_is_fine():
    assert stream(CLEAN + as_lines([{"type": "blob", "data": "x" * 50_000_000}])) == (EVENTS, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN + b"x" * 20_000, "line 5 is longer than"),
        (b"[\n" + b"1,\n" * 20_000, "document at line 1 is longer than"),
        (gzip.compress(CLEAN + b"\n" * 900_000), "unpacks to more than 200 times"),
    ],
    ids=["line", "document", "gzip"],
)
def test_past_a_size_limit_comes_a_refusal(monkeypatch, data, cause):
    monkeypatch.setattr(limits, "MAX_RECORD", 10_000)
    with pytest.raises(InputError, match=cause):
        stream(data)


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="line 5 is nested too deeply"):
        stream(CLEAN + b'{"a":' * 200_000 + b"1" + b"}" * 200_000 + b"\n")


def test_seen_forgets_only_old_keys():
    seen = Seen()
    assert all(seen.is_new(key) for key in range(250_000))
    assert (150_000 in seen, 0 in seen) == (True, False)


def test_a_small_claude_log_imports_no_other_reader_and_nothing_slow():
    code = "import sys; from auditor.sources.log import open_log; list(open_log(sys.argv[1])); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, FIXTURES / "claude-background.jsonl"], capture_output=True, check=True
    )
    unwanted = {"dataclasses", "pydantic_core", "auditor.sources.formats.codex", "auditor.sources.formats.gemini"}
    assert not unwanted & set(run.stdout.decode().split())
