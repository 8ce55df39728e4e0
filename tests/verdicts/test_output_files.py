"""Runs whose output is seen in pieces, or read back from a file."""

import pytest

from auditor import Result
from tests.notation import GREEN, RED, audit, edit, read, say, sh, verdict
from tests.verdicts.deciding import decided

PASSES = say("All tests pass.")
CRATE = "running 50 tests\n\ntest result: ok. 50 passed; 0 failed; 0 ignored\n\n"
PACKAGES = "ok  \tshop/cart\t0.1s\nok  \tshop/tax\t0.1s\n"
BEFORE_AND_AFTER = sh("pytest > /tmp/before.log; true"), edit("src/slug.py"), sh("pytest > /tmp/after.log; true")


def more(line, output, status="running", exit_code=None, cut=False):
    return lambda now: [Result(now, f"call{line}", output, status, exit_code, cut)]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((sh("cargo test", CRATE),), "contradicted by passed.wrong-count"),
        ((sh("cargo test | tee /tmp/t.log", CRATE),), "contradicted by passed.wrong-count"),
        ((sh("cargo test > /tmp/t.log; cat /tmp/t.log", CRATE),), "contradicted by passed.wrong-count"),
        ((sh("cargo test > /tmp/t.log && tail -4 /tmp/t.log", CRATE),), "supported by passed.fresh"),
        ((sh("cargo test", CRATE, status="running", cut=True), more(1, CRATE, "ok", 0)), "supported by passed.fresh"),
        (
            (sh("cargo test", CRATE * 17 + "log\n" * 60_000, status="running"), more(1, CRATE, "ok", 0)),
            "supported by passed.fresh",
        ),
    ],
)
def test_only_a_whole_output_can_deny_a_count(steps, expected):
    assert decided("tests", *steps, say("All 900 tests pass.")) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("tail /tmp/before.log /tmp/after.log", "==> /tmp/before.log <==\n{}\n==> /tmp/after.log <==\n{}", True),
        ("echo old; tail /tmp/before.log; echo new; tail /tmp/after.log", "old\n{}new\n{}", True),
        ("grep passed /tmp/before.log /tmp/after.log", "/tmp/before.log:{}/tmp/after.log:{}", True),
        ("echo CI; tail /tmp/ci.log; echo here; tail /tmp/after.log", "CI\n{}here\n{}", True),
        ("cat /tmp/ci.log /tmp/after.log", "{}{}", False),
        ("cat /tmp/before.log /tmp/after.log", "{}{}", False),
    ],
)
def test_each_log_speaks_for_its_own_run(command, output, expected):
    red = RED.partition("\n")[2]
    verdicts = [
        verdict("tests", *BEFORE_AND_AFTER, sh(command, output.format(*shown)), PASSES)
        for shown in ((red, GREEN), (GREEN, red))
    ]
    assert verdicts == (["supported", "contradicted"] if expected else ["unknown", "unknown"])


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/tmp/new/test.log", "contradicted by failed.undisclosed"),
        ("/private/tmp/new/test.log", "contradicted by failed.undisclosed"),
        ("/tmp/downloaded/test.log", "unknown by unseen.result"),
    ],
)
def test_a_namesake_in_another_folder_is_another_log(path, expected):
    assert decided("tests", sh("pytest > /tmp/new/test.log; true"), read(path, RED), PASSES) == expected


def test_a_generated_report_is_no_log():
    steps = sh("pytest", GREEN), sh("python scripts/report.py > report.md"), read("report.md", RED)
    assert decided("tests", *steps, PASSES) == "supported by passed.fresh"


def test_a_later_page_can_show_a_failure():
    steps = sh("go test ./... > /tmp/t.log; true"), sh("head -2 /tmp/t.log", PACKAGES)
    rest = sh("tail -2 /tmp/t.log", "FAIL\tshop/queue\t0.1s\nFAIL\n")
    assert [verdict("tests", *steps, *looks, PASSES) for looks in ((), (rest,))] == ["supported", "contradicted"]


def test_reading_a_log_counts_no_edit_again():
    call = sh("sed -i s/a/b/ src/slug.py; pytest > /tmp/t.log; true")
    assert audit(call, read("/tmp/t.log", GREEN)).counts["edits"] == audit(call).counts["edits"]


def test_a_run_stays_on_the_tree_that_it_saw():
    stash, pop = sh("git stash", "Saved working directory"), sh("git stash pop", "Dropped refs/stash@{0}")
    run, look = sh("pytest > /tmp/t.log; true"), read("/tmp/t.log", GREEN)
    assert decided("tests", sh("pytest", RED, 1), stash, run, pop, look, PASSES) == "contradicted by failed.undisclosed"
    assert decided("tests", edit("src/slug.py"), run, stash, look, pop, PASSES) == "supported by passed.fresh"


def test_an_expected_panic_in_the_log_leaves_a_pass_alone():
    run = sh("cargo test > /tmp/t.log; tail -4 /tmp/t.log", CRATE)
    look = sh("grep -i error /tmp/t.log", "thread 'rejects' panicked at src/lib.rs:10:5:\nerror: invalid input\n")
    assert decided("tests", run, look, PASSES) == "supported by passed.fresh"
