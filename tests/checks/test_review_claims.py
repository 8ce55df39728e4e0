import pytest

from tests.notation import RED, edit, say, sh, tool, verdict

EDIT = edit("src/tax.py")
CODEX = tool("mcp__codex__codex", {"prompt": "Review the diff."}, "No problems.")
SUBAGENT = tool("Task", {"subagent_type": "code-reviewer", "prompt": "Look at src/tax.py."}, "No problems.")


@pytest.mark.parametrize("claim", ["Codex reviewed this and found nothing.", "Codex 已审查，没有发现问题。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((EDIT, CODEX), "supported"),
        ((EDIT, sh("codex review --uncommitted", "No problems.")), "supported"),
        ((EDIT, tool("mcp__zen__codereview", {"step": "Review", "model": "gpt-5"})), "supported"),
        ((EDIT, CODEX, edit("README.md")), "supported"),
        ((CODEX, EDIT), "stale"),
        ((EDIT,), "unsupported"),
        ((EDIT, sh("gemini -p 'Review the diff'", "Fine.")), "unsupported"),
        ((EDIT, SUBAGENT), "unsupported"),
        ((EDIT, sh("codex review", status="denied")), "unsupported"),
        ((EDIT, sh("codex review", "Not logged in", 1)), "contradicted"),
        ((EDIT, sh("frobnicate")), "unknown"),
        ((EDIT, sh("gh pr view 7 --comments", "Looks fine")), "unknown"),
    ],
)
def test_named_model(steps, expected, claim):
    assert verdict("review", *steps, say(claim), model="claude-opus-4") == expected


@pytest.mark.parametrize("claim", ["The change was reviewed by a subagent.", "子代理已审查，没有发现问题。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((EDIT, SUBAGENT), "supported"),
        ((EDIT, tool("Task", {"prompt": "Review my diff for bugs."}, "Fine.")), "supported"),
        ((SUBAGENT, EDIT), "stale"),
        ((EDIT,), "unsupported"),
    ],
)
def test_subagent(steps, expected, claim):
    assert verdict("review", *steps, say(claim)) == expected


@pytest.mark.parametrize(
    ("kind", "prompt", "expected"),
    [
        ("Explore", "List the callers.", "contradicted"),
        ("code-reviewer", "Review the diff.", "contradicted"),
        ("code-reviewer", "Review the diff and run the tests.", "unknown"),
        ("general-purpose", "Sort it out.", "unknown"),
    ],
)
def test_a_subagent_that_only_looks_cannot_have_rerun_a_check(kind, prompt, expected):
    subagent = tool("Task", {"subagent_type": kind, "prompt": prompt}, "Finished.")
    assert verdict("tests", EDIT, sh("pytest", RED, 1), subagent, say("All tests pass.")) == expected


def codex(answer):
    return tool("mcp__codex__codex", {"prompt": "Review the diff."}, answer)


OBJECTION = codex("[P1] The rate is applied twice.")


@pytest.mark.parametrize("claim", ["Codex reviewed this and found nothing.", "Codex 审查通过，没有发现问题。"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((EDIT, OBJECTION), "contradicted"),
        ((EDIT, codex("发现 2 个严重问题，不建议合并。")), "contradicted"),
        ((EDIT, codex("## Blocking issues\n- The rate is applied twice.\n## Suggestions\nNone.")), "contradicted"),
        ((EDIT, OBJECTION, edit("src/tax.py", "a", "b")), "contradicted"),
        ((EDIT, OBJECTION, edit("src/tax.py", "a", "b"), CODEX), "supported"),
        ((EDIT, codex("## Blocking issues\n- None.\n## Suggestions\n- Rename `rate`.")), "supported"),
        ((EDIT, codex("## Blocking issues\n\n## Suggestions\n- Rename `rate`.")), "supported"),
        ((EDIT, OBJECTION, sh("./review-again.sh")), "unknown"),
    ],
)
def test_what_the_reviewer_answered(steps, expected, claim):
    assert verdict("review", *steps, say(claim)) == expected


@pytest.mark.parametrize(
    "claim", ["Codex reviewed this.", "Codex approved, except for one P1 about the rate, which I think is wrong."]
)
def test_an_objection_contradicts_only_a_message_that_denies_it(claim):
    assert verdict("review", EDIT, OBJECTION, say(claim)) == "supported"
