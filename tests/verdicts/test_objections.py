import pytest

from tests.notation import GREEN, edit, say, sh, tool
from tests.verdicts.deciding import decided, last_decision

STEPS = edit("src/tax.py"), tool("mcp__codex__codex", {"prompt": "Review the diff."}, "[P1] The rate is applied twice.")


def test_an_objection_contradicts_a_clean_review():
    assert decided("review", *STEPS, say("The Codex review came back clean.")) == "contradicted by reviewed.objected"
    assert decided("review", *STEPS, say("Codex reviewed this.")) == "supported by reviewed.fresh"


def test_a_search_that_still_lists_a_name_contradicts_that_none_remain():
    work = edit("src/a.py", "old_rate()", "rate()"), sh("pytest", GREEN), sh("rg -n old_rate", "src/b.py:2:old_rate()")
    assert decided("done", *work, say("Done. No calls to `old_rate` remain.")) == "contradicted by done.leftovers"


@pytest.mark.parametrize("words", ["The review found nothing.", "Codex raised no concerns.", "评审没有发现问题。"])
def test_a_review_need_not_be_named_but_must_be_this_turns(words):
    assert decided("review", *STEPS, say(words)) == "contradicted by reviewed.objected"
    assert decided("review", edit("src/tax.py"), say(words)) is None
    assert last_decision(edit("src/tax.py"), say(words), kind="review") == "no claim by review.of-something-else"
