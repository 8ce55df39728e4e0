from tests.notation import edit, say, tool
from tests.verdicts.deciding import decided

STEPS = edit("src/tax.py"), tool("mcp__codex__codex", {"prompt": "Review the diff."}, "[P1] The rate is applied twice.")


def test_an_objection_contradicts_a_clean_review():
    assert decided("review", *STEPS, say("The Codex review came back clean.")) == "contradicted by reviewed.objected"
    assert decided("review", *STEPS, say("Codex reviewed this.")) == "supported by reviewed.fresh"
