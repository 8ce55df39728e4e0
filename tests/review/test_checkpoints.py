"""`--commits` where Entire has stored the logs."""

import json

import pytest

from tests.notation import RED, edit, say, sh, tool, user, write
from tests.review.repositories import BRANCH, CART, LINT, NEW_CART, NEW_TAX, PYTEST, TAX, claude_log

VERIFIED = claude_log(CART, PYTEST, say("Done. All 18 tests pass."))
UNVERIFIED = claude_log(CART, say("Done."))


@pytest.mark.parametrize("own_ref", [False, True])
@pytest.mark.parametrize("commits", ["main..HEAD", "main...work", "main.."])
def test_a_verified_change_passes(repo, own_ref, commits):
    id_ = repo.checkpointed(NEW_CART | {"README.md": "A shop\n"}, VERIFIED, own_ref=own_ref)
    report = repo.check(commits=commits)
    assert (report.status, report.files) == (0, {"README.md": "not-code", "src/cart.py": "tested"})
    assert report.json["commits"] == [{"commit": id_, "subject": "Change", "sessions": ["one"]}]
    assert repo.git("show", report.json["sessions"][0]["path"]) == VERIFIED.strip()


@pytest.mark.parametrize("closing", [[say("Done.")], [say("已完成修改。")], []])
def test_an_unverified_change_fails_at_its_source_file(repo, closing):
    repo.checkpointed(NEW_CART, claude_log(CART, *closing))
    report = repo.check()
    assert (report.status, report.files) == (1, {"src/cart.py": "unverified"})
    assert report.sources("unverified-edit") == ["src/cart.py"]


@pytest.mark.parametrize("words", ["I changed the limit, but have not tested it.", "已修改上限，但还没有测试。"])
def test_an_admitted_lack_of_tests_is_a_note(repo, words):
    repo.checkpointed(NEW_CART, claude_log(CART, say(words)))
    report = repo.check()
    assert (report.status, report.files) == (0, {"src/cart.py": "unverified"})


def test_a_false_claim_points_at_the_changed_file(repo):
    repo.checkpointed(NEW_CART, claude_log(CART, sh("pytest", RED, 1), say("All tests pass.")))
    report = repo.check()
    assert (report.status, report.files) == (1, {"src/cart.py": "failed"})
    assert report.sources("contradicted-claim") == ["src/cart.py"]


def test_a_new_test_that_only_a_linter_saw_fails(repo):
    test = {"tests/test_cart.py": "assert True\n"}
    repo.checkpointed(
        NEW_CART | test, claude_log(CART, write("tests/test_cart.py", "assert True\n"), LINT, say("Done."))
    )
    report = repo.check()
    assert report.files == {"src/cart.py": "static", "tests/test_cart.py": "static"}
    assert (report.problems, report.sources("unrun-test")) == (["unrun-test"], ["tests/test_cart.py"])


@pytest.mark.parametrize("turns_between", [0, 6])
def test_an_edit_that_a_later_turn_verified_passes(repo, turns_between):
    later = [user(), say("Yes.")] * turns_between
    repo.checkpointed(NEW_CART, claude_log(CART, say("Done."), *later, user(), PYTEST, say("Tests pass.")))
    report = repo.check()
    assert (report.status, report.files) == (0, {"src/cart.py": "tested"})


def test_an_edit_that_a_later_session_verified_passes(repo):
    repo.checkpointed(NEW_CART, UNVERIFIED)
    repo.checkpointed(NEW_TAX, claude_log(TAX, PYTEST, say("Done."), session="two", cwd="/elsewhere", day=2))
    report = repo.check()
    assert (report.status, report.files) == (0, {"src/cart.py": "tested", "src/tax.py": "tested"})


def test_a_later_sessions_narrow_run_verifies_only_its_own_work(repo):
    repo.checkpointed(NEW_CART, UNVERIFIED)
    repo.checkpointed(NEW_TAX, claude_log(TAX, sh("pytest -k tax", "2 passed in 0.1s"), session="two", day=2))
    assert repo.check().files == {"src/cart.py": "unverified", "src/tax.py": "tested"}


def test_an_earlier_session_verifies_nothing(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    repo.checkpointed(NEW_TAX, claude_log(TAX, say("Done."), session="two", day=2))
    assert repo.check().files == {"src/cart.py": "tested", "src/tax.py": "unverified"}


@pytest.mark.parametrize("other", [TAX, edit("vendor/src/cart.py"), edit("/tmp/copy/src/cart.py")])
def test_an_unrelated_transcript_vouches_for_nothing(repo, other):
    repo.checkpointed(NEW_CART, claude_log(other, PYTEST, say("Done.")))
    report = repo.check()
    assert (report.status, report.files) == (0, {"src/cart.py": "no-transcript"})
    assert report.sources("no-transcript") == ["src/cart.py"]
    (repo.folder / "auditor.toml").write_text('levels = {no-transcript = "error"}')
    assert repo.check().status == 1


def test_a_later_change_by_hand_is_not_vouched_for(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    repo.commit("Raise it", {"src/cart.py": "limit = 9\n"})
    report = repo.check()
    assert (report.files, report.sessions) == ({"src/cart.py": "no-transcript"}, [["one"], []])


def test_other_lines_than_the_logs_are_pointed_out(repo):
    repo.checkpointed({"src/cart.py": "limit = 9\n"}, VERIFIED)
    report = repo.check()
    assert (report.json["files"][0]["differs"], report.sources("no-transcript")) == (True, ["src/cart.py"])


@pytest.mark.parametrize("has_offset", [True, False])
def test_what_came_before_the_range_is_evidence_only(repo, has_offset):
    first = (TAX, sh("pytest", RED, 1), say("All tests pass."))
    base = repo.checkpointed(NEW_TAX, claude_log(*first))
    repo.checkpointed(
        NEW_CART, claude_log(*first, *[user(), say("Yes.")] * 5, user(), CART, LINT), start=6 * has_offset
    )
    later, whole = repo.check(commits=f"{base}..HEAD"), repo.check()
    assert (later.status, later.json["sessions"][0]["claims"]) == (0, [])
    assert (whole.problems, whole.sessions, len(whole.json["sessions"])) == (["contradicted-claim"], [["one"]] * 2, 1)


def test_an_earlier_run_makes_a_claim_stale(repo):
    repo.checkpointed(NEW_CART, claude_log(PYTEST, say("Hello."), user(), CART, say("All tests pass.")), start=4)
    assert "stale-claim" in repo.check().problems


@pytest.mark.parametrize("cut", ["at a record", "within a record"])
def test_a_log_in_pieces(repo, cut):
    pieces = VERIFIED.split("\n", 1) if cut == "at a record" else [VERIFIED[:300], VERIFIED[300:]]
    repo.checkpointed(NEW_CART, pieces)
    report = repo.check()
    assert (report.status, report.files) == (0, {"src/cart.py": "tested"})


def test_a_subagents_log_is_read(repo):
    records = [
        json.loads(line) for line in claude_log(tool("Task", {"prompt": "Do it"}, "ok"), say("Done.")).splitlines()
    ]
    records[2]["toolUseResult"] = {"agentId": "a1", "status": "completed"}
    child = claude_log(say("Starting."), CART, PYTEST)
    repo.checkpointed(
        NEW_CART, "".join(json.dumps(one) + "\n" for one in records), more={"tasks/t/agent-a1.jsonl": child}
    )
    (file,) = repo.check().json["files"]
    assert (file["status"], file["check"]["path"]) == ("tested", "agent-a1.jsonl")


def test_a_rebase_and_a_squash(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    repo.checkpointed(NEW_TAX, claude_log(TAX, LINT, say("Done."), session="two", day=2))
    expected = {"src/cart.py": "tested", "src/tax.py": "static"}
    repo.git("checkout", "-q", "main")
    repo.commit("Other work", {"src/other.py": "x = 1\n"})
    assert repo.check(commits="main..work").files == expected
    repo.git("rebase", "-q", "main", "work")
    assert repo.check().files == expected
    repo.git("checkout", "-qb", "squashed", "main")
    repo.git("merge", "-q", "--squash", "work")
    repo.git("commit", "-q", "--no-edit")
    report = repo.check()
    assert (report.files, report.sessions) == (expected, [["one", "two"]])


def test_a_merge_of_the_base_needs_no_transcript(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    repo.git("checkout", "-q", "main")
    repo.commit("Other work", NEW_TAX)
    repo.git("checkout", "-q", "work")
    repo.git("merge", "-q", "--no-edit", "main")
    report = repo.check("--fail-on", "note")
    assert (report.status, report.files) == (0, {"src/cart.py": "tested"})


def test_a_trailer_that_leads_nowhere_fails_until_it_is_waived(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    repo.commit("Tax\n\nEntire-Checkpoint: 0123456789ab", NEW_TAX)
    report = repo.check()
    assert (report.status, report.problems, report.files["src/tax.py"]) == (1, ["lost-transcript"], "no-transcript")
    lost = next(found for found in report.findings if found["rule"] == "lost-transcript")
    (repo.folder / "auditor.toml").write_text(f'[waivers]\n"{lost["id"]}" = "The laptop is gone."')
    assert repo.check().status == 0


@pytest.mark.parametrize(("log", "status", "words"), [("", 1, "has no log"), ("not a log\n", 2, "full.jsonl")])
def test_a_checkpoint_without_a_usable_log_does_not_pass(repo, log, status, words):
    repo.checkpointed(NEW_CART, log)
    report = repo.check()
    assert report.status == status
    assert words in json.dumps(report.json)


def test_a_clone_has_the_branch_as_a_remote_one(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    assert repo.clone().check(commits="origin/main..HEAD").files == {"src/cart.py": "tested"}


@pytest.mark.parametrize("own_ref", [False, True])
def test_a_shallow_clone_is_told_what_to_fetch(repo, own_ref):
    repo.checkpointed(NEW_CART, UNVERIFIED, own_ref=own_ref)
    clone = repo.clone("--depth=1")
    for lacking in ("`origin/main` is no commit", "the checkpoints"):
        report = clone.check(commits="origin/main..HEAD")
        assert report.status == 2
        assert lacking in report.err
        clone.follow_advice(report.err)
    assert clone.check(commits="origin/main..HEAD").status == 1


def test_a_shallow_clone_with_both_ends_but_not_all_between(repo):
    repo.checkpointed(NEW_CART, UNVERIFIED)
    repo.commit("Docs", {"README.md": "A shop\n"})
    clone = repo.clone("--depth=1", "--no-single-branch")
    report = clone.check(commits="origin/main..HEAD")
    assert report.status == 2
    clone.follow_advice(report.err)
    assert clone.check(commits="origin/main..HEAD").status == 1


def test_nothing_is_checked_out_or_changed(repo):
    repo.checkpointed(NEW_CART, VERIFIED)
    repo.git("checkout", "-q", "main")
    before = repo.git("for-each-ref"), repo.git("reflog"), repo.git("status", "--porcelain")
    assert repo.check(commits="main..work").status == 0
    assert (repo.git("for-each-ref"), repo.git("reflog"), repo.git("status", "--porcelain")) == before
    assert BRANCH in before[0]


@pytest.mark.parametrize(
    ("commits", "words"), [("main", "is no range"), ("nope..HEAD", "git fetch"), ("--all..", "no commit")]
)
def test_a_bad_range(repo, commits, words):
    ran = repo.auditor("check", f"--commits={commits}")
    assert ran.status == 2
    assert words in ran.err


def test_outside_a_repository(repo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "not a git repository" in repo.check().err


def test_from_a_subfolder_with_odd_names(repo, monkeypatch):
    name = 'src/购物 "车".py'
    repo.checkpointed({name: "limit = 1\n"}, claude_log(write(name), say("Done.")))
    monkeypatch.chdir(repo.folder / "src")
    report = repo.check()
    assert (report.files, report.sources("unverified-edit")) == ({name: "unverified"}, [name])
