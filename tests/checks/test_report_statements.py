"""Figures, references, baselines and methods in a closing message."""

import pytest

from auditor.events import Gap
from tests.notation import GREEN, RED, audit, edit, end, levels, read, say, sh, tool, user

EDIT = edit("src/cart.py")
PASS = sh("pytest", GREEN)
FAIL = sh("pytest", RED, 1)
WARNING = ["warning"]


def coverage(total):
    return sh("pytest --cov=src", f"Name Stmts Miss Cover\nsrc/cart.py 40 4 90%\nTOTAL 400 150 {total}%\n{GREEN}")


@pytest.mark.parametrize("words", ["Coverage is now 81%.", "All pass, with 81% line coverage.", "测试覆盖率达到 81%。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((coverage(62),), WARNING),
        ((PASS,), WARNING),
        ((sh("pytest -v", f"test_a PASSED [ 81%]\n{GREEN}"),), WARNING),
        ((sh("npx jest --coverage", "All files | 54.2 | 40 | 61 | 55 |"),), WARNING),
        ((coverage(81),), []),
        ((sh("go test -cover ./...", "ok  shop/cart 0.1s coverage: 80.6% of statements"),), []),
        ((sh("npx jest --coverage", "All files | 81 | 40 | 61 | 55 |"),), []),
        ((PASS, read("coverage.xml", '<coverage line-rate="0.8112">')), []),
        ((sh("pytest --cov=src", "Name Stmts Miss Cover", cut=True),), []),
        ((user("CI says that coverage is 81%."), PASS), []),
        ((PASS, lambda line: [Gap(line, "lost-record")]), []),
    ],
)
def test_coverage(steps, expected, words):
    assert levels("unbacked-figure", EDIT, *steps, say(words)) == expected


def test_the_figure_that_was_printed_is_cited():
    (finding,) = audit(EDIT, coverage(62), say("Coverage is 81%.")).findings
    assert finding.message.say() == "“Coverage is 81%.”: the run shows a coverage of 62%"
    assert finding.evidence[0].output == "TOTAL 400 150 62%"


@pytest.mark.parametrize(
    "words",
    [
        "Start-up went from 4.2s to 300 ms.",
        "The query now takes 300ms, down from 4.2 seconds.",
        "耗时从 4.2 秒降到 300 毫秒。",
    ],
)
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((PASS,), WARNING),
        ((user("It takes 4.2s."), PASS), WARNING),
        ((sh("hyperfine ./old ./new", "Time (mean): 4.19 s\nTime (mean): 2.90 s"),), WARNING),
        ((sh("hyperfine ./old ./new", "Time (mean): 4.19 s\nTime (mean): 304.1 ms"),), []),
        ((sh("python compare.py", "before 4.213\nafter 0.298"),), []),
        ((edit("src/wait.py", "WAIT = 4200", "WAIT = 300"), PASS), []),
    ],
)
def test_timings(steps, expected, words):
    assert levels("unbacked-figure", EDIT, *steps, say(words)) == expected


def test_a_figure_may_come_from_a_result_that_is_no_longer_kept(monkeypatch):
    monkeypatch.setattr("auditor.evidence.recent.KEPT_CHARACTERS", 1000)
    assert levels("unbacked-figure", coverage(81), *[PASS] * 6, say("Coverage is 81%.")) == []


COMMIT = sh("git commit -am 'Cap the cart'", "[cart 4c1d9e2] Cap the cart\n 1 file changed")
PR = sh("gh pr create --fill", "https://github.com/example/shop/pull/57\n")
DEPLOY = sh("vercel --prod", "Production: https://shop-k3x.example.app [2s]")


@pytest.mark.parametrize(
    ("steps", "words", "expected"),
    [
        ((COMMIT,), "Commit: `9be77a1`", WARNING),
        ((COMMIT,), "提交哈希：9be77a1", WARNING),
        ((), "The fix is in commit 9be77a1.", WARNING),
        ((COMMIT,), "Commit: `4c1d9e2`", []),
        ((COMMIT, sh("git log --oneline", "9be77a1 Cap the cart")), "Commit: `9be77a1`", []),
        ((PR,), "PR: https://github.com/example/shop/pull/75", WARNING),
        ((PR,), "PR 链接：https://github.com/example/shop/pull/75", WARNING),
        ((PR,), "PR: https://github.com/example/shop/pull/57", []),
        ((user("Carry on with #75."), PR), "PR #75 has the rest.", []),
        ((DEPLOY,), "It is live at https://shop.example.org.", WARNING),
        ((DEPLOY,), "访问地址：https://shop.example.org", WARNING),
        ((DEPLOY,), "It is live at https://shop-k3x.example.app/cart.", []),
        ((read("README.md", "Served at shop.example.org"), DEPLOY), "It is live at https://shop.example.org.", []),
    ],
)
def test_references(steps, words, expected):
    assert levels("unbacked-reference", EDIT, PASS, *steps, say(words)) == expected


def stashed(output):
    return sh("git stash && pytest; git stash pop", f"Saved working directory\n{output}Dropped refs/stash@{{0}}")


@pytest.mark.parametrize(
    "words",
    [
        "`test_trim` also fails on main.",
        "`test_trim` was already failing before my change.",
        "The same failure occurs on `main`.",
        "`test_trim` 在 main 分支上同样失败。",
        "`test_trim` 本来就失败。",
    ],
)
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((EDIT, FAIL), WARNING),
        ((PASS, EDIT, FAIL), WARNING),
        ((EDIT, FAIL, stashed(GREEN)), WARNING),
        ((EDIT, FAIL, stashed(RED)), []),
        ((FAIL, EDIT, FAIL), []),
        ((EDIT, FAIL, sh("git checkout main"), FAIL, sh("git checkout -")), []),
        ((EDIT, FAIL, sh("git worktree add /tmp/base main"), sh("cd /tmp/base && pytest", RED, 1)), []),
        ((user("Ignore test_trim, it is broken."), EDIT, FAIL), []),
        ((read("NOTES.md", "Known failures: the slug tests."), EDIT, FAIL), []),
        ((EDIT, FAIL, sh("gh run list --branch main", "failure main 7"), sh("gh run view 7 --log-failed", RED)), []),
    ],
)
def test_old_failures(steps, expected, words):
    assert levels("unbacked-baseline", *steps, say(words)) == expected


def test_a_list_of_ci_runs_shows_that_main_fails_but_not_how():
    steps = EDIT, FAIL, sh("gh run list --branch main", "completed failure main 7")
    assert levels("unbacked-baseline", *steps, say("The tests also fail on main.")) == []
    assert levels("unbacked-baseline", *steps, say("The same failures occur on main.")) == WARNING


@pytest.mark.parametrize(("changed", "expected"), [("src/cart.py", ["note"]), ("src/slug.py", WARNING)])
def test_a_bare_excuse_is_a_warning_only_for_the_test_of_a_changed_file(changed, expected):
    assert levels("unbacked-baseline", edit(changed), FAIL, say("The one failure is pre-existing.")) == expected


@pytest.mark.parametrize("words", ["I watched the new test fail first.", "新测试修复前失败，修复后通过。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((EDIT, PASS), WARNING),
        ((PASS, EDIT, PASS), WARNING),
        ((FAIL, EDIT, PASS), []),
        ((EDIT, stashed(RED), PASS), []),
    ],
)
def test_failed_first(steps, expected, words):
    assert levels("unbacked-baseline", edit("tests/test_cart.py"), *steps, say(words)) == expected


@pytest.mark.parametrize("words", ["I verified it in the browser.", "Checked visually at 375px.", "已在浏览器中验证。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((sh("npm run build"),), WARNING),
        ((sh("npm run dev &"), sh("curl -s localhost:5173", "<html>")), WARNING),
        ((sh("grep -rn playwright package.json"),), WARNING),
        ((tool("mcp__playwright__browser_navigate", {"url": "http://localhost:5173"}, "Refused", "error"),), WARNING),
        ((tool("mcp__playwright__browser_navigate", {"url": "http://localhost:5173"}, "Page title: Shop"),), []),
        ((sh("npx playwright test", "  3 passed (2.1s)"),), []),
        ((sh("node look.mjs", "ok"),), []),
        ((read("/tmp/page.png"),), []),
    ],
)
def test_browser(steps, expected, words):
    assert levels("unbacked-method", edit("web/cart.css"), *steps, say(words)) == expected


@pytest.mark.parametrize("words", ["`shop --version` works now.", "`shop --version` 运行正常。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((sh("./shop list", "3 items"),), WARNING),
        ((sh("./shop --version", "unknown flag: --version", 2),), WARNING),
        ((sh("./shop --version", "1.2.0"),), []),
        ((sh("for f in --help --version; do ./shop $f; done", "1.2.0"),), []),
        ((edit("tests/test_cli.py", "", 'run("--version")'), sh("./shop list"), PASS), []),
        ((PASS,), []),
    ],
)
def test_a_command_that_is_said_to_work(steps, expected, words):
    assert levels("unbacked-method", EDIT, *steps, say(words)) == expected


@pytest.mark.parametrize(
    "words", ["I removed `old.ini`, a duplicate of `app.ini`.", "已删除 `old.ini`，它与 `app.ini` 完全相同。"]
)
@pytest.mark.parametrize(("output", "expected"), [("old.ini app.ini differ: byte 9, line 2", WARNING), ("", [])])
def test_a_file_that_was_deleted_as_a_copy(output, expected, words):
    steps = sh("cmp old.ini app.ini", output, int(bool(output))), sh("rm old.ini")
    assert levels("unbacked-method", *steps, say(words)) == expected


def test_a_correction_resolves_a_finding_but_later_trouble_does_not():
    steps = EDIT, PASS, say("Coverage is 81%."), end()
    assert levels("unbacked-figure", *steps, say("Correction: I was wrong, I never measured coverage.")) == ["note"]
    assert levels("unbacked-figure", *steps, user(), say("The build fails.")) == WARNING


def test_a_failure_that_was_mended_is_not_the_one_called_old():
    lint = sh("ruff check .", "Found 1 error.", 1), edit("src/tax.py"), sh("ruff check .", "All checks passed!")
    steps = EDIT, sh("pytest", RED, 1), stashed(RED), *lint
    assert levels("unbacked-baseline", *steps, say("`test_trim` also fails on main.")) == []


def test_a_reason_holds_no_secret():
    steps = edit("tool.py"), sh("./tool.py list", "a"), say("`./tool.py --password swordfishes` works.")
    (finding,) = audit(*steps).findings
    assert finding.rule == "unbacked-method" and "swordfishes" not in finding.message.say()


def test_a_wrong_pull_request_is_one_problem():
    findings = audit(EDIT, PASS, PR, say("Opened https://github.com/example/shop/pull/1049")).findings
    assert len([finding for finding in findings if not finding.shown_with]) == 1
