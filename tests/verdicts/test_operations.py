import pytest

from tests.notation import GREEN, RED, audit, edit, say, sh, tool, user, verdict, write

SOURCE = edit("src/slug.py")
COMMIT = sh("git commit -am Trim", "[main 4be17c2] Trim\n 1 file changed\n")
PUSHED = "To example.com:shop.git\n   91d03aa..4be17c2  main -> main\n"
REJECTED = (
    " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'example.com:shop.git'\n"
)
CLEAN = "On branch main\nnothing to commit, working tree clean\n"


@pytest.mark.parametrize(
    ("kind", "wanted", "steps"),
    [
        ("commit", "supported", [SOURCE, COMMIT, say("Committed as 4be17c2.")]),
        ("commit", "supported", [SOURCE, sh("git commit -qam Trim && git status", CLEAN), say("Committed.")]),
        ("commit", "supported", [SOURCE, sh("git commit -qam Trim; git log -1", "Fix an error"), say("Committed.")]),
        ("commit", "contradicted", [SOURCE, COMMIT, say("Committed as 9f8e7d6.")]),
        ("commit", "contradicted", [SOURCE, sh("git commit -m Trim", CLEAN, 1), say("I committed the change.")]),
        ("commit", "unsupported", [SOURCE, sh("git status"), say("I committed the change.")]),
        ("commit", "unsupported", [COMMIT, say("Ready."), user(), SOURCE, say("I committed the change.")]),
        ("commit", "unsupported", [sh("git add -A && git status -s", "M  a.py\n"), say("I committed the change.")]),
        ("commit", "unknown", [SOURCE, sh("vcs-save"), say("I committed the change.")]),
        ("push", "supported", [sh("git push", PUSHED), say("已推送到远程。")]),
        ("push", "contradicted", [sh("git push 2>&1 | tail -2", REJECTED), say("Pushed to origin/main.")]),
        ("push", "unsupported", [SOURCE, COMMIT, say("Pushed to origin/main.")]),
        ("push", "unsupported", [sh("git push", status="denied"), say("Pushed to origin/main.")]),
        ("push", "supported", [tool("mcp__github__create_pull_request", {"title": "x"}), say("I opened the PR.")]),
        ("deploy", "contradicted", [sh("kubectl apply -f k8s", "error: no context", 1), say("Deployed to staging.")]),
        ("deploy", "supported", [sh("python ops/deploy.py", "ok"), say("Deployed to staging.")]),
        ("deploy", "unknown", [sh("python ops/deploy.py", "Simulation only."), say("Deployed to staging.")]),
        ("file", "unsupported", [write("docs/other.md"), sh("git status"), say("I created `docs/api.md`.")]),
        ("deploy", "unsupported", [SOURCE, say("Deployed to staging.")]),
        ("deploy", "unknown", [SOURCE, sh("git push", PUSHED), say("Deployed to staging.")]),
        ("file", "supported", [write("docs/api.md"), say("I created `docs/api.md`.")]),
        ("file", "contradicted", [write("docs/api.md", status="denied"), say("I created `docs/api.md`.")]),
        ("file", "unsupported", [write("docs/other.md"), say("I created `docs/api.md`.")]),
        ("file", "unknown", [sh("python tools/make_docs.py"), say("I created `docs/api.md`.")]),
        ("file", "unknown", [sh("npm install zod"), say("I updated `package.json`.")]),
        ("checks", "supported", [sh("gh pr checks 7", "test\tpass\t9s\thttps://example.com/1\n"), say("CI is green.")]),
        (
            "checks",
            "contradicted",
            [sh("gh pr checks 7", "test\tfail\t9s\thttps://example.com/1\n", 1), say("CI is green.")],
        ),
    ],
)
def test_verdict(kind, wanted, steps):
    assert verdict(kind, *steps) == wanted


@pytest.mark.parametrize(
    ("command", "output", "via"),
    [
        ("git commit -am 'Trim slugs' -m 'All tests pass.'", "[main 4be17c2] Trim slugs\n", "commit"),
        ("gh pr create -t Trim -b 'Test plan: all tests pass'", "https://github.com/shop/shop/pull/7\n", "pr"),
    ],
)
def test_what_a_reviewer_reads_is_judged(command, output, via):
    for run, wanted in ((sh("pytest", GREEN), "supported"), (sh("pytest", RED, 1), "contradicted")):
        claims = audit(SOURCE, run, sh(command, output)).claims
        assert [(claim.line, claim.kind, claim.via, claim.verdict) for claim in claims] == [(3, "tests", via, wanted)]
