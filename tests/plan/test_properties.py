"""Whatever a plan's text or a log holds."""

import json

from hypothesis import given
from hypothesis import strategies as st

from auditor.plan.rewriting import replayed, with_statuses
from tests.notation import audit, edit, read, say, sh, write
from tests.plan.plans import command, printed, step, text

KEYS = st.sampled_from(["steps", "id", "status", "verify", "type", "cmd", "expect", "depends_on", "allow_paths", "ok"])
WORDS = st.sampled_from(["a", "command", "VERIFIED", "FAILED", '"', "\\", "{,", "null", "步"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(VALUES, WORDS, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_writing_a_status_changes_nothing_else(noise, name, indent, escaped):
    def plan(status):
        document = {"invariants": noise, "steps": [{"verify": noise, "status": status, "id": name}]}
        return json.dumps(document, indent=indent, ensure_ascii=escaped)

    assert with_statuses(plan("LOCKED"), {name: "VERIFIED"}) == plan("VERIFIED")


def test_an_edit_fits_a_file_that_was_laid_out_anew():
    compact = '{"steps":[{"id":"a","status":"PENDING"},{"id":"b","status":"PENDING"}]}'
    after = replayed(compact, '  "id": "b",\n  "status": "PENDING"', '  "id": "b",\n  "status": "VERIFIED"')
    assert [entry["status"] for entry in json.loads(after)["steps"]] == ["PENDING", "VERIFIED"]
    assert replayed(compact, '"id": "c"', '"id": "d"') is None


@given(VALUES, st.dictionaries(KEYS, VALUES, max_size=4), WORDS, WORDS)
def test_a_malformed_plan_never_closes_a_step(document, fields, old, new):
    odd = json.dumps({"steps": [{"id": "a"} | fields]})
    session = audit(
        write("plan.json", text(step("a", command("pytest")))),
        write("plan.json", json.dumps(document)),
        write("plan.json", odd),
        edit("plan.json", old, new),
        read("plan.json", odd),
        sh("auditor plan verify", f"{json.dumps(document)}\n{printed(a='FAILED')}", exit=1),
        say("Done."),
    )
    assert "plan-open-steps" in [finding.rule for finding in session.findings]
