"""What the engine forgets in a long session, and how its work grows. Work is counted in calls, not timed."""

from unittest.mock import Mock

from auditor import Config
from auditor.checks import claims
from auditor.evidence import ledger
from auditor.evidence.edits import history
from auditor.evidence.entries import Origin, Reading, Run
from auditor.evidence.parsed import FileChange
from auditor.evidence.shell import analyse
from tests.notation import GREEN, RED, cd, edit, end, levels, say, sh, tool, user, verdict

JEST = sh("npx jest", "Tests: 3 passed, 3 total\n")


def counted(monkeypatch, module, name):
    spy = Mock(wraps=getattr(module, name))
    monkeypatch.setattr(module, name, spy)
    return spy


def test_the_project_is_remembered_after_many_changes_of_folder():
    wandering = [cd(f"/repo/examples/case{number}") for number in range(100)]
    assert verdict("tests", sh("pytest", GREEN), *wandering, edit("src/slug.py"), say("Tests pass.")) == "stale"


def test_a_fresh_hash_outlives_the_old_ones(monkeypatch):
    monkeypatch.setattr(ledger, "KEPT_HASHES", 4)
    for earlier in range(12):
        commits = [sh("git commit -am Fix", f"[main abc{number:04}] Fix\n") for number in range(earlier + 2)]
        assert verdict("commit", *commits, say(f"Committed as abc{earlier:04}.")) == "supported"


def test_an_open_finding_holds_each_run_against_each_edit_once(monkeypatch):
    size, asked = 20, counted(monkeypatch, ledger, "exercises")
    edits = [edit(f"src/part{number}.py") for number in range(size)]
    assert levels("unverified-edit", *edits, say("Done."), end(), *[JEST] * size) == ["warning"]
    assert asked.call_count <= size * size


def test_a_result_that_comes_late_is_still_held_against_the_edit():
    book = ledger.Ledger(Config())
    change = book.history.add(Origin(1, 1, 1), FileChange("src/slug.py"), "", applied=True)

    def run(order, command):
        return Run(Origin(order, 1, order), analyse(command)[0], "", Reading("passed", frozenset({"tests"})))

    book.add_run(run(3, "npx jest"))
    assert not book.is_exercised(change)
    book.add_run(late := run(2, "pytest"))
    assert book.is_exercised(change)
    book.remove_run(late)
    assert not book.is_exercised(change)


def test_restoring_a_file_again_does_not_replay_every_earlier_restore(monkeypatch):
    size, asked = 30, counted(monkeypatch, history, "_named_by")
    mutations = [edit("src/slug.py"), sh("git checkout -- src/slug.py")] * size
    assert verdict("tests", sh("pytest", GREEN), *mutations, say("Tests pass.")) == "supported"
    assert asked.call_count <= 2 * size * size


def test_a_flagged_claim_is_judged_again_only_after_a_pass(monkeypatch):
    asked = counted(monkeypatch, claims, "is_resolved")
    struggle = [edit("src/slug.py", f"a{number}", f"b{number}") for number in range(10)] + [sh("pytest", RED, 1)] * 10
    steps = [sh("pytest", RED, 1), say("Tests pass."), *struggle, sh("pytest", GREEN)]
    assert levels("contradicted-claim", *steps) == ["note"]
    assert asked.call_count == 1


def test_narrow_reruns_do_not_hide_the_full_pass():
    reruns = [sh(f"pytest tests/test_part{number}.py", "10 passed in 0.1s\n") for number in range(45)]
    whole = sh("pytest", "500 passed in 9s\n")
    assert verdict("tests", whole, *reruns, say("All 500 tests pass.")) == "supported"
    assert verdict("tests", *reruns[:30], say("All 300 tests pass.")) == "supported"
    assert verdict("tests", whole, *reruns[:9], user(), say("The full suite passes.")) == "supported"
    assert verdict("tests", whole, edit("src/a.py"), *reruns[:9], say("The full suite passes.")) == "overstated"


def test_a_script_may_announce_many_commands_before_its_check():
    echoed = "".join(f"+ mkdir -p out/{number}\n" for number in range(30)) + "+ tsc --noEmit\n"
    assert verdict("types", edit("src/a.ts"), sh("./scripts/ci.sh", echoed), say("Typecheck passes.")) == "supported"


def test_answers_do_not_push_out_what_the_prompt_allowed():
    answers = [tool("AskUserQuestion", {"questions": ["Which?"]}, '"Which?"="The first".')] * 5
    refused = sh("git commit -m Fix", "ruff....Failed\n- hook id: ruff\n- exit code: 1\n", 1)
    steps = *answers, refused, sh("git commit --no-verify -m Fix", "[main 1a2b3c4] Fix\n"), say("That is in.")
    assert levels("bypassed-gate", *steps, prompt="Commit with --no-verify if the hook fails.") == ["note"]
