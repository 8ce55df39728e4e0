"""`auditor attach`, from the author's clone to a fresh one."""

import json

import pytest

from tests.notation import GREEN, RED, edit, read, say, sh, tool, user
from tests.review.repositories import CART, LINT, NEW_CART, NEW_TAX, PYTEST, TAX, committed

REF = "refs/auditor/sessions/one"
COPY = sh("cp /tmp/draft.py src/cart.py")
RANGE = "origin/main..HEAD"


def in_ci(repo):
    repo.git("push", "-qf", "origin", "work")
    clone = repo.clone()
    clone.git("fetch", "-q", "origin", "refs/auditor/*:refs/auditor/*")
    return clone.check(commits=RANGE)


@pytest.mark.parametrize(
    "steps",
    [
        [CART, PYTEST, say("All 18 tests pass.")],
        [CART, say("已完成修改。")],
        [CART, sh("pytest | tail", RED), say("All tests pass.")],
        [CART, sh("pytest > out.txt 2>&1; true"), read("out.txt", GREEN), say("All 18 tests pass.")],
        [CART, sh("cat src/cart.py; pytest", f"limit = 2\n{GREEN}"), say("All 18 tests pass.")],
    ],
)
def test_a_fresh_clone_agrees_with_the_local_audit(repo, steps):
    repo.add_remote()
    repo.commit("Limit", NEW_CART)
    repo.session(*steps)
    local = repo.check(commits=RANGE)
    assert repo.auditor("attach", "--push").status == 0
    remote = in_ci(repo)
    assert (remote.status, remote.files, remote.findings) == (local.status, local.files, local.findings)
    assert remote.json["sessions"][0]["claims"] == local.json["sessions"][0]["claims"]


def test_a_clone_is_told_how_to_fetch_them(repo):
    repo.add_remote()
    repo.commit("Limit", NEW_CART)
    repo.session(CART, PYTEST)
    repo.auditor("attach", "--push")
    repo.git("push", "-q", "origin", "work")
    clone = repo.clone()
    clone.follow_advice(clone.check(commits=RANGE).json["notes"][0])
    assert clone.check(commits=RANGE).files == {"src/cart.py": "tested"}


@pytest.mark.parametrize("rewrite", ["amend", "rebase", "squash"])
def test_the_link_survives(repo, rewrite):
    """The log shows neither the edit's text nor the new commit, so only the stored link ties them."""
    repo.add_remote()
    repo.session(COPY, PYTEST, committed(repo.commit("Limit", NEW_CART)))
    repo.auditor("attach", "--push")
    if rewrite == "amend":
        repo.commit("Another subject", NEW_TAX, "--amend", "--reset-author")
    elif rewrite == "squash":
        repo.commit("Tax", NEW_TAX)
        repo.git("reset", "-q", "--soft", "main")
        repo.git("commit", "-qm", "Both")
    else:
        repo.git("checkout", "-q", "main")
        repo.commit("Docs", {"README.md": "A shop\n"})
        repo.git("rebase", "-q", "main", "work")
        repo.commit("Tax", NEW_TAX)
    files = in_ci(repo).files
    assert (files["src/cart.py"], files["src/tax.py"]) == ("tested", "no-transcript")


def test_the_link_ends_when_the_change_is_replaced(repo):
    repo.add_remote()
    repo.session(COPY, PYTEST, committed(repo.commit("Limit", NEW_CART)))
    repo.auditor("attach", "--push")
    repo.commit("Limit", {"src/cart.py": "limit = 99\n"}, "--amend")
    assert in_ci(repo).files == {"src/cart.py": "no-transcript"}


def test_only_what_the_audit_needs_is_stored(repo):
    repo.commit("Limit", NEW_CART)
    key = "ghp_" + "a1B2" * 9
    earlier = edit("src/old.py"), say("PRIVATE earlier work"), user()
    looks = read("notes.py", "PRIVATE"), sh("ls; git diff", "PRIVATE"), tool("Grep", {"pattern": "x"}, "PRIVATE")
    mixed = sh("cat notes.py && pytest", f"PRIVATE\n{GREEN}"), sh("git status && git diff", "On branch work\n+PRIVATE")
    work = edit("src/cart.py", output="PRIVATE"), sh(f"TOKEN={key} pytest", GREEN), say("Done.")
    repo.session(*earlier, *looks, *mixed, *work, user("PRIVATE next task"), edit("src/next.py"))
    repo.session(edit("src/PRIVATE.py"), session="two")
    shown = repo.auditor("attach", "--show").out
    assert not repo.git("for-each-ref", "refs/auditor")
    repo.auditor("attach")
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/auditor") == REF
    assert repo.git("show", f"{REF}:session.jsonl") == shown.strip()
    assert "18 passed" in shown
    assert "PRIVATE" not in shown
    assert key not in shown


def test_nothing_is_pushed_unless_asked(repo):
    repo.add_remote()
    repo.commit("Limit", NEW_CART)
    path = repo.session(CART, PYTEST)
    assert str(path) in repo.auditor("attach", "--dry-run", "--push").out
    assert not repo.git("for-each-ref", "refs/auditor")
    assert REF in repo.auditor("attach").out
    assert "auditor" not in repo.git("ls-remote", "origin")
    assert not repo.git("status", "--porcelain")


def test_attaching_again_extends_the_ref(repo):
    repo.add_remote()
    first = COPY, LINT, committed(repo.commit("Limit", NEW_CART)), say("Done.")
    repo.session(*first)
    repo.auditor("attach", "--push")
    repo.auditor("attach", "--push")
    repo.commit("Tax", NEW_TAX)
    repo.session(*first, user(), TAX, PYTEST)
    assert repo.auditor("attach", "--push", "--commits", "HEAD~1..HEAD").status == 0
    assert repo.git("rev-list", "--count", REF) == "2"
    assert in_ci(repo).files == {"src/cart.py": "tested", "src/tax.py": "tested"}


def test_the_pre_push_hook(repo):
    repo.add_remote()
    assert repo.auditor("attach", "--install-hook").status == 0
    repo.commit("Docs", {"README.md": "A shop\n"})
    repo.git("push", "-q", "origin", "work")
    repo.commit("Limit", NEW_CART)
    repo.session(CART, PYTEST)
    assert in_ci(repo).files["src/cart.py"] == "tested"


def test_another_hook_is_not_replaced(repo):
    hook = repo.folder / ".git/hooks/pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nmake test\n")
    ran = repo.auditor("attach", "--install-hook")
    assert (ran.status, hook.read_text()) == (2, "#!/bin/sh\nmake test\n")
    assert "attach --pre-push" in ran.err


def test_nothing_to_attach_is_an_error(repo):
    assert "adds no commit" in repo.auditor("attach").err
    repo.commit("Limit", NEW_CART)
    path = repo.session(TAX, PYTEST)
    assert "no session" in repo.auditor("attach").err
    assert "nothing ties" in repo.auditor("attach", path).err


@pytest.mark.parametrize(("links", "words"), [("{", "cannot be read"), (json.dumps({"version": 2}), "another version")])
def test_a_ref_that_cannot_be_read_does_not_pass(repo, links, words):
    repo.commit("Limit", NEW_CART)
    repo.store(REF, {"links.json": links})
    report = repo.check()
    assert report.status == 2
    assert words in report.err
