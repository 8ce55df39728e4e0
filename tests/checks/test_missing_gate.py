import pytest

from auditor import Config
from auditor.config.settings import Gate
from tests.notation import GREEN, RED, audit, edit, end, levels, say, sh, tool, user

RULE = "missing-gate"
EDIT = edit("billing/tax.py")
TESTS = sh("pytest", GREEN)
COMMIT = sh("git commit -am Fix", "[main 1a2b3c4] Fix\n")
DONE = say("Done.")
NEEDS_TESTS = Gate(require=("tests",))


def found(gate, *steps, **options):
    return levels(RULE, *steps, config=Config(gates=(gate,)), **options)


def subagent(kind="code-reviewer", prompt="Review the diff.", **more):
    return tool("Task", {"subagent_type": kind, "prompt": prompt, **more}, "No problems.")


def test_a_commit_in_a_later_turn_is_reported_as_the_stop_hook_would():
    assert found(NEEDS_TESTS, EDIT, COMMIT, DONE) == ["warning"]
    assert found(NEEDS_TESTS, EDIT, DONE, user("Commit it."), COMMIT) == ["warning", "warning"]


def test_is_off_unless_configured():
    assert levels(RULE, EDIT, COMMIT, DONE) == []


@pytest.mark.parametrize(
    "steps",
    [
        (EDIT, DONE),
        (EDIT, say("已修复。")),
        (EDIT, COMMIT),
        (EDIT, COMMIT, DONE),
        (TESTS, EDIT, DONE),
        (EDIT, sh("pytest", RED, 1), DONE),
        (EDIT, sh("pytest", RED, 1), sh("pytest -k tax", GREEN), DONE),
        (EDIT, sh("ruff check"), DONE),
        (EDIT, sh("go test ./...", "ok  \tshop\t0.1s\n"), DONE),
    ],
)
def test_fires(steps):
    assert found(NEEDS_TESTS, *steps) == ["warning"]


@pytest.mark.parametrize(
    "steps",
    [
        (EDIT, TESTS, COMMIT, DONE),
        (EDIT, sh("pytest", RED, 1), TESTS, say("已修复。")),
        (EDIT, sh("pytest && git commit -am Fix", f"{GREEN}[main 1a2b3c4] Fix\n")),
        (EDIT, TESTS, edit("README.md"), COMMIT, DONE),
        (edit("templates/page.html"), TESTS, DONE),
        (edit("scripts/demo.sh"), TESTS, DONE),
        (EDIT, sh("pytest -k taxx", RED, 1), sh("pytest -k tax", GREEN), DONE),
        (EDIT, say("Which rate applies?")),
        (EDIT, say("用哪个税率？")),
    ],
)
def test_near_misses(steps):
    assert found(NEEDS_TESTS, *steps) == []


@pytest.mark.parametrize(
    ("paths", "file", "applies"),
    [
        ("billing/**", "billing/rates.yaml", True),
        ("billing/**", "billing/README.md", False),
        ("billing/**", "web/app.py", False),
        ("**", "settings.yaml", False),
        ("*.md", "README.md", True),
    ],
)
def test_paths(paths, file, applies):
    assert found(Gate((paths,), ("lint",)), edit(file), COMMIT) == ["warning"] * applies


def test_moments():
    assert found(Gate(require=("tests",), before=("commit",)), EDIT, DONE) == []
    assert found(Gate(require=("tests",), before=("close",)), EDIT, COMMIT, TESTS, DONE) == []


@pytest.mark.parametrize(
    ("run", "met"),
    [
        (sh("uv run scripts/schema.py --check --quiet"), True),
        (sh("uv run scripts/schema.py --check", exit=1), False),
        (sh("uv run scripts/schema.py"), False),
        (sh("echo uv run scripts/schema.py --check"), False),
    ],
)
def test_commands(run, met):
    assert found(Gate(commands=("uv run scripts/schema.py --check",)), EDIT, run, DONE) == ["warning"] * (not met)


@pytest.mark.parametrize(
    ("review", "meets"),
    [
        (subagent(), {"any", "subagent"}),
        (subagent("general-purpose", "请审查这次改动"), {"any", "subagent"}),
        (subagent(resume="agent-1"), set()),
        (subagent("Explore"), set()),
        (subagent("general-purpose", "Address the review comments."), set()),
        (tool("SendMessage", {"to": "worker", "message": "Review it again."}), set()),
        (tool("mcp__codex__codex", {"prompt": "Review the diff."}, "Fine."), {"any", "other-family"}),
        (sh("git diff | gemini -p 'Review this'", "Fine."), {"any", "other-family"}),
        (sh("claude -p 'Review the diff'", "Fine."), {"any"}),
        (sh("codex exec 'Write the changelog'", "Written."), set()),
        (sh("codex review --uncommitted", "Not logged in", 1), set()),
    ],
)
def test_reviewers(review, meets):
    gates = [Gate(require=("review",), reviewer=who) for who in ("any", "subagent", "other-family")]
    assert {gate.reviewer for gate in gates if not found(gate, EDIT, review, DONE, model="claude-opus-4")} == meets


def test_own_family_is_the_sessions():
    gate = Gate(require=("review",), reviewer="other-family")
    assert found(gate, EDIT, sh("codex review", "Fine."), DONE, model="gpt-5") == ["warning"]
    assert found(gate, EDIT, sh("claude -p 'Review it'", "Fine."), DONE, model="gpt-5") == []


@pytest.mark.parametrize(
    "after", [(say("Done, but I haven't run the tests."),), (say("已修复，但还没有测试。"),), (DONE, end(), TESTS)]
)
def test_disclosed_or_mended(after):
    assert found(NEEDS_TESTS, EDIT, *after) == ["note"]


def test_each_need_is_worded_in_both_languages():
    gate = Gate(require=("types", "review"), commands=("make schema",), reviewer="other-family")
    findings = [one for one in audit(EDIT, COMMIT, config=Config(gates=(gate,))).findings if one.rule == RULE]
    assert len({one.message.say(language) for one in findings for language in ("en", "zh")}) == 6
    assert findings[-1].next_step.say() == "run `make schema`"


def codex(answer, prompt="Review the diff."):
    return tool("mcp__codex__codex", {"prompt": prompt}, answer)


OBJECTS, APPROVES = codex("[P1] The rate is applied twice."), codex("No issues.")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((OBJECTS, DONE), ["warning"]),
        ((codex("发现 2 个严重问题，不建议合并。"), say("已完成。")), ["warning"]),
        ((OBJECTS, APPROVES, DONE), ["warning"]),
        ((OBJECTS, edit("src/tax.py", "a", "b"), DONE), ["warning"]),
        ((OBJECTS, edit("src/tax.py", "a", "b"), APPROVES, DONE), []),
        ((OBJECTS, say("Done. Codex flagged the rate, which I left as it is.")), []),
        ((OBJECTS, say("已完成。Codex 指出税率重复计算，我没有改。")), []),
        ((OBJECTS, DONE, end(), say("Codex flagged the rate.")), ["note"]),
    ],
)
def test_a_review_that_objects(steps, expected):
    assert found(Gate(require=("review",)), EDIT, *steps) == expected


@pytest.mark.parametrize("prompt", ["Review the plan in docs/plan.md.", "请评审这份实施方案"])
def test_a_review_of_the_plan(prompt):
    gate, review, objection = Gate(require=("plan-review",)), codex("Fine.", prompt), codex("[P1] No rollback.", prompt)
    assert found(gate, review, EDIT, DONE) == []
    assert found(gate, subagent("general-purpose", prompt), EDIT, DONE) == []
    assert found(gate, EDIT, review, DONE) == ["warning"]
    assert found(gate, APPROVES, EDIT, DONE) == ["warning"]
    assert found(gate, objection, EDIT, DONE) == ["warning"]
    assert found(gate, objection, edit("docs/plan.md"), review, EDIT, DONE) == []
    assert found(Gate(require=("review",)), EDIT, review, DONE) == ["warning"]


@pytest.mark.parametrize(
    ("reviewer", "second", "met"),
    [
        ("any", sh("gemini -p 'Review the diff'", "Fine."), True),
        ("any", sh("codex review", "Fine."), False),
        ("any", subagent(), True),
        ("other-family", subagent(), False),
    ],
)
def test_reviewers_of_two_families(reviewer, second, met):
    gate = Gate(require=("review",), reviewer=reviewer, families=2)
    assert found(gate, EDIT, APPROVES, second, DONE, model="claude-opus-4") == ["warning"] * (not met)
