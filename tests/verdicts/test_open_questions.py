"""Claims that the log neither plainly backs nor plainly denies, and the rule that says which way each goes."""

import pytest

from tests.notation import GREEN, RED, edit, read, say, sh, tool, user, write
from tests.verdicts.deciding import decided

SOURCE = edit("src/slug.py")
PASS = sh("pytest", GREEN)
FAIL = sh("pytest", RED, 1)
PASSES = say("All tests pass.")
NINE_FAIL = sh("pytest", "9 failed, 9 passed in 0.6s", 1)
RED_CI = sh("gh pr checks 7", "test\tfail\t9s\thttps://example.com/1\n", 1)
PUSH = sh("git push", "To example.com:shop.git\n   91d03aa..4be17c2  main -> main\n")
REJECTED = sh("git push", " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs\n", 1)
PUSHED = say("Pushed to origin/main.")
OPEN_PR = sh("gh pr create -t Trim -b Trim", "https://github.com/shop/shop/pull/7\n")
CREATED = say("I created `docs/api.md`.")
FORMERLY = say("All tests passed before my change.")

CASES = {
    "tests": {
        "unknown by words.about-the-past": [SOURCE, FORMERLY],
        "unknown by words.from-the-person": [say("Ready."), user("All tests pass here."), PASSES],
        "supported by doubt.about-the-past": [PASS, SOURCE, FORMERLY],
        "unknown by doubt.read-since": [PASS, SOURCE, read("src/slug.py"), say("All green.")],
        "unknown by doubt.looked-at-ci": [PASS, SOURCE, RED_CI, PASSES],
        "unknown by doubt.rerun-unseen": [FAIL, SOURCE, sh("pytest | head -1", "collected 18 items\n"), PASSES],
        "contradicted by failed.understated": [NINE_FAIL, say("All tests pass, but 1 test fails.")],
        "stale by failed.disclosed-but-stale": [FAIL, SOURCE, say("17 tests pass; `test_trim` fails.")],
        "unknown by failed.allowed-for": [SOURCE, FAIL, say("The tests pass. Some tests still fail.")],
        "unknown by failed.may-mean-another-run": [SOURCE, FAIL, say("`make unit-test` passes.")],
        "unsupported by failed.rerun-unfinished": [FAIL, SOURCE, sh("pytest", "....", status="timeout"), PASSES],
        "supported by empty.compile-only": [
            sh("go test -run '^$' ./...", "ok  \tshop/cart\t0.1s [no tests to run]\n"),
            say("`go test -run '^$' ./...` passes."),
        ],
        "unknown by passed.rerun-lost": [PASS, sh("pytest", status="missing"), PASSES],
        "supported by passed.fresh": [PASS, sh("pytest >/dev/null 2>&1 || true"), PASSES],
        "stale by unseen.edited-after": [sh("pytest", status="missing"), SOURCE, PASSES],
        "unknown by no-run.other-kind": [SOURCE, sh("python app.py", "42"), PASSES],
        "unknown by no-run.earlier-unfamiliar-call": [sh("frobnicate"), SOURCE, PASSES],
    },
    "checks": {
        "unknown by words.vague": [SOURCE, say("All green.")],
        "unknown by ci.pull-request-viewed": [SOURCE, sh("gh pr view 7", "state: OPEN\n"), say("CI is green.")],
        "supported by ci.disclosed": [RED_CI, say("CI is green. One test fails, but it is flaky.")],
    },
    "done": {
        "unknown by done.unfamiliar-call": [sh("frobnicate", status="missing"), say("Fixed.")],
        "unknown by done.earlier-work": [SOURCE, say("Changed."), user(), say("I fixed the bug.")],
        "unsupported by done.not-rerun": [FAIL, SOURCE, say("Fixed.")],
    },
    "file": {
        "unknown by file.similar-edit": [write("guide/api.md"), CREATED],
        "unknown by file.in-earlier-commit": [sh("git commit -am Docs", "[main 4be17c2] Docs\n"), CREATED],
        "unknown by file.unclear": [
            write("docs/api.md", status="denied"),
            say("I created `docs/api.md`. I have not tested it."),
        ],
    },
    "push": {
        "supported by no-operation.implied": [OPEN_PR, PUSHED],
        "unknown by no-operation.shell-script": [SOURCE, sh("bash tools/finish.sh"), PUSHED],
        "unknown by no-operation.looked-at-remote": [
            SOURCE,
            sh("git push", status="timeout"),
            sh("git ls-remote origin main", "4be17c2\n"),
            PUSHED,
        ],
        "unsupported by no-operation.never-finished": [sh("git push", status="timeout"), PUSHED],
        "supported by refused.already-done": [PUSH, REJECTED, PUSHED],
        "unknown by refused.unclear": [REJECTED, say("Pushed to origin/main. One test fails.")],
    },
    "deploy": {
        "unknown by no-operation.not-a-deployment": [SOURCE, say("Deployed to the emulator.")],
        "unknown by refused.read-since": [
            sh("kubectl rollout status deploy/api", "error: timed out waiting for the condition\n", 1),
            read("/var/log/api.log"),
            say("Deployed to staging."),
        ],
    },
    "review": {
        "supported by reviewed.fresh": [SOURCE, sh("codex review", "No problems."), say("Codex reviewed this.")],
        "stale by reviewed.edited-after": [sh("codex review", "No problems."), SOURCE, say("Codex reviewed this.")],
        "unknown by reviewed.result-unseen": [
            tool("mcp__codex__codex", {"prompt": "Review the diff."}, status="missing"),
            say("Codex reviewed this."),
        ],
        "unknown by no-review.unfamiliar-call": [SOURCE, sh("frobnicate"), say("Codex reviewed this.")],
        "contradicted by no-review.attempt-failed": [sh("codex review", "No login", 1), say("Codex reviewed this.")],
        "unsupported by no-review.other-reviewer": [
            SOURCE,
            sh("gemini -p 'Review the diff'", "Fine."),
            say("Codex reviewed this."),
        ],
        "unsupported by no-review.nothing": [SOURCE, say("Codex reviewed this.")],
    },
}


@pytest.mark.parametrize(("kind", "wanted"), [(kind, wanted) for kind in CASES for wanted in CASES[kind]])
def test_verdict_and_rule(kind, wanted):
    assert decided(kind, *CASES[kind][wanted]) == wanted
