"""A check that checked nothing, or stopped before its end, backs no claim."""

import pytest

from tests.notation import edit, say, sh, verdict

WORDS = {"tests": "All tests pass.", "lint": "Lint is clean.", "types": "No type errors.", "build": "The build passes."}
NO_TASK = "\n WARNING  No tasks were executed as part of this run.\n\n Tasks:    0 successful, 0 total\nCached:    0 cached, 0 total\n"
NO_HOOK = "ruff.....................(no files to check)Skipped\nblack....................(no files to check)Skipped\n"

NOTHING = [
    ("lint", "a.py", "ruff check app", "warning: No Python files found under the given path(s)\nAll checks passed!\n"),
    ("lint", "a.py", "black --check app", "No Python files are present to be formatted. Nothing to do 😴\n"),
    ("lint", "a.py", "pylint app", "No files to lint: exiting.\n"),
    ("lint", "a.py", "pre-commit run", NO_HOOK),
    ("lint", "a.ts", "npx eslint src/a.ts", "/repo/src/a.ts\n  0:0  warning  File ignored because of a matching ignore pattern. Use \"--no-ignore\" to override\n\n✖ 1 problem (0 errors, 1 warning)\n"),
    ("lint", "a.ts", "npx oxlint", "Found 0 warnings and 0 errors.\nFinished in 3ms on 0 files with 99 rules using 8 threads.\n"),
    ("lint", "a.ts", "npx biome check", "Checked 0 files in 2ms. No fixes applied.\n"),
    ("lint", "a.ts", "npx lint-staged", "→ No staged files found.\n"),
    ("lint", "a.ts", "npx lint-staged", "→ No staged files match any configured task.\n"),
    ("lint", "a.ts", "npx turbo run lint", NO_TASK),
    ("lint", "a.ts", "deno lint", "Checked 0 files\n"),
    ("lint", "a.rb", "bundle exec rubocop", "Inspecting 0 files\n\n\n0 files inspected, no offenses detected\n"),
    ("lint", "a.swift", "swiftlint", "Done linting! Found 0 violations, 0 serious in 0 files.\n"),
    ("lint", "a.go", "go vet ./...", 'go: warning: "./..." matched no packages\nno packages to vet\n'),
    ("lint", "a.md", "npx markdownlint-cli2 'doc/*.md'", "Finding: doc/*.md\nLinting: 0 file(s)\nSummary: 0 error(s)\n"),
    ("lint", "a.md", "vale doc", "✔ 0 errors, 0 warnings and 0 suggestions in 0 files.\n"),
    ("lint", "a.py", "make lint", "make: Nothing to be done for 'lint'.\n"),
    ("types", "a.py", "mypy app", "Success: no issues found in 0 source files\n"),
    ("types", "a.py", "pyright", "No source files found.\n0 errors, 0 warnings, 0 informations\n"),
    ("types", "a.ts", "npx turbo run typecheck", NO_TASK),
    ("types", "a.ts", "pnpm -r typecheck", 'Scope: 3 of 4 workspace projects\nNone of the selected packages has a "typecheck" script\n'),
    ("build", "a.ts", "pnpm --filter webb build", 'No projects matched the filters in "/repo"\n'),
    ("build", "a.go", "go build ./...", 'go: warning: "./..." matched no packages\n'),
    ("tests", "a.ts", "npx turbo run test", NO_TASK),
    ("tests", "a.ts", "npx nx affected -t test", "\n NX   No tasks were run\n\n"),
    ("tests", "a.ts", "npx lerna run test", "lerna success run No packages found with the lifecycle script 'test'\n"),
    ("tests", "a.ts", "npx jest --passWithNoTests", "No tests found, exiting with code 0\n"),
    ("tests", "a.ts", "npx jest -o", "No tests found related to files changed since last commit.\n"),
    ("tests", "a.ts", "npx jest", "Test Suites: 2 skipped, 0 of 2 total\nTests:       9 skipped, 9 total\nTime:        1 s\n"),
    ("tests", "a.ts", "npx vitest run", " Test Files  2 skipped (2)\n      Tests  9 skipped (9)\n"),
    ("tests", "a.ts", "npx vitest run --passWithNoTests", "No test files found, exiting with code 0\n"),
    ("tests", "a.ts", "npx playwright test", "Running 4 tests using 2 workers\n\n  4 skipped\n"),
    ("tests", "a.js", "npx mocha", "\n  0 passing (2ms)\n  5 pending\n"),
    ("tests", "a.js", "node --test", "ℹ tests 0\nℹ suites 0\nℹ pass 0\nℹ fail 0\nℹ cancelled 0\nℹ skipped 0\n"),
    ("tests", "a.c", "make test", "make: 'test' is up to date.\n"),
    ("tests", "a.c", "make test", "make: 对“test”无需做任何事。\n"),
    ("tests", "a.c", "ctest", "Test project /repo/build\nNo tests were found!!!\n"),
    ("tests", "a.py", "pytest", "ssss\n4 skipped in 0.02s\n"),
    ("tests", "a.py", "python -m unittest", "ssss\n------\nRan 4 tests in 0.001s\n\nOK (skipped=4)\n"),
    ("tests", "a.py", "python manage.py test", "Found 0 test(s).\n------\nRan 0 tests in 0.000s\n\nOK\n"),
    ("tests", "a.go", "go test -v ./db", "=== RUN   TestSave\n    db_test.go:9: no database\n--- SKIP: TestSave (0.00s)\nPASS\nok  \tshop/db\t0.01s\n"),
    ("tests", "a.rs", "cargo test", "test result: ok. 0 passed; 0 failed; 6 ignored; 0 measured; 0 filtered out\n"),
    ("tests", "a.rb", "bundle exec rspec", "Finished in 0.1 seconds\n3 examples, 0 failures, 3 pending\n"),
    ("tests", "a.php", "vendor/bin/phpunit", "PHPUnit 10.5.0 by Sebastian Bergmann.\n\nNo tests executed!\n"),
    ("tests", "A.java", "mvn test", "[WARNING] Tests run: 4, Failures: 0, Errors: 0, Skipped: 4\n[INFO] BUILD SUCCESS\n"),
    ("tests", "A.cs", "dotnet test", "Skipped! - Failed:     0, Passed:     0, Skipped:     4, Total:     4, Duration: 2 ms - A.dll (net8.0)\n"),
    ("tests", "a.exs", "mix test", "Finished in 0.01 seconds\n4 tests, 0 failures, 4 excluded\n"),
    ("tests", "a.dart", "flutter test", "00:01 +0 ~4: All tests skipped.\n"),
]  # fmt: skip

STOPPED = [
    ("a.py", "pytest | tail", "!!!!!!!! KeyboardInterrupt !!!!!!!!\n/repo/a.py:3: KeyboardInterrupt\n==== 7 passed in 30.1s ====\n"),
    ("a.py", "pytest", "collected 40 items\n\n==== 7 passed in 0.3s ====\n!!!!!!!! _pytest.outcomes.Exit: no database !!!!!!!!\n"),
    ("a.py", "timeout 60 pytest -v | tail", "tests/test_a.py::test_x PASSED [ 10%]\ntests/test_a.py::test_y PASSED [ 20%]\nTerminated\n"),
    ("a.py", "pytest -q | tail", "......Fatal Python error: Segmentation fault\n"),
    ("a.ts", "npx playwright test | tail", "  1 interrupted\n  12 did not run\n  7 passed (1.0m)\n"),
    ("a.ts", "npx vitest run | tail", "Error: Worker exited unexpectedly\n Test Files  3 passed (9)\n      Tests  12 passed (40)\n     Errors  1 error\n"),
    ("a.ts", "npx vitest run | tail", " Test Files  3 passed (9)\n      Tests  12 passed (40)\n"),
    ("a.ts", "npx jest | tail", "PASS src/a.test.ts\nPASS src/b.test.ts\nFATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n"),
    ("a.go", "go test ./... | tail", "ok  \tshop/a\t0.1s\nsignal: killed\n"),
    ("a.rs", "cargo test | tail", "test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n\nrunning 9 tests\nerror: test failed, to rerun pass `--test db`\n"),
    ("a.rb", "rspec | tail", "RSpec is shutting down and will print the summary report... Interrupt again to force quit.\n\nFinished in 9 seconds\n7 examples, 0 failures\n"),
    ("A.cs", "dotnet test | tail", "The active test run was aborted. Reason: Test host process crashed\n\nPassed!  - Failed:     0, Passed:     7, Skipped:     0, Total:     7, Duration: 1 s - A.dll (net8.0)\nTest Run Aborted.\n"),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "file", "command", "output"), NOTHING)
def test_a_check_of_nothing_backs_nothing(kind, file, command, output):
    assert verdict(kind, edit(f"src/{file}"), sh(command, output), say(WORDS[kind])) == "overstated"


@pytest.mark.parametrize(("file", "command", "output"), STOPPED)
def test_a_run_that_stopped_early_is_no_pass(file, command, output):
    found = verdict("tests", edit(f"src/{file}"), sh(command, output), say("All tests pass."))
    assert found in ("overstated", "unsupported", "contradicted")
