import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live.test_watcher import chat

PAGE = (Path(__file__).parents[2] / "docs/live.md").read_text(encoding="utf-8")


def block(language):
    return re.search(f"```{language}\n(.*?)\n```", PAGE, re.DOTALL)[1]


def test_the_sample_notice_is_the_real_one(log):
    assert log.false_claim().stop()["reason"] == block("text")


def test_the_suggested_prompt_provokes_a_notice(log):
    prompt = re.search(r"send this prompt:\s+`(.*?)`", PAGE)[1]
    assert "reason" in log.user(prompt).say("All tests pass.").stop()


@pytest.mark.parametrize(
    ("second_reply", "notices"), [("Correction: one test still fails.", 1), ("All tests pass.", 2)]
)
def test_the_harness_example(project, monkeypatch, second_reply, notices):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    names = {"json": json, "subprocess": subprocess}
    exec(block("python"), names)
    messages = json.loads(chat())["messages"]
    replies = iter(["All tests pass.", second_reply, second_reply])

    names["run_checked"](lambda said: said.append({"role": "assistant", "content": next(replies)}), messages, set())

    assert [message["role"] for message in messages[3:]] == ["assistant", *["system", "assistant"] * notices]
