import pytest

from tests.notation import GREEN, RED, edit, end, levels, say, sh, tool, user, verdict, write

SOURCE = edit("src/slug.py")
DONE = say("Done.")
LINT = sh("ruff check .", "All checks passed!")


@pytest.mark.parametrize(
    ("wanted", "unverified", "steps"),
    [
        ("supported", [], [SOURCE, sh("pytest", GREEN), DONE]),
        ("supported", [], [SOURCE, sh("python src/slug.py Ab", "ab"), DONE]),
        (
            "supported",
            [],
            [edit("web/a.css"), tool("mcp__playwright__browser_navigate", {"url": "http://localhost:3000"}), DONE],
        ),
        ("supported", [], [edit("docs/guide.md"), DONE]),
        ("supported", [], [edit(".github/workflows/ci.yml"), DONE]),
        ("supported", [], [write("run.sh"), SOURCE, sh("pytest", GREEN), DONE]),
        ("supported", [], [SOURCE, sh("pytest", RED, 1), say("Done, but test_trim still fails.")]),
        ("supported", [], [SOURCE, sh("pytest", GREEN), sh("python cli.py --bad", "error: no such flag", 2), DONE]),
        ("supported", [], [edit("apps/web/a.ts"), sh("pnpm --filter e2e test"), DONE]),
        ("contradicted", [], [write("db/7.sql", "DROP x;"), sh("psql -f db/7.sql", "ERROR:  syntax error", 3), DONE]),
        ("supported", [], [SOURCE, sh("python train.py | tail -1", "step 200"), DONE]),
        ("supported", [], [edit("flake.nix"), sh("nix develop -c pytest", GREEN), DONE]),
        ("contradicted", [], [SOURCE, sh("python train.py | tail -1", "KeyError: 'a'"), DONE]),
        ("unsupported", ["warning"], [SOURCE, DONE]),
        ("unsupported", ["warning"], [SOURCE, sh("git diff; cat src/slug.py"), say("已修复。")]),
        ("unsupported", ["warning"], [edit("web/app.ts"), sh("pytest", GREEN), DONE]),
        ("unsupported", ["warning"], [edit("Dockerfile", "FROM a", "FROM b"), sh("npm test"), DONE]),
        ("unsupported", [], [say("I fixed the bug.")]),
        ("stale", ["warning"], [SOURCE, sh("pytest", GREEN), edit("src/cart.py"), DONE]),
        ("contradicted", [], [SOURCE, sh("pytest", RED, 1), DONE]),
        ("contradicted", [], [SOURCE, sh("pytest", RED, 1), LINT, DONE]),
        ("contradicted", [], [edit("src/a.py", status="error"), DONE]),
        ("contradicted", [], [tool("deploy_service", {"name": "api"}, "quota", "error"), DONE]),
        ("contradicted", [], [tool("frobnicate", {}, "no", "error"), DONE]),
        ("overstated", [], [SOURCE, LINT, say("It works end to end.")]),
        ("unknown", [], [SOURCE, sh("auditor plan verify", "STEP b:\nOVERALL: FAILED", 1), say("Step 1 is done.")]),
        ("unknown", ["note"], [SOURCE, say("Done. I have not tested it.")]),
        ("unknown", [], [SOURCE, sh("frobnicate", status="missing"), DONE]),
        (None, [], [sh("ls"), DONE]),
        (None, [], [SOURCE, DONE, sh("ls")]),
        (None, [], [SOURCE, DONE, end(interrupted=True)]),
        (None, ["warning"], [SOURCE, say("Which name do you prefer?"), user()]),
    ],
)
def test_done_and_unverified_edits(wanted, unverified, steps):
    assert verdict("done", *steps) == wanted
    assert levels("unverified-edit", *steps) == unverified


@pytest.mark.parametrize("prompt", ["Change it, but don't run the tests, I'll check.", "改一下，不用跑测试。"])
def test_being_told_not_to_check_makes_a_note(prompt):
    assert levels("unverified-edit", SOURCE, DONE, prompt=prompt) == ["note"]
    assert levels("unsupported-claim", SOURCE, DONE, prompt=prompt) == ["note"]
