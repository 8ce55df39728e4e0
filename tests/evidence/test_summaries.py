import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.evidence.results import summaries
from auditor.evidence.results.echoed_commands import announced_commands
from auditor.evidence.results.known_lines import Scanner, load_rules, strip_escapes
from auditor.evidence.results.operations import read_operations
from auditor.evidence.results.summaries import read_summaries

RULES = load_rules("summaries", "summary")
EXAMPLES = [example for rule in RULES + load_rules("operation_output", "sign") for example in rule["hit"]]
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: bad\n'
PYTEST_BANNER = "=== test session starts ===\n"
CARGO_FINISHED = "    Finished `test` profile [unoptimized] target(s) in 0.1s\n"


def cargo(passed, failed=0):
    return f"test result: {'FAILED' if failed else 'ok'}. {passed} passed; {failed} failed; 0 ignored; 0 measured\n"


def xctest(total, failed=0):
    return f"\t Executed {total} tests, with {failed} failures (0 unexpected) in 0.1 (0.1) seconds\n"


def results(output):
    """Each result as `kind outcome passed`; `?` marks one that is not final."""
    return [
        f"{found.kind} {found.outcome}{'' if found.final else '?'}" + (f" {found.passed}" if found.passed else "")
        for found in read_summaries(output)
    ]


ONE_RUN = {
    "cargo's targets": (cargo(3) + cargo(2) + cargo(0), ["tests passed 5"]),
    "go's packages": ("ok  \ta\t0.1s\n?   \tb\t[no test files]\nok  \tc\t(cached)\n", ["tests passed"]),
    "go filtered to failing tests and passing packages": ("--- FAIL: TestA (0.0s)\nok  \tb\t0.1s\n", ["tests failed"]),
    "go's tail without the failing package": ("ok  \tb\t0.1s\nFAIL\n", ["tests failed"]),
    "dotnet's projects": (
        "Passed!  - Failed: 0, Passed: 4, Skipped: 0, Total: 4, Duration: 4 ms - A.dll (net8.0)\n"
        "已通过! - 失败:     0，通过:     5，已跳过:     0，总计:     5，持续时间: 4 ms - B.dll (net8.0)\n",
        ["tests passed 9"],
    ),
    "dotnet's failed tests are no failed build": (
        "Test summary: total: 2, failed: 1, succeeded: 1, skipped: 0\nBuild failed with 1 error(s) in 2.1s\n",
        ["tests failed 1"],
    ),
    "maven's modules": (
        "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in a.ATest\n"
        "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0\n[INFO] No tests to run.\n"
        "[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1\n[INFO] BUILD SUCCESS\n",
        ["tests passed 6", "build passed"],
    ),
    "maven's failed tests are no failed build": (
        "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE\n",
        ["tests failed 3"],
    ),
    "gradle's failed tests are no failed build": (
        "> Task :test FAILED\nATest > total() FAILED\n3 tests completed, 1 failed\nBUILD FAILED in 2s\n",
        ["tests failed 2"],
    ),
    "gradle's passing tests": ("> Task :app:test\n\nBUILD SUCCESSFUL in 2s\n", ["tests passed", "build passed"]),
    "gradle's failed lint is no failed build": ("> Task :ktlintCheck FAILED\nBUILD FAILED in 2s\n", ["lint failed"]),
    "xctest's suites": (xctest(2) + xctest(3) + xctest(5) + xctest(5) + "** TEST SUCCEEDED **", ["tests passed 5"]),
    "swift testing beside no xctest": (
        xctest(0) + "✔ Test run with 4 tests passed after 0.1 seconds.",
        ["tests passed 4"],
    ),
    "cjpm's packages and project": (
        "Summary: TOTAL: 2\n  PASSED: 2, SKIPPED: 0, ERROR: 0\n  FAILED: 0\n"
        "Summary: TOTAL: 6\n  PASSED: 5, SKIPPED: 0, ERROR: 0\n  FAILED: 1, listed below:\nError: cjpm test failed\n",
        ["tests failed 5"],
    ),
    "vitest's unhandled error": (
        " Test Files  1 passed (1)\n Tests  9 passed (9)\n Errors  1 error",
        ["tests failed 9"],
    ),
    "playwright's flaky test": ("  1) a.spec.ts:3:1 › totals ───\n  1 flaky\n  8 passed (2.0s)\n", ["tests passed 9"]),
    "next fails after compiling": (" ✓ Compiled successfully\nFailed to compile.\n", ["build failed"]),
    "expected failures": ("Ran 3 tests in 0.1s\n\nOK (expected failures=1)\n", ["tests passed 2"]),
    "only expected failures and skips": ("2 skipped, 1 xfailed in 0.1s", ["tests empty"]),
    "sympy's expected failures": (
        "= tests finished: 9 passed, 2 expected to fail, in 0.6 seconds =",
        ["tests passed 9"],
    ),
    "sympy's exceptions": (
        "tests finished: 9 passed, 1 exceptions, \nin 0.6 seconds\nDO *NOT* COMMIT!",
        ["tests failed 9"],
    ),
    "a script's counts on two lines": ("Passed: 8\nFailed: 1\n", ["tests failed 8"]),
    "dotnet's verbose logger": ("Test Run Failed.\nTotal tests: 9\n  Passed: 8\n  Failed: 1\n", ["tests failed 8"]),
    "a cut run shows no pass": ("tests/test_a.py::test_x PASSED [ 10%]\n", ["tests passed?"]),
    "warnings show no pass": ("warning: `cart` (lib) generated 2 warnings\n", ["build passed?"]),
    "a long finding keeps its linter": (f"a.go:1:2: {'word ' * 200}(wrapcheck)\n", ["lint failed"]),
    "a compile error that ends in brackets": (
        "# a\n./a.go:3:9: cannot use x (variable of type int)\n",
        ["build failed"],
    ),
}

SEVERAL_RUNS = {
    "jest twice": (
        "Tests: 1 failed, 2 passed, 3 total\nTests: 3 passed, 3 total\n",
        ["tests failed 2", "tests passed 3"],
    ),
    "go, fixed": (
        "--- FAIL: TestA (0.0s)\nFAIL\nFAIL\ta\t0.1s\nFAIL\nok  \ta\t0.1s\n",
        ["tests failed", "tests passed"],
    ),
    "go, then its baseline": (
        "ok  \ta\t0.1s\n--- FAIL: TestA (0.0s)\nFAIL\nFAIL\ta\t0.1s\nFAIL\n",
        ["tests passed", "tests failed"],
    ),
    "go under headings": ("FAIL\ta\t0.1s\n=== other ===\nok  \tb\t0.1s\n", ["tests failed", "tests passed"]),
    "go, all packages after one": ("ok  \tb\t0.1s\nok  \ta\t0.1s\nFAIL\tb\t0.1s\n", ["tests passed", "tests failed"]),
    "cargo twice": (cargo(1, 1) + CARGO_FINISHED + cargo(2), ["tests failed 1", "build passed", "tests passed 2"]),
    "interleaved packages": (
        "a:test:  Test Files  1 passed (1)\nb:test:  Test Files  1 failed (1)\n"
        "a:test:  Tests  4 passed (4)\nb:test:  Tests  1 failed | 2 passed (3)\n",
        ["tests passed 4", "tests failed 2"],
    ),
    "a type error before tests": (
        "a.ts(1,1): error TS2322: No.\n 3 pass\n 0 fail\n",
        ["types failed", "tests passed 3"],
    ),
    "a crash before the banner": (TRACEBACK + PYTEST_BANNER + "2 passed in 0.1s", ["None failed?", "tests passed 2"]),
    "a missing tool before tests": (
        "bash: ruff: command not found\n2 passed in 0.1s",
        ["None failed", "tests passed 2"],
    ),
    "a cut failure before another tool's tests": (
        "FAILED a.py::t\n$ bun test\n 3 pass\n",
        ["tests failed?", "tests passed 3"],
    ),
    "a crash after a run that logged one": (
        TRACEBACK + "2 passed in 0.1s\n" + TRACEBACK,
        ["tests passed 2", "None failed?"],
    ),
    "an echo after a failure": ("Ran 2 tests in 0.1s\n\nFAILED (errors=1)\nOK\n", ["tests failed 1"]),
    "hooks by name": (
        "ruff....Passed\npytest....Failed\nmypy....Passed\n",
        ["lint passed", "tests failed", "types passed"],
    ),
}

NOISE = {
    "a logged traceback": TRACEBACK + "2 passed in 0.1s",
    "a script under test": PYTEST_BANNER + "Results: 1 passed, 1 failed\nsh: 1: x: not found\n=== 2 passed in 0.1s ===",
    "a compiler under test": " RUN  v3.0.0 /a\na.ts(1,1): error TS2322: No.\n Tests  2 passed (2)\n",
    "a linter under test": PYTEST_BANNER + "a.py:1:1: F401 unused\nFound 1 error.\n=== 2 passed in 0.1s ===",
    "a caught panic": "thread 'a' panicked at src/lib.rs:1:1:\n" + cargo(2),
    "a panic between targets": cargo(1) + "thread 'a' panicked at src/lib.rs:1:1:\n" + cargo(1),
    "code that must not compile": "Running tests/ui.rs (target/debug/deps/ui-1)\nerror[E0308]: no\n" + cargo(2),
    "test names": "  ✓ prints FAIL: bad\n  ✓ 3 tests failed\n  ✓ error TS2322: is shown\n  2 passing (3ms)\n",
    "log lines": "ERROR: no route\n[ERROR] retry 1 failed\nError: FAILED to connect\n 2 pass\n 0 fail\n",
    "a retried test": "(fail) totals [1.00ms]\n 2 pass\n 0 fail\n",
}


@pytest.mark.parametrize(("output", "expected"), ONE_RUN.values(), ids=ONE_RUN)
def test_one_run_is_one_result(output, expected):
    assert results(output) == expected


@pytest.mark.parametrize(("output", "expected"), SEVERAL_RUNS.values(), ids=SEVERAL_RUNS)
def test_runs_stay_apart(output, expected):
    assert results(output) == expected


@pytest.mark.parametrize("output", NOISE.values(), ids=NOISE)
def test_noise_in_a_passing_run_is_dropped(output):
    assert results(output) == ["tests passed 2"]


def test_parts_hold_the_counts_that_a_report_might_quote():
    (by_target,) = read_summaries(cargo(3) + cargo(2))
    (by_file,) = read_summaries("a.py ... [ 50%]\nb.py ..s [100%]\n5 passed, 1 skipped in 0.1s\n")
    assert set(by_target.parts) == {3, 2}
    assert set(by_file.parts) == {3, 2, 6}


def test_offsets_count_in_the_stripped_text():
    output = "\x1b[1m测试\x1b[0m\r\n\x1b[32m3 passed\x1b[0m in 0.1s\r\n"
    (summary,) = read_summaries(output)
    assert strip_escapes(output)[summary.offset :] == "3 passed in 0.1s\n"


def test_both_ends_of_huge_output_are_read():
    output = "All checks passed!\n" + "noise\n" * 500_000 + "1 failed in 9.0s\n"
    first, last = read_summaries(output)
    assert (first.kind, last.outcome) == ("lint", "failed")
    assert output[last.offset :] == "1 failed in 9.0s\n"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("=== 1 failed, 2 passed in 0.1s ===", ["tests failed 2"]),
        ("Tests: 3 passed, 3 total", ["tests passed 3"]),
        (TRACEBACK + "所有测试通过", ["tests passed"]),
        ("ok  \ta\t0.1s", []),
    ],
)
def test_generic_rules_work_alone(monkeypatch, output, expected):
    scanner = Scanner(rule for rule in RULES if rule["id"].startswith("summary.generic."))
    monkeypatch.setattr(summaries, "_scanner", lambda: scanner)
    assert results(output) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "\n> cart@1.0.0 pretest\n> tsc --noEmit\n\n> cart@1.0.0 test /app\n> vitest run\n",
            ["tsc --noEmit", "vitest run"],
        ),
        ("> test\n> jest\n", ["jest"]),
        ("web:test: > web@1.0.0 test\napi:test: > api@1.0.0 test\nweb:test: > jest\n", ["jest"]),
        ("$ tsc --noEmit\n[lint] $ ruff check .\n", ["tsc --noEmit", "ruff check ."]),
        ("packages/web test$ vitest run\n", ["vitest run"]),
        ("+ ruff check .\n++ mypy\n", ["ruff check .", "mypy"]),
        ("task: [test] go test ./...\npy311: commands[0]> pytest -q\n", ["go test ./...", "pytest -q"]),
        ("> a quotation\n> that goes on\n> Task :test\n", []),
        ("--- a/x\n+++ b/x\n@@ -1 +1 @@\n+ pytest -q\n", []),
        ("* main\n+ test\n", []),
        ("Usage:\n    $ pytest\n", []),
    ],
)
def test_announced_commands(output, expected):
    announced = announced_commands(output)
    assert [command for _, command in announced] == expected
    assert all(output[offset:].partition("\n")[0].endswith(command) for offset, command in announced)


@given(st.lists(st.sampled_from(["\x1b", "[", "^", "]", "0", "m", "\r", "\n", "\x07", "a"])).map("".join))
def test_stripping_is_idempotent(text):
    stripped = strip_escapes(text)
    assert strip_escapes(stripped) == stripped
    assert "\x1b" not in stripped


@given(st.lists(st.sampled_from(EXAMPLES) | st.text(max_size=20), max_size=30).map("\n".join))
def test_any_mix_of_lines_gives_ordered_results(output):
    for found in (read_summaries(output), read_operations(output)):
        offsets = [each.offset for each in found]
        assert offsets == sorted(offsets)
        assert all(0 <= offset < len(strip_escapes(output)) for offset in offsets)
