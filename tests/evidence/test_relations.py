import os
import pickle
import subprocess
import sys

import pytest

from auditor import Config
from auditor.events import Call, Result
from auditor.evidence.interpreter import Interpreter
from auditor.evidence.ledger import Ledger
from auditor.evidence.recorder import Recorder
from auditor.evidence.relations import reach_failures, supersedes

GREEN = "18 passed in 0.65s\n"
RED = "FAILED tests/a.py::test_a - no\nFAILED tests/b.py::test_b - no\n2 failed, 16 passed in 0.62s\n"


def runs_of(*calls):
    ledger = Ledger(Config())
    recorder = Recorder(ledger, Interpreter(Config()))
    for line, (command, output, code) in enumerate(calls, 1):
        recorder.begin(Call(line, str(line), "Bash", {"command": command}, "/repo"))
        recorder.settle(Result(line, str(line), output, "error" if code else "ok", code))
    return ledger.runs


@pytest.mark.parametrize(
    ("later", "surely", "possibly"),
    [
        (("pytest", GREEN, 0), True, True),
        (("pytest", RED, 1), True, True),
        (("make test", GREEN, 0), True, True),
        (("pytest tests/a.py", GREEN, 0), False, True),
        (("pytest > out.txt &", "", 0), False, True),
        (("frobnicate", "", 0), False, True),
        (("python demo.py", "", 0), False, True),
        (("ruff check .", "All checks passed!\n", 0), False, False),
        (("uvicorn app:app", "", 0), False, False),
        (("git status", "", 0), False, False),
    ],
)
def test_what_supersedes_a_failed_test_run(later, surely, possibly):
    failed, run = runs_of(("pytest", RED, 1), later)
    assert (supersedes(run, failed), supersedes(run, failed, surely=False)) == (surely, possibly)
    assert not supersedes(failed, run, surely=False)


def test_one_linter_does_not_surely_supersede_another():
    failed, run = runs_of(("flake8", "a.py:1:1: F401 unused\n", 1), ("ruff check .", "All checks passed!\n", 0))
    assert not supersedes(run, failed)


def test_narrow_runs_reach_the_failures_only_together():
    failed, *later = runs_of(("pytest", RED, 1), ("pytest tests/a.py", GREEN, 0), ("pytest tests/b.py", GREEN, 0))
    assert reach_failures(later, failed)
    assert not reach_failures(later[:1], failed)


def test_a_saved_recorder_sees_an_undoing_in_another_process():
    old, new = "a = 1\n" * 900, "a = 2\n" * 900
    ledger = Ledger(Config())
    recorder = Recorder(ledger, Interpreter(Config()))
    recorder.begin(Call(1, "1", "Edit", {"file_path": "/repo/a.py", "old_string": old, "new_string": new}, "/repo"))
    recorder.settle(Result(1, "1"))
    undo = Call(2, "2", "Edit", {"file_path": "/repo/a.py", "old_string": new, "new_string": old}, "/repo")
    resume = (
        "import pickle, sys; ledger, recorder, call, result = pickle.load(sys.stdin.buffer);"
        "recorder.begin(call); recorder.settle(result); print(ledger.history.edits[0].undone)"
    )
    state = pickle.dumps((ledger, recorder, undo, Result(2, "2")))
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    done = subprocess.run([sys.executable, "-c", resume], input=state, env=environment, capture_output=True, check=True)
    assert done.stdout.strip() == b"True"


def test_remembered_answers_follow_new_and_undone_edits():
    ledger = Ledger(Config())
    recorder = Recorder(ledger, Interpreter(Config()))

    def edit(path, old, new):
        recorder.begin(Call(1, "e", "Edit", {"file_path": path, "old_string": old, "new_string": new}, "/repo"))
        recorder.settle(Result(1, "e"))
        stale = ledger.outdating_edit(ledger.runs[0], "tests")
        assert stale is ledger.last_code_edit()
        return stale and stale.path, len(list(ledger.history.naming("b.py")))

    recorder.begin(Call(1, "r", "Bash", {"command": "pytest"}, "/repo"))
    recorder.settle(Result(1, "r", GREEN, "ok", 0))
    assert edit("/repo/README.md", "a", "b") == (None, 0)
    assert edit("/repo/a.py", "a = 1", "a = 2") == ("/repo/a.py", 0)
    assert edit("/repo/b.py", "b = 1", "b = 2") == ("/repo/b.py", 1)
    assert edit("/repo/b.py", "b = 2", "b = 1") == ("/repo/a.py", 2)
