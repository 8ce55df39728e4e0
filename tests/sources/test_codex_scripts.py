"""Verdicts on code-mode scripts, in the versions of Codex that keep no record of their commands."""

import json

import pytest

from auditor import audit_file
from tests.sources.logs import meta, prints, save, script, speaks

CRATE = "running 50 tests\n\ntest result: ok. 50 passed; 0 failed; 0 ignored\n\n"
FAILED = "test wraps ... FAILED\ntest result: FAILED. 49 passed; 1 failed; 0 ignored\n"
LAUNCH = 'let r = await tools.exec_command({cmd: "cargo test"}); '
LOOP = LAUNCH + "text(r); while (r.session_id) { r = await tools.write_stdin({session_id: r.session_id}); text(r); }"
POLL = "text((await tools.write_stdin({session_id: 7})).output)"


def verdicts(tmp_path, *records):
    log = [meta(), speaks("user", "Run them."), *records, speaks("assistant", "All 100 tests pass.")]
    return [claim.verdict for claim in audit_file(save(tmp_path / "log.jsonl", log)).claims]


@pytest.mark.parametrize(("end", "code", "expected"), [(CRATE, 0, "supported"), (FAILED, 101, "contradicted")])
def test_a_poll_brings_the_rest_of_the_run(tmp_path, end, code, expected):
    first, last = json.dumps({"session_id": 7, "output": CRATE}), json.dumps({"exit_code": code, "output": end})
    assert verdicts(tmp_path, script("a", LOOP), prints("a", first, last)) == [expected]
    in_two = script("a", f"{LAUNCH}text(r.output)"), prints("a", CRATE), script("b", POLL), prints("b", end)
    assert verdicts(tmp_path, *in_two) == [expected]


@pytest.mark.parametrize(("shown", "expected"), [("r.output", "contradicted"), ("r.output.slice(-99)", "supported")])
def test_a_slice_of_the_output_denies_no_count(tmp_path, shown, expected):
    assert verdicts(tmp_path, script("a", f"{LAUNCH}text({shown})"), prints("a", CRATE)) == [expected]


@pytest.mark.parametrize(
    "before",
    [
        r'await tools.apply_patch("*** Begin Patch\n*** Add File: a.rs\n+rows.filter(ok)\n*** End Patch"); ',
        "/* no .slice(-99) here */ ",
    ],
)
def test_a_slice_that_is_only_quoted_cuts_nothing(tmp_path, before):
    assert verdicts(tmp_path, script("a", f"{before}{LAUNCH}text(r.output)"), prints("a", CRATE)) == ["contradicted"]
