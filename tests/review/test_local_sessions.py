"""`--commits` where only a log's content ties it to a commit, and `check` without a path."""

import pytest

from tests.notation import RED, edit, say, sh, user, write
from tests.review.repositories import CART, LINT, NEW_CART, NEW_TAX, PYTEST, TAX, claude_log, committed

COPY = sh("cp /tmp/draft.py src/cart.py")


def test_by_the_id_that_its_commit_printed(repo):
    repo.session(COPY, PYTEST, committed(repo.commit("Limit", NEW_CART)))
    report = repo.check()
    assert (report.files, report.sessions) == ({"src/cart.py": "tested"}, [["one"]])


def test_by_the_id_that_git_log_printed_after_a_quiet_commit(repo):
    id_ = repo.commit("Limit", NEW_CART)
    repo.session(COPY, PYTEST, sh("git commit -qam Other && git log --oneline -1", f"{id_[:7]} Other"))
    assert repo.check().files == {"src/cart.py": "tested"}


def test_listing_a_commit_is_not_making_it(repo):
    repo.session(COPY, PYTEST, sh("git log --oneline -1", f"{repo.commit('Limit', NEW_CART)[:7]} Limit"))
    assert repo.check().sessions == [[]]


def test_by_its_subject_after_a_rebase(repo):
    repo.commit("Raise the limit", NEW_CART)
    repo.session(COPY, PYTEST, committed("1234567", "Raise the limit"))
    assert repo.check().files == {"src/cart.py": "tested"}


@pytest.mark.parametrize(
    ("step", "files"),
    [
        (CART, NEW_CART),
        (edit("src/cart.py", "= 1", "= 2"), NEW_CART),
        (edit("src/cart.py", "limit = 1", "limit=f( 'a' )"), {"src/cart.py": 'limit = f("a")\n'}),
        (edit("src/cart.py", "limit = 1\n", ""), {"src/cart.py": ""}),
        (write("src/new.py", "size = 3\n"), {"src/new.py": "size = 3\n"}),
        (sh("rm src/cart.py"), {"src/cart.py": None}),
        (sh("git mv src/cart.py src/basket.py"), {"src/cart.py": None, "src/basket.py": "limit = 1\n"}),
    ],
)
def test_by_the_changes_that_it_made(repo, step, files):
    repo.commit("By hand", files)
    repo.session(step, PYTEST, say("Done."))
    assert list(repo.check().files.values()) == ["tested"]


@pytest.mark.parametrize(("folder", "status"), [(".claude/worktrees/fix", "tested"), (".", "unverified")])
def test_a_change_in_a_worktree_needs_a_check_there(repo, folder, status):
    repo.commit("By hand", NEW_CART)
    repo.session(
        edit(".claude/worktrees/fix/src/cart.py"), sh(f"cd {folder} && pytest", "3 passed in 0.1s"), say("Done.")
    )
    assert repo.check().files == {"src/cart.py": status}


@pytest.mark.parametrize("step", [TAX, edit("src/cart.py", "limit = 1", "limit = 40"), COPY])
def test_an_unrelated_session_vouches_for_nothing(repo, step):
    repo.commit("By hand", NEW_CART)
    repo.session(step, PYTEST, say("All tests pass."))
    report = repo.check()
    assert (report.files, report.sessions, report.json["sessions"]) == ({"src/cart.py": "no-transcript"}, [[]], [])
    assert (report.status, repo.check("--fail-on", "note").status) == (0, 1)


def test_named_logs_count_only_if_they_fit(repo, tmp_path):
    repo.commit("By hand", NEW_CART | NEW_TAX)
    (tmp_path / "a.jsonl").write_text(claude_log(CART, LINT))
    (tmp_path / "b.jsonl").write_text(claude_log(edit("src/other.py"), PYTEST, session="two"))
    report = repo.check(tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert report.files == {"src/cart.py": "static", "src/tax.py": "no-transcript"}
    assert "b.jsonl" in report.json["notes"][0]
    assert repo.check(tmp_path / "none.jsonl").status == 2


@pytest.mark.parametrize("by_the_agent", [True, False])
def test_work_before_and_after_the_range_is_left_out(repo, by_the_agent):
    def commit(files):
        id_ = repo.commit(f"Change {files}", files)
        return [committed(id_)] * by_the_agent

    lie = sh("pytest", RED, 1), say("All tests pass.")
    quiet = [user(), say("Yes.")] * 5
    steps = [TAX, *commit(NEW_TAX), *lie, *quiet, user(), CART, LINT, *commit(NEW_CART), say("The limit is 2."), user()]
    steps += [edit("src/cart.py", "limit = 2", "limit = 3"), PYTEST, *commit({"src/cart.py": "limit = 3\n"}), *lie]
    repo.session(*steps)
    report = repo.check(commits="HEAD~2..HEAD~1")
    assert (report.status, report.files) == (0, {"src/cart.py": "static"})
    assert [found["rule"] for found in repo.check().findings].count("contradicted-claim") == 2


def test_a_session_is_read_once_from_its_longest_copy(repo):
    repo.checkpointed(NEW_CART, claude_log(CART, say("Done."), cwd=repo.folder))
    path = repo.session(CART, say("Done."), user(), PYTEST)
    report = repo.check()
    assert (report.status, [session["path"] for session in report.json["sessions"]]) == (0, [str(path)])


def test_a_finding_has_the_id_that_the_sessions_audit_gives_it(repo):
    repo.commit("By hand", NEW_CART)
    path = repo.session(CART, say("Done."))
    repo.auditor("check", path, "--write-baseline", repo.folder / "known.json")
    assert (repo.check().status, repo.check("--baseline", "known.json").status) == (1, 0)


def test_an_empty_range_passes(repo):
    report = repo.check()
    assert (report.status, report.json["commits"], report.files) == (0, [], {})


def test_check_without_a_path(repo):
    assert (repo.auditor("check").status, repo.auditor("check", "--allow-empty").status) == (2, 0)
    repo.session(CART, say("Done."), session="earlier")
    assert repo.auditor("check").status == 1
    repo.session(CART, PYTEST, say("Done."), session="latest")
    assert (repo.auditor("check").status, repo.auditor("check", "--since", "1d").status) == (0, 1)
