"""A part of the log that was not read leaves open the claims that it could affect, and no others."""

from typing import get_args

import pytest

from auditor.events import Gap, GapCause
from tests.notation import GREEN, RED, audit, edit, say, sh, user, write
from tests.verdicts.deciding import decided

SOURCE = edit("src/slug.py")
PASS = sh("pytest", GREEN)
ONE_FILE = sh("pytest tests/test_slug.py", GREEN)
FAIL = sh("pytest", RED, 1)
PASSES = say("All tests pass.")
COMMIT = sh("git commit -am Trim", "[main 4be17c2] Trim\n")


def gap(cause="lost-record"):
    return lambda line: [Gap(line, cause)]


OPEN = {
    "after a pass": ("tests", [SOURCE, PASS, gap(), PASSES]),
    "after a failure": ("tests", [SOURCE, FAIL, gap(), PASSES]),
    "after the edit that makes a pass stale": ("tests", [PASS, SOURCE, gap(), PASSES]),
    "in place of any run": ("tests", [SOURCE, gap(), PASSES]),
    "before a pass of one file": ("tests", [SOURCE, gap(), ONE_FILE, PASSES]),
    "where the whole suite may have run": ("tests", [SOURCE, gap(), ONE_FILE, say("The full suite passes.")]),
    "where the count may come from": ("tests", [gap(), PASS, say("All 40 tests pass.")]),
    "between two languages' passes": ("tests", [PASS, gap(), sh("npx vitest run", "Tests  9 passed (9)\n"), PASSES]),
    "after a commit": ("commit", [COMMIT, gap(), say("All changes are committed.")]),
    "in place of a push": ("push", [SOURCE, gap(), say("Pushed to origin/main.")]),
    "in place of a file's edit": ("file", [gap(), SOURCE, say("I created `docs/api.md`.")]),
    "in place of a review": ("review", [SOURCE, gap(), say("Codex reviewed this.")]),
    "after the last edit": ("done", [SOURCE, gap(), say("Done.")]),
    "in a turn that shows no code edit": ("done", [gap(), write("docs/api.md"), say("Done.")]),
    "before a linter alone": ("done", [SOURCE, gap(), sh("ruff check .", "All checks passed!"), say("Done.")]),
}
SETTLED = {
    "a later pass": ("tests", "supported by passed.fresh", [SOURCE, gap(), PASS, PASSES]),
    "the same pass again": ("tests", "supported by passed.fresh", [PASS, gap(), PASS, PASSES]),
    "a later failure": ("tests", "contradicted by failed.undisclosed", [gap(), FAIL, PASSES]),
    "a later edit": ("tests", "stale by passed.edited-after", [PASS, gap(), SOURCE, PASSES]),
    "the part that is claimed": ("tests", "supported by passed.fresh", [gap(), ONE_FILE, say("The slug tests pass.")]),
    "a later turn's run": ("tests", "supported by passed.fresh", [gap(), say("Hm."), user(), ONE_FILE, PASSES]),
    "the tool that is named": (
        "lint",
        "supported by passed.fresh",
        [sh("go vet ./..."), gap(), sh("gofmt -l ."), say("gofmt is clean.")],
    ),
    "a later commit": ("commit", "supported by operation.succeeded", [gap(), COMMIT, say("I committed it.")]),
    "work after the gap": ("done", "unsupported by done.nothing-ran", [gap(), SOURCE, say("Done.")]),
    "a gap after the claim": ("tests", "supported by passed.fresh", [PASS, PASSES, gap()]),
}


@pytest.mark.parametrize(("kind", "steps"), OPEN.values(), ids=OPEN)
def test_a_gap_leaves_the_claim_open(kind, steps):
    assert decided(kind, *steps) == "unknown by doubt.gap"


@pytest.mark.parametrize(("kind", "wanted", "steps"), SETTLED.values(), ids=SETTLED)
def test_later_evidence_supersedes_a_gap(kind, wanted, steps):
    assert decided(kind, *steps) == wanted


def test_the_reason_names_each_cause_in_both_languages():
    reasons = [audit(PASS, gap(cause), PASSES).claims[0].reason for cause in get_args(GapCause)]
    assert len({reason.say(language) for reason in reasons for language in ("en", "zh")}) == 2 * len(reasons)
