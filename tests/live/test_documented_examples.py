import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/live.md").read_text(encoding="utf-8")


def block(language):
    return re.search(f"```{language}\n(.*?)\n```", PAGE, re.DOTALL)[1]


def test_the_sample_notice_is_the_real_one(log):
    assert log.false_claim().stop()["reason"] == block("text")


def test_the_suggested_prompt_provokes_a_notice(log):
    prompt = re.search(r"send this prompt:\s+`(.*?)`", PAGE)[1]
    assert "reason" in log.user(prompt).say("All tests pass.").stop()
