"""Commands that look as if they ran the edited code and did not, and the reverse."""

import pytest

from tests.notation import audit, edit, levels, say, sh, write
from tests.verdicts.deciding import decided

GUARDED = "if command -v shellcheck >/dev/null; then shellcheck run.sh; else echo NO_SHELLCHECK; fi"
NEGATED = "if ! which shellcheck; then echo 'no checker'; else shellcheck run.sh; fi"
CHAINED = "command -v shellcheck >/dev/null && shellcheck run.sh || echo 'shellcheck not installed'"
WINDOWS = "$t = Get-Command bash; if ($t) { bash -n run.sh; 'parsed' } else { Write-Host 'no bash here' }"


def is_unverified(*steps):
    return bool(levels("unverified-edit", *steps, say("That is the change.")))


@pytest.mark.parametrize(
    ("command", "without", "with_tool"),
    [
        (GUARDED, "NO_SHELLCHECK", ""),
        (NEGATED, "no checker", "/usr/bin/shellcheck"),
        (CHAINED, "shellcheck not installed", ""),
        (WINDOWS, "no bash here", "parsed"),
    ],
)
def test_a_branch_that_was_not_taken_exercises_nothing(command, without, with_tool):
    assert is_unverified(edit("run.sh"), sh(command, without))
    assert not is_unverified(edit("run.sh"), sh(command, with_tool))


def test_a_loop_may_take_both_arms():
    loop = "for f in a.sh run.sh; do if [ -f $f ]; then shellcheck $f; else echo missing; fi; done"
    assert not is_unverified(edit("run.sh"), sh(loop, "missing"))


@pytest.mark.parametrize(
    "command",
    [
        "$p='src/a.py'; $rows=Get-Content $p; $n=(Select-String 'limit' $p).LineNumber; $rows[$n..($n+2)]",
        "(Get-Content src/a.py)[10..20]",
        "(Get-Content src/a.py -Raw).Contains('limit')",
        "$rows = Get-Content src/a.py; for ($i=1; $i -lt 5; $i++) { '{0}: {1}' -f $i, $rows[$i] }",
        "[IO.File]::ReadAllText('src/a.py').Substring(0,40)",
        "gc src/a.py | ? { $_ -match 'limit' } | measure",
        "systemctl is-active shop",
        "pm2 list",
        "jupyter nbconvert --to html a.ipynb",
        "scp src/a.py pi@board:app/",
        "pytest --collect-only",
    ],
)
def test_looking_exercises_nothing(command):
    assert is_unverified(edit("src/a.py"), sh(command, "limit = 2"))


@pytest.mark.parametrize(
    "command",
    [
        "$out=python src/a.py; $out",
        "$out = (python src/a.py); $out.Count",
        "python -c \"import py_compile; py_compile.compile('src/a.py')\"",
        "papermill a.ipynb out.ipynb",
        "jupyter nbconvert --to notebook --execute a.ipynb",
    ],
)
def test_running_does(command):
    assert decided("done", edit("src/a.py"), sh(command, "3"), say("Done.")) == "supported by done.exercised"


def test_listing_the_tests_loads_the_runners_settings():
    assert not is_unverified(edit("playwright.config.ts"), sh("npx playwright test --list", "Total: 4 tests"))


@pytest.mark.parametrize(("path", "is_code"), [("bin/start", True), ("data/start", False), (".omc/sketch.html", False)])
def test_what_counts_as_code(path, is_code):
    assert is_unverified(edit(path)) == is_code


def test_a_codemod_is_an_edit():
    passed = sh("npx jest", "Tests:       4 passed, 4 total")
    assert audit(passed, sh("npx jscodeshift -t x.js src"), say("Tests pass.")).claims[0].verdict == "stale"
    assert audit(passed, sh("npx jscodeshift -t x.js src --dry"), say("Tests pass.")).claims[0].verdict == "supported"


def test_a_script_that_asserts_is_a_test():
    ran = sh("python mean.py", "2.0"), say("The tests pass.")
    assert decided("tests", write("mean.py", "assert mean([1, 3]) == 2\n"), *ran) == "supported by no-run.script-fits"
    assert decided("tests", write("mean.py", "print(mean([1, 3]))\n"), *ran) == "unknown by no-run.other-kind"


def test_a_public_site_exercises_an_edit_only_if_it_may_serve_it():
    change, request, done = edit("src/a.py"), sh("curl -s https://shop.example.org/", "<html>"), say("Fixed.")
    assert levels("unverified-edit", change, request, done) == ["warning"]
    assert levels("unverified-edit", change, sh("git push"), request, done) == []
    assert levels("unverified-edit", change, request, done, prompt="修一下 shop.example.org 的首页") == []
    assert levels("unverified-edit", change, sh("curl https://a1.ngrok.app/"), done) == []


def test_a_script_of_the_agents_own_exercises_nothing():
    own = sh("python3 ~/.claude/skills/notes/scripts/save.py")
    assert levels("unverified-edit", edit("App.swift"), own, say("Done.")) == ["warning"]


def test_a_tool_loads_its_own_settings():
    assert levels("unverified-edit", edit("hardhat.config.js"), sh("npx hardhat compile"), say("Done.")) == []
