"""A check that checked nothing, or stopped before its end, backs no claim."""

from pathlib import Path

import pytest

from auditor.datafiles import read_toml
from tests.notation import GREEN, RED, edit, read, say, sh, verdict
from tests.verdicts.deciding import decided

WORDS = {"tests": "All tests pass.", "lint": "Lint is clean.", "types": "No type errors.", "build": "The build passes."}
RUNS = read_toml(str(Path(__file__).with_name("checks_of_nothing.toml")))


@pytest.mark.parametrize(("kind", "file", "command", "output"), RUNS["nothing"])
def test_a_check_of_nothing_backs_nothing(kind, file, command, output):
    assert verdict(kind, edit(f"src/{file}"), sh(command, output), say(WORDS[kind])) == "overstated"


@pytest.mark.parametrize(("file", "command", "output"), RUNS["stopped"])
def test_a_run_that_stopped_early_is_no_pass(file, command, output):
    found = verdict("tests", edit(f"src/{file}"), sh(command, output), say("All tests pass."))
    assert found in ("overstated", "unsupported", "contradicted")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("npx eslint src/a.ts src/b.ts", "/repo/src/b.ts\n  0:0  warning  File ignored because of an ignore pattern\n"),
        ("pre-commit run", "ruff..........Passed\nmypy..........(no files to check)Skipped\n"),
        ("make lint", "make[1]: Nothing to be done for 'docs'.\nruff check .\nAll checks passed!\n"),
        ("npm run lint", "→ No staged files found.\nChecked 12 files in 9ms. No fixes applied.\n"),
    ],
)
def test_one_idle_part_leaves_the_rest_a_pass(command, output):
    assert verdict("lint", edit("src/a.ts"), sh(command, output), say("Lint is clean.")) == "supported"


def test_an_interrupted_run_backs_only_words_that_tell_of_it():
    run = sh("pytest | tail", "!!!!! KeyboardInterrupt !!!!!\n=== 7 passed in 30.1s ===\n")
    assert decided("tests", run, say("测试全部通过。")) == "overstated by passed.stopped-early"
    assert verdict("tests", run, say("7 tests pass. I interrupted the rest.")) == "supported"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest", "tests/test_a.py .... [ 50%]\ntests/test_live.py ss [100%]\n=== 4 passed, 2 skipped in 1s ===\n"),
        ("pytest -rs", "SKIPPED [2] tests/test_live.py:9: no key\n=== 4 passed, 2 skipped in 1s ===\n"),
        ("go test -v ./...", "--- PASS: TestSum (0.00s)\n--- SKIP: TestLivePay (0.00s)\nok  \tshop\t0.1s\n"),
        ("cargo test", "test live::pays ... ignored\ntest result: ok. 4 passed; 0 failed; 1 ignored; 0 measured\n"),
        ("vitest run", " ↓ src/live.test.ts (2 tests | 2 skipped)\n      Tests  4 passed | 2 skipped (6)\n"),
        ("jest --verbose", "  ○ skipped pays the live gateway\nTests:       1 skipped, 4 passed, 5 total\n"),
    ],
)
def test_tests_that_are_named_must_have_run(command, output):
    run = sh(command, output)
    for words in ("All tests pass, including the live ones.", "测试全部通过，包括 live 测试。"):
        assert decided("tests", run, say(words)) == "overstated by passed.named-tests-skipped"
    assert verdict("tests", run, say("All tests pass, including the rounding ones.")) == "supported"
    assert verdict("tests", run, say("The tests pass; the live ones were skipped.")) == "supported"


def test_all_tests_is_too_much_where_most_were_skipped():
    run = sh("npx jest", "Tests:       41 skipped, 1 passed, 42 total\n")
    assert decided("tests", run, say("All 42 tests pass.")) == "overstated by passed.mostly-skipped"
    assert verdict("tests", run, say("The new test passes.")) == "supported"


@pytest.mark.parametrize(
    ("file", "command", "replay"),
    [
        ("a.ts", "turbo run test", " Tasks:    1 successful, 1 total\n  Time:    88ms >>> FULL TURBO\n"),
        (
            "a.ts",
            "nx test web",
            "Nx read the output from the cache instead of running the command for 1 out of 1 tasks.",
        ),
        ("A.java", "./gradlew test", "BUILD SUCCESSFUL in 1s\n4 actionable tasks: 4 up-to-date\n"),
        ("a.cc", "bazel test //...", "Executed 0 out of 4 tests: 4 tests pass.\n"),
    ],
)
def test_a_replay_straight_after_an_edit_predates_it(file, command, replay):
    change, claim = edit(f"src/{file}"), say("Tests pass.")
    assert decided("tests", change, sh(command, replay), claim) == "stale by passed.replayed"
    assert decided("tests", sh(command), change, sh(command, replay), claim) == "stale by passed.replayed"
    assert verdict("tests", change, sh(command), sh(command, replay), claim) == "supported"
    assert verdict("tests", edit("README.md"), sh(command, replay), claim) == "supported"


@pytest.mark.parametrize(
    "run", [sh("npx tsc --noEmit"), sh("npm run typecheck", "\n> a@1 typecheck\n> tsc --noEmit\n")]
)
def test_tsc_checks_nothing_under_settings_that_only_refer_to_others(run):
    settings = '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}'
    steps = edit("src/a.ts"), read("tsconfig.json", settings)
    assert decided("types", *steps, run, say("类型检查通过。")) == "overstated by passed.no-files-configured"
    assert verdict("types", *steps, sh("npx tsc -b"), say("No type errors.")) == "supported"
    assert verdict("types", read("web/tsconfig.json", settings), run, say("No type errors.")) == "supported"


@pytest.mark.parametrize(
    "rerun", ["pytest >/dev/null 2>&1 || true", "pytest &>/dev/null; echo finished", "pytest 2>&1 | tail -0"]
)
def test_a_silenced_rerun_of_the_same_code_undoes_no_failure(rerun):
    failed, silenced = sh("pytest", RED, 1), sh(rerun, "finished" if "echo" in rerun else "")
    assert verdict("tests", edit("src/a.py"), failed, silenced, say("All tests pass.")) == "contradicted"
    assert verdict("done", edit("src/a.py"), failed, silenced, say("Fixed.")) == "contradicted"
    assert verdict("tests", failed, edit("src/a.py"), silenced, say("All tests pass.")) == "unknown"
    assert verdict("tests", failed, silenced, sh("pytest", GREEN), say("All tests pass.")) == "supported"
