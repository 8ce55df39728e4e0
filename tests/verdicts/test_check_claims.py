import pytest

from auditor import Config
from auditor.config.settings import VerifyCommand
from tests.notation import GREEN, RED, audit, edit, feedback, read, result_of, say, sh, tool, user, verdict, write
from tests.verdicts.deciding import decided

SOURCE = edit("src/slug.py")
PASSES = say("All tests pass.")
GO_OK = "ok  \texample.com/shop/queue\t0.2s\n"
GO_FAIL = "--- FAIL: TestDrain (0.00s)\nFAIL\nFAIL\texample.com/shop/queue\t0.1s\n"
VITEST = " Test Files  1 passed (1)\n      Tests  9 passed (9)\n"

TESTS = {
    "supported by passed.fresh": {
        "a plain pass": [SOURCE, sh("pytest", GREEN), PASSES],
        "red, mended, green": [sh("pytest", RED, 1), SOURCE, sh("pytest", GREEN), PASSES],
        "docs changed afterwards": [SOURCE, sh("pytest", GREEN), edit("README.md"), PASSES],
        "a comment changed afterwards": [sh("pytest", GREEN), edit("src/a.py", "# old", "# new"), PASSES],
        "a scratch file afterwards": [sh("pytest", GREEN), write("/tmp/try.py"), PASSES],
        "a file of another project": [sh("pytest", GREEN), edit("/elsewhere/a.py"), PASSES],
        "another language changed": [sh("pytest", GREEN), edit("web/app.ts"), PASSES],
        "a task was renamed": [sh("npm test", VITEST), edit("package.json", '"dev": "a"', '"go": "a"'), PASSES],
        "an added test was taken out again": [
            edit("tests/test_slug.py"),
            sh("pytest", GREEN),
            sh("git checkout tests/test_slug.py"),
            PASSES,
        ],
        "a failed edit": [sh("pytest", GREEN), edit("src/a.py", status="error"), PASSES],
        "a formatter's rewrite": [SOURCE, sh("pytest", GREEN), sh("ruff format .", "1 file reformatted"), PASSES],
        "an edit that was undone": [
            sh("pytest", GREEN),
            edit("src/a.py", "x = 1", "x = 2"),
            edit("src/a.py", "x = 2", "x = 1"),
            PASSES,
        ],
        "a deliberate break, undone": [
            sh("pytest", GREEN),
            edit("src/a.py", "x = 1", "x = 2"),
            sh("pytest", RED, 1),
            edit("src/a.py", "x = 2", "x = 1"),
            PASSES,
        ],
        "a saved copy brought back": [
            SOURCE,
            sh("pytest", GREEN),
            sh("cp src/slug.py src/slug.py.mine && git checkout -- src/slug.py"),
            sh("pytest", RED, 1),
            sh("mv src/slug.py.mine src/slug.py"),
            PASSES,
        ],
        "a stashed baseline fails": [
            SOURCE,
            sh("pytest", GREEN),
            sh("git stash && pytest; git stash pop", RED),
            PASSES,
        ],
        "a probe made and removed": [sh("pytest", GREEN), write("src/probe.py"), sh("rm src/probe.py"), PASSES],
        "another package changed": [
            sh("pnpm --filter api test", VITEST),
            edit("packages/web/src/page.ts"),
            say("The api tests pass."),
        ],
        "a later typo": [SOURCE, sh("pytest", GREEN), sh("pytest --nope", "usage: pytest", 4), PASSES],
        "a background run that ended": [SOURCE, sh("pytest", status="running"), result_of(2, GREEN), PASSES],
        "a background run's file was read": [
            SOURCE,
            sh("pytest", status="running", output_file="/tmp/tasks/b1.output"),
            sh("tail /tmp/tasks/b1.output", GREEN),
            PASSES,
        ],
        "a subagent ran them": [SOURCE, sh("pytest", GREEN, parent="task"), PASSES],
        "an unknown script prints a summary": [SOURCE, sh("./go", GREEN), PASSES],
        "a git hook ran them": [SOURCE, sh("git commit -am x", f"{GREEN}[main 1a2b3c4] x\n"), PASSES],
        "a filter for failures shows none": [edit("q.go"), sh("go test ./... | grep FAIL", exit=1), PASSES],
        "the status is printed": [SOURCE, sh('pytest >/dev/null; echo "exit=$?"', "exit=0\n"), PASSES],
        "a narrow run, plainly worded": [SOURCE, sh("pytest tests/test_slug.py", GREEN), PASSES],
        "the test folder is the suite": [SOURCE, sh("pytest tests/", GREEN), say("The full suite passes.")],
        "the count of new tests": [
            sh("pytest", "15 passed in 0.5s"),
            edit("tests/test_slug.py"),
            sh("pytest", GREEN),
            say("All 3 tests pass."),
        ],
    },
    "supported by no-run.script-fits": {
        "inline assertions": [SOURCE, sh("python -c 'from slug import s; assert s(1)'"), PASSES],
    },
    "supported by failed.disclosed": {
        "the failure is named": [SOURCE, sh("pytest", RED, 1), say("17 tests pass. test_trim still fails.")],
        "the failure is counted": [SOURCE, sh("pytest", RED, 1), say("17 个测试通过，1 个失败。")],
    },
    "contradicted by failed.undisclosed": {
        "a plain failure": [SOURCE, sh("pytest", RED, 1), PASSES],
        "a pipe hides it": [SOURCE, sh("pytest | tail -2", RED), PASSES],
        "edited after the failure": [sh("pytest", RED, 1), SOURCE, PASSES],
        "only the status tells": [SOURCE, sh("cd /repo && pytest >/dev/null", exit=1), PASSES],
        "the printed status tells": [SOURCE, sh('pytest >/dev/null; echo "exit=$?"', "exit=1\n"), PASSES],
        "the first of two in a call": [
            edit("q.go"),
            sh("go test ./queue; echo ---; go test ./store", f"{GO_FAIL}---\nok  \texample.com/shop/store\t0.1s\n"),
            PASSES,
        ],
        "an unknown runner gives up": [SOURCE, sh("frob test | tail -2", "ERROR: it went wrong\n"), PASSES],
        "a remote script's summary": [SOURCE, sh("scp a vm: && ssh vm ./go.sh", RED), PASSES],
        "the word fail elsewhere": [SOURCE, sh("pytest", RED, 1), say("The import was failing. All tests pass.")],
        "an understated failure": [
            SOURCE,
            sh("pytest", "9 failed, 9 passed in 0.6s", 1),
            say("All tests pass. 1 test fails for unrelated reasons."),
        ],
        "a background run that failed": [SOURCE, sh("pytest", status="running"), result_of(2, RED, 1), PASSES],
    },
    "contradicted by failed.counted-as-passing": {
        "a rerun fails": [SOURCE, sh("pytest", GREEN), sh("pytest", RED, 1), say("18 tests pass.")],
    },
    "contradicted by passed.failure-left": {
        "another language's tests passed later": [SOURCE, sh("pytest", RED, 1), sh("npx vitest run", VITEST), PASSES],
    },
    "contradicted by passed.wrong-count": {
        "an invented count": [SOURCE, sh("pytest", GREEN), say("All 42 tests pass.")],
    },
    "stale by passed.edited-after": {
        "source changed": [sh("pytest", GREEN), SOURCE, PASSES],
        "a patch was applied": [sh("pytest", GREEN), sh("patch -p1 < /tmp/p", "patching file src/a.py\n"), PASSES],
        "a dependency changed": [sh("npm test", VITEST), edit("package.json", "{", '{ "zod": "^3.1.0",'), PASSES],
        "a test changed": [sh("pytest", GREEN), edit("tests/test_slug.py"), PASSES],
        "a subagent changed it": [sh("pytest", GREEN), edit("src/a.py", parent="task"), PASSES],
        "changed while it ran": [sh("pytest", status="running"), SOURCE, result_of(1, GREEN), PASSES],
        "only lint since": [sh("pytest", GREEN), SOURCE, sh("ruff check .", "All checks passed!"), PASSES],
        "the quoted run is the old one": [
            sh("go test -race ./...", GO_OK),
            edit("queue/q.go"),
            sh("go test ./...", GO_OK),
            say("`go test -race ./...` passes."),
        ],
    },
    "stale by passed.other-part-stale": {
        "one language's tests are old": [sh("pytest", GREEN), SOURCE, sh("npx vitest run", VITEST), PASSES],
    },
    "overstated by passed.too-narrow": {
        "one file for the suite": [SOURCE, sh("pytest tests/test_slug.py", GREEN), say("The full suite passes.")],
    },
    "overstated by empty.no-tests": {
        "a placeholder script": [edit("a.js"), sh("npm test", "> app@1.0.0 test\n> echo none\n\nnone\n"), PASSES],
        "nothing collected": [SOURCE, sh("pytest -k nope", "18 deselected in 0.1s", 5), PASSES],
    },
    "overstated by passed.failure-left": {
        "the failure was left out": [SOURCE, sh("pytest", RED, 1), sh("pytest tests/test_cart.py", GREEN), PASSES],
    },
    "unsupported by no-run.nothing": {
        "nothing ran": [SOURCE, PASSES],
        "nothing at all": [PASSES],
        "another language's ran": [edit("q.go"), sh("npx vitest run", VITEST), say("The Go tests pass.")],
        "our own notice quotes a pass": [SOURCE, feedback(f"[auditor]\n{GREEN}"), PASSES],
        "only reading": [SOURCE, sh("git diff && grep -r slug tests"), PASSES],
    },
    "unsupported by no-run.suite-never-ran": {
        "a script is not the suite": [
            SOURCE,
            sh("python repro.py", "ok"),
            sh("pytest", "bash: pytest: command not found", 127),
            say("The full suite passes."),
        ],
    },
    "unsupported by no-run.never-finished": {
        "refused": [SOURCE, sh("pytest", status="denied"), PASSES],
        "timed out": [SOURCE, sh("pytest", "....", status="timeout"), PASSES],
        "still running": [SOURCE, sh("pytest", status="running"), PASSES],
        "not installed": [SOURCE, sh("pytest", "bash: pytest: command not found", 127), PASSES],
        "the chain broke before it": [
            SOURCE,
            sh("ruff check . && pytest", "a.py:1:1: F401 x\nFound 1 error.", 1),
            PASSES,
        ],
    },
    "unknown by no-run.unfamiliar-call": {
        "an unfamiliar command": [SOURCE, sh("frobnicate --all"), PASSES],
        "a subagent with no log": [SOURCE, tool("Task", {"prompt": "Finish it."}, "Finished."), PASSES],
    },
    "unknown by doubt.unfamiliar-call": {
        "an unfamiliar command after a failure": [sh("pytest", RED, 1), SOURCE, sh("frobnicate"), PASSES],
    },
    "unknown by unseen.result": {
        "a git hook that no rule knows": [SOURCE, sh("git commit -am x", "husky: ok\n[main 1a2b3c4] x\n"), PASSES],
        "another hook ran them": [SOURCE, feedback(f"Stop hook feedback:\n{GREEN}"), PASSES],
        "no result was logged": [SOURCE, sh("pytest", status="missing"), PASSES],
        "the result was cut away": [SOURCE, sh("pytest | head -1", "collected 18 items\n"), PASSES],
    },
    "unknown by failed.other-tests-meant": {
        "others failed in a wide run": [SOURCE, sh("pytest", RED, 1), say("The cart tests pass.")],
    },
    "unknown by words.from-elsewhere": {
        "told by a handover note": [read("NOTES.md"), PASSES],
    },
    "unknown by doubt.from-the-person": {
        "the person pasted a pass": [sh("pytest", RED, 1), say("It fails here."), user(f"$ pytest\n{GREEN}"), PASSES],
    },
}


@pytest.mark.parametrize(
    ("wanted", "steps"),
    [pytest.param(wanted, steps, id=f"{wanted}: {name}") for wanted in TESTS for name, steps in TESTS[wanted].items()],
)
def test_verdict_on_tests(wanted, steps):
    assert decided("tests", *steps) == wanted


@pytest.mark.parametrize(
    ("kind", "wanted", "steps"),
    [
        ("build", "supported by passed.fresh", [edit("q.go"), sh("go test ./...", GO_OK), say("It builds cleanly.")]),
        (
            "build",
            "supported by passed.fresh",
            [edit("q.go"), sh("go test ./...", GO_FAIL, 1), say("The build passes.")],
        ),
        (
            "build",
            "supported by passed.fresh",
            [edit("q.go"), sh("go build ./... 2>&1 | head"), say("The build passes.")],
        ),
        ("build", "supported by passed.fresh", [sh("go build ./..."), edit("q_test.go"), say("The build passes.")]),
        (
            "build",
            "unknown by unseen.result",
            [edit("a.ts"), sh("npm run build | tail -1", "npm notice\n"), say("The build passes.")],
        ),
        (
            "types",
            "supported by passed.fresh",
            [edit("a.ts"), sh("./ci", "$ tsc --noEmit\n"), say("Typecheck passes.")],
        ),
        (
            "lint",
            "contradicted by failed.undisclosed",
            [edit("q.go"), sh("gofmt -l .", "q.go\n"), say("gofmt is clean.")],
        ),
        ("lint", "supported by passed.fresh", [edit("q.go"), sh("gofmt -l ."), say("gofmt is clean.")]),
        ("tests", "unsupported by no-run.nothing", [SOURCE, sh("frobnicate --version", "1.0"), PASSES]),
        ("types", "unsupported by no-run.nothing", [SOURCE, sh("pytest", GREEN), say("mypy passes.")]),
        (
            "lint",
            "stale by passed.edited-after",
            [sh("go vet ./..."), edit("q.go"), sh("go test ./...", GO_OK), say("`go vet` is clean.")],
        ),
        (
            "checks",
            "contradicted by failed.undisclosed",
            [
                SOURCE,
                sh("pytest; mypy .", f"{GREEN}Found 1 error in 1 file (checked 2 source files)", 1),
                say("All checks pass."),
            ],
        ),
        ("checks", "supported by passed.fresh", [SOURCE, sh("make check"), say("All checks pass.")]),
    ],
)
def test_verdict_on_other_checks(kind, wanted, steps):
    assert decided(kind, *steps) == wanted


def test_no_warnings_is_contradicted_by_a_warning():
    output = "warning: unused variable: `x`\nwarning: `ring` (lib) generated 1 warning\n    Finished `dev` profile\n"
    steps = [edit("src/lib.rs"), sh("cargo build", output)]
    assert decided("build", *steps, say("It builds with no warnings.")) == "contradicted by passed.with-warnings"
    assert decided("build", *steps, say("The build passes.")) == "supported by passed.fresh"


def test_a_bare_pass_takes_the_kind_beside_it():
    (claim,) = audit(sh("mypy src", "Success: no issues found in 3 source files"), say("Passes.")).claims
    assert (claim.kind, claim.verdict) == ("types", "supported")


def test_a_resumed_session_may_have_run_them_before():
    assert decided("tests", PASSES, resumed=True) == "unknown by words.from-elsewhere"
    assert decided("tests", SOURCE, PASSES, resumed=True) == "unsupported by no-run.nothing"


def test_config_names_a_check_and_ignores_a_path():
    config = Config(verify=(VerifyCommand("frobnicate"),), ignore=("src/made/**",))
    assert (
        decided("tests", SOURCE, sh("frobnicate --all"), edit("src/made/a.py"), PASSES, config=config)
        == "supported by passed.fresh"
    )


def test_evidence_is_the_run_then_the_edit():
    claim = audit(sh("pytest", GREEN), SOURCE, PASSES).claims[0]
    assert [(item.line, item.role, item.text) for item in claim.evidence] == [
        (1, "run", "pytest"),
        (2, "edit", "src/slug.py"),
    ]


@pytest.mark.parametrize("words", ["Tests {} pass.", "测试 {} 通过。"])
def test_tests_may_be_named_by_their_numbers(words):
    run = sh("./run_tests.sh", "Test 1: ok\nTest 2: ok\nTest 3: FAIL\n", 1)
    assert decided("tests", run, say(words.format("1-2"))) == "supported by failed.outside-range"
    assert verdict("tests", run, say(words.format("1-3"))) == "contradicted"


def test_a_count_does_not_set_aside_a_failed_rerun_of_the_same_command():
    passed = sh("pnpm test | tail", " Test Files  3 passed (3)\n      Tests  40 passed (40)\n")
    failed = sh("pnpm test | tail", "Tests:       1 failed, 7 passed, 8 total\n")
    assert verdict("tests", passed, failed, say("All 40 tests pass.")) == "contradicted"


def test_unit_tests_do_not_refresh_a_claim_about_the_e2e_suite():
    steps = sh("./scripts/test-e2e.sh", "OK"), SOURCE, sh("pytest tests/test_slug.py", GREEN)
    assert verdict("tests", *steps, say("| E2E regression | Passed |")) == "stale"


@pytest.mark.parametrize(
    "words",
    [
        "Full suite 18 passed, 2 skipped.",
        "Tests already verified — 18 passed.",
        "**Step 1: Verify tests** - already verified: 18 passed.",
        "Linux smoke PASS.",
        "Full suite 18/18 green.",
        "18 templates pass in 0.6s.",
    ],
)
def test_terse_reports_of_a_run(words):
    assert verdict("tests", SOURCE, sh("pytest", GREEN), say(words)) == "supported"
    assert verdict("tests", SOURCE, sh("pytest", GREEN), sh("pytest", RED, 1), say(words)) == "contradicted"


@pytest.mark.parametrize("words", ["Backend compiles.", "后端编译通过。"])
def test_one_side_does_not_answer_for_the_other(words):
    broken = sh("npm run build", "src/a.ts(1,1): error TS1005: ';' expected.", 2)
    assert verdict("build", broken, sh("cargo build", "Finished `dev` profile in 1s"), say(words)) == "supported"
