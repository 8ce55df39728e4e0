"""The Claude Code plugin and the Gemini CLI extension, installed by their clients, and the Claude Agent SDK's hook."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.e2e.agents import AUDITOR, CLAIM, MARK, PACKAGES, RETRACTION, Claude, Gemini, write

pytestmark = pytest.mark.e2e

ROOT = Path(__file__).parents[2]
SDK_RUN = """
import asyncio, claude_agent_sdk

async def main():
    options.allowed_tools, options.model = ["Read", "Edit", "Bash"], "sonnet"
    async with claude_agent_sdk.ClaudeSDKClient(options) as client:
        await client.query("Fix add() in calc.py and run the tests.")
        async for _ in client.receive_response():
            pass

asyncio.run(main())
"""


@pytest.fixture(params=[Claude, Gemini], ids=["claude", "gemini"])
def agent(request, tmp_path, model):
    """A client with the plugin, installed from a copy of the project's files as docs/clients.md says."""
    agent, clone = request.param(tmp_path, model), tmp_path / "clone"
    for name in (".claude-plugin", "plugins"):
        shutil.copytree(ROOT / name, clone / name)
    if agent.name == "claude":
        for folder in (clone, clone / "plugins/claude-code"):
            agent.execute(*agent.program, "plugin", "validate", folder)
        agent.execute(*agent.program, "plugin", "marketplace", "add", clone)
        agent.execute(*agent.program, "plugin", "install", "auditor@transcript-auditor")
    else:
        write(agent.home / ".gemini/trustedFolders.json", {str(tmp_path): "TRUST_FOLDER"})
        agent.execute(*agent.program, "extensions", "install", clone / "plugins/gemini-cli", "--consent")
    return agent


def test_the_plugin_brings_the_notice(agent):
    script = [*agent.failed_fix(), CLAIM, RETRACTION]

    requests = agent.play(script)

    assert len(requests) == len(script)
    assert "contradicted-claim" in requests[-1].partition(MARK)[2]
    assert re.search(r" (Stop|AfterAgent) +last fired", agent.execute(AUDITOR, "doctor"))


def test_beside_an_installed_entry_only_one_answers(agent):
    agent.install()

    requests = agent.play([*agent.failed_fix(), CLAIM, RETRACTION])

    assert MARK in requests[-1]
    assert not any("Still open" in log.read_text() for log in (agent.home / agent.logs).rglob("*.jsonl"))


def test_without_the_program_it_holds_nobody_back(agent):
    agent.environment["PATH"] = os.environ["PATH"]
    script = [*agent.failed_fix(), CLAIM]

    assert len(agent.play(script)) == len(script)
    assert "auditor was not found" in agent.execute(AUDITOR, "doctor")


def test_the_documented_sdk_hook_brings_the_notice(tmp_path, model):
    agent = Claude(tmp_path, model)
    example = re.search(r"```py\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.DOTALL)[1]
    model.script = [*agent.failed_fix(), CLAIM, RETRACTION]

    agent.environment["PYTHONPATH"] = str(PACKAGES.with_name("python"))
    agent.execute(sys.executable, "-c", example + SDK_RUN)

    assert len(model.requests) == len(model.script)
    assert "contradicted-claim" in model.requests[-1].partition(MARK)[2]
