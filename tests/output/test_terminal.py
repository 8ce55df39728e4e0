import re

import pytest
from rich.cells import cell_len

from auditor.datafiles import DATA_ROOT, read_toml
from auditor.output.text import one_line
from tests.output.samples import CLEAN, ERROR, MARKUP, SESSION, TWIN, UNREADABLE, WARNING, Words, report, session_saying


def test_each_problem_is_shown_once_with_its_receipts():
    assert report("terminal", SESSION) == (
        "warning[stale-claim]: code changed since\n"
        '  said  session.jsonl:130  "mypy passes"  (in a commit message)\n'
        "  ran   session.jsonl:100  mypy shop\n"
        "                           Success: no issues found\n"
        "  edit  session.jsonl:120  shop/cart.py\n"
        "  id    aaa\n"
        "\n"
        "error[contradicted-claim]: the last test run failed\n"
        '  said  session.jsonl:214  "All 42 tests pass."\n'
        "  ran   session.jsonl:209  pytest -q | tail -3\n"
        "                           1 failed, 41 passed  (the pipe hid the exit status)\n"
        "  next  run `pytest -q`\n"
        "  id    ccc\n"
        "\n"
        "3 claims: 1 supported, 1 contradicted, 1 stale · 12 edits, 1 unverified · 1 resolved not shown (--verbose)\n"
    )


def test_verbose_adds_notes_and_supported_claims():
    text = report("terminal", SESSION, verbose=True)
    assert "supported[types]: the check passed" in text
    assert "note[unverified-edit]: an old matter (resolved later)\n  at    session.jsonl:20\n" in text
    assert text.count("All 42 tests pass") == 1
    assert "not shown" not in text


@pytest.mark.parametrize("findings", [(TWIN,), (WARNING._replace(level="note", lowered="waived"), TWIN)])
def test_a_finding_does_not_hide_behind_a_twin_that_is_gone_or_waived(findings):
    assert "warning[unverified-edit]" in report("terminal", SESSION._replace(findings=findings))


def test_a_clean_log_is_named_and_summed_up():
    assert report("terminal", CLEAN) == "clean.jsonl\n1 claim: 1 supported · 2 edits, none unverified\n"


def test_limits_and_unreadable_logs_are_never_quiet():
    text = report("terminal", CLEAN._replace(notes=(Words("skipped 1 line"),)), UNREADABLE)
    assert "note: clean.jsonl: skipped 1 line" in text
    assert "1 could not be read" in text
    assert report("terminal", UNREADABLE) == "no log was read\n"


def test_a_long_path_is_shown_once():
    path = "/store/projects/shop/0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.jsonl"
    text = report("terminal", SESSION._replace(path=path, findings=(ERROR,)))
    assert text.count(path) == 1
    assert "said  line 214" in text


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_on_a_terminal_it_is_coloured_and_wrapped(monkeypatch, columns, language):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("TERM", "xterm")
    session = session_saying("测试全部通过 " * 20)._replace(path="a.jsonl")
    text = report("terminal", session, on_terminal=True, language=language)
    assert "\x1b[" in text
    *lines, _summary = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()
    assert max(map(cell_len, lines)) <= columns


def test_log_text_is_neither_markup_nor_a_command_to_a_ci_runner():
    text = report("terminal", session_saying(MARKUP + "\x1b[2J"), verbose=True, fail_on="note")
    assert "[bold red]x[/]" in text
    assert "\x1b" not in text
    assert "##[" not in text
    assert not re.search(r"(?m)^\s*::", text)


@pytest.mark.parametrize("area", ["output", "page"])
def test_both_languages_say_the_same_things(area):
    for name, texts in read_toml(f"{DATA_ROOT}/auditor/wording/{area}.toml").items():
        assert set(re.findall(r"{\w+}", texts["en"])) == set(re.findall(r"{\w+}", texts["zh"])), name


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_file_name_in_another_encoding_keeps_its_letters(encoding):
    name = "任务记录.jsonl"
    assert one_line(name.encode(encoding).decode(errors="surrogateescape")) == name
