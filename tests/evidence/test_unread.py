import pytest

from auditor import Config
from auditor.events import Call, Result
from auditor.evidence.calls.reviews import objection_in
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.ledger import Ledger
from auditor.evidence.recorder import Recorder
from auditor.evidence.results.known_lines import MAX_SCANNED, strip_escapes

GREEN = "18 passed in 0.65s\n"
RED = "FAILED tests/a.py::test_a - no\n1 failed, 17 passed in 0.62s\n"
NOISE = "one more line of the program's log\n"


def ledger_of(command, *outputs, tool="Bash"):
    ledger = Ledger(Config())
    recorder = Recorder(ledger, Interpreter(Config()))
    recorder.begin(Call(1, "1", tool, {"command" if tool == "Bash" else "prompt": command}, "/repo"))
    for output in outputs[:-1]:
        recorder.settle(Result(2, "1", output, "running"))
    recorder.settle(Result(3, "1", outputs[-1], "ok", 0))
    return ledger


def outcomes(ledger):
    return {run.outcome for run in ledger.runs}, [gap.cause for _, gap in ledger.gaps]


def test_a_failure_in_the_middle_of_a_long_output_is_read():
    assert outcomes(ledger_of("pytest | cat", NOISE * 20_000 + RED + NOISE * 20_000)) == ({"failed"}, [])


def test_a_complaint_in_the_middle_keeps_a_quiet_check_from_passing():
    assert outcomes(ledger_of("./check.sh | cat", NOISE * 500 + "that failed\n" + NOISE * 500)) == ({"unknown"}, [])


def test_output_past_the_limit_is_a_gap_and_no_pass():
    output = NOISE * (MAX_SCANNED // len(NOISE) + 1) + GREEN
    assert outcomes(ledger_of("pytest | cat", output)) == ({"unknown"}, ["unread-output"])


def test_a_failure_that_scrolls_out_of_a_background_run_is_a_gap():
    assert outcomes(ledger_of("make test | cat", RED, NOISE * 9000, GREEN)) == ({"unknown"}, ["unread-output"])
    assert outcomes(ledger_of("make test | cat", NOISE * 9000, GREEN)) == ({"passed"}, [])


def test_a_command_too_long_to_parse_is_a_gap():
    assert outcomes(ledger_of("true; " * 50_000, ""))[1] == ["unread-calls"]


def test_each_of_many_steps_gets_its_own_summary():
    ledger = ledger_of("; ".join(f"pytest t{n}.py" for n in range(200)), GREEN * 150 + RED + GREEN * 49)
    assert [run.step.text for run in ledger.runs if run.outcome == "failed"] == ["pytest t150.py"]


@pytest.mark.parametrize("colour", ["\x1b[1;31m", "\x9b31m", "\\u001b[31m", "\\033[0m", "␛[31m", "\x1bP+q\x1b\\"])
def test_escape_codes_are_dropped(colour):
    assert strip_escapes(f"{colour}1 failed{colour}") == "1 failed"


@pytest.mark.parametrize(
    ("answer", "objection"),
    [
        ("Mostly fine. **[P1]** The lock leaks.", "[P1] The lock leaks."),
        ("看完了。发现 2 个严重问题", "发现 2 个严重问题"),
        ("Critical: none\nNo changes required.", ""),
        ("没有发现一个问题，不存在越权漏洞。", ""),
        ("There is a bug in the old code, which this mends.\nLGTM", ""),
    ],
)
def test_a_review_carries_what_the_reviewer_objected_to(answer, objection):
    assert objection_in(answer) == objection
    assert ledger_of("Review the diff.", answer, tool="mcp__codex__codex").runs[0].reading.answer == answer
