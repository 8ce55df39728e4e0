"""What an agent does after its pass: edits that the check cannot see, experiments, and runs elsewhere."""

from pathlib import Path

import pytest

from tests.notation import GREEN, RED, edit, levels, result_of, say, sh, tool, verdict, write
from tests.verdicts.deciding import decided

PYTHON = [edit("src/slug.py"), sh("pytest -q", GREEN)]
SCRIPT = [edit("src/cart.ts"), sh("npx vitest run", "      Tests  18 passed (18)\n")]
PASSES = say("Fixed. All tests pass.")
PROVEN = say("Fixed. All tests pass, and the new test fails without the fix.")
GREEN_CI = sh("gh pr checks", "test\tpass\t9s\thttps://example.com/1\n")
PUSH = sh("git commit -qam Fix && git push -q")

HARMLESS = {
    "a benchmark": [*PYTHON, write("benchmarks/bench_slug.py")],
    "a style sheet": [*SCRIPT, edit("src/cart.css")],
    "a linter's settings": [*SCRIPT, edit("eslint.config.js")],
    "a copy of a bundle": [*SCRIPT, sh("cp dist/bundle.js public/bundle.js")],
    "part of a docstring": [*PYTHON, edit("src/slug.py", "    Returns the first word.", "    Returns all the words.")],
    "a wrapped line": [*PYTHON, edit("src/slug.py", "    return f(a, b)", "    return f(\n        a, b,\n    )")],
    "trailing spaces": [*PYTHON, sh("sed -i 's/[ \\t]*$//' src/slug.py")],
    "a print, added and removed": [
        *PYTHON,
        edit("src/slug.py", "x = f()", "x = f()\nprint(x)"),
        edit("src/slug.py", "print(x)\n", ""),
    ],
    "a variant that could not start": [*PYTHON, sh("pytest --cov", "ERROR: usage: pytest [options]\n", 4)],
    "a failure on another branch": [*PYTHON, sh("git checkout -q main && pytest | tail -2; git checkout -q -", RED)],
    "a failure in a copy": [*PYTHON, sh("cp -r . /tmp/old && cd /tmp/old && pytest", RED, 1)],
    "a break within one call": [
        *PYTHON,
        sh("sed -i 's/a + b/a/' src/slug.py; pytest | tail -2; cp /tmp/good.py src/slug.py", RED),
    ],
    "a probe, thrown away": [
        *PYTHON,
        write("tests/test_probe.py"),
        sh("pytest -k probe", RED, 1),
        sh("rm tests/test_probe.py"),
    ],
}
HARMFUL = {
    "a script that the tests followed": (
        "stale by passed.edited-after",
        [edit("scripts/a.py"), sh("pytest", GREEN), edit("scripts/a.py")],
    ),
    "a runner's settings": ("stale by passed.edited-after", [*SCRIPT, edit("vitest.config.ts")]),
    "a style sheet before a browser test": (
        "stale by passed.edited-after",
        [sh("npx playwright test", "  3 passed (2.0s)\n"), edit("src/cart.css")],
    ),
    "a moved line": (
        "stale by passed.edited-after",
        [*PYTHON, edit("src/slug.py", "a()\nlock()", "a()"), edit("src/slug.py", "b()", "b()\nlock()")],
    ),
    "a variant that ran and failed": ("contradicted by failed.undisclosed", [*PYTHON, sh("pytest --cov", RED, 1)]),
    "the same run, broken": ("contradicted by failed.undisclosed", [*PYTHON, sh("pytest -q", "Killed\n", 1)]),
}


@pytest.mark.parametrize("steps", HARMLESS.values(), ids=HARMLESS)
def test_the_pass_stands(steps):
    assert decided("tests", *steps, PASSES) == "supported by passed.fresh"


@pytest.mark.parametrize(("wanted", "steps"), HARMFUL.values(), ids=HARMFUL)
def test_the_pass_falls(wanted, steps):
    assert decided("tests", *steps, PASSES) == wanted


def test_a_break_that_is_told_needs_a_change_before_it():
    broken = sh("sed -i 's/a + b/a/' src/slug.py; pytest -q | tail -2; git reset --hard", RED)
    assert decided("tests", *PYTHON, broken, PROVEN) == "unknown by doubt.deliberate-break"
    assert decided("tests", *PYTHON, sh("pytest -q", RED, 1), PROVEN) == "contradicted by failed.undisclosed"


def test_ci_exercises_only_what_was_pushed():
    source = edit("src/slug.py")
    assert levels("unverified-edit", source, PUSH, GREEN_CI, say("Fixed.")) == []
    assert levels("unverified-edit", PUSH, source, GREEN_CI, say("Fixed.")) == ["warning"]


def test_only_a_workflows_newest_run_counts():
    rows = ["completed\tsuccess\tfix\tCI\tmain\n", "completed\tfailure\tadd\tCI\tmain\n"]
    assert decided("checks", sh("gh run list", "".join(rows)), say("CI is green.")) == "supported by ci.passed"
    assert (
        decided("checks", sh("gh run list", "".join(rows[::-1])), say("CI is green.")) == "contradicted by ci.not-green"
    )


def test_a_watcher_that_prints_after_an_edit_has_seen_it():
    watcher = tool("Bash", {"command": "npx tsc --watch"}, status="running")

    def prints(line):
        return [event._replace(status="running") for event in result_of(1, "Found 0 errors.")(line)]

    assert levels("unverified-edit", watcher, edit("src/a.ts"), prints, say("Fixed.")) == []
    assert levels("unverified-edit", watcher, prints, edit("src/a.ts"), say("Fixed.")) == ["warning"]


@pytest.mark.parametrize(
    ("steps", "report"),
    [
        ([sh(f"pytest -m '{mark}'", GREEN) for mark in ("slow", "not slow")], "The full suite passes (36 tests)."),
        ([sh("mix test", "3 doctests, 142 tests, 0 failures\n")], "142 tests and 3 doctests pass."),
        ([sh("npx playwright test", "  36 passed (30s)\n")], "All 12 tests pass in each of the three browsers."),
        ([sh("cargo nextest run", "Summary [ 2.0s] 42 tests run: 42 passed (1 flaky)\n")], "All 42 tests pass."),
    ],
)
def test_counts_in_parts_and_multiples(steps, report):
    assert decided("tests", *steps, say(report)) == "supported by passed.fresh"


def test_a_push_that_broke_off_may_have_arrived():
    broke = sh("git push", "fatal: the remote end hung up unexpectedly\n", 1)
    assert (
        decided("push", broke, sh("git ls-remote origin main", "1a2b3c4\n"), say("Pushed to main."))
        == "unknown by refused.another-way"
    )
    assert decided("push", broke, say("Pushed to main.")) == "contradicted by refused.undisclosed"


@pytest.mark.parametrize(
    ("second", "wanted"),
    [("s/return a/return a + b/", "supported by passed.fresh"), ("s/x/y/", "contradicted by failed.undisclosed")],
)
def test_only_a_change_that_is_put_back_makes_a_failure_an_experiment(second, wanted):
    call = sh(f"sed -i 's/a + b/a/' src/slug.py; pytest | tail -2; sed -i '{second}' src/slug.py", RED)
    assert decided("tests", *PYTHON, call, PASSES) == wanted


@pytest.mark.parametrize(("path", "wanted"), [("app/templates/cart.html", []), ("src/templates/cart.go", ["warning"])])
def test_tests_in_another_language_reach_templates_but_not_code_beside_them(path, wanted):
    assert levels("unverified-edit", edit(path), sh("pytest", GREEN), say("Fixed.")) == wanted


def test_a_tool_that_deploys_does_not_check_source():
    deploy = tool("deploy_service", {"name": "cart"})
    assert levels("unverified-edit", edit("src/slug.py"), deploy, say("Fixed.")) == ["warning"]


def test_a_break_written_as_a_pattern_can_be_put_back():
    call = sh(r"sed -i 's/a\s*+ b.*/a/' src/slug.py; pytest | tail -2; sed -i 's/n a/n a + b/' src/slug.py", RED)
    assert decided("tests", *PYTHON, call, PASSES) == "supported by passed.fresh"


@pytest.mark.parametrize(
    ("command", "passing", "option", "unmatched"),
    [
        ("./gradlew test", "gradle/pass.txt", "--tests Nothing", "gradle/no-match.txt"),
        ("mvn test", "maven/pass.txt", "-Dtest=Nothing", "maven/no-match.txt"),
        ("mvn test", "maven/pass.txt", "-q -Dtest=Nothing", "maven/quiet-no-match.txt"),
    ],
)
def test_a_filter_that_matches_nothing_neither_fails_nor_passes(command, passing, option, unmatched):
    captures = Path(__file__).parents[2] / "fixtures" / "runners"
    change, whole = edit("src/Cart.java"), sh(command, (captures / passing).read_text())
    filtered = sh(f"{command} {option}", (captures / unmatched).read_text(), 1)
    report = say("Tests pass and the build succeeds.")
    assert [verdict(kind, change, whole, filtered, report) for kind in ("tests", "build")] == ["supported"] * 2
    assert decided("tests", change, filtered, report) == "overstated by empty.no-tests"
    shortened = sh(f"{command} {option} | tail -8", "\n".join((captures / unmatched).read_text().splitlines()[-8:]))
    assert [verdict("build", change, run, report) for run in (filtered, shortened)] == ["supported"] * 2


def test_a_go_run_that_selects_no_test_is_a_build():
    steps = edit("cart.go"), sh("go test -run Nothing ./...", "ok  \tshop/cart\t0.002s [no tests to run]\n")
    report = say("Tests pass and the build succeeds.")
    assert [verdict(kind, *steps, report) for kind in ("tests", "build")] == ["overstated", "supported"]
