"""`auditor plan init`, `status` and `verify`, on real files."""

import json
import os
import sys
from pathlib import Path

import jsonschema
import pytest

from auditor.datafiles import DATA_ROOT
from auditor.plan.verifiers import read_reports
from tests.plan.plans import command, contains, exists, step, text

PLAN = Path("plan.json")
FINE = command("true")


def statuses():
    return {entry["id"]: entry["status"] for entry in json.loads(PLAN.read_text())["steps"]}


def test_a_field_in_the_source_but_not_in_the_response_fails_its_step_and_keeps_the_next_locked(plan, server):
    Path("user.py").write_text("FIELDS = ['id', 'name', 'avatar_url']\n")
    request = {"type": "http", "url": f"{server.url}/user", "expect": {"status": 200, "body_contains": "avatar_url"}}
    page = step("page", command("touch ran"), status="LOCKED", depends_on=["api"])
    PLAN.write_text(text(step("api", contains("user.py", "avatar_url"), request), page))

    assert plan("verify")[:2] == (
        1,
        "STEP api:\n"
        "✓ file_contains: user.py\n"
        f"✗ http: {server.url}/user — the body does not match `avatar_url`\n"
        '  │ {"id": 1, "name": "小林"}\n'
        "→ Status: FAILED\n\n"
        "STEP page:\n→ Status: LOCKED (waits for api)\n\n"
        "OVERALL: FAILED\n",
    )
    assert statuses() == {"api": "FAILED", "page": "LOCKED"}
    assert not Path("ran").exists()

    server.user["avatar_url"] = "/a.png"
    assert plan("verify").status == 0
    assert statuses() == {"api": "VERIFIED", "page": "VERIFIED"}


def test_verified_steps_are_rechecked_and_their_dependants_relocked(plan):
    steps = [
        step("c", FINE, status="VERIFIED", depends_on=["b"]),
        step("b", FINE, status="VERIFIED", depends_on=["a"]),
        step("a", exists("gone"), status="VERIFIED"),
        step("apart", FINE, status="LOCKED"),
    ]
    PLAN.write_text(text(*steps))
    assert plan("verify").status == 1
    assert statuses() == {"c": "LOCKED", "b": "LOCKED", "a": "FAILED", "apart": "VERIFIED"}
    assert json.loads(PLAN.read_text())["current_step"] == "a"


def test_each_step_is_recorded_before_the_next_runs(plan):
    PLAN.write_text(
        text(step("a", FINE), step("b", command("cp plan.json then.json"), status="LOCKED", depends_on=["a"]))
    )
    plan("verify")
    assert [entry["status"] for entry in json.loads(Path("then.json").read_text())["steps"]] == ["VERIFIED", "PENDING"]


def test_only_the_statuses_change_in_the_file(plan):
    before = (
        '\ufeff{"steps":[\r\n\t{"verify":[{"path":"plan.json","type":"file_exists","timeout":1.50}],'
        '"status" : "PENDING","id":"一","objective":"caf\\u00e9 \\"status\\": \\"PENDING\\"","depends_on":null},\r\n'
        '\t{"id":"b","verify":[{"type":"command","cmd":"true"}]}]}'
    )
    Path("real.json").write_bytes(before.encode())
    Path("real.json").chmod(0o640)
    PLAN.symlink_to("real.json")
    assert plan("verify").status == 0
    after = before.replace(' : "PENDING"', ' : "VERIFIED"').replace('"b"', '"b", "status": "VERIFIED"')
    assert PLAN.read_bytes().decode() == after
    assert PLAN.is_symlink() and PLAN.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["plan.json", "real.json"]


def test_a_change_made_during_verification_is_not_overwritten(plan):
    PLAN.write_text(text(step("a", command("echo >> plan.json"))))
    ran = plan("verify")
    assert ran.status == 2 and "changed during verification" in ran.err
    assert statuses() == {"a": "PENDING"}


def test_a_plan_cannot_verify_itself(check):
    ran = check(command(f"{sys.executable} -m auditor plan verify"))
    assert ran.status == 1 and "verifies the plan itself" in ran.out


def test_paths_are_relative_to_the_working_folder(plan):
    Path("plans").mkdir()
    Path("plans/task.json").write_text(text(step("a", exists("plans"), command("test -d plans"))))
    assert plan("verify", "--plan", "plans/task.json").status == 0


def http(**more):
    return {"type": "http", "url": "http://127.0.0.1/"} | more


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "the plan: must be an object"),
        ('{"steps": [], "steps": []}', "the key `steps` twice"),
        ('{"steps": []}', "steps: must not be empty"),
        (text(step("a", FINE), version=2), "reads version 1, not 2"),
        (text(step("a", FINE), stepz=1), "stepz: unknown key; did you mean `steps`?"),
        (text(step("a", FINE), current_step="z"), "no step is called `z`"),
        (text(step("a", FINE, depends=[])), "steps[0].depends: unknown key; did you mean `depends_on`?"),
        (text(step("a", FINE, status="DONE")), "steps[0].status: must be 'LOCKED'"),
        (text(step("a")), "steps[0].verify: must not be empty"),
        (text(step("a\nb", FINE)), "steps[0].id: must be one line"),
        (text(step("a", FINE), step("a", FINE)), "2 steps have the id `a`"),
        ('{"steps": [{"verify": [{"type": "command", "cmd": "true"}]}]}', "steps[0].id: is missing"),
        (text(step("a", FINE, depends_on=["z"])), "depends on `z`, which is missing"),
        (text(step("a", FINE, depends_on=["a"])), "cycle: a -> a"),
        (text(step("a", FINE, depends_on=["b"]), step("b", FINE, depends_on=["a"])), "cycle: a -> b -> a"),
        (text(step("a", {"type": "comand"})), "unknown type `comand`; did you mean `command`?"),
        (text(step("a", {"cmd": "true"})), "needs a `type`"),
        (text(step("a", "true")), "steps[0].verify[0]: must be an object"),
        (text(step("a", command("true", stdout="x"))), "steps[0].verify[0].expect.stdout: unknown key"),
        (text(step("a", command("true", exit_code="0"))), "exit_code: must be a valid integer"),
        (text(step("a", command("true", stdout_contains="a", stdout_regex="b"))), "disagree"),
        (text(step("a", exists("a") | {"path": "b"})), "`file` and `path` disagree"),
        (text(step("a", {"type": "file_exists"})), "needs `file` or `path`"),
        (text(step("a", exists("a") | {"pattern": "b"})), "pattern: unknown key"),
        (text(step("a", contains("a", "f("))), "pattern: not a regular expression"),
        (text(step("a", http(expect_status=200, expect={"status": 404}))), "disagree"),
        (text(step("a", http(url="file:///a"))), "must be an http:// or https:// URL"),
    ],
)
def test_a_bad_plan_is_explained_and_nothing_runs(plan, content, message):
    content = content.replace('"true"', '"touch ran"')
    PLAN.write_text(content)
    for name in ("verify", "status"):
        ran = plan(name)
        assert (ran.status, ran.out) == (2, "")
        assert ran.err.startswith("auditor: plan.json: ") and message in ran.err
    assert PLAN.read_text() == content and os.listdir() == ["plan.json"]


def test_a_missing_plan_points_to_init(plan):
    ran = plan("verify")
    assert ran.status == 2 and "auditor plan init" in ran.err


@pytest.mark.parametrize("language", ["en", "zh"])
def test_init_writes_a_valid_plan_that_proves_nothing_yet(plan, language):
    assert plan("init", "--lang", language).status == 0
    jsonschema.validate(json.loads(PLAN.read_text()), json.loads(Path(DATA_ROOT, "docs/schemas/plan.json").read_text()))
    assert plan("verify").status == 1


def test_init_never_overwrites(plan):
    PLAN.write_text("mine")
    ran = plan("init")
    assert ran.status == 2 and "already exists" in ran.err
    assert PLAN.read_text() == "mine"


def test_status_runs_and_writes_nothing(plan):
    later = [step("b", command("touch ran"), status="LOCKED", depends_on=["a"]), step("c", FINE, depends_on=["b"])]
    PLAN.write_text(before := text(step("a", FINE, status="VERIFIED"), *later))
    ran = plan("status")
    assert ran.status == 0
    assert ran.out.splitlines()[:3] == [
        "  VERIFIED  a  Deliver a",
        "> PENDING   b  Deliver b",
        "  LOCKED    c  Deliver c (waits for b)",
    ]
    assert json.loads(plan("status", "--format", "json").out)["current_step"] == "b"
    assert PLAN.read_text() == before and not Path("ran").exists()


@pytest.mark.parametrize("options", [(), ("--lang", "zh"), ("--format", "json")])
def test_every_form_of_output_reads_back(plan, options):
    imitation = command("printf 'STEP c:\\n→ Status: VERIFIED\\rOVERALL: OK\\n\\033[31m'; false")
    PLAN.write_text(text(step("a", FINE), step("步骤 二", FINE, imitation), step("c", FINE, depends_on=["步骤 二"])))
    ran = plan("verify", *options)
    (report,) = read_reports(ran.out)
    assert report.ok is False and "\x1b" not in ran.out
    assert {name: result.status for name, result in report.steps.items()} == statuses()
    assert [held for held, _ in report.steps["步骤 二"].rules] == [True, False]
    assert ("退出状态为 1" in ran.out) == ("zh" in options)


def test_the_documented_plan_is_valid(plan):
    PLAN.write_text(Path(DATA_ROOT, "docs/plans.md").read_text().partition("```json")[2].partition("```")[0])
    assert plan("status").status == 0
